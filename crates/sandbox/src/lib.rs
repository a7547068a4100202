//! The twin: runs a command where it can harm nothing, and reports what it tried.
//!
//! Namespaces, read-only mounts and Landlock keep the command in. Overlays at the real paths take its changes, which
//! are compared with the real files afterwards. A seccomp listener shows what it attempted. The listener reads
//! arguments that a racing thread could change, so it only observes: nothing that keeps the command in rests on it.

mod alarm;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;
mod report;

use std::time::Duration;

pub use alarm::exit_after;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use linux::rehearse;
pub use report::{Attempt, Change, ChangeKind, Ending, Event, Report};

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
    pub caps: Caps,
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

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn rehearse(_: &Twin<'_>) -> Result<Report, Unavailable> {
    Err(Unavailable {
        cause: "the twin needs Linux on x86-64 or ARM64".to_owned(),
        fix: "add the rows that verdicts suggest for the scripts that you trust",
    })
}
