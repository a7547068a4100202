//! The store's layout and its lock.

use std::cmp::Reverse;
use std::fs::File;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::disk::{children, create_private, private_file, remove_folder};
use crate::error::{At, Result, UndoError};
use crate::evict::Limits;
use crate::record::{About, Record, Summary};

const LONGEST_ID: usize = 64;
const FRESH_ID_LENGTH: usize = 10;

/// The changes that can be taken back, under `<state>/undo/`.
#[derive(Debug, Clone)]
pub struct Store {
    pub(crate) root: PathBuf,
    pub(crate) limits: Limits,
}

impl Store {
    /// Does no I/O.
    pub fn new(state: &Path, limits: Limits) -> Self {
        Self { root: state.join("undo"), limits }
    }

    /// Every record, newest first.
    pub fn list(&self) -> Result<Vec<Summary>> {
        let mut summaries = Vec::new();
        for record in self.records()? {
            summaries.extend(record.header()?.map(|header| header.summary));
        }
        summaries.sort_by_key(|summary| Reverse(summary.at));
        Ok(summaries)
    }

    /// Waits for other writers. The lock goes with the file, or with its process.
    pub(crate) fn lock(&self) -> Result<File> {
        create_private(&self.root)?;
        let path = self.root.join("lock");
        let file = private_file().open(&path).at(&path)?;
        file.lock().at(&path)?;
        Ok(file)
    }

    pub(crate) fn records(&self) -> Result<Vec<Record>> {
        Ok(children(&self.root.join("records"))?.into_iter().map(Record).collect())
    }

    pub(crate) fn record(&self, id: &str) -> Result<Record> {
        Ok(Record(self.root.join("records").join(checked(id)?)))
    }

    pub(crate) fn staging(&self) -> PathBuf {
        self.root.join("staged")
    }

    pub(crate) fn staged(&self, id: &str) -> Result<Record> {
        Ok(Record(self.staging().join(checked(id)?)))
    }

    /// The change being written to the real files, if there is one.
    pub(crate) fn journal(&self) -> Record {
        Record(self.root.join("journal"))
    }

    pub(crate) fn calls(&self) -> PathBuf {
        self.root.join("calls")
    }

    /// The file that lists the ids kept for a tool call.
    pub(crate) fn call(&self, call: &str) -> PathBuf {
        self.calls().join(hex::encode(Sha256::digest(call)))
    }

    /// An empty record for the lock's holder to fill and then move into place.
    pub(crate) fn scratch(&self) -> Result<Record> {
        let record = Record(self.root.join("scratch"));
        record.create()?;
        Ok(record)
    }

    /// Moves the record away first, so that a kill never leaves half of it in view.
    pub(crate) fn delete(&self, record: &Record) -> Result<()> {
        let trash = Record(self.root.join("trash"));
        remove_folder(&trash.0)?;
        record.move_to(&trash)?;
        remove_folder(&trash.0)
    }
}

fn checked(id: &str) -> Result<&str> {
    let is_plain = id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    if is_plain && (1..=LONGEST_ID).contains(&id.len()) {
        Ok(id)
    } else {
        Err(UndoError::BadId { id: id.to_owned() })
    }
}

/// Describes, under a fresh id, a record that the store itself derives from another.
pub(crate) fn sequel_to(summary: &Summary) -> About {
    let digest = Sha256::digest(format!("{} {}", summary.id, Timestamp::now()));
    let id = digest.iter().take(FRESH_ID_LENGTH).map(|byte| char::from(b'a' + byte % 26)).collect();
    About { id, command: summary.command.clone(), workspace: summary.workspace.clone(), call: None }
}
