//! What a range of commits changes, from where it left the base.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use imara_diff::{Algorithm, BasicLineDiffPrinter, InternedInput, UnifiedDiffConfig};
use sayso_core::change::{Finding, Snapshot, Touched};

use super::tree::{Tree, text_of};
use super::{Diff, name_of};
use crate::repository::{Object, Range, Repository};
use crate::settings::Settings;

const MAX_FILES: usize = 50_000;
const MAX_OBJECTS: usize = 200_000;
const SUBMODULE: &str = "160000";

pub fn of_range<'a>(
    repository: &'a Repository,
    range: &'a Range,
    settings: &Settings,
) -> Result<(Diff, Tree<'a>, Tree<'a>)> {
    let listed = repository.git.run(&[
        "diff-tree",
        "-r",
        "-z",
        "-M",
        "-l2000",
        "--no-abbrev",
        "--ignore-submodules=none",
        &range.fork,
        &range.head,
    ])?;
    let (mut diff, mut fields, mut read) = (Diff::default(), listed.split_terminator('\0'), HashSet::new());
    ensure!(fields.clone().count() / 2 <= MAX_FILES, "the change has over {MAX_FILES} files; split it");
    while let Some(about) = fields.next() {
        let [old_mode, new_mode, old_object, new_object, status] =
            about.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..]
        else {
            anyhow::bail!("git listed `{about}`")
        };
        let old = fields.next().context("git listed no name")?;
        let new = if status.starts_with('R') { fields.next().context("git listed no name")? } else { old };
        let file = Touched {
            old: (status != "A").then(|| old.to_owned()),
            new: (status != "D").then(|| new.to_owned()),
        };
        let content = |mode: &str, object: &str| match mode {
            _ if old_object == new_object => Ok(Object::Blob(Vec::new())),
            "000000" | SUBMODULE => Ok(Object::Blob(Vec::new())),
            _ => repository.object(object),
        };
        let finding = |what: &str| Finding { path: name_of(&file).to_owned(), what: what.to_owned() };
        diff.sources.extend(
            (new_mode == SUBMODULE && old_object != new_object)
                .then(|| finding("points a submodule at other code")),
        );
        let hunks = match (content(old_mode, old_object)?, content(new_mode, new_object)?) {
            (Object::Blob(before), Object::Blob(after)) => diff.compare(new, &before, &after, settings),
            _ => {
                diff.unseen.push(finding("is over 16 MiB, and was not read"));
                "@@ too large to read @@".to_owned()
            }
        };
        let mode = (old_mode != new_mode && new_mode != "100644" && status != "D")
            .then(|| format!("@@ its mode becomes {new_mode} @@"));
        diff.add(file, mode.as_deref().into_iter().chain(hunks.lines()), settings);
        read.insert(new_object);
    }
    let (base, head) = (Tree::new(repository, &range.fork), Tree::new(repository, &range.head));
    diff.search_history(repository, range, &read, settings)?;
    let messages = repository.git.run(&["rev-list", "--format=%B", &range.head, "--not", &range.base])?;
    diff.secrets.extend(
        sayso_ledger::find_credential(&messages)
            .map(|kind| Finding { path: "a commit's message".to_owned(), what: format!("holds {kind}") }),
    );
    Ok((diff, base, head))
}

impl Diff {
    fn compare(&mut self, path: &str, before: &[u8], after: &[u8], settings: &Settings) -> String {
        let Some(after) = text_of(after) else {
            self.binaries += 1;
            self.search(
                path,
                String::from_utf8_lossy(after).lines(),
                String::from_utf8_lossy(before).lines(),
                "",
                settings,
            );
            return "@@ a binary file @@".to_owned();
        };
        let before = text_of(before).unwrap_or_default();
        let input = InternedInput::new(&*before, &*after);
        let mut lines = imara_diff::Diff::compute(Algorithm::Myers, &input);
        lines.postprocess_lines(&input);
        lines
            .unified_diff(&BasicLineDiffPrinter(&input.interner), UnifiedDiffConfig::default(), &input)
            .to_string()
    }

    /// A secret that a later commit removes still enters the branch's history.
    fn search_history(
        &mut self,
        repository: &Repository,
        range: &Range,
        read: &HashSet<&str>,
        settings: &Settings,
    ) -> Result<()> {
        let listed = repository.git.run(&["rev-list", "--objects", &range.head, "--not", &range.base])?;
        ensure!(listed.lines().count() <= MAX_OBJECTS, "the range has over {MAX_OBJECTS} objects; split it");
        let base = Tree::new(repository, &range.base);
        for (object, path) in
            listed.lines().filter_map(|line| line.split_once(' ')).filter(|(object, path)| {
                !path.is_empty() && !read.contains(object) && object.len() == range.head.len()
            })
        {
            match repository.object(object)? {
                Object::Blob(bytes) => {
                    let text = crate::input::decoded(&bytes).0;
                    if !crate::secrets::find(path, &text).is_empty() {
                        let before = base.text(path).map(|text| text.content).unwrap_or_default();
                        self.search(path, text.lines(), before.lines(), " in an earlier commit", settings);
                    }
                }
                Object::TooLarge => self.unseen.push(Finding {
                    path: path.to_owned(),
                    what: "is over 16 MiB in an earlier commit".to_owned(),
                }),
                Object::Other => {}
            }
        }
        base.fault.take().map_or(Ok(()), Err)
    }
}
