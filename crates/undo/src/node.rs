//! What is at a path: its kind, content and attributes.

use std::fs::{self, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT};
use serde::{Deserialize, Serialize};

use crate::content::fingerprint;

pub(crate) const MODE_BITS: u32 = 0o7777;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Node {
    pub shape: Shape,
    pub mode: u32,
    /// `None` leaves the time to the system.
    pub modified: Option<Time>,
    /// User and group. `None` leaves them to the system.
    pub owner: Option<(u32, u32)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shape {
    File {
        size: u64,
        sha256: Option<String>,
    },
    Folder,
    Link(#[serde(with = "crate::path_text")] PathBuf),
    /// A socket, pipe or device, which can be removed but not brought back.
    Special,
}

impl Node {
    pub fn new(shape: Shape, mode: u32) -> Self {
        Self { shape, mode: mode & MODE_BITS, modified: None, owner: None }
    }

    /// Reads all but a file's content.
    pub fn read(path: &Path, metadata: &Metadata) -> io::Result<Self> {
        let shape = match metadata.file_type() {
            kind if kind.is_file() => Shape::File { size: metadata.len(), sha256: None },
            kind if kind.is_dir() => Shape::Folder,
            kind if kind.is_symlink() => Shape::Link(fs::read_link(path)?),
            _ => Shape::Special,
        };
        Ok(Self {
            modified: Some(Time(metadata.mtime(), metadata.mtime_nsec())),
            owner: Some((metadata.uid(), metadata.gid())),
            ..Self::new(shape, metadata.mode())
        })
    }

    /// Adds a file's hash. One that cannot be read goes without, and is compared by size and time.
    pub fn hashed(mut self, path: &Path) -> Self {
        if let Shape::File { sha256: None, .. } = self.shape {
            self.shape = fingerprint(path).unwrap_or(self.shape);
        }
        self
    }

    pub fn is_folder(&self) -> bool {
        self.shape == Shape::Folder
    }

    pub fn is_file(&self) -> bool {
        matches!(self.shape, Shape::File { .. })
    }

    pub fn is_link(&self) -> bool {
        matches!(self.shape, Shape::Link(_))
    }

    pub fn size(&self) -> u64 {
        if let Shape::File { size, .. } = self.shape { size } else { 0 }
    }

    pub fn has_content_of(&self, other: &Self) -> bool {
        match (&self.shape, &other.shape) {
            (Shape::File { sha256: ours, .. }, Shape::File { sha256: theirs, .. })
                if ours.is_none() || theirs.is_none() =>
            {
                self.size() == other.size() && self.modified == other.modified
            }
            (ours, theirs) => ours == theirs,
        }
    }

    /// Gives the new file, link or folder at `path` this owner, where the system lets this user do so.
    pub fn set_owner(&self, path: &Path) -> io::Result<()> {
        let Some((user, group)) = self.owner else { return Ok(()) };
        lchown(path, Some(user), Some(group)).or_else(|error| match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::InvalidInput | ErrorKind::Unsupported => Ok(()),
            _ => Err(error),
        })
    }

    pub fn set_modified(&self, path: &Path) -> io::Result<()> {
        let Some(Time(seconds, nanoseconds)) = self.modified else { return Ok(()) };
        let times = Timestamps {
            last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
            last_modification: Timespec { tv_sec: seconds, tv_nsec: nanoseconds as _ },
        };
        Ok(rustix::fs::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
    }
}

/// Whether both are absent, or have the same content and permissions.
pub(crate) fn are_alike(one: Option<&Node>, other: Option<&Node>) -> bool {
    match (one, other) {
        // The system may drop or add set-id bits by itself.
        (Some(one), Some(other)) => {
            one.has_content_of(other) && (one.is_link() || one.mode & 0o777 == other.mode & 0o777)
        }
        (one, other) => one.is_none() && other.is_none(),
    }
}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Seconds and nanoseconds. Serde refuses a `SystemTime` before 1970, which a file may have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Time(pub i64, pub i64);

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        const SECOND: i128 = 1_000_000_000;
        let nanoseconds = match time.duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos().cast_signed(),
            Err(before) => -before.duration().as_nanos().cast_signed(),
        };
        Self(nanoseconds.div_euclid(SECOND) as i64, nanoseconds.rem_euclid(SECOND) as i64)
    }
}
