//! What a confined command may do, and who is asked about the rest.

use std::ffi::OsString;
use std::fs::File;
use std::net::{SocketAddr, TcpStream};

use sayso_core::path;

pub struct Confinement<'a> {
    /// A program's absolute path, then its arguments.
    pub command: &'a [String],
    pub cwd: &'a str,
    /// The proxy's variables are added to these.
    pub environment: &'a [(OsString, OsString)],
    /// Resolved paths, each after the folders that hold it. The deepest rule on a path holds; with none, it is hidden.
    pub paths: &'a [PathRule],
    /// Symbolic links to keep in sight, should a cover hide them.
    pub links: &'a [String],
    /// Whether the warden hears of looks for covered files, which slows every other look.
    pub reports_looks: bool,
    /// Whether only the paths whose rule `runs` can be executed.
    pub limits_programs: bool,
    /// Unix sockets outside that it may reach.
    pub sockets: &'a [String],
    /// The loopback ports to leave open where no finer rule can be held.
    pub ports: &'a [u16],
    pub may_signal_others: bool,
    pub memory_bytes: Option<u64>,
    pub processes: Option<u64>,
    /// Becomes [`SHELL_STATE`](crate::SHELL_STATE).
    pub shell_state: Option<&'a File>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PathRule {
    pub path: String,
    pub access: Access,
    pub runs: bool,
    /// It cannot be renamed or removed, which would carry a stricter rule beneath it away.
    pub is_pinned: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Hidden,
    Read,
    Write,
}

/// Landlock can only add to what a folder allows, so a mount takes away.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mount {
    Cover,
    ReadOnly,
    Writable,
}

/// Whether the path lies in one of the kernel's own file systems, which take no mount and no overlay.
pub fn is_kernels(path: &str) -> bool {
    ["/dev", "/proc", "/sys"].iter().any(|top| path::is_within(path, top))
}

/// The mount that each rule needs on a machine that is read-only to begin with.
pub fn mounts_for(rules: &[PathRule]) -> Vec<Option<Mount>> {
    let mut above: Vec<(&str, bool, Mount)> = Vec::new();
    let mount_for = |rule| {
        let &PathRule { ref path, access, is_pinned, .. } = rule;
        while above.pop_if(|(folder, ..)| !path::is_within(path, folder)).is_some() {}
        let (is_open, nearest) =
            above.last().map_or((false, Mount::ReadOnly), |(_, is_open, mount)| (*is_open, *mount));
        let wanted = match access {
            _ if is_kernels(path) => nearest,
            Access::Hidden if is_open => Mount::Cover,
            Access::Hidden => nearest,
            Access::Read => Mount::ReadOnly,
            Access::Write => Mount::Writable,
        };
        above.push((path.as_str(), is_open || access > Access::Hidden, wanted));
        (wanted != nearest || (is_pinned && wanted == Mount::Writable)).then_some(wanted)
    };
    rules.iter().map(mount_for).collect()
}

/// What this kernel, and any sandbox around Sayso, lets it use.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Powers {
    /// Landlock holds paths. Without that, nothing is confined.
    pub files: bool,
    /// Why the command has no mounts and no network of its own.
    pub no_namespaces: Option<String>,
    /// Sayso sees the command's calls, so that it can explain a refusal and make some of its own.
    pub watches: bool,
    pub ports: bool,
    pub signals: bool,
    pub sockets: bool,
}

impl Powers {
    pub fn has_namespaces(&self) -> bool {
        self.files && self.no_namespaces.is_none()
    }
}

/// Something that a confined process is about to do. Paths are resolved.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Deed<'a> {
    Read(&'a str),
    List(&'a str),
    /// A look for a file that a cover hides.
    Look(&'a str),
    /// A change to the content of a file that exists.
    Write(&'a str),
    /// A change to its mode, owner or times.
    Alter(&'a str),
    /// A regular file is made by opening it.
    Create(&'a str),
    MakeFolder(&'a str),
    /// A FIFO or a socket is made.
    Make(&'a str),
    Remove(&'a str),
    /// Another name for a file, or with `keeps` false a new one.
    Rename {
        from: &'a str,
        to: &'a str,
        keeps: bool,
    },
    /// A symbolic link is made here.
    Link(&'a str),
    Run {
        program: &'a str,
        file: &'a str,
        arguments: &'a [String],
    },
    Connect {
        host: &'a str,
        port: u16,
    },
    Socket(&'a str),
    /// A probe only asks whether the process is there.
    Signal {
        is_probe: bool,
    },
    /// What no row can allow, in words that follow "it may not".
    Beyond {
        what: &'a str,
        is_routine: bool,
    },
}

#[derive(Debug, Default)]
pub struct Refused {
    /// What to tell the command's reader now.
    pub line: Option<String>,
    /// The file opens, with nothing in it.
    pub reads_as_empty: bool,
    /// The call fails as if the file did not exist, which programs that look for settings expect.
    pub is_missing: bool,
    /// Only the kernel would refuse it, as no rule could name a file that did not exist, so the keeper opens it.
    pub is_lent: bool,
}

/// What a connection from the command is for.
#[derive(Debug, Clone, PartialEq)]
pub enum Route {
    Proxy,
    Host(String, u16),
}

/// The policy's side of a confined run. It is called in a fork of the process that started the run.
pub trait Warden {
    /// The rules are in place, and the command is about to start.
    fn begin(&self, powers: &Powers);
    /// `program` looks up the file that the process was started from.
    fn review(&self, deed: Deed<'_>, program: &dyn Fn() -> String) -> Result<(), Refused>;
    fn may_listen(&self, address: SocketAddr) -> bool;
    fn carrier(&self) -> &dyn Carrier;
    /// The command has ended, though what it started in the background may not have.
    fn end(&self, code: i32);
}

/// Carries the command's connections, each in a thread of its own.
pub trait Carrier: Sync {
    /// `own_server` reaches the command's own server on a port.
    fn carry(&self, client: TcpStream, route: &Route, own_server: &(dyn Fn(u16) -> Option<TcpStream> + Sync));
}
