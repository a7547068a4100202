//! Why the key or the ledger could not be used.

use std::io;
use std::path::{Path, PathBuf};

/// A failure to read or write. Tampering is not an error but a [`Fault`](crate::Fault).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LedgerError {
    /// The system refused.
    #[error("{}: {cause}", file.display())]
    Io { file: PathBuf, cause: io::Error },
    /// The key file holds no usable key.
    #[error(
        "{}: the signing key is damaged ({cause}); restore it, or move it and the ledger aside to start anew",
        file.display()
    )]
    DamagedKey { file: PathBuf, cause: &'static str },
    /// Another version of Sayso wrote the file.
    #[error("{}: format version {found} is unknown to this version of Sayso; upgrade it", file.display())]
    UnknownVersion { file: PathBuf, found: u32 },
    /// Another process would not let go of the ledger.
    #[error("{}: another process has held the lock for {seconds} seconds", file.display())]
    Locked { file: PathBuf, seconds: u64 },
    /// A line that is not an entry.
    #[error("{}:{line}: not a ledger entry: {cause}", file.display())]
    DamagedLine { file: PathBuf, line: u64, cause: serde_json::Error },
    /// A line that is not a learned row.
    #[error("{}:{line}: not a learned row: {cause}", file.display())]
    DamagedRow { file: PathBuf, line: u64, cause: serde_json::Error },
}

/// Adds the file's name to a failure.
pub(crate) trait InFile<T> {
    fn in_file(self, file: &Path) -> Result<T, LedgerError>;
}

impl<T, E: Into<io::Error>> InFile<T> for Result<T, E> {
    fn in_file(self, file: &Path) -> Result<T, LedgerError> {
        self.map_err(|cause| LedgerError::Io { file: file.to_owned(), cause: cause.into() })
    }
}

/// Turns "no such file" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) fn check_version(found: u32, file: &Path) -> Result<(), LedgerError> {
    match found {
        crate::VERSION => Ok(()),
        _ => Err(LedgerError::UnknownVersion { file: file.to_owned(), found }),
    }
}
