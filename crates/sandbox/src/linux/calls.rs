//! The system calls that Sayso watches, and what their arguments mean.

use super::filter::ARCHITECTURE;
use super::listener::Stopped;

/// The positions of a path and of the folder that it is relative to.
#[derive(Clone, Copy)]
pub struct PathAt {
    pub folder: Option<usize>,
    pub path: usize,
}

const fn plain(path: usize) -> PathAt {
    PathAt { folder: None, path }
}

const fn at(folder: usize) -> PathAt {
    PathAt { folder: Some(folder), path: folder + 1 }
}

#[derive(Clone, Copy)]
pub enum Call {
    Open {
        path: PathAt,
        flags: Flags,
    },
    Make(PathAt, Made),
    Remove(PathAt),
    /// Only the door watches these, and only at times.
    Look(PathAt),
    /// A change to a file's mode, owner, times, size or attributes.
    Alter {
        path: PathAt,
        follows: bool,
    },
    AlterOpen,
    Rename {
        from: PathAt,
        to: PathAt,
        flags: Option<usize>,
    },
    Link {
        from: PathAt,
        to: PathAt,
    },
    Execute {
        path: PathAt,
        arguments: usize,
    },
    Socket,
    /// The position of the address; its length follows.
    Reach(usize),
    SendMessage,
    Bind,
    Listen,
    /// The position of the signal's number.
    Signal(usize),
    Fork,
    /// Needs a power that the twin withholds.
    Privileged(&'static str),
}

#[derive(Clone, Copy)]
pub enum Made {
    Folder,
    Link,
    Special,
}

#[derive(Clone, Copy)]
pub enum Flags {
    Argument(usize),
    /// The first field of the structure that this argument points to.
    Pointed(usize),
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only x86-64 has creat"))]
    Creating,
}

impl Flags {
    pub fn of(self, call: &Stopped) -> std::io::Result<Opening> {
        Ok(Opening(match self {
            Self::Argument(position) => call.argument(position) as i32,
            Self::Pointed(position) => call.word(call.argument(position))? as i32,
            Self::Creating => libc::O_CREAT | libc::O_WRONLY,
        }))
    }
}

/// The flags that a file is opened with.
#[derive(Clone, Copy)]
pub struct Opening(pub i32);

impl Opening {
    pub fn has(self, flags: i32) -> bool {
        self.0 & flags == flags
    }

    pub fn reads(self) -> bool {
        self.0 & libc::O_ACCMODE != libc::O_WRONLY
    }

