//! Landlock, by its three system calls: the usual crate allocates, which the twin's first process may not.

use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};

use rustix::fs::FileType;
use rustix::io::Result;

use super::system::{checked, kind_of};

/// Version 1 forbids every move between folders.
pub const OLDEST_VERSION: i64 = 2;
const HOLDS_TRUNCATION: i64 = 3;
pub const CLOSES_PORTS: i64 = 4;
/// The first version that can keep signals and abstract sockets inside.
pub const HAS_SCOPES: i64 = 6;
/// The first version that can keep a process from reaching Unix sockets by their paths.
pub const CLOSES_SOCKETS: i64 = 9;

pub const EXECUTE: u64 = 1;
pub const READ: u64 = READ_FILE | READ_FOLDER;
pub const WRITE: u64 = WRITE_FILE | CHANGE_FOLDERS | TRUNCATE;
/// It applies only to sockets that were made outside.
pub const RESOLVE_UNIX: u64 = 1 << 16;
pub const CONNECT_TCP: u64 = 1 << 1;
pub const ABSTRACT_SOCKETS: u64 = 1;
pub const SIGNALS: u64 = 1 << 1;

const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
pub const READ_FOLDER: u64 = 1 << 3;
/// Removing, making, linking and renaming: bits 4 to 13.
const CHANGE_FOLDERS: u64 = (1 << 14) - (1 << 4);
const TRUNCATE: u64 = 1 << 14;

const ASK_VERSION: u32 = 1;
const RULE_PATH_BENEATH: u32 = 1;
const RULE_PORT: u32 = 2;

#[repr(C, packed)]
struct PathBeneath {
    allowed: u64,
    folder: i32,
}

/// Not positive where Landlock is missing or switched off.
pub fn version() -> i64 {
    // SAFETY: with this flag the call reads no memory.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0, 0, ASK_VERSION) }
}

/// What it handles is refused unless it is allowed.
pub struct Ruleset {
    descriptor: OwnedFd,
    files: u64,
    ports: u64,
}

impl Ruleset {
    /// Handles as much of `files`, `ports` and `scopes` as this version can.
    pub fn new(version: i64, files: u64, ports: u64, scopes: u64) -> Result<Self> {
        let before = |first: i64, rights: u64| if version < first { rights } else { 0 };
        let files = files & !before(HOLDS_TRUNCATION, TRUNCATE) & !before(CLOSES_SOCKETS, RESOLVE_UNIX);
        let ports = ports & !before(CLOSES_PORTS, ports);
        let attributes = [files, ports, scopes & !before(HAS_SCOPES, scopes)];
        // SAFETY: the array has the layout of the attributes, and the result is a new descriptor.
        let descriptor = unsafe {
            OwnedFd::from_raw_fd(checked(libc::syscall(
                libc::SYS_landlock_create_ruleset,
                &attributes,
                size_of_val(&attributes),
                0,
            ))? as i32)
        };
        Ok(Self { descriptor, files, ports })
    }

    /// Allows `rights` on a file, or on a folder and all beneath it.
    pub fn allow(&self, file: impl AsFd, rights: u64) -> Result<()> {
        let is_folder = kind_of(&file)? == FileType::Directory;
        let allowed =
            rights & self.files & if is_folder { u64::MAX } else { !(READ_FOLDER | CHANGE_FOLDERS) };
        if allowed == 0 {
            return Ok(());
        }
        let rule = PathBeneath { allowed, folder: file.as_fd().as_raw_fd() };
        // SAFETY: the rule has the kernel's layout and outlives the call.
        checked(unsafe {
            libc::syscall(
                libc::SYS_landlock_add_rule,
                self.descriptor.as_raw_fd(),
                RULE_PATH_BENEATH,
                &rule,
                0,
            )
        })
        .map(drop)
    }

    pub fn allow_port(&self, port: u16) -> Result<()> {
        if self.ports == 0 {
            return Ok(());
        }
        let rule = [self.ports, port.into()];
        // SAFETY: the rule has the kernel's layout and outlives the call.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_add_rule, self.descriptor.as_raw_fd(), RULE_PORT, &rule, 0)
        })
        .map(drop)
    }

    pub fn enforce(self) -> Result<()> {
        // SAFETY: takes only a descriptor.
        checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.descriptor.as_raw_fd(), 0) })
            .map(drop)
    }
}
