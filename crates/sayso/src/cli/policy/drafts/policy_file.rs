//! Adds rows at the end of a policy file, so that its comments and layout stay as they are.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sayso_core::policy::{Origin, Sheet};
use sayso_engine::resolved;

const EMPTY: &str = "version = 1\n";

/// A valid policy's text.
pub struct PolicyFile {
    path: PathBuf,
    text: String,
    pub hash: String,
}

impl PolicyFile {
    /// An empty policy if there is no file.
    pub fn read(path: &Path) -> Result<Self> {
        match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Self::checked(path, EMPTY.to_owned()),
            text => Self::checked(path, text.with_context(|| format!("cannot read {}", path.display()))?),
        }
    }

    fn checked(path: &Path, text: String) -> Result<Self> {
        let sheet = Sheet::read(&path.to_string_lossy(), text.as_bytes())?;
        ensure!(sheet.origin != Origin::Pbp, "{} is a PBP policy, which cannot hold rows", path.display());
        Ok(Self { path: path.to_owned(), text, hash: sheet.hash })
    }

    /// Whether it holds only its version and comments.
    pub fn says_nothing(&self) -> Result<bool> {
        Ok(self.hash == Self::checked(&self.path, EMPTY.to_owned())?.hash)
    }

    pub fn with(&self, lines: &[String]) -> Result<Self> {
        let end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut text = self.text.clone() + if self.text.ends_with('\n') { "" } else { end };
        text.extend(lines.iter().flat_map(|line| [line, end]));
        Self::checked(&self.path, text).with_context(|| {
            format!(
                "nothing was written: rows can be added to {} only while it stays under 1 MiB and writes its rows as \
                 [[allow]], [[ask]] and [[deny]], not as inline lists",
                self.path.display()
            )
        })
    }

    /// Replaces the file in one step, through a link if it is one.
    pub fn save(&self) -> Result<()> {
        let replace = |path: &Path| -> io::Result<()> {
            let folder = path.parent().unwrap_or(path);
            fs::create_dir_all(folder)?;
            let mut new =
                tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder)?;
            if let Ok(old) = fs::metadata(path) {
                new.as_file().set_permissions(old.permissions())?;
            }
            new.write_all(self.text.as_bytes())?;
            new.as_file().sync_all()?;
            Ok(new.persist(path).map(drop)?)
        };
        replace(Path::new(&resolved(&self.path)))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}
