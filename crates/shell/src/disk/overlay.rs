//! What earlier parts of the command may have put on disk. It only grows, so it holds for every branch.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sayso_core::machine::Kind;
use sayso_core::path;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Made {
    pub file: bool,
    pub folder: bool,
    pub links: BTreeSet<String>,
    /// The real paths whose content was moved here.
    pub origins: BTreeSet<String>,
    /// The file that it was first made as a copy of.
    pub copy_of: Option<String>,
    pub downloaded: bool,
    /// Written afresh rather than edited.
    pub replaced: bool,
}

#[derive(Default)]
pub struct Overlay {
    made: BTreeMap<String, Made>,
    children: HashMap<String, BTreeSet<String>>,
    changes: usize,
}

impl Made {
    pub fn kind(&self) -> Kind {
        match (self.folder, self.links.is_empty()) {
            (true, _) => Kind::Folder,
            (false, false) => Kind::Link,
            (false, true) => Kind::File,
        }
    }
}

impl Overlay {
    pub fn get(&self, path: &str) -> Option<&Made> {
        self.made.get(path)
    }

    /// Grows whenever anything new is learned.
    pub fn changes(&self) -> usize {
        self.changes
    }

    pub fn update(&mut self, path: &str, change: impl FnOnce(&mut Made)) {
        let made = self.made.entry(path.to_owned()).or_default();
        let size =
            |made: &Made| (made.file, made.folder, made.downloaded, made.links.len(), made.origins.len());
        let before = size(made);
        change(made);
        self.changes += usize::from(size(made) != before);
        for (child, parent) in path::ancestors(path).zip(path::ancestors(path).skip(1)) {
            if !self.children.entry(parent.to_owned()).or_default().insert(path::name(child).to_owned()) {
                break;
            }
        }
    }

    /// Whether anything was put at or under `path`.
    pub fn holds(&self, path: &str) -> bool {
        self.made.contains_key(path) || self.children.contains_key(path)
    }

    pub fn names_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (String, Kind)> + 'a {
        self.children.get(folder).into_iter().flatten().map(move |name| {
            let child = path::join(folder, name);
            let kind = self
                .get(&child)
                .filter(|_| !self.children.contains_key(&child))
                .map_or(Kind::Folder, Made::kind);
            (name.clone(), kind)
        })
    }

    /// Each place at, under or above `path` that content was moved to, and where that content came from.
    pub fn moved_around(&self, path: &str) -> Vec<(String, String)> {
        let prefix = format!("{}/", path.trim_end_matches('/'));
        let under = self.made.range(prefix.clone()..).take_while(|(made, _)| made.starts_with(&prefix));
        let above = path::ancestors(path).filter_map(|ancestor| self.made.get_key_value(ancestor));
        let pairs = under
            .chain(above)
            .flat_map(|(at, made)| made.origins.iter().map(move |origin| (at.clone(), origin.clone())));
        pairs.collect()
    }
}
