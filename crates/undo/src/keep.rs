//! Copying what a command is about to destroy.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::content::copy;
use crate::disk::{append, create_private, private_file, remove_file};
use crate::error::{At, Result, TooLarge, UndoError, if_present};
use crate::node::{Node, Shape};
use crate::record::{About, Header, Kind, Phase, Record};
use crate::sight::Sight;
use crate::step::{Step, old_bytes};
use crate::store::Store;

/// What the command will do to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Removed,
    Overwritten,
    /// Git will put committed content there.
    Reverted,
}

/// A file, link or folder. A folder is kept empty, with its mode; the caller lists its files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Doomed {
    pub path: PathBuf,
    pub fate: Fate,
}

impl Store {
    /// Whether copies would fit, by their sizes alone.
    pub fn fits(&self, doomed: &[Doomed]) -> Result<(), TooLarge> {
        let found = doomed.iter().filter_map(|doomed| fs::symlink_metadata(&doomed.path).ok());
        self.allows(found.filter(|found| found.is_file()).map(|file| file.len()).fold(0, u64::saturating_add))
    }

    /// Copies now, before the command may run. A later call with the same id adds paths, at a cost that does
    /// not grow with those already kept, and the first copy of a path wins. Missing paths are passed over.
    pub fn keep(&self, about: &About, doomed: &[Doomed]) -> Result<()> {
        let record = self.record(&about.id)?;
        let _lock = self.lock()?;
        let found = record.header()?;
        if found.as_ref().is_some_and(|header| header.summary.kind != Kind::Kept || header.summary.undone) {
            return Err(UndoError::IdTaken { id: about.id.clone() });
        }
        let steps = not_yet_kept(&record, doomed)?;
        if steps.is_empty() {
            return Ok(());
        }
        let bytes = old_bytes(&steps);
        self.allows(found.as_ref().map_or(0, |header| header.summary.bytes).saturating_add(bytes))?;
        let mut header = self.open(&record, about, found)?;
        self.make_room(bytes)?;
        header.summary.paths += steps.len();
        header.summary.bytes += bytes;
        record.write_header(&header)?;
        // One file that cannot be read must not cost the others their copies.
        let failures: Vec<_> = steps.into_iter().filter_map(|step| add(&record, step).err()).collect();
        failures.into_iter().next().map_or(Ok(()), Err)
    }

    fn allows(&self, bytes: u64) -> Result<(), TooLarge> {
        if bytes <= self.limits.bytes { Ok(()) } else { Err(TooLarge { bytes, limit: self.limits.bytes }) }
    }

    /// Makes the record exist and count as in progress, so that making room spares it.
    fn open(&self, record: &Record, about: &About, found: Option<Header>) -> Result<Header> {
        if let Some(header) = found.clone().filter(|header| header.phase == Phase::Open) {
            File::open(&record.0).and_then(|folder| folder.set_modified(SystemTime::now())).at(&record.0)?;
            return Ok(header);
        }
        if let Some(call) = &about.call {
            let file = self.call(call);
            create_private(&self.calls())?;
            append(&file, &format!("\n{}", about.id)).at(&file)?;
        }
        if let Some(mut header) = found {
            header.phase = Phase::Open;
            return record.write_header(&header).map(|()| header);
        }
        let (scratch, header) = (self.scratch()?, Header::new(about, Kind::Kept, &[]));
        scratch.write_steps(&[])?;
        scratch.write_header(&header)?;
        scratch.move_to(record).map(|()| header)
    }
}

fn not_yet_kept(record: &Record, doomed: &[Doomed]) -> Result<Vec<Step>> {
    let mut sight = Sight::default();
    let mut steps = BTreeMap::new();
    for Doomed { path, fate } in doomed {
        let Some(path) = resolve(path)?.filter(|path| !record.old_copies().of(path).exists()) else {
            continue;
        };
        if let before @ Some(_) = sight.node(&path)?.filter(|node| node.shape != Shape::Special) {
            let step = Step { path, before, after: None, stays: false, stamp: None, fate: Some(*fate) };
            steps.entry(step.path.clone()).or_insert(step);
        }
    }
    Ok(steps.into_values().collect())
}

/// Resolves every link but the final name.
fn resolve(path: &Path) -> Result<Option<PathBuf>> {
    match (path.parent(), path.file_name()) {
        _ if !path.is_absolute() => Err(UndoError::BadPath { path: path.to_owned() }),
        (Some(parent), Some(name)) => {
            Ok(if_present(fs::canonicalize(parent)).at(path)?.map(|parent| parent.join(name)))
        }
        _ => if_present(fs::canonicalize(path)).at(path),
    }
}

/// The copy gets its name last, which marks the path as kept. A link or a folder gets an empty one.
fn add(record: &Record, mut step: Step) -> Result<()> {
    let (draft, name) = (record.0.join("copy.draft"), record.old_copies().of(&step.path));
    remove_file(&draft)?;
    if step.before.as_ref().is_some_and(Node::is_file) {
        copy(&step.path, &draft).inspect_err(|_| drop(remove_file(&draft))).at(&step.path)?;
        step.before = step.before.map(|node| node.hashed(&draft));
    } else {
        private_file().open(&draft).at(&draft)?;
    }
    record.append_step(&step)?;
    fs::rename(&draft, &name).at(&name)
}
