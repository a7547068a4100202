//! The twin runs a command where it can harm nothing, and reports what it tried. The door runs one for real, under rules.
//!
//! In both, namespaces, mounts and Landlock keep the command in, and a seccomp listener shows what it attempts. The
//! listener reads arguments that a racing thread could change, so what rests on it alone is never reported as held.
//! In the twin, overlays at the real paths take the changes, which are compared with the real files afterwards.

mod alarm;
mod confinement;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod elsewhere;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;
mod own_streams;
mod report;
mod twin;

pub use alarm::exit_after;
pub use confinement::{
    Access, Carrier, Confinement, Deed, Mount, PathRule, Powers, Refused, Route, Warden, is_kernels,
    mounts_for,
};
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub use elsewhere::{confine, is_open_for_writing, powers, rehearse};
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use linux::{
    door::{confine, powers},
    lease::is_open_for_writing,
    twin::rehearse,
};
pub use own_streams::{has_no_input, has_one_output};
pub use report::{Attempt, Change, ChangeKind, Ending, Event, Output, Report};
pub use twin::{Caps, Twin, Unavailable};

/// The one descriptor that a command gets beside the standard three. Its shell leaves its folder and exports there.
pub const SHELL_STATE: i32 = 62;
