//! The ledger's public face.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{LedgerError, check_version};
use crate::folder::Folder;
use crate::snapshot::{Line, Snapshot};
use crate::{Bookmark, Entry, Signer, Verification, append, verify};

/// The append-only record under a state folder. Any number of threads and processes may use it at once.
#[derive(Debug, Clone)]
pub struct Ledger {
    state_dir: PathBuf,
    folder: Folder,
    segment_bytes: u64,
}

impl Ledger {
    /// Names the ledger in `state_dir`. Nothing is read or created yet.
    pub fn new(state_dir: &Path) -> Self {
        Self {
            state_dir: state_dir.to_owned(),
            folder: Folder(state_dir.join("ledger")),
            segment_bytes: 16 << 20,
        }
    }

    /// Starts a new segment once the current one holds `bytes`, in place of 16 MiB.
    #[must_use]
    pub fn with_segment_bytes(self, bytes: u64) -> Self {
        Self { segment_bytes: bytes.max(1), ..self }
    }

    /// Signs and appends an entry, and gives its number. `body` is stored as it is: [`mask`](crate::mask) it first.
    pub fn append(&self, signer: &Signer, kind: &str, body: &Value) -> Result<u64, LedgerError> {
        self.append_all(signer, kind, &[body])
    }

    /// As [`Self::append`] for each, with one wait for the lock. Gives the last number.
    pub fn append_all(&self, signer: &Signer, kind: &str, bodies: &[&Value]) -> Result<u64, LedgerError> {
        append::append(&self.folder, self.segment_bytes, signer, kind, bodies)
    }

    /// Streams the entries present now, oldest first. A damaged line is one `Err`, and the rest follow it.
    pub fn entries(&self) -> Result<impl Iterator<Item = Result<Entry, LedgerError>> + use<>, LedgerError> {
        let lines = Snapshot::take(&self.folder)?.lines;
        Ok(lines.filter_map(|line| line.and_then(read_entry).transpose()))
    }

    /// Up to 500 lines or about 1 MiB that follow `mark`, and the bookmark for reading on.
    pub fn lines_after(&self, mark: &Bookmark) -> Result<(Vec<String>, Bookmark), LedgerError> {
        crate::tail::lines_after(&self.folder, mark)
    }

    /// Checks every entry present now against its signature, its neighbours and the head. Writes nothing.
    pub fn verify(&self) -> Result<Verification, LedgerError> {
        verify::verify(&self.state_dir, &self.folder)
    }
}

/// `None` for a line that a kill tore.
fn read_entry(line: Line) -> Result<Option<Entry>, LedgerError> {
    match serde_json::from_slice::<Entry>(&line.text) {
        Ok(entry) => check_version(entry.v, &line.place.file).map(|()| Some(entry)),
        Err(_) if line.unfinished => Ok(None),
        Err(cause) => Err(LedgerError::DamagedLine {
            file: line.place.file.to_path_buf(),
            line: line.place.line,
            cause,
        }),
    }
}
