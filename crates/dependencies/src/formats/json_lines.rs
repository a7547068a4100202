//! package.json, package-lock.json and Pipfile.lock, from the lines of a patch.

use serde_json::{Map, Value};

use super::tree::{indent, is_range, strings};
use super::{Format, npm, npm_locks, pyproject};
use crate::listing::{Entry, Listing, Origin, Role, UNNAMED};

/// Keys outside the dependency tables whose values look like versions or addresses.
const SETTINGS: &[&str] = &[
    "version",
    "node",
    "npm",
    "pnpm",
    "yarn",
    "vscode",
    "packageManager",
    "homepage",
    "repository",
    "bugs",
    "funding",
    "main",
    "module",
    "types",
    "typings",
    "browser",
    "import",
    "require",
    "default",
    "directory",
];

/// A key, with its string, or with `None` if it opens an object or a list.
fn pair(line: &str) -> Option<(&str, Option<&str>)> {
    let (key, value) = line.trim().strip_prefix('"')?.split_once("\":")?;
    match value.trim() {
        "{" | "[" => Some((key, None)),
        value if value.starts_with('"') => Some((key, Some(strings(value).next()?))),
        _ => None,
    }
}

pub fn manifest(text: &str) -> Listing {
    let mut listing = Listing::default();
    let mut open: Vec<(usize, &str)> = Vec::new();
    for line in text.lines() {
        open.retain(|(depth, _)| *depth < indent(line));
        let Some((key, value)) = pair(line) else { continue };
        let Some(value) = value else {
            open.push((indent(line), key));
            continue;
        };
        let table = open.iter().find_map(|(_, key)| match *key {
            "overrides" | "resolutions" => Some(Role::Override),
            "catalog" | "catalogs" => Some(Role::Shared),
            key => npm::TABLES.iter().find(|(name, _)| *name == key).map(|(_, role)| *role),
        });
        let entry = npm::entry(npm::selected(key), value);
        let is_address = ["git", "http"].iter().any(|start| value.starts_with(start)) && value.contains(':');
        let is_dependency = is_range(&entry.version)
            || is_address
            || matches!(entry.origin, Origin::Member | Origin::Inherited(_));
        match (key, open.last().map(|(_, key)| *key)) {
            ("license", None) | ("type", Some("license" | "licenses")) => {
                listing.own_licences.push(value.to_owned())
            }
            ("name", None) if indent(line) <= 2 => listing.name = Some(value.to_owned()),
            (_, None) if SETTINGS.contains(&key) || (key == "url" && is_address) => {}
            (_, None) if is_dependency || is_shorthand(value) => listing.entries.push(entry),
            _ => listing.entries.extend(table.map(|role| entry.placed("", role))),
        }
    }
    listing
}

/// `owner/repository`, which npm takes from GitHub, as against `dist/index.js`.
fn is_shorthand(value: &str) -> bool {
    let place = value.split('#').next().unwrap_or_default();
    place.matches('/').count() == 1 && !place.contains(['.', ' ', '@'])
}

pub fn lock(format: Format, text: &str) -> Listing {
    let mut listing = Listing::default();
    // Each open object: its depth, its key if that is seen, and its strings.
    let mut open: Vec<(usize, Option<&str>, Map<String, Value>)> = Vec::new();
    for line in text.lines().chain([""]) {
        while let Some((_, key, package)) = open.pop_if(|(depth, ..)| *depth >= indent(line)) {
            add(&mut listing, format, key, package);
        }
        match pair(line) {
            Some((key, None)) => open.push((indent(line), Some(key), Map::new())),
            Some((key, Some(value))) => {
                if open.is_empty() && indent(line) > 2 {
                    open.push((indent(line) - 1, None, Map::new()));
                }
                if let Some((.., package)) = open.last_mut() {
                    package.insert(key.to_owned(), value.into());
                }
            }
            None => {}
        }
    }
    listing
}

fn add(listing: &mut Listing, format: Format, key: Option<&str>, package: Map<String, Value>) {
    let has = |key: &str| package.contains_key(key);
    if format == Format::PipfileLock {
        if has("version") || has("git") {
            let entry = pyproject::entry(key.unwrap_or_default(), &package.into());
            let name = if key.is_some() { entry.name.clone() } else { UNNAMED.to_owned() };
            listing.entries.push(Entry { name, ..entry });
        }
        return;
    }
    let name = match key.map(|key| (key, key.rsplit_once("node_modules/"))) {
        Some((_, Some((_, name)))) => name,
        // The project, a member of its workspace, or a table of ranges.
        Some((key, None)) if key.is_empty() || key.ends_with("ependencies") || key == "requires" => return,
        Some((key, None)) if key.contains('/') && !key.starts_with('@') => return,
        _ if has("name") && !has("resolved") => return,
        Some((key, None)) => key,
        None => UNNAMED,
    };
    npm_locks::add(listing, name, &package.into());
}
