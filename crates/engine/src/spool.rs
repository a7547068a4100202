//! Files that wait in the state folder for one later call, which may never come.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::time::Duration;

/// A question can wait for a person overnight.
pub const KEPT_FOR: Duration = Duration::from_hours(24);
const SWEPT_AT_ONCE: usize = 64;

/// Writes `file` in a folder that is its owner's alone.
pub fn put(file: &Path, content: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    fs::write(file, content)
}

/// Removes some of the files that nobody came for. It can fail because another process is sweeping too.
pub fn sweep(folder: &Path) -> io::Result<()> {
    for waiting in fs::read_dir(folder)?.take(SWEPT_AT_ONCE) {
        let waiting = waiting?;
        if waiting.metadata()?.modified()?.elapsed().is_ok_and(|age| age > KEPT_FOR) {
            fs::remove_file(waiting.path())?;
        }
    }
    Ok(())
}
