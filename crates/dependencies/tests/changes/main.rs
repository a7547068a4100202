//! Changes, each written as its files' lines: `-` starts one that goes, and `+` one that comes.

mod bumps;
mod consumers;
mod licences;
mod patches;
mod vendored;

use std::cell::RefCell;
use std::collections::BTreeMap;

use sayso_core::change::{Change, Finding, Snapshot, Text, Touched};
use sayso_dependencies::Dependencies;

/// Stands for a file that has no text.
const BINARY: &str = "\0";

#[derive(Default)]
struct Tree {
    paths: Vec<String>,
    texts: BTreeMap<String, Text>,
    reads: RefCell<Vec<String>>,
}

impl Snapshot for Tree {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<Text> {
        self.reads.borrow_mut().push(path.to_owned());
        self.texts.get(path).filter(|text| text.content != BINARY).cloned()
    }
}

struct Proposal {
    base: Tree,
    head: Tree,
    files: Vec<Touched>,
}

impl Proposal {
    /// A path that starts with `+` is added, and one that starts with `-` is removed.
    fn new(files: &[(&str, &str)], is_whole: bool) -> Self {
        let [base, head] = [('-', '+'), ('+', '-')].map(|(own, other)| {
            let kept = |line: &&str| !line.starts_with(other);
            let mut tree = Tree::default();
            for (path, lines) in files.iter().filter(|(path, _)| kept(path)) {
                let lines = lines.lines().filter(kept).map(|line| line.strip_prefix(own).unwrap_or(line));
                let content = lines.collect::<Vec<_>>().join("\n");
                tree.texts.insert(path.trim_start_matches(own).to_owned(), Text { content, is_whole });
            }
            Tree { paths: tree.texts.keys().cloned().collect(), ..tree }
        });
        let paths = files.iter().map(|(path, _)| path.trim_start_matches(['+', '-']));
        let files = paths.filter(|path| base.texts.get(*path) != head.texts.get(*path)).map(|path| {
            let [old, new] =
                [&base, &head].map(|tree| tree.texts.contains_key(path).then(|| path.to_owned()));
            Touched { old, new }
        });
        Self { files: files.collect(), base, head }
    }

    fn read(&self) -> Dependencies {
        sayso_dependencies::read(Change { base: &self.base, head: &self.head, files: &self.files })
    }
}

fn whole(files: &[(&str, &str)]) -> Dependencies {
    Proposal::new(files, true).read()
}

fn said(findings: &[Finding]) -> String {
    findings.iter().map(|finding| finding.what.as_str()).collect::<Vec<_>>().join("; ")
}
