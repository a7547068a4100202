//! The twin runs a command where it can harm nothing, and reports what it tried. The door runs one for real, under rules.
//!
//! In both, namespaces, mounts and Landlock keep the command in, and a seccomp listener shows what it attempts. The
//! listener reads arguments that a racing thread could change, so what rests on it alone is never reported as held.
//! In the twin, overlays at the real paths take the changes, which are compared with the real files afterwards.

mod alarm;
mod confinement;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;
mod own_streams;
mod report;

use std::time::Duration;

pub use alarm::exit_after;
pub use confinement::{
    Access, Carrier, Confinement, Deed, Mount, PathRule, Powers, Refused, Route, Warden, mounts_for,
};
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use linux::{
    door::{confine, powers},
    lease::is_open_for_writing,
    twin::rehearse,
};
pub use own_streams::{has_no_input, has_one_output};
pub use report::{Attempt, Change, ChangeKind, Ending, Event, Output, Report};

/// The one descriptor that a command gets beside the standard three. Its shell leaves its folder and exports there.
pub const SHELL_STATE: i32 = 62;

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

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn rehearse(_: &Twin<'_>) -> Result<Report, Unavailable> {
    Err(Unavailable {
        cause: "the twin needs Linux on x86-64 or ARM64".to_owned(),
        fix: "add the rows that verdicts suggest for the scripts that you trust",
    })
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn powers(_: bool) -> Powers {
    Powers::default()
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn confine(_: &Confinement<'_>, _: &dyn Warden) -> std::io::Result<i32> {
    Err(std::io::Error::other("confinement needs Linux on x86-64 or ARM64"))
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn is_open_for_writing(_: &str) -> bool {
    false
}
