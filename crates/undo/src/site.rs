//! Where a step's temporary files go.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::step::Step;

/// A step with its hidden names, which follow from the journal alone so that recovery finds them.
pub(crate) struct Site<'a> {
    pub step: &'a Step,
    pub path: &'a Path,
    /// The nearest folder above that exists both before and after, and holds the two names.
    pub shelf: &'a Path,
    /// The new file, until it is renamed into place.
    pub draft: PathBuf,
    /// The old file, until the change is committed.
    pub aside: PathBuf,
}

pub(crate) fn sites<'a>(id: &str, steps: &'a [Step]) -> Vec<Site<'a>> {
    let mut shelves = HashMap::new();
    let site = |(index, step): (usize, &'a Step)| {
        let path = step.path.as_path();
        let parent = path.parent().unwrap_or(path);
        let shelf: &Path = shelves.get(parent).copied().unwrap_or(parent);
        if !step.stays {
            shelves.insert(path, shelf);
        }
        let name = |suffix| shelf.join(format!(".sayso-{id}-{index}.{suffix}"));
        Site { step, path, shelf, draft: name("new"), aside: name("old") }
    };
    steps.iter().enumerate().map(site).collect()
}
