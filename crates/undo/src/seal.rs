//! Noting what a command left at the paths that were kept from it.

use std::fs;

use crate::disk::remove_file;
use crate::error::{At, Result, if_present};
use crate::node::{Node, are_alike};
use crate::record::Phase;
use crate::sight::Sight;
use crate::step::old_bytes;
use crate::store::Store;

impl Store {
    /// The command has run: drops the paths that it left alone, and the record if that is all of them.
    /// Gives how many remain, which is 0 for an unknown id.
    pub fn seal(&self, id: &str) -> Result<usize> {
        let record = self.record(id)?;
        if record.header()?.is_none() {
            return Ok(0);
        }
        let _lock = self.lock()?;
        let Some(mut header) = record.header()? else { return Ok(0) };
        if header.phase != Phase::Open || header.summary.undone {
            return Ok(header.summary.paths);
        }
        let mut sight = Sight::default();
        let mut steps = record.steps()?;
        for step in steps.iter_mut().filter(|step| step.fate.is_some()) {
            (step.after, step.fate) = (sight.hashed(&step.path)?, None);
            step.stays =
                [&step.before, &step.after].iter().all(|node| node.as_ref().is_some_and(Node::is_folder));
        }
        let (unchanged, steps): (Vec<_>, Vec<_>) =
            steps.into_iter().partition(|step| are_alike(step.before.as_ref(), step.after.as_ref()));
        if steps.is_empty() {
            return self.delete(&record).map(|()| 0);
        }
        unchanged.iter().try_for_each(|step| remove_file(&record.old_copies().of(&step.path)))?;
        record.write_steps(&steps)?;
        (header.phase, header.summary.paths, header.summary.bytes) =
            (Phase::Done, steps.len(), old_bytes(&steps));
        record.write_header(&header)?;
        Ok(steps.len())
    }

    /// Seals what was kept for a tool call. One failed lookup when there is nothing.
    pub fn seal_call(&self, call: &str) -> Result<()> {
        let file = self.call(call);
        let Some(ids) = if_present(fs::read_to_string(&file)).at(&file)? else { return Ok(()) };
        for id in ids.split_whitespace() {
            self.seal(id)?;
        }
        remove_file(&file)
    }
}
