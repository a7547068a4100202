//! package.json and pnpm-workspace.yaml.

use serde_json::Value;

use super::tree::{at, fields, items, text};
use crate::listing::{Entry, Listing, Origin, Role};

pub const TABLES: &[(&str, Role)] = &[
    ("dependencies", Role::Shipped),
    ("optionalDependencies", Role::Shipped),
    ("peerDependencies", Role::Shipped),
    ("devDependencies", Role::Dev),
];

pub fn manifest(root: &Value) -> Listing {
    let mut listing = workspace(root);
    listing.entries.extend(workspace(at(root, "workspaces")).entries);
    for (table, role) in TABLES {
        for (key, value) in fields(at(root, table)) {
            listing.entries.push(entry(key, &range(value)).placed(&format!("{table} {key}"), *role));
        }
    }
    for table in ["resolutions", "pnpm.overrides"] {
        overrides(at(root, table), "", &mut listing.entries);
    }
    Listing {
        name: text(root, "name").map(str::to_owned),
        own_licences: licence(root).into_iter().collect(),
        ..listing
    }
}

/// Catalogs and overrides.
pub fn workspace(root: &Value) -> Listing {
    let mut entries = Vec::new();
    for (catalog, table) in fields(at(root, "catalogs")).chain([("default", at(root, "catalog"))]) {
        for (key, value) in fields(table) {
            entries.push(entry(key, &range(value)).placed(&format!("catalog:{catalog} {key}"), Role::Shared));
        }
    }
    overrides(at(root, "overrides"), "", &mut entries);
    Listing { entries, ..Listing::default() }
}

/// YAML reads `18` as a number.
fn range(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn overrides(table: &Value, parent: &str, entries: &mut Vec<Entry>) {
    for (key, value) in fields(table) {
        let key = if key == "." { parent } else { key };
        match value.as_str() {
            None => overrides(value, key, entries),
            Some(range) if range == "-" || range.starts_with('$') => {}
            Some(range) => {
                entries.push(entry(selected(key), range).placed(&format!("{parent}>{key}"), Role::Override))
            }
        }
    }
}

/// The package in a selector such as `a>b@1`, `**/b` or `a/@scope/b`.
pub fn selected(key: &str) -> &str {
    let is_name = |rest: &str| rest.starts_with(|c: char| c.is_alphabetic() || c == '@');
    let key = key.rsplit_once('>').map(|(_, rest)| rest).filter(|rest| is_name(rest)).unwrap_or(key);
    let key = key.rfind("/@").and_then(|at| key.get(at + 1..)).unwrap_or(key);
    let name = split_name(key).map_or(key, |(name, _)| name);
    if name.starts_with('@') && name.matches('/').count() == 1 {
        name
    } else {
        crate::layout::file_name(name)
    }
}

/// Parts `@scope/name@range`.
pub fn split_name(text: &str) -> Option<(&str, &str)> {
    let (at, _) = text.match_indices('@').find(|(at, _)| *at > 0)?;
    text.get(..at).zip(text.get(at + 1..))
}

pub fn entry(name: &str, range: &str) -> Entry {
    let bare = Entry::new(name, "");
    match range.split_once(':') {
        // An alias keeps its own name, since that is what the code imports.
        Some(("npm" | "jsr", rest)) => match split_name(rest) {
            Some((other, range)) if other != name => {
                Entry::new(name, range).with_origin(Origin::Url(other.to_owned()))
            }
            aliased => Entry::new(name, aliased.map_or(rest, |(_, range)| range)),
        },
        Some(("workspace", rest)) if rest.starts_with('.') => bare.with_origin(Origin::Path(rest.to_owned())),
        Some(("workspace", rest)) => {
            Entry::new(split_name(rest).map_or(name, |(name, _)| name), "").with_origin(Origin::Member)
        }
        Some(("file" | "link" | "portal", path)) => bare.with_origin(Origin::Path(path.to_owned())),
        Some(("catalog", catalog)) => {
            let catalog = if catalog.is_empty() { "default" } else { catalog };
            bare.with_origin(Origin::Inherited(format!("catalog:{catalog} {name}")))
        }
        Some(("patch", rest)) => {
            let patched = rest.split('#').next().and_then(split_name).map_or("", |(_, range)| range);
            Entry::new(name, patched.trim_start_matches("npm%3A").trim_start_matches("npm:"))
        }
        Some(_) => bare.with_url(range),
        None if range.starts_with(['.', '/']) => bare.with_origin(Origin::Path(range.to_owned())),
        None if range.contains('/') => bare.with_url(&format!("github.com/{range}")),
        None => Entry::new(name, range),
    }
}

/// Old packages give an object, or a list to choose from.
pub fn licence(package: &Value) -> Option<String> {
    let stated = items(at(package, "license")).iter().chain(items(at(package, "licenses")));
    let names: Vec<_> = stated.filter_map(|it| it.as_str().or(text(it, "type"))).collect();
    Some(names.join(" OR ")).filter(|names| !names.is_empty())
}
