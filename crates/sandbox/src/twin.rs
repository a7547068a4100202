//! What to rehearse, and within which caps.

use std::time::Duration;

/// What to run, and how the twin looks.
pub struct Twin<'a> {
    /// A program's absolute path, then its arguments.
    pub command: &'a [String],
    pub cwd: &'a str,
    /// Each `NAME=VALUE`.
    pub environment: &'a [String],
    /// Resolved folders whose changes are taken and thrown away. All else is read-only.
    pub overlays: &'a [String],
    /// Resolved paths that keep their names and sizes but not their content.
    pub hidden: &'a [String],
    /// Whether any other file must not be opened for reading.
    pub is_secret: &'a dyn Fn(&str) -> bool,
    /// Whether a file is what a build or an installer made.
    pub is_built: &'a dyn Fn(&str) -> bool,
    pub caps: Caps,
    /// Its streams are like this process's own, with the input that is waiting there. Otherwise it has no input.
    pub has_own_streams: bool,
    /// Its input is a decoy, which shows whether it would read what is typed into it later.
    pub has_decoy_input: bool,
    /// Closes Unix sockets as on a kernel whose Landlock cannot, whatever this one's can.
    pub as_on_older_kernel: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Caps {
    pub time: Duration,
    pub memory_bytes: u64,
    pub disk_bytes: u64,
    /// Processes and threads at one time.
    pub tasks: u64,
}

impl Default for Caps {
    fn default() -> Self {
        Self { time: Duration::from_secs(10), memory_bytes: 2 << 30, disk_bytes: 1 << 30, tasks: 512 }
    }
}

/// Why no twin could start.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Unavailable {
    pub cause: String,
    pub fix: &'static str,
}
