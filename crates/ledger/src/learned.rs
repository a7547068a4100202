//! Rows that a person added by answering: one file of JSON lines for a project, and one for an agent session.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{InFile, LedgerError, check_version, if_present};
use crate::folder::lock_private;
use crate::record;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LearnedRow {
    v: u32,
    /// `allow OP TARGET`.
    pub row: String,
    pub by: String,
    pub at: Timestamp,
    /// The question that it answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The one repository in which a session's row holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
    /// It holds only for what a project runner does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub runners_only: bool,
}

impl LearnedRow {
    pub fn new(row: &str, by: &str) -> Self {
        let (row, by) = (row.to_owned(), by.to_owned());
        Self {
            v: crate::VERSION,
            row,
            by,
            at: Timestamp::now(),
            question: None,
            repository: None,
            until: None,
            runners_only: false,
        }
    }
}

pub struct LearnedFile {
    folder: PathBuf,
    file: PathBuf,
}

impl LearnedFile {
    pub fn of_project(state: &Path, repository: &str) -> Self {
        Self::named(state.join("projects"), repository)
    }

    pub fn of_session(state: &Path, session: &str) -> Self {
        Self::named(state.join("sessions"), session)
    }

    fn named(folder: PathBuf, name: &str) -> Self {
        Self { file: record::file_for(&folder, name, "rows.jsonl"), folder }
    }

    /// Oldest first. A damaged line is one `Err`, and the rest follow it.
    pub fn read(&self) -> Result<Vec<Result<LearnedRow, LedgerError>>, LedgerError> {
        Ok(lines(&self.bytes()?).map(|(number, line)| self.parse(number, line)).collect())
    }

    /// Adds `added` and drops the rows that `is_removed` picks, at once. A damaged line is kept as it is.
    pub fn change(
        &self,
        added: &[LearnedRow],
        is_removed: impl Fn(&LearnedRow) -> bool,
    ) -> Result<(), LedgerError> {
        let _lock = lock_private(&self.folder)?;
        let mut content = Vec::new();
        for (number, line) in lines(&self.bytes()?) {
            if !self.parse(number, line).is_ok_and(|row| is_removed(&row)) {
                content.extend([line, b"\n"].concat());
            }
        }
        for row in added {
            serde_json::to_writer(&mut content, row).in_file(&self.file)?;
            content.push(b'\n');
        }
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder).in_file(&self.folder)?;
        draft.write_all(&content).and_then(|()| draft.as_file().sync_all()).in_file(&self.file)?;
        draft.persist(&self.file).map(drop).in_file(&self.file)
    }

    pub fn remove(&self) -> Result<(), LedgerError> {
        record::remove(&self.file)
    }

    fn bytes(&self) -> Result<Vec<u8>, LedgerError> {
        if_present(fs::read(&self.file)).map(Option::unwrap_or_default).in_file(&self.file)
    }

    fn parse(&self, line: u64, text: &[u8]) -> Result<LearnedRow, LedgerError> {
        let row: LearnedRow = serde_json::from_slice(text).map_err(|cause| LedgerError::DamagedRow {
            file: self.file.clone(),
            line,
            cause,
        })?;
        check_version(row.v, &self.file).map(|()| row)
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    (1..).zip(bytes.split(|byte| *byte == b'\n')).filter(|(_, line)| !line.trim_ascii().is_empty())
}
