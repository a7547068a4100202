//! Planning the steps that take a record back, and finding newer work in their way.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::content::Copies;
use crate::disk::children;
use crate::error::{At, Result, UndoError};
use crate::keep::Fate;
use crate::node::{Node, Shape, are_alike};
use crate::plan::Plan;
use crate::record::Record;
use crate::step::Step;
use crate::undo::Undoing;

struct Reversal<'a> {
    id: &'a str,
    plan: Plan,
    copies: Copies,
    undoing: &'a Undoing<'a>,
    newer: BTreeSet<PathBuf>,
}

pub(crate) fn reverse(id: &str, record: &Record, undoing: &Undoing<'_>) -> Result<Vec<Step>> {
    let mut reversal =
        Reversal { id, plan: Plan::default(), copies: record.old_copies(), undoing, newer: BTreeSet::new() };
    let steps = record.steps()?;
    // Additions go children first, so that each folder is judged by what will remain in it.
    for step in steps.iter().rev().filter(|step| earlier(step).is_none()) {
        reversal.remove_addition(step)?;
    }
    for step in &steps {
        if let Some(before) = earlier(step) {
            reversal.restore(step, before)?;
        }
    }
    if reversal.newer.is_empty() {
        return Ok(reversal.plan.into_steps());
    }
    Err(UndoError::NewerWork { id: id.to_owned(), paths: reversal.newer.into_iter().collect() })
}

/// What the path goes back to. A socket or pipe that was taken away cannot be made again.
fn earlier(step: &Step) -> Option<&Node> {
    step.before.as_ref().filter(|before| step.stays || before.shape != Shape::Special)
}

/// Later commits may share an object, whichever command first wrote it.
fn is_git_object(path: &Path) -> bool {
    path.ancestors().skip(1).any(|folder| folder.ends_with(".git/objects"))
}

impl Reversal<'_> {
    /// The stamp is taken before the content is read, so that no edit falls unnoticed between the two.
    fn now(&mut self, path: &Path) -> Result<Option<Node>> {
        Ok(self.plan.watch(path)?.before.clone().map(|node| node.hashed(path)))
    }

    fn note_newer(&mut self, path: &Path) {
        if !self.undoing.force && !(self.undoing.is_incidental)(path) {
            self.newer.insert(path.to_owned());
        }
    }

    fn remove_addition(&mut self, step: &Step) -> Result<()> {
        let path = &step.path;
        let Some(added) = step.after.as_ref().filter(|_| !is_git_object(path)) else { return Ok(()) };
        let Some(now) = self.now(path)? else { return Ok(()) };
        if now.is_folder() && added.is_folder() {
            return self.remove_if_emptied(path);
        }
        if !are_alike(Some(&now), Some(added)) {
            self.note_newer(path);
        }
        if now.is_folder() { self.remove_if_emptied(path) } else { self.plan.remove(path) }
    }

    fn remove_if_emptied(&mut self, folder: &Path) -> Result<()> {
        for child in children(folder)? {
            if self.plan.outcome(&child)?.is_some() {
                return Ok(());
            }
        }
        self.plan.remove_emptied(folder)
    }

    fn restore(&mut self, step: &Step, before: &Node) -> Result<()> {
        let path = &step.path;
        let now = self.now(path)?;
        let mut before = before.clone();
        if before.is_file() && !step.stays {
            before.shape = self.copies.shape_of(path)?;
        }
        let is_back = are_alike(now.as_ref(), Some(&before));
        let is_as_left = match (step.fate, &now) {
            (None, now) => are_alike(now.as_ref(), step.after.as_ref()),
            (Some(_), None) => true,
            (Some(_), Some(now)) if is_back || now.is_folder() && before.is_folder() => return Ok(()),
            (Some(Fate::Overwritten), Some(_)) => !(self.undoing.was_written_after)(self.id, path),
            (Some(_), Some(_)) => (self.undoing.is_replaceable)(path),
        };
        if !is_as_left {
            if is_back || !step.has_effect() {
                return Ok(());
            }
            self.note_newer(path);
        }
        match now {
            Some(now) if step.stays && (now.has_content_of(&before) || now.is_file() && before.is_file()) => {
                self.readjust(step, &before, &now)
            }
            // No copy was taken of a file whose mode or time alone changed.
            _ if step.stays && !before.is_folder() => Ok(()),
            now => self.put(path, before, now.as_ref()),
        }
    }

    fn readjust(&mut self, step: &Step, before: &Node, now: &Node) -> Result<()> {
        let change = |node: &mut Node| {
            if step.sets_mode() {
                node.mode = before.mode;
            }
            // An old time on newer content would mislead build tools.
            if step.sets_time() && now.has_content_of(before) {
                node.modified = before.modified;
            }
        };
        self.plan.adjust(&step.path, change).map(drop)
    }

    fn put(&mut self, path: &Path, node: Node, now: Option<&Node>) -> Result<()> {
        self.provide_parent(path)?;
        if now.is_some_and(Node::is_folder) && !node.is_folder() {
            for item in WalkDir::new(path).min_depth(1) {
                let item = item.at(path)?;
                if is_git_object(item.path()) {
                    return Err(UndoError::HoldsGitObjects { path: path.to_owned() });
                }
                if !item.file_type().is_dir() && self.plan.outcome(item.path())?.is_some() {
                    self.note_newer(item.path());
                }
            }
        }
        self.plan.put(path, node)
    }

    /// Makes missing folders above `path`, no more open than the one above them. Gives the parent's mode.
    fn provide_parent(&mut self, path: &Path) -> Result<u32> {
        let parent = path.parent().ok_or_else(|| UndoError::BadPath { path: path.to_owned() })?;
        match self.plan.outcome(parent)? {
            Some(node) if node.is_folder() => return Ok(node.mode),
            Some(_) => self.note_newer(parent),
            None => {}
        }
        let mode = self.provide_parent(parent)? & 0o055 | 0o700;
        self.plan.put(parent, Node::new(Shape::Folder, mode)).map(|()| mode)
    }
}
