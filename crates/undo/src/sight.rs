//! Looking at real paths without passing through a link.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{At, Result, if_present};
use crate::node::{Node, Time};

/// Remembers the last folder that it found, so make a new one after replacing a folder.
#[derive(Default)]
pub(crate) struct Sight {
    folder: PathBuf,
}

/// Tells whether a file has been touched since it was last seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub inode: u64,
    pub changed: Time,
    pub links: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let changed = Time(metadata.ctime(), metadata.ctime_nsec());
        Self { inode: metadata.ino(), changed, links: metadata.nlink() }
    }
}

impl Sight {
    /// Whether `path` and everything above it are folders, and none is a link.
    pub fn is_folder(&mut self, path: &Path) -> Result<bool> {
        if self.folder.starts_with(path) {
            return Ok(true);
        }
        let is_folder = self.metadata(path)?.is_some_and(|metadata| metadata.is_dir());
        if is_folder {
            path.clone_into(&mut self.folder);
        }
        Ok(is_folder)
    }

    pub fn can_reach(&mut self, path: &Path) -> Result<bool> {
        path.parent().map_or(Ok(true), |parent| self.is_folder(parent))
    }

    /// `None` for a path that is missing or beneath a link.
    pub fn metadata(&mut self, path: &Path) -> Result<Option<Metadata>> {
        if self.can_reach(path)? { if_present(fs::symlink_metadata(path)).at(path) } else { Ok(None) }
    }

    pub fn stamped(&mut self, path: &Path) -> Result<Option<(Node, Stamp)>> {
        let Some(metadata) = self.metadata(path)? else { return Ok(None) };
        Ok(Some((Node::read(path, &metadata).at(path)?, Stamp::of(&metadata))))
    }

    pub fn node(&mut self, path: &Path) -> Result<Option<Node>> {
        Ok(self.stamped(path)?.map(|(node, _)| node))
    }

    pub fn hashed(&mut self, path: &Path) -> Result<Option<Node>> {
        Ok(self.node(path)?.map(|node| node.hashed(path)))
    }
}
