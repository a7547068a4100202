//! A record's `diff`. It shows only some lines of a file that it edits.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use sayso_core::change::{Snapshot, Text, Touched};
use sayso_syntax::patch::{FileChange, sections};

use super::Diff;
use crate::settings::Settings;

#[derive(Default)]
pub struct Side {
    paths: Vec<String>,
    texts: BTreeMap<String, Text>,
}

impl Snapshot for Side {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<Text> {
        self.texts.get(path).cloned()
    }
}

impl Side {
    /// Takes the lines that are not marked with the `other` side's sign.
    fn add(&mut self, path: &str, lines: Option<&[&str]>, other: char, is_whole: bool) {
        self.paths.push(path.to_owned());
        let Some(lines) = lines else { return };
        let text = self.texts.entry(path.to_owned()).or_insert(Text { content: String::new(), is_whole });
        for line in
            lines.iter().skip_while(|line| line.starts_with('@')).filter(|line| !line.starts_with(other))
        {
            let kept = line.get(1..).filter(|_| !line.starts_with('@')).unwrap_or_default();
            text.content.extend([kept.trim_start_matches('\u{feff}'), "\n"]);
        }
    }
}

fn without_prefixes(FileChange { old, new }: FileChange) -> Touched {
    let bare = |name: Option<String>, prefixes: [&str; 4]| {
        name.map(|name| {
            prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name).to_owned()
        })
    };
    Touched { old: bare(old, ["a/", "i/", "c/", "./"]), new: bare(new, ["b/", "w/", "i/", "./"]) }
}

/// Lines with no header belong to the record's one path.
pub fn of_patch(text: &str, paths: &[String], settings: &Settings) -> Result<(Diff, Side, Side)> {
    let (mut diff, mut base, mut head) = <(Diff, Side, Side)>::default();
    for section in
        sections(text.trim_start_matches('\u{feff}')).map_err(|cause| anyhow!("`diff`: {cause}"))?
    {
        let file = match (section.names, paths) {
            (Some(names), _) => without_prefixes(names),
            (None, [only]) => Touched { old: Some(only.clone()), new: Some(only.clone()) },
            (None, _) => {
                return Err(anyhow!(
                    "`diff`: it does not say which file it changes; give it `---` and `+++` lines"
                ));
            }
        };
        let (lines, is_whole) = (
            Some(&section.lines[..]).filter(|_| !section.is_binary),
            file.old.is_none() || file.new.is_none(),
        );
        file.old.iter().for_each(|path| base.add(path, lines, '+', is_whole));
        file.new.iter().for_each(|path| head.add(path, lines, '-', is_whole));
        diff.binaries += usize::from(section.is_binary);
        diff.add(file, section.lines.iter().copied(), settings);
    }
    for side in [&mut base, &mut head] {
        side.paths.sort();
        side.paths.dedup();
    }
    Ok((diff, base, head))
}
