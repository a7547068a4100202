//! What one path was, and what it becomes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::keep::Fate;
use crate::node::{Node, are_alike};
use crate::sight::{Sight, Stamp};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Step {
    #[serde(with = "crate::path_text")]
    pub path: PathBuf,
    pub before: Option<Node>,
    pub after: Option<Node>,
    /// The same file or folder remains, and at most its mode and time change.
    pub stays: bool,
    /// Taken when the step was planned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stamp: Option<Stamp>,
    /// Stands in for `after` until a kept path is sealed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fate: Option<Fate>,
}

impl Step {
    /// What the step takes away.
    pub fn old(&self) -> Option<&Node> {
        self.before.as_ref().filter(|_| !self.stays)
    }

    /// What the step puts there.
    pub fn made(&self) -> Option<&Node> {
        self.after.as_ref().filter(|_| !self.stays)
    }

    /// The states before and after of something that stays.
    pub fn adjusted(&self) -> Option<(&Node, &Node)> {
        self.before.as_ref().zip(self.after.as_ref()).filter(|_| self.stays)
    }

    pub fn sets_aside(&self) -> bool {
        self.old().is_some_and(|old| !old.is_folder())
    }

    pub fn has_draft(&self) -> bool {
        self.made().is_some_and(|made| !made.is_folder())
    }

    /// Whether one rename does it all.
    pub fn replaces(&self) -> bool {
        self.sets_aside() && self.has_draft()
    }

    pub fn sets_mode(&self) -> bool {
        self.adjusted().is_some_and(|(before, after)| before.mode != after.mode)
    }

    pub fn sets_time(&self) -> bool {
        self.adjusted()
            .is_some_and(|(before, after)| after.modified.is_some() && before.modified != after.modified)
    }

    /// False for a folder that is listed only so that it is opened for its children.
    pub fn has_effect(&self) -> bool {
        !self.stays || self.sets_mode() || self.sets_time()
    }

    /// Whether the path is still as it was when planned. Once `under_way`, the change's own work has moved
    /// the ctime of folders and of files with several names.
    pub fn is_current(&self, sight: &mut Sight, under_way: bool) -> Result<bool> {
        let found = sight.stamped(&self.path)?;
        let (Some((now, stamp)), Some(before), Some(planned)) = (&found, &self.before, self.stamp) else {
            return Ok(found.is_none() && self.before.is_none());
        };
        Ok(if before.is_folder() && (under_way || self.stays && !self.sets_mode()) {
            now.is_folder() && (under_way || now.mode == before.mode)
        } else if under_way && self.stays && planned.links > 1 {
            stamp.inode == planned.inode
        } else {
            are_alike(Some(now), Some(before))
                && stamp.inode == planned.inode
                && (stamp.changed == planned.changed || under_way && planned.links > 1)
        })
    }
}

/// The size of the copies that undoing `steps` needs.
pub(crate) fn old_bytes(steps: &[Step]) -> u64 {
    steps.iter().filter_map(Step::old).map(Node::size).fold(0, u64::saturating_add)
}

pub(crate) fn count_paths(steps: &[Step]) -> usize {
    steps.iter().filter(|step| step.has_effect()).count()
}
