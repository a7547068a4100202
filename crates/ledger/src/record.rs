//! A small JSON file that is replaced whole.

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{InFile, LedgerError, check_version, if_present};
use crate::folder::create_private;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    v: u32,
    #[serde(flatten)]
    fields: T,
}

/// The file in `folder` for what is called `name`.
pub(crate) fn file_for(folder: &Path, name: &str, ending: &str) -> PathBuf {
    folder.join(format!("{}.{ending}", hex::encode(Sha256::digest(name))))
}

pub(crate) fn load<T: DeserializeOwned>(file: &Path) -> Result<Option<T>, LedgerError> {
    let Some(bytes) = if_present(fs::read(file)).in_file(file)? else { return Ok(None) };
    let record: Versioned<T> = serde_json::from_slice(&bytes).in_file(file)?;
    check_version(record.v, file).map(|()| Some(record.fields))
}

/// Replaces the file at once, so that a hook never reads half of it.
pub(crate) fn save(file: &Path, fields: &impl Serialize) -> Result<(), LedgerError> {
    let folder = file.parent().unwrap_or(file);
    create_private(folder).in_file(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder).in_file(folder)?;
    let content = serde_json::to_vec_pretty(&Versioned { v: crate::VERSION, fields }).in_file(file)?;
    fs::write(&draft, content).in_file(file)?;
    draft.persist(file).map(drop).in_file(file)
}

pub(crate) fn remove(file: &Path) -> Result<(), LedgerError> {
    if_present(fs::remove_file(file)).map(drop).in_file(file)
}
