//! A change's files and lines, from a repository or from a patch. Each is looked at once, and little is kept.

mod patch;
mod range;
mod tree;

use std::cell::OnceCell;
use std::collections::HashSet;

use sayso_core::change::{Finding, Touched};

pub use self::patch::of_patch;
pub use self::range::of_range;
use crate::secrets;
use crate::settings::Settings;

/// How much of the diff a reviewer is given.
const MAX_KEPT: usize = 256 << 10;

#[derive(Default)]
pub struct Diff {
    pub files: Vec<Touched>,
    pub lines: u64,
    pub lock_lines: u64,
    pub secrets: Vec<Finding>,
    /// Files whose lines could not be read or counted.
    pub unseen: Vec<Finding>,
    /// Code that is now fetched from elsewhere.
    pub sources: Vec<Finding>,
    pub binaries: usize,
    /// Without lock files, and not yet masked.
    text: String,
    masked: OnceCell<String>,
    pub is_cut: bool,
}

pub fn name_of(file: &Touched) -> &str {
    file.new.as_deref().or(file.old.as_deref()).unwrap_or_default()
}

impl Diff {
    /// What a reviewer or a model may see.
    pub fn masked(&self) -> &str {
        self.masked.get_or_init(|| sayso_ledger::mask(&self.text).into_owned())
    }

    /// `hunks` are a unified diff's lines.
    fn add<'h>(&mut self, file: Touched, hunks: impl Iterator<Item = &'h str> + Clone, settings: &Settings) {
        let path = name_of(&file);
        let marked = |sign| hunks.clone().filter_map(move |line| line.strip_prefix(sign));
        let count = (marked('+').count() + marked('-').count()) as u64;
        let is_lock = file.old.iter().chain(&file.new).all(|name| sayso_dependencies::is_lock_file(name));
        *(if is_lock { &mut self.lock_lines } else { &mut self.lines }) += count;
        self.search(path, marked('+'), marked('-'), "", settings);
        self.sources.extend(sayso_dependencies::redirect(path, marked('+')));

        let side = |prefix: &str, name: &Option<String>| {
            name.as_ref().map_or("/dev/null".to_owned(), |name| format!("{prefix}/{}", name.escape_debug()))
        };
        self.keep(&format!("--- {}\n+++ {}", side("a", &file.old), side("b", &file.new)));
        match is_lock {
            true => self.keep(&format!("@@ a lock file, in which {count} lines change @@")),
            false => hunks.for_each(|line| self.keep(line)),
        }
        self.files.push(file);
    }

    fn keep(&mut self, line: &str) {
        self.is_cut |= self.text.len() + line.len() > MAX_KEPT;
        if !self.is_cut {
            self.text.extend([line, "\n"]);
        }
    }

    /// A line that was there `before` brings no new secret.
    fn search<'h>(
        &mut self,
        path: &str,
        added: impl Iterator<Item = &'h str>,
        before: impl Iterator<Item = &'h str>,
        place: &str,
        settings: &Settings,
    ) {
        let (added, mut before, mut known) = (Vec::from_iter(added), Some(before), HashSet::new());
        for (number, kind) in secrets::find(path, &added.join("\n")) {
            known.extend(before.take().into_iter().flatten().map(str::trim));
            // Every key begins with the same line.
            let mut lines = added.iter().skip(number).take(if kind == "a private key" { 4 } else { 1 });
            let finding = Finding { path: path.to_owned(), what: format!("adds {kind}{place}") };
            let is_told = self
                .secrets
                .iter()
                .rev()
                .take_while(|told| told.path == path)
                .any(|told| told.what.starts_with(&format!("adds {kind}")));
            if !is_told
                && !lines.all(|line| known.contains(line.trim()))
                && !crate::protected::covers(&settings.not_secret, path)
            {
                self.secrets.push(finding);
            }
        }
    }
}
