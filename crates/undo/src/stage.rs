//! Taking a twin's edits into the store, before the twin is thrown away.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use crate::content::{Copies, copy};
use crate::disk::{create_private, remove_file, remove_folder};
use crate::error::{At, Result, UndoError};
use crate::node::{MODE_BITS, Node, Shape, Time};
use crate::plan::Plan;
use crate::record::{About, Header, Kind, Record};
use crate::sight::Stamp;
use crate::step::Step;
use crate::store::Store;

/// Paths are absolute, parents before children. A change of kind is a `Remove` and then a creation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    /// Creates or replaces. `content` need be readable only while staging.
    File {
        path: PathBuf,
        content: PathBuf,
        mode: u32,
        modified: SystemTime,
    },
    /// Creates, or sets the mode of a folder that exists.
    Folder {
        path: PathBuf,
        mode: u32,
    },
    /// Creates or replaces.
    Link {
        path: PathBuf,
        target: PathBuf,
    },
    /// Removes, with all beneath.
    Remove {
        path: PathBuf,
    },
    Mode {
        path: PathBuf,
        mode: u32,
    },
    Touch {
        path: PathBuf,
        modified: SystemTime,
    },
}

impl Edit {
    fn path(&self) -> &Path {
        let (Self::File { path, .. }
        | Self::Folder { path, .. }
        | Self::Link { path, .. }
        | Self::Remove { path }
        | Self::Mode { path, .. }
        | Self::Touch { path, .. }) = self;
        path
    }
}

impl Store {
    /// Copies the new content into the store, and touches nothing real. `since` is when the twin started.
    pub fn stage(&self, about: &About, edits: &[Edit], since: SystemTime) -> Result<()> {
        let staged = self.staged(&about.id)?;
        self.expire_staged()?;
        staged.create()?;
        // The first failure is the one to report, and what remains expires.
        fill(&staged, about, edits, since.into()).inspect_err(|_| drop(remove_folder(&staged.0)))
    }

    /// Forgets a staged change that will not be applied. An unknown id is no error.
    pub fn discard(&self, id: &str) -> Result<()> {
        remove_folder(&self.staged(id)?.0)
    }
}

fn fill(staged: &Record, about: &About, edits: &[Edit], since: Time) -> Result<()> {
    let copies = staged.new_copies();
    create_private(&copies.0)?;
    let mut plan = Plan::default();
    let mut stale = Vec::new();
    for edit in edits {
        if !edit.path().is_absolute() || edit.path().components().any(|part| part == Component::ParentDir) {
            return Err(UndoError::BadPath { path: edit.path().to_owned() });
        }
        let path = resolve(&mut plan, edit.path(), since)?;
        if !add(&mut plan, edit, &path, &copies)? {
            stale.push(path);
        }
    }
    let steps = plan.into_steps();
    stale.extend(steps.iter().filter(|step| is_stale(step, since)).map(|step| step.path.clone()));
    staged.write_steps(&steps)?;
    let mut header = Header::new(about, Kind::Applied, &steps);
    header.stale = stale.iter().map(|path| path.to_string_lossy().into_owned()).collect();
    staged.write_header(&header)
}

/// False if the edit's subject is gone.
fn add(plan: &mut Plan, edit: &Edit, path: &Path, copies: &Copies) -> Result<bool> {
    match edit {
        Edit::File { content, mode, modified, .. } => {
            remove_file(&copies.of(path))?;
            copy(content, &copies.of(path)).at(path)?;
            let node =
                Node { modified: Some((*modified).into()), ..Node::new(copies.shape_of(path)?, *mode) };
            plan.put(path, node)?;
        }
        Edit::Folder { mode, .. } => plan.put(path, Node::new(Shape::Folder, *mode))?,
        Edit::Link { target, .. } => plan.put(path, Node::new(Shape::Link(target.clone()), 0o777))?,
        Edit::Remove { .. } => plan.remove(path)?,
        Edit::Mode { mode, .. } => {
            let is_link = plan.outcome(path)?.is_some_and(|node| node.is_link());
            return Ok(!is_link && plan.adjust(path, |node| node.mode = mode & MODE_BITS)?);
        }
        Edit::Touch { modified, .. } => {
            return plan.adjust(path, |node| node.modified = Some((*modified).into()));
        }
    }
    Ok(true)
}

/// Resolves the links above `path` that the twin saw too. Any other stays in the path, where apply refuses it.
fn resolve(plan: &mut Plan, path: &Path, since: Time) -> Result<PathBuf> {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(UndoError::BadPath { path: path.to_owned() });
    };
    if plan.covers(parent) || plan.sight.is_folder(parent)? {
        return Ok(parent.join(name));
    }
    let parent = resolve(plan, parent, since)?;
    let found = plan.sight.metadata(&parent)?;
    let is_old_link = found.is_some_and(|found| found.is_symlink() && Stamp::of(&found).changed < since);
    let parent =
        if is_old_link && !plan.covers(&parent) { fs::canonicalize(&parent).at(&parent)? } else { parent };
    Ok(parent.join(name))
}

/// Whether the step would write over something that the twin may not have seen.
fn is_stale(step: &Step, since: Time) -> bool {
    (!step.stays || step.sets_mode()) && step.stamp.is_some_and(|stamp| stamp.changed >= since)
}
