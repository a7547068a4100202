//! An overlay parts a real file from its other names once it is changed, so the twin cannot show a change through a hard link.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;

/// For each name that the run has made or removed, whether it now stands for a real file with other names.
#[derive(Default)]
pub struct HardLinks(HashMap<String, bool>);

impl HardLinks {
    pub fn is_shared(&self, path: &str) -> bool {
        let really = || fs::symlink_metadata(path).is_ok_and(|real| real.is_file() && real.nlink() > 1);
        self.0.get(path).copied().unwrap_or_else(really)
    }

    pub fn remove(&mut self, path: &str) {
        if self.is_shared(path) {
            self.0.insert(path.to_owned(), false);
        }
    }

    /// A file was renamed or linked to `to`.
    pub fn arrive(&mut self, to: &str, was_shared: bool) {
        self.0.extend(was_shared.then(|| (to.to_owned(), true)));
    }
}
