//! Finds the files that patterns stand for. Patterns that match by name get a short walk, nearest names first.

use std::collections::{HashMap, VecDeque};
use std::fs;

use sayso_core::policy::anchored;
use sayso_core::{Places, path, wildcard};

use crate::own_files::DEPENDENCIES;

/// How many names are looked at before every confined command.
const MAX_NAMES: usize = 1000;

/// The last names of the patterns that hold `**`.
#[derive(Default)]
pub struct Names(Vec<Name>);

/// A pattern in lower case, and the plain text that it starts and ends with.
struct Name {
    pattern: String,
    start: usize,
    end: usize,
}

pub struct Survey {
    pub found: Vec<String>,
    /// The folders that were read.
    pub folders: Vec<String>,
    pub is_whole: bool,
}

fn trimmed(pattern: &str) -> &str {
    pattern.trim_end_matches('/').trim_end_matches("/**")
}

pub fn is_by_name(pattern: &str) -> bool {
    trimmed(pattern).split('/').any(|name| name == "**")
}

/// The names in each folder that a wildcard has been matched in.
#[derive(Default)]
pub struct Listings(HashMap<String, Vec<String>>);

impl Listings {
    /// The paths that a pattern without `**` may stand for. Its wildcards are matched against what exists.
    pub fn expand(&mut self, pattern: &str, places: &Places) -> Vec<String> {
        let (anchors, rest) = anchored(trimmed(pattern), places);
        if !wildcard::is_pattern(rest) {
            return anchors
                .map(|anchor| path::absolute(anchor, wildcard::unescape(rest).trim_start_matches('/')))
                .collect();
        }
        let mut paths: Vec<String> = anchors.map(str::to_owned).collect();
        for wanted in rest.split('/').filter(|name| !matches!(*name, "" | ".")) {
            paths = match wildcard::is_pattern(wanted) {
                true => paths
                    .iter()
                    .filter(|folder| *folder != "/proc")
                    .flat_map(|folder| self.children(folder, wanted))
                    .collect(),
                false => paths.iter().map(|folder| path::join(folder, &wildcard::unescape(wanted))).collect(),
            };
        }
        paths
    }

    fn children(&mut self, folder: &str, wanted: &str) -> Vec<String> {
        let names = self.0.entry(folder.to_owned()).or_insert_with(|| {
            let children = fs::read_dir(folder).into_iter().flatten().flatten();
            children.filter_map(|child| child.file_name().into_string().ok()).collect()
        });
        let matching = names.iter().filter(|name| wildcard::matches_any_case(wanted, name));
        matching.map(|name| path::join(folder, name)).collect()
    }
}

pub fn expand(pattern: &str, places: &Places) -> Vec<String> {
    Listings::default().expand(pattern, places)
}

impl Names {
    pub fn add(&mut self, pattern: &str) {
        let (pattern, is_special) =
            (path::name(trimmed(pattern)).to_ascii_lowercase(), |char: char| "*?[]\\".contains(char));
        let (start, end) = (
            pattern.find(is_special).unwrap_or(pattern.len()),
            pattern.rfind(is_special).map_or(0, |at| at + 1),
        );
        self.0.push(Name { pattern, start, end });
    }

    fn hold(&self, name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        self.0.iter().any(|Name { pattern, start, end }| {
            // One byte at each end rules out nearly every name.
            (*start == 0 || pattern.as_bytes().first() == name.as_bytes().first())
                && (*end == pattern.len() || pattern.as_bytes().last() == name.as_bytes().last())
                && name.starts_with(pattern.get(..*start).unwrap_or_default())
                && name.ends_with(pattern.get(*end..).unwrap_or_default())
                && wildcard::matches(pattern, &name)
        })
    }

    /// The files under `folders` with one of these names, and the `.git` folders there.
    pub fn survey<'a>(&self, folders: impl IntoIterator<Item = &'a str>) -> Survey {
        let (mut open, mut found, mut seen) =
            (VecDeque::from_iter(folders.into_iter().map(str::to_owned)), Vec::new(), 0);
        let (tops, mut folders) = (open.len(), Vec::new());
        for position in 0.. {
            // The folders themselves are read whole, however many names they hold.
            let Some(folder) = open.pop_front().filter(|_| seen < MAX_NAMES || position < tops) else {
                break;
            };
            for child in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let Ok(name) = child.file_name().into_string() else { continue };
                seen += 1;
                if seen > MAX_NAMES && position >= tops {
                    break;
                }
                found.extend((name == ".git" || self.hold(&name)).then(|| path::join(&folder, &name)));
                if child.file_type().is_ok_and(|kind| kind.is_dir())
                    && name != ".git"
                    && !DEPENDENCIES.contains(&name.as_str())
                {
                    open.push_back(path::join(&folder, &name));
                }
            }
            folders.push(folder);
        }
        Survey { found, folders, is_whole: seen < MAX_NAMES }
    }
}
