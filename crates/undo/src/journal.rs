//! Making a change all or nothing.
//!
//! A record becomes the journal by a rename, and is committed when its header is replaced. Whatever stops it
//! before that is rolled back, and whatever stops it after is finished.

use std::collections::HashSet;
use std::fmt;
use std::fs;
use std::path::PathBuf;

use crate::content::Copies;
use crate::disk::remove_folder;
use crate::error::{At, Result, UndoError, if_present, names};
use crate::record::{Header, Kind, Phase, Record};
use crate::site::{Site, sites};
use crate::step::Step;
use crate::store::{Store, sequel_to};
use crate::{forward, rollback};

/// What became of an interrupted change.
#[derive(Debug, Clone)]
pub struct Recovered {
    pub id: String,
    pub command: String,
    pub kind: Kind,
    /// False if it was rolled back.
    pub finished: bool,
    /// Paths edited since the interruption, and left as they are.
    pub left: Vec<PathBuf>,
    /// The record that holds what those paths held before.
    pub kept_as: Option<String>,
}

impl fmt::Display for Recovered {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = if self.finished { "finished" } else { "rolled back" };
        let subject = if self.kind == Kind::Undo { "undo" } else { "change" };
        write!(formatter, "{outcome} the interrupted {subject} of {:?}", self.command)?;
        if !self.left.is_empty() {
            write!(formatter, "; edited since and left alone: {}", names(&self.left))?;
        }
        match &self.kept_as {
            Some(id) => write!(formatter, "; `sayso undo {id} --force` brings back the earlier content"),
            None => Ok(()),
        }
    }
}

impl Store {
    /// Finishes or rolls back whatever a kill interrupted. One failed lookup when there is nothing.
    pub fn recover(&self) -> Result<Vec<Recovered>> {
        let journal = self.journal().0;
        if if_present(fs::symlink_metadata(&journal)).at(&journal)?.is_none() {
            return Ok(Vec::new());
        }
        let _lock = self.lock()?;
        Ok(self.recover_locked()?.into_iter().collect())
    }

    pub(crate) fn recover_locked(&self) -> Result<Option<Recovered>> {
        let journal = self.journal();
        let Some(header) = journal.header()? else { return Ok(None) };
        self.settle(&header, &sites(&header.summary.id, &journal.steps()?)).map(Some)
    }

    /// Writes `steps` to the real files, and says whether the old content was kept. The caller holds the lock.
    pub(crate) fn carry_out(
        &self,
        record: &Record,
        header: Header,
        steps: &[Step],
        contents: &Copies,
    ) -> Result<bool> {
        let sites = sites(&header.summary.id, steps);
        forward::check(&sites)?;
        record.write_header(&header)?;
        record.sync_steps()?;
        record.move_to(&self.journal())?;
        match forward::run(&sites, contents).and_then(|()| self.commit(&header, &sites)) {
            Ok(committed) => self.settle(&committed, &sites).map(|_| committed.phase == Phase::Done),
            Err(cause) => self.settle(&header, &sites).and(Err(cause)),
        }
    }

    fn commit(&self, header: &Header, sites: &[Site<'_>]) -> Result<Header> {
        let (journal, bytes) = (self.journal(), header.summary.bytes);
        let save = || forward::save_old(sites, &journal.old_copies());
        let phase = if header.summary.kind == Kind::Undo {
            // An undo loses nothing: it ignores the limit, and evicts no record that the next may need.
            save().and_then(|()| self.count(bytes))?;
            Phase::Done
        } else if bytes <= self.limits.bytes && self.make_room(bytes).and_then(|()| save()).is_ok() {
            Phase::Done
        } else {
            remove_folder(&journal.old_copies().0)?;
            Phase::Unkept
        };
        let mut committed = header.clone();
        committed.phase = phase;
        journal.write_header(&committed)?;
        Ok(committed)
    }

    fn settle(&self, header: &Header, sites: &[Site<'_>]) -> Result<Recovered> {
        let (summary, finished) = (header.summary.clone(), header.phase != Phase::Open);
        let outcome = if finished {
            self.finish(header, sites).map(|()| Default::default())
        } else {
            self.roll_back(header, sites)
        };
        let (left, kept_as) = outcome
            .map_err(|cause| UndoError::Unfinished { id: summary.id.clone(), cause: Box::new(cause) })?;
        Ok(Recovered {
            id: summary.id,
            command: summary.command,
            kind: summary.kind,
            finished,
            left,
            kept_as,
        })
    }

    fn finish(&self, header: &Header, sites: &[Site<'_>]) -> Result<()> {
        let journal = self.journal();
        forward::tidy(sites)?;
        if header.phase == Phase::Unkept {
            return self.delete(&journal);
        }
        self.mark_undone(header.undoes.clone())?;
        remove_folder(&journal.new_copies().0)?;
        let record = self.record(&header.summary.id)?;
        if record.0.exists() {
            self.delete(&record)?;
        }
        journal.move_to(&record)
    }

    /// Taking back an undo puts in force again what that one took back, and so on down the chain.
    fn mark_undone(&self, mut next: Option<String>) -> Result<()> {
        let (mut undone, mut seen) = (true, HashSet::new());
        while let Some(id) = next.filter(|id| seen.insert(id.clone())) {
            let record = self.record(&id)?;
            let Some(mut header) = record.header()? else { break };
            header.summary.undone = undone;
            record.write_header(&header)?;
            (next, undone) = (header.undoes, !undone);
        }
        Ok(())
    }

    fn roll_back(&self, header: &Header, sites: &[Site<'_>]) -> Result<(Vec<PathBuf>, Option<String>)> {
        let left = rollback::run(sites)?;
        let kept_as =
            if left.stranded.is_empty() { None } else { Some(self.rescue(header, &left.stranded)?) };
        rollback::tidy(sites)?;
        self.delete(&self.journal())?;
        Ok((left.paths, kept_as))
    }

    /// Keeps old files that cannot go back, as a record of their own.
    fn rescue(&self, interrupted: &Header, stranded: &[&Site<'_>]) -> Result<String> {
        let (record, about) = (self.scratch()?, sequel_to(&interrupted.summary));
        let steps: Vec<_> = stranded.iter().map(|site| site.step.clone()).collect();
        let mut header = Header::new(&about, Kind::Kept, &steps);
        header.phase = Phase::Done;
        forward::save_old(stranded.iter().copied(), &record.old_copies())?;
        record.write_steps(&steps)?;
        record.write_header(&header)?;
        self.count(header.summary.bytes)?;
        record.move_to(&self.record(&about.id)?)?;
        Ok(about.id)
    }
}
