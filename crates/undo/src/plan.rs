//! Folds edits into one step a path, in an order that has parents before children.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{At, Result};
use crate::node::Node;
use crate::sight::Sight;
use crate::step::Step;

#[derive(Default)]
pub(crate) struct Plan {
    steps: BTreeMap<PathBuf, Step>,
    pub sight: Sight,
}

impl Plan {
    pub fn covers(&self, path: &Path) -> bool {
        self.steps.contains_key(path)
    }

    /// What `path` will be.
    pub fn outcome(&mut self, path: &Path) -> Result<Option<Node>> {
        match self.steps.get(path) {
            Some(step) => Ok(step.after.clone()),
            None => self.sight.node(path),
        }
    }

    /// Notes what is at `path` now, so that a later change to it is noticed.
    pub fn watch(&mut self, path: &Path) -> Result<&mut Step> {
        let vacant = match self.steps.entry(path.to_owned()) {
            Entry::Occupied(occupied) => return Ok(occupied.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let (before, stamp) = self.sight.stamped(path)?.unzip();
        // A folder's time follows its children unless an edit sets it.
        let after =
            before.clone().map(|node| Node { modified: node.modified.filter(|_| !node.is_folder()), ..node });
        Ok(vacant.insert(Step { path: path.to_owned(), before, after, stays: true, stamp, fate: None }))
    }

    /// Creates or replaces. A folder put on a folder keeps its children.
    pub fn put(&mut self, path: &Path, mut node: Node) -> Result<()> {
        if !node.is_folder() {
            self.remove(path)?;
        }
        let step = self.watch(path)?;
        let before = step.before.as_ref();
        step.stays = node.is_folder() && before.is_some_and(Node::is_folder);
        node.owner = node
            .owner
            .or(before.filter(|before| before.is_file() && node.is_file()).and_then(|before| before.owner));
        step.after = Some(node);
        Ok(())
    }

    /// Removes `path` with all beneath it.
    pub fn remove(&mut self, path: &Path) -> Result<()> {
        let step = self.watch(path)?;
        let is_real_folder = step.before.as_ref().is_some_and(Node::is_folder);
        step.stays = false;
        if !step.after.take().is_some_and(|node| node.is_folder()) {
            return Ok(());
        }
        if is_real_folder {
            for item in WalkDir::new(path).min_depth(1).follow_root_links(false) {
                self.watch(item.at(path)?.path())?;
            }
        }
        let subtree =
            self.steps.range_mut(path.to_owned()..).take_while(|(other, _)| other.starts_with(path));
        for (_, step) in subtree {
            (step.after, step.stays) = (None, false);
        }
        Ok(())
    }

    /// Removes a folder whose children are all being removed, without walking it again.
    pub fn remove_emptied(&mut self, path: &Path) -> Result<()> {
        let step = self.watch(path)?;
        (step.after, step.stays) = (None, false);
        Ok(())
    }

    /// Changes the mode or time of what will be at `path`, and says whether there is anything.
    pub fn adjust(&mut self, path: &Path, change: impl FnOnce(&mut Node)) -> Result<bool> {
        Ok(self.watch(path)?.after.as_mut().map(change).is_some())
    }

    pub fn into_steps(self) -> Vec<Step> {
        let is_needed = |step: &Step| {
            let exists = step.before.is_some() || step.after.is_some();
            exists && step.has_effect() || step.after.as_ref().is_some_and(Node::is_folder)
        };
        self.steps.into_values().filter(is_needed).map(with_hash).collect()
    }
}

/// No copy is taken of a file whose mode or time alone changes, so an undo knows it by its hash.
fn with_hash(mut step: Step) -> Step {
    if let (true, Some(before), Some(after)) = (step.stays, &mut step.before, &mut step.after) {
        *before = before.clone().hashed(&step.path);
        after.shape = before.shape.clone();
    }
    step
}
