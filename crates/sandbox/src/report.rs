//! What a rehearsal saw.

use std::os::fd::OwnedFd;
use std::path::PathBuf;

#[derive(Debug)]
pub struct Report {
    pub ending: Ending,
    /// What was tried, whether or not it worked, each once and in order.
    pub attempts: Vec<Attempt>,
    /// How the twin's files ended up differing from the real ones.
    pub changes: Vec<Change>,
    /// Ways in which the twin itself may have changed the course of the run.
    pub distortions: Vec<String>,
    /// The start of what was printed, on both streams.
    pub output: Vec<u8>,
    /// Keeps the changed files readable for as long as the report lives.
    pub _files: OwnedFd,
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
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ChangeKind {
    Created,
    CreatedFolder,
    Changed,
    Remoded,
    /// With everything beneath it.
    Deleted,
}
