//! Python's requirement strings, and the files that are lists of them.

use super::tree::{indent, strings, unquoted};
use crate::layout;
use crate::listing::{Entry, Listing, Origin};

pub fn is_named(path: &str) -> bool {
    let Some((stem, "txt" | "in" | "lock" | "pip")) = layout::file_name(path).rsplit_once('.') else {
        return false;
    };
    let is_word = |word: &str| matches!(word, "requirements" | "constraints");
    stem.starts_with("requirements")
        || stem.split(['-', '_', '.']).any(is_word)
        || (is_word(layout::file_name(layout::directory(path))) && stem != "README")
}

/// The one spelling of a name, as PyPI compares them.
pub fn normal(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// `name[extras] range ; markers`, or `name @ url`.
pub fn entry(requirement: &str) -> Option<Entry> {
    let requirement = requirement.split(';').next()?.trim();
    let end = requirement.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    let (name, rest) = requirement.split_at(end.unwrap_or(requirement.len()));
    let rest = rest.trim_start();
    let rest = if rest.starts_with('[') { rest.split_once(']')?.1.trim() } else { rest };
    let bare =
        name.starts_with(|c: char| c.is_ascii_alphanumeric()).then(|| Entry::new(&normal(name), ""))?;
    match rest.strip_prefix('@').map(str::trim) {
        Some(url) if url.starts_with("file:") || !url.contains(':') => Some(bare.with_origin(Origin::Member)),
        Some(url) => Some(bare.with_url(url)),
        None => (rest.is_empty() || rest.starts_with(['<', '>', '=', '!', '~', '(']))
            .then(|| Entry::new(&bare.name, rest.trim_matches(['(', ')']))),
    }
}

/// A line without its comment, its options and its `-e`.
fn stated(line: &str) -> &str {
    let line =
        line.trim().trim_start_matches("--editable").trim_start_matches("-e ").trim_start_matches([' ', '=']);
    let line =
        [" #", "\t#", " --", "\\"].iter().fold(line, |line, end| line.split(end).next().unwrap_or(line));
    if line.starts_with(['#', '-', ';']) { "" } else { line.trim() }
}

fn line_entry(line: &str) -> Option<Entry> {
    let line = stated(line);
    let egg = line.split_once("#egg=").and_then(|(_, egg)| entry(egg.split('&').next()?));
    if let Some(entry) = entry(line) {
        Some(entry)
    } else if line.contains("://") && !line.starts_with("file:") {
        let found = egg.unwrap_or_default().with_url(line);
        let Origin::Url(url) = &found.origin else { return None };
        let name = if found.name.is_empty() { normal(layout::file_name(url)) } else { found.name.clone() };
        Some(Entry { name, ..found })
    } else {
        let path = line.trim_start_matches("file:").split(['[', '#']).next()?;
        (path.starts_with('.') || path.contains('/'))
            .then(|| egg.unwrap_or_default().with_origin(Origin::Path(path.to_owned())))
    }
}

pub fn is_understood(line: &str) -> bool {
    stated(line).is_empty() || line_entry(line).is_some()
}

pub fn scan(text: &str) -> Listing {
    Listing { entries: text.lines().filter_map(line_entry).collect(), ..Listing::default() }
}

/// The name, licence and `install_requires` of setup.py or setup.cfg, where they are written out.
pub fn scan_setup(text: &str) -> Listing {
    let (mut listing, mut list_depth) = (Listing::default(), None);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let (key, value) = line.split_once('=').map_or(("", ""), |(key, value)| (key.trim(), value));
        let key = key.trim_start_matches("setup(");
        let string = strings(value).next().unwrap_or(unquoted(value));
        list_depth = list_depth.filter(|depth| *depth < indent(line));
        let listed = match key {
            "install_requires" | "INSTALL_REQUIRES" => {
                list_depth = Some(indent(line));
                value
            }
            _ if list_depth.is_some() => line,
            _ => "",
        };
        let is_quoted = listed.trim_start().starts_with(['[', '"', '\'']);
        listing.entries.extend(if is_quoted {
            strings(listed).filter_map(entry).collect()
        } else {
            Vec::from_iter(entry(stated(listed)))
        });
        match key {
            "name" if listing.name.is_none() => listing.name = Some(normal(string)),
            "license" => listing.own_licences.push(string.to_owned()),
            _ => listing.own_licences.extend(crate::licences::of_classifier(unquoted(line))),
        }
    }
    listing
}
