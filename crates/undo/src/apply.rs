//! Writing a staged change to the real files.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::error::{Result, UndoError};
use crate::record::{Kind, Phase, Record};
use crate::store::Store;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Applied {
    /// How many paths changed, counting those beneath a removed folder.
    pub paths: usize,
    /// False if the old content could not be kept.
    pub can_undo: bool,
}

impl Store {
    /// Applies all of a staged change or none of it. Either way it is no longer staged.
    pub fn apply(&self, id: &str) -> Result<Applied> {
        let staged = self.staged(id)?;
        let _lock = self.lock()?;
        self.recover_locked()?;
        let applied = self.apply_staged(id, &staged);
        // The outcome matters more than the leftovers, which expire.
        drop(self.discard(id));
        applied
    }

    fn apply_staged(&self, id: &str, staged: &Record) -> Result<Applied> {
        let mut header = staged.header()?.ok_or_else(|| UndoError::Unknown { id: id.to_owned() })?;
        if !header.stale.is_empty() {
            return Err(UndoError::Changed { paths: header.stale.into_iter().map(PathBuf::from).collect() });
        }
        // Copies taken when the same command was asked about give way to the whole change.
        if self
            .record(id)?
            .header()?
            .is_some_and(|held| (held.summary.kind, held.phase) != (Kind::Kept, Phase::Open))
        {
            return Err(UndoError::IdTaken { id: id.to_owned() });
        }
        let paths = header.summary.paths;
        if paths == 0 {
            return Ok(Applied { paths, can_undo: true });
        }
        header.summary.at = Timestamp::now();
        let can_undo = self.carry_out(staged, header, &staged.steps()?, &self.journal().new_copies())?;
        Ok(Applied { paths, can_undo })
    }
}
