//! Uploaded files.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;
use sayso_store::StoredFile;
use sha2::{Digest, Sha256};

use super::{Actor, Processes};
use crate::failure::Failure;
use crate::run::Evidence;
use crate::time::Time;
use crate::tools::Arguments;

pub const MAX_UPLOAD: usize = 10 << 20;
const LINK_MILLISECONDS: i64 = 15 * 60_000;

pub struct Download {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Also gives its size.
pub fn uploaded(arguments: &mut Arguments) -> Result<(StoredFile, usize), Failure> {
    let invalid =
        |issue: String| Failure::invalid("the file is not taken").with([format!("contentBase64: {issue}")]);
    let mut base64 = std::mem::take(&mut arguments.content_base64);
    // The `base64` program wraps its lines.
    base64.retain(|char| !char.is_ascii_whitespace());
    let bytes = BASE64.decode(&base64).map_err(|_| invalid("expected base64".to_owned()))?;
    if !(1..=MAX_UPLOAD).contains(&bytes.len()) {
        return Err(invalid(format!("the file has {} bytes, and must have 1 to {MAX_UPLOAD}", bytes.len())));
    }
    let (name, media_type) = (arguments.file_name.clone(), arguments.content_type.clone());
    Ok((StoredFile { name, media_type, sha256: hex::encode(Sha256::digest(&bytes)), base64 }, bytes.len()))
}

/// `None` if they are no longer what was uploaded.
fn bytes_of(file: &StoredFile) -> Option<Vec<u8>> {
    BASE64.decode(&file.base64).ok().filter(|bytes| hex::encode(Sha256::digest(bytes)) == file.sha256)
}

impl Processes {
    /// Gives each file its hash, and tells what is wrong with the others.
    pub(super) fn verify_files(&self, evidence: &mut [Evidence]) -> Result<Vec<String>, Failure> {
        let mut issues = Vec::new();
        for item in evidence.iter_mut().filter(|item| item.kind == "file") {
            match self.pool.read(|database| database.file(&item.reference))? {
                Some(file) if bytes_of(&file).is_some() => item.sha256 = Some(file.sha256),
                Some(_) => issues.push(format!("evidence {}: changed since it was uploaded", item.reference)),
                None => issues.push(format!("evidence {:.100}: not found", item.reference)),
            }
        }
        Ok(issues)
    }

    pub(super) fn links_for<'a>(&'a self, actor: &'a Actor) -> impl Fn(&str) -> Option<String> + 'a {
        let until = Time::now().after(LINK_MILLISECONDS).0.unsigned_abs();
        move |id| Some(format!("{}/files/{}", actor.url.as_ref()?, self.key.sign(id, until)))
    }

    /// `link` is the last part of a file's address.
    pub fn download(&self, link: &str) -> Result<Download, Failure> {
        let signed = self.key.verify("f_", link).filter(|(_, until)| Time::now().0.unsigned_abs() < *until);
        let (id, _) = signed.ok_or_else(|| {
            Failure::not_found("the link is wrong or over 15 minutes old; read the run again for a new one")
        })?;
        self.file(id)
    }

    pub fn file(&self, id: &str) -> Result<Download, Failure> {
        let file = self.pool.read(|database| database.file(id))?;
        let whole = file.and_then(|file| Some(Download { bytes: bytes_of(&file)?, name: file.name }));
        whole.ok_or_else(|| {
            Failure::not_found("there is no such file, or it has changed since it was uploaded")
        })
    }
}
