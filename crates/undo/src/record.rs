//! The folder that holds one change: a header, its steps and its copies.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::content::Copies;
use crate::disk::{append, create_private, read_json, remove_folder, replace, write_json};
use crate::error::{At, Result, UndoError};
use crate::step::{Step, count_paths, old_bytes};

/// The command that a change belongs to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct About {
    /// The verdict's id.
    pub id: String,
    /// Already masked.
    pub command: String,
    pub workspace: String,
    /// The harness's id of the tool call.
    pub call: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A twin's change, written to the real files.
    Applied,
    /// Copies of what a command was about to destroy.
    Kept,
    /// What an undo did.
    Undo,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Applied => "applied",
            Self::Kept => "kept",
            Self::Undo => "undo",
        })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    pub at: Timestamp,
    /// For an undo, the command that it took back.
    pub command: String,
    pub workspace: String,
    pub kind: Kind,
    pub paths: usize,
    /// The size of the copies.
    pub bytes: u64,
    pub undone: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    /// Staged, not yet committed, or not yet sealed.
    Open,
    Done,
    /// Committed without copies, so the record goes once the journal is finished.
    Unkept,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    v: u32,
    #[serde(flatten)]
    pub summary: Summary,
    pub phase: Phase,
    /// The record that an undo took back.
    pub undoes: Option<String>,
    /// The real paths that changed while the twin ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stale: Vec<String>,
}

impl Header {
    pub fn new(about: &About, kind: Kind, steps: &[Step]) -> Self {
        let About { id, command, workspace, .. } = about.clone();
        let (paths, bytes) = (count_paths(steps), old_bytes(steps));
        let summary =
            Summary { id, at: Timestamp::now(), command, workspace, kind, paths, bytes, undone: false };
        Self { v: crate::VERSION, summary, phase: Phase::Open, undoes: None, stale: Vec::new() }
    }
}

pub(crate) struct Record(pub PathBuf);

impl Record {
    pub fn old_copies(&self) -> Copies {
        Copies(self.0.join("old"))
    }

    pub fn new_copies(&self) -> Copies {
        Copies(self.0.join("new"))
    }

    fn steps_file(&self) -> PathBuf {
        self.0.join("steps.jsonl")
    }

    /// Starts with an empty folder, whatever a kill left there.
    pub fn create(&self) -> Result<()> {
        remove_folder(&self.0)?;
        create_private(&self.old_copies().0)
    }

    pub fn header(&self) -> Result<Option<Header>> {
        read_json(&self.0.join("record.json"))
    }

    pub fn write_header(&self, header: &Header) -> Result<()> {
        write_json(&self.0.join("record.json"), header)
    }

    /// The steps, parents first.
    pub fn steps(&self) -> Result<Vec<Step>> {
        let file = self.steps_file();
        let mut steps = BTreeMap::new();
        for line in fs::read(&file).at(&file)?.split(|&byte| byte == b'\n') {
            match serde_json::from_slice::<Step>(line) {
                // A kill can tear an appended line, or come between it and its copy.
                Err(cause) if cause.is_eof() => {}
                Ok(step) if step.fate.is_some() && !self.old_copies().of(&step.path).exists() => {}
                Ok(step) => drop(steps.insert(step.path.clone(), step)),
                Err(cause) => return Err(UndoError::Damaged { path: file, cause }),
            }
        }
        Ok(steps.into_values().collect())
    }

    pub fn write_steps(&self, steps: &[Step]) -> Result<()> {
        replace(&self.steps_file(), |file| {
            steps.iter().try_for_each(|step| file.write_all(line_of(step)?.as_bytes()))
        })
    }

    pub fn append_step(&self, step: &Step) -> Result<()> {
        let file = self.steps_file();
        line_of(step).and_then(|line| append(&file, &line)).at(&file)
    }

    pub fn sync_steps(&self) -> Result<()> {
        let file = self.steps_file();
        File::open(&file).and_then(|file| file.sync_data()).at(&file)
    }

    pub fn move_to(&self, other: &Self) -> Result<()> {
        other.0.parent().map_or(Ok(()), create_private)?;
        fs::rename(&self.0, &other.0).at(&other.0)
    }
}

/// Starts its own line, in case the last was torn.
fn line_of(step: &Step) -> io::Result<String> {
    Ok(format!("\n{}", serde_json::to_string(step)?))
}
