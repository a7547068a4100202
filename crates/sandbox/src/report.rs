//! What a rehearsal saw.

use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::SystemTime;

#[derive(Debug)]
pub struct Report {
    pub began: SystemTime,
    pub ending: Ending,
    /// What was tried, whether or not it worked, each once and in order.
    pub attempts: Vec<Attempt>,
    /// How the twin's files ended up differing from the real ones.
    pub changes: Vec<Change>,
    pub touched: Vec<Change>,
    /// Ways in which the twin itself may have changed the course of the run.
    pub distortions: Vec<String>,
    /// It opened the terminal, or read input that the twin could not be given.
    pub wants_person: bool,
    pub output: Output,
    /// Keeps the changed files readable for as long as the report lives.
    pub _files: OwnedFd,
}

/// The start of what was printed.
#[derive(Debug, Default)]
pub struct Output {
    /// Both streams, in order.
    pub bytes: Vec<u8>,
    /// The descriptor and the length of each stretch of the bytes.
    pub stretches: Vec<(u8, usize)>,
    pub is_cut: bool,
    /// What was written to [`SHELL_STATE`](crate::SHELL_STATE).
    pub shell_state: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// The command's exit code, once all its descendants had ended too.
    Exited(i32),
    OutOfTime,
    /// The cap on this was hit: memory, disk, processes or facts.
    Capped(&'static str),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Attempt {
    pub event: Event,
    /// The files that the process was started from: a launcher script, say, and then its interpreter.
    pub by: Vec<String>,
}

/// Paths have their links resolved.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Event {
    Read(String),
    List(String),
    /// `hindered` says that the twin could not let it happen although the real machine might.
    Write {
        path: String,
        hindered: bool,
    },
    Delete {
        path: String,
        hindered: bool,
    },
    Rename {
        from: String,
        to: String,
    },
    Run {
        program: String,
        arguments: Vec<String>,
        cwd: String,
    },
    /// `host:port`, a bare name that was only looked up, or `unix:PATH`.
    Connect(String),
    Listen(String),
    /// A signal for a process that the command did not start.
    Signal,
}

#[derive(Debug, Clone)]
pub struct Change {
    pub path: String,
    pub kind: ChangeKind,
    /// Where the twin's regular file can be read.
    pub content: Option<PathBuf>,
    /// Where the twin's symbolic link leads.
    pub link: Option<PathBuf>,
    pub mode: u32,
    pub modified: SystemTime,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ChangeKind {
    Created,
    CreatedFolder,
    Changed,
    Remoded,
    Touched,
    /// With everything beneath it.
    Deleted,
}
