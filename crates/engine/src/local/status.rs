//! What git holds of a part of a work tree, asked once per request.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use sayso_core::machine::Unknown;
use sayso_core::path;

use super::Local;
use crate::workspace::work_tree;

/// After this many parts of one work tree, git is asked about all of it.
const MAX_PARTS: usize = 3;

pub const STATUS: [&str; 5] = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all"];

type Answer = Result<Rc<Status>, Unknown>;

#[derive(Default)]
pub struct Repositories {
    tops: HashMap<String, Option<String>>,
    parts: HashMap<String, Vec<(String, Answer)>>,
}

/// Absolute paths.
#[derive(Default)]
pub struct Status {
    tracked: BTreeSet<String>,
    /// Files that differ from the index, or that git was told not to compare.
    edited: HashSet<String>,
    ignored: HashSet<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Standing {
    Held,
    Edited,
    Untracked,
    Ignored,
}

impl Status {
    pub fn standing(&self, path: &str) -> Standing {
        match (self.tracked.contains(path), self.edited.contains(path)) {
            (true, false) => Standing::Held,
            (true, true) => Standing::Edited,
            _ if path::ancestors(path).any(|at| self.ignored.contains(at)) => Standing::Ignored,
            _ => Standing::Untracked,
        }
    }

    pub fn tracks_within(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        self.tracked.contains(folder)
            || self.tracked.range(prefix.clone()..).next().is_some_and(|file| file.starts_with(&prefix))
    }
}

impl Local<'_> {
    /// The status of the work tree that holds `path`, covering `scope` if that lies in it. `None` outside any.
    pub(super) fn status(&self, path: &str, scope: &str) -> Option<Answer> {
        let folder = path::parent(path)?;
        let mut repositories = self.repositories.borrow_mut();
        let top = repositories
            .tops
            .entry(folder.to_owned())
            .or_insert_with(|| work_tree(folder).map(str::to_owned))
            .clone()?;
        let parts = repositories.parts.entry(top.clone()).or_default();
        if let Some((_, answer)) = parts.iter().find(|(part, _)| path::is_within(path, part)) {
            return Some(answer.clone());
        }
        let part = if parts.len() < MAX_PARTS && path::is_within(scope, &top) { scope } else { &top };
        let answer = self.ask_status(&top, part).map(Rc::new);
        parts.push((part.to_owned(), answer.clone()));
        Some(answer)
    }

    fn ask_status(&self, top: &str, part: &str) -> Result<Status, Unknown> {
        let pathspec = format!(":(top,literal){}", path::relative(part, top).unwrap_or_default());
        let mut status = Status::default();
        for line in self.git(top, &["ls-files", "-z", "-v", "--", &pathspec])? {
            let Some((tag, file)) = line.split_once(' ') else { continue };
            status.edited.extend((tag != "H").then(|| path::join(top, file)));
            status.tracked.insert(path::join(top, file));
        }
        for line in self.git_unfiltered(
            top,
            &[&STATUS[..], &["--ignored=matching", "-unormal", "--", &pathspec]].concat(),
        )? {
            let Some((code, file)) = line.split_at_checked(3) else { continue };
            let file = path::join(top, file.trim_end_matches('/'));
            match code {
                "!! " => status.ignored.insert(file),
                // Staged content is one `git reset` from gone, so only a commit counts as holding it.
                _ => status.edited.insert(file),
            };
        }
        Ok(status)
    }
}
