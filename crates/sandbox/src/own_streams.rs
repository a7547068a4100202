//! What this process's standard streams are.

use std::fs;
use std::os::unix::fs::MetadataExt;

/// Whether its input is the null device.
pub fn has_no_input() -> bool {
    let device = |path: &str| fs::metadata(path).ok().map(|found| found.rdev());
    device("/dev/stdin").is_none_or(|input| Some(input) == device("/dev/null"))
}

/// Whether its output and its errors go to the same file.
pub fn has_one_output() -> bool {
    let identity = |path: &str| fs::metadata(path).ok().map(|found| (found.dev(), found.ino()));
    identity("/dev/stdout") == identity("/dev/stderr")
}