    pub fn writes(self) -> bool {
        self.0 & libc::O_ACCMODE != libc::O_RDONLY || self.has(libc::O_TRUNC)
    }
}

/// These have one number on every architecture, and the C library does not name them everywhere.
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;

const COMMON: [(i64, Call); 40] = [
    (libc::SYS_openat, Call::Open { path: at(0), flags: Flags::Argument(2) }),
    (libc::SYS_openat2, Call::Open { path: at(0), flags: Flags::Pointed(2) }),
    (libc::SYS_mkdirat, Call::Make(at(0), Made::Folder)),
    (libc::SYS_mknodat, Call::Make(at(0), Made::Special)),
    (libc::SYS_symlinkat, Call::Make(at(1), Made::Link)),
    (libc::SYS_unlinkat, Call::Remove(at(0))),
    (libc::SYS_truncate, Call::Alter { path: plain(0), follows: true }),
    (libc::SYS_fchmodat, Call::Alter { path: at(0), follows: true }),
    (FCHMODAT2, Call::Alter { path: at(0), follows: true }),
    (libc::SYS_fchownat, Call::Alter { path: at(0), follows: false }),
    (libc::SYS_utimensat, Call::Alter { path: at(0), follows: false }),
    (libc::SYS_setxattr, Call::Alter { path: plain(0), follows: true }),
    (libc::SYS_lsetxattr, Call::Alter { path: plain(0), follows: false }),
    (SETXATTRAT, Call::Alter { path: at(0), follows: true }),
    (libc::SYS_fchmod, Call::AlterOpen),
    (libc::SYS_fchown, Call::AlterOpen),
    (libc::SYS_renameat, Call::Rename { from: at(0), to: at(2), flags: None }),
    (libc::SYS_renameat2, Call::Rename { from: at(0), to: at(2), flags: Some(4) }),
    (libc::SYS_linkat, Call::Link { from: at(0), to: at(2) }),
    (libc::SYS_execve, Call::Execute { path: plain(0), arguments: 1 }),
    (libc::SYS_execveat, Call::Execute { path: at(0), arguments: 2 }),
    (libc::SYS_socket, Call::Socket),
    (libc::SYS_connect, Call::Reach(1)),
    (libc::SYS_sendto, Call::Reach(4)),
    (libc::SYS_sendmsg, Call::SendMessage),
    (libc::SYS_sendmmsg, Call::SendMessage),
    (libc::SYS_bind, Call::Bind),
    (libc::SYS_listen, Call::Listen),
    (libc::SYS_kill, Call::Signal(1)),
    (libc::SYS_pidfd_open, Call::Signal(0)),
    (libc::SYS_clone, Call::Fork),
    (libc::SYS_clone3, Call::Fork),
    (libc::SYS_mount, Call::Privileged("mount")),
    (libc::SYS_umount2, Call::Privileged("unmount")),
    (libc::SYS_chroot, Call::Privileged("chroot")),
    (libc::SYS_setns, Call::Privileged("enter a namespace")),
    (libc::SYS_reboot, Call::Privileged("reboot")),
    (libc::SYS_sethostname, Call::Privileged("rename the machine")),
    (libc::SYS_clock_settime, Call::Privileged("set the clock")),
    (libc::SYS_finit_module, Call::Privileged("load a kernel module")),
];

#[cfg(target_arch = "x86_64")]
const OLDER: [(i64, Call); 17] = [
    (libc::SYS_open, Call::Open { path: plain(0), flags: Flags::Argument(1) }),
    (libc::SYS_creat, Call::Open { path: plain(0), flags: Flags::Creating }),
    (libc::SYS_mkdir, Call::Make(plain(0), Made::Folder)),
    (libc::SYS_mknod, Call::Make(plain(0), Made::Special)),
    (libc::SYS_symlink, Call::Make(plain(1), Made::Link)),
    (libc::SYS_unlink, Call::Remove(plain(0))),
    (libc::SYS_rmdir, Call::Remove(plain(0))),
    (libc::SYS_chmod, Call::Alter { path: plain(0), follows: true }),
    (libc::SYS_chown, Call::Alter { path: plain(0), follows: true }),
    (libc::SYS_lchown, Call::Alter { path: plain(0), follows: false }),
    (libc::SYS_utime, Call::Alter { path: plain(0), follows: true }),
    (libc::SYS_utimes, Call::Alter { path: plain(0), follows: true }),
    (libc::SYS_rename, Call::Rename { from: plain(0), to: plain(1), flags: None }),
    (libc::SYS_link, Call::Link { from: plain(0), to: plain(1) }),
    (libc::SYS_fork, Call::Fork),
    (libc::SYS_vfork, Call::Fork),
    (libc::SYS_settimeofday, Call::Privileged("set the clock")),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: [(i64, Call); 0] = [];

pub const LOOKS: [(i64, Call); 4] = [
    (libc::SYS_statx, Call::Look(at(0))),
    (libc::SYS_newfstatat, Call::Look(at(0))),
    (libc::SYS_faccessat, Call::Look(at(0))),
    (libc::SYS_faccessat2, Call::Look(at(0))),
];

/// Calls that fail as on a kernel without them. `io_uring` would do I/O unobserved, and the keyring is shared
/// with the real session.
pub const ABSENT: [i64; 4] =
    [libc::SYS_io_uring_setup, libc::SYS_add_key, libc::SYS_request_key, libc::SYS_keyctl];

pub fn all() -> impl Iterator<Item = &'static (i64, Call)> {
    COMMON.iter().chain(&OLDER)
}

pub fn of(call: &Stopped) -> Option<Call> {
    all()
        .chain(&LOOKS)
        .find(|(number, _)| *number == call.number && call.architecture == ARCHITECTURE)
        .map(|(_, kind)| *kind)
}
