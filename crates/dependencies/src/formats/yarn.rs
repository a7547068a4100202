//! yarn.lock, both Yarn 1's own format and the YAML of later versions.

use super::tree::{indent, unquoted};
use super::{npm, npm_locks};
use crate::listing::{Entry, Listing};

pub fn is_understood(line: &str) -> bool {
    line.is_empty()
        || line.starts_with([' ', '#', '?'])
        || line.starts_with(':')
        || line.trim_end().ends_with(':')
}

pub fn scan(text: &str) -> Listing {
    let mut entries = Vec::new();
    let mut open: Option<Entry> = None;
    for line in text.lines().chain([""]).filter(|line| !line.starts_with(':')) {
        if indent(line) == 0 {
            entries.extend(open.take().filter(|entry| !entry.version.is_empty()));
            let first =
                line.trim_start_matches("? ").trim_end_matches(':').split(',').next().unwrap_or_default();
            open = npm::split_name(unquoted(first))
                .filter(|(name, range)| !line.starts_with('#') && !npm::entry(name, range).is_local())
                .map(|(name, _)| Entry::new(name, ""));
        } else if let Some((key, value)) = line.trim().split_once(' ').filter(|_| indent(line) == 2) {
            let value = unquoted(value);
            open = open.map(|entry| match key.trim_end_matches(':') {
                "version" => Entry { version: value.to_owned(), ..entry },
                "resolved" => npm_locks::resolved(entry, value),
                "resolution" => npm_locks::resolved(entry, npm::split_name(value).map_or("", |(_, url)| url)),
                _ => entry,
            });
        }
    }
    Listing { entries, ..Listing::default() }
}
