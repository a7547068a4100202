//! Choosing a record and taking it back.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::{Result, UndoError};
use crate::record::{Header, Kind, Summary};
use crate::reversal::reverse;
use crate::store::{Store, sequel_to};

pub struct Undoing<'a> {
    /// `None` for the workspace's latest change that has something to take back.
    pub id: Option<&'a str>,
    pub workspace: &'a str,
    /// Goes ahead over newer work, of which a copy is kept.
    pub force: bool,
    /// Whether git holds the path's present content, or it can be made again.
    pub is_replaceable: &'a dyn Fn(&Path) -> bool,
    /// Whether the path is a cache, whose later change is not work.
    pub is_incidental: &'a dyn Fn(&Path) -> bool,
    /// Whether something after the record with this id wrote the path. Asked where nothing says that its command ran.
    pub was_written_after: &'a dyn Fn(&str, &Path) -> bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Undone {
    pub id: String,
    pub command: String,
    #[serde(serialize_with = "crate::path_text::lossy")]
    pub restored: Vec<PathBuf>,
    #[serde(serialize_with = "crate::path_text::lossy")]
    pub removed: Vec<PathBuf>,
    /// The id by which this undo can itself be undone.
    pub redo: Option<String>,
}

impl Store {
    /// Takes back all of a record or none of it. The callbacks run under the store's lock.
    pub fn undo(&self, undoing: &Undoing<'_>) -> Result<Undone> {
        let _lock = self.lock()?;
        self.recover_locked()?;
        for summary in self.candidates(undoing)? {
            if let Some(undone) = self.take_back(summary, undoing)? {
                return Ok(undone);
            }
        }
        Err(UndoError::Nothing)
    }

    fn candidates(&self, undoing: &Undoing<'_>) -> Result<Vec<Summary>> {
        let Some(id) = undoing.id else {
            let mut all = self.list()?;
            all.retain(|summary| {
                summary.workspace == undoing.workspace && !summary.undone && summary.kind != Kind::Undo
            });
            return Ok(all);
        };
        match self.record(id)?.header()? {
            None => Err(UndoError::Unknown { id: id.to_owned() }),
            Some(header) if header.summary.undone => Err(UndoError::AlreadyUndone { id: id.to_owned() }),
            Some(header) => Ok(vec![header.summary]),
        }
    }

    /// `None` if the files are already as they were.
    fn take_back(&self, summary: Summary, undoing: &Undoing<'_>) -> Result<Option<Undone>> {
        let record = self.record(&summary.id)?;
        let steps = reverse(&summary.id, &record, undoing)?;
        let about = sequel_to(&summary);
        let mut header = Header::new(&about, Kind::Undo, &steps);
        if header.summary.paths == 0 {
            return Ok(None);
        }
        header.undoes = Some(summary.id.clone());
        let scratch = self.scratch()?;
        scratch.write_steps(&steps)?;
        self.carry_out(&scratch, header, &steps, &record.old_copies())?;
        let (mut restored, mut removed) = (Vec::new(), Vec::new());
        for step in steps.into_iter().filter(|step| step.has_effect()) {
            if step.after.is_some() { &mut restored } else { &mut removed }.push(step.path);
        }
        Ok(Some(Undone { id: summary.id, command: summary.command, restored, removed, redo: Some(about.id) }))
    }
}
