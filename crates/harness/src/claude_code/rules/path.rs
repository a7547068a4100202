//! The pattern of a `Read` or `Edit` rule: an anchor, then a gitignore pattern.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use sayso_core::{path, wildcard};
use sayso_engine::resolved;

const ANY_DEPTH: &str = "**";

/// The folders that a pattern may start from.
pub struct Anchors<'a> {
    pub home: &'a Path,
    pub source: &'a [PathBuf],
    /// The command's folder and the project, so that a `cd` sheds no rule.
    pub current: [&'a Path; 2],
}

pub struct Paths<'a> {
    named: &'a [String],
    /// Looked up only once there is a rule to match.
    real: OnceCell<Vec<String>>,
}

impl<'a> Paths<'a> {
    pub fn new(named: &'a [String]) -> Self {
        Self { named, real: OnceCell::new() }
    }

    /// A rule covers both a link and what it leads to.
    pub fn any_matches(&self, pattern: &str, anchors: &Anchors<'_>) -> bool {
        if self.named.is_empty() || matches!(pattern, "" | "*") {
            return !self.named.is_empty();
        }
        let real = self.real.get_or_init(|| self.named.iter().map(|path| resolved(path.as_ref())).collect());
        let (mut roots, names) = anchor(pattern, anchors);
        roots.dedup();
        let plain = names.iter().take_while(|name| !name.contains(['*', '?', '[', '\\'])).count();
        let (folders, wild) = names.split_at(plain);
        roots.iter().any(|root| {
            let base = path::absolute(&root.to_string_lossy(), &folders.join("/"));
            [resolved(base.as_ref()), base].iter().any(|base| {
                let names = Vec::from_iter(names_in(base).map(wildcard::escape));
                let pattern = Vec::from_iter(names.iter().map(String::as_str).chain(wild.iter().copied()));
                self.named.iter().chain(real).any(|path| covers(&pattern, path))
            })
        })
    }
}

/// The folders that `pattern` starts from, and its names from there.
fn anchor<'a>(pattern: &'a str, anchors: &Anchors<'a>) -> (Vec<&'a Path>, Vec<&'a str>) {
    let mut names = Vec::from_iter(names_in(pattern));
    let roots = if pattern.starts_with("//") {
        vec![Path::new("/")]
    } else if pattern.starts_with('/') {
        anchors.source.iter().map(PathBuf::as_path).collect()
    } else if names.first() == Some(&"~") {
        names.remove(0);
        vec![anchors.home]
    } else {
        if matches!(names.as_slice(), [name] | [name, ANY_DEPTH] if *name != "..") {
            names.insert(0, ANY_DEPTH);
        }
        anchors.current.to_vec()
    };
    (roots, names)
}

/// Whether `pattern` matches `path` or a folder above it. Claude Code ignores case.
fn covers(pattern: &[&str], path: &str) -> bool {
    let names = Vec::from_iter(names_in(path));
    // How many names the pattern so far can have taken, in rising order.
    let mut taken = vec![0];
    for part in pattern {
        let fits = |name: &&str| name == part || wildcard::matches_any_case(part, name);
        taken = match taken.first() {
            None => return false,
            Some(&least) if *part == ANY_DEPTH => (least..=names.len()).collect(),
            Some(_) => taken.iter().filter(|at| names.get(**at).is_some_and(fits)).map(|at| at + 1).collect(),
        };
    }
    !taken.is_empty()
}

fn names_in(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}
