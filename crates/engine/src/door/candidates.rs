//! The paths that may need a rule of their own, resolved and in the order of a walk.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use sayso_core::path;

#[derive(Default)]
pub struct Candidates {
    /// A resolved path, and the name that led to it if that differs. In the key a slash sorts before all else.
    found: BTreeMap<String, (String, Option<String>)>,
    /// Where each folder seen so far leads, so that its files cost one call each, or none if it is absent.
    folders: HashMap<String, Option<String>>,
}

impl Candidates {
    pub fn add(&mut self, spelled: &str) {
        let Some(file) = self.resolve(spelled) else { return };
        let entry = self.found.entry(file.replace('/', "\0")).or_insert((file, None));
        entry.1 = entry.1.take().or((entry.0 != spelled).then(|| spelled.to_owned()));
    }

    pub fn values(&self) -> impl Iterator<Item = &(String, Option<String>)> {
        self.found.values()
    }

    fn resolve(&mut self, spelled: &str) -> Option<String> {
        if let Some(known) = self.folders.get(spelled) {
            return known.clone();
        }
        let whole = |file: &str| fs::canonicalize(file).ok()?.into_os_string().into_string().ok();
        let resolved = match (path::parent(spelled), path::name(spelled)) {
            (None, _) | (_, "." | "..") => whole(spelled),
            (Some(parent), name) => self.resolve(parent).and_then(|folder| {
                let file = path::join(&folder, name);
                if fs::symlink_metadata(&file).ok()?.is_symlink() { whole(&file) } else { Some(file) }
            }),
        };
        self.folders.insert(spelled.to_owned(), resolved.clone());
        resolved
    }
}

pub fn links_in(file: &str) -> impl Iterator<Item = &str> {
    path::ancestors(file).filter(|at| Path::new(at).is_symlink())
}
