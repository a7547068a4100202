//! The command lines above the hook, where a harness may have been given rules.

use std::fs;
use std::path::Path;

/// Enough for a shell and a wrapper or two between the hook and the client.
const ANCESTORS: usize = 4;

/// The command lines of the processes that may be the harness.
pub(crate) fn above() -> Vec<Vec<String>> {
    ancestor_arguments(Path::new("/proc"), std::os::unix::process::parent_id())
}

/// The command lines of process `pid` and its nearest ancestors. Empty where there is no `proc` to read.
pub fn ancestor_arguments(proc: &Path, pid: u32) -> Vec<Vec<String>> {
    let read = |pid: u32, name: &str| {
        Some(String::from_utf8_lossy(&fs::read(proc.join(format!("{pid}/{name}"))).ok()?).into_owned())
    };
    // The parent follows the state, which follows a name that may hold anything.
    let parent = |pid: &u32| read(*pid, "stat")?.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok();
    std::iter::successors(Some(pid), parent)
        .take(ANCESTORS)
        .filter_map(|pid| Some(read(pid, "cmdline")?.split_terminator('\0').map(str::to_owned).collect()))
        .collect()
}
