//! Landlock, by its three system calls: the usual crate allocates, which the twin's first process may not.

use std::ffi::CString;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use rustix::fs::{self, Mode, OFlags};
use rustix::io::Result;

use super::inside::checked;

/// Version 1 forbids every move between folders.
pub const OLDEST_VERSION: i64 = 2;
/// The first version that can keep a process from reaching Unix sockets by their paths.
pub const CLOSES_SOCKETS: i64 = 9;

const ASK_VERSION: u32 = 1;
const RULE_PATH_BENEATH: u32 = 1;
const WRITE_FILE: u64 = 1 << 1;
/// Removing, making, linking and renaming: bits 4 to 13.
const CHANGE_FOLDERS: u64 = (1 << 14) - (1 << 4);
const TRUNCATE: u64 = 1 << 14;
const RESOLVE_UNIX: u64 = 1 << 16;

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

/// A read-only mount does not stop a write to a FIFO or a socket. This does, everywhere but under `writable`.
pub fn restrict(version: i64, writable: &[CString]) -> Result<()> {
    let rights = WRITE_FILE
        | CHANGE_FOLDERS
        | if version >= 3 { TRUNCATE } else { 0 }
        | if version >= CLOSES_SOCKETS { RESOLVE_UNIX } else { 0 };
    // SAFETY: the first field of the ruleset's attributes is all that is passed, and the result is a new descriptor.
    let ruleset = unsafe {
        OwnedFd::from_raw_fd(checked(libc::syscall(libc::SYS_landlock_create_ruleset, &rights, 8, 0))? as i32)
    };
    for folder in writable {
        let folder = fs::open(folder, OFlags::PATH, Mode::empty())?;
        let rule = PathBeneath { allowed: rights, folder: folder.as_raw_fd() };
        // SAFETY: the rule has the kernel's layout and outlives the call.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_add_rule, ruleset.as_raw_fd(), RULE_PATH_BENEATH, &rule, 0)
        })?;
    }
    // SAFETY: takes only a descriptor.
    checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) }).map(drop)
}
