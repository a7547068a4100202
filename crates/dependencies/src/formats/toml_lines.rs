//! Cargo.toml, pyproject.toml and Pipfile, from the lines of a patch.
//!
//! After a gap the table is unknown, and a key counts as a dependency if its value looks like one.

use serde_json::{Map, Value};

use super::tree::{self, is_range, strings, unquoted};
use super::{Format, cargo, pyproject, requirements};
use crate::listing::{Entry, Listing, Origin, Role, UNNAMED};

/// Settings whose values look like versions or sources.
const SETTINGS: &[&str] = &[
    "edition",
    "rust-version",
    "resolver",
    "opt-level",
    "debug",
    "python",
    "requires-python",
    "python_version",
    "python_full_version",
    "python-version",
    "pythonVersion",
    "minversion",
    "min_version",
    "required-version",
    "requires-poetry",
    "current_version",
    "fallback_version",
    "fallback-version",
    "target-version",
    "msrv",
    "license",
    "readme",
];

/// The keys that a dependency's own table may have.
const DETAILS: &[&str] = &[
    "version",
    "git",
    "tag",
    "rev",
    "branch",
    "url",
    "path",
    "package",
    "workspace",
    "features",
    "optional",
    "default-features",
    "extras",
];

pub fn scan(format: Format, text: &str) -> Listing {
    let mut listing = Listing::default();
    for block in text.split("\n\n") {
        let (mut table, mut lines) = (None, Vec::new());
        for line in block.lines().map(str::trim) {
            if let Some((header, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                section(&mut listing, format, table.replace(header), &std::mem::take(&mut lines));
            } else {
                lines.push(line);
            }
        }
        section(&mut listing, format, table, &lines);
    }
    listing
}

fn section(listing: &mut Listing, format: Format, table: Option<&str>, lines: &[&str]) {
    let mut pairs = Map::new();
    for (key, value) in lines.iter().filter_map(|line| pair(line)) {
        match key.split_once('.').filter(|(_, detail)| DETAILS.contains(detail)) {
            Some((key, detail)) => {
                let details = pairs.entry(key).or_insert(Map::new().into()).as_object_mut();
                details.map(|details| details.insert(detail.to_owned(), value))
            }
            None => Some(pairs.insert(key.to_owned(), value)),
        };
    }
    let pairs = Value::Object(pairs);
    let header = table.unwrap_or_default();
    let is_dev = ["dev", "group"].iter().any(|word| header.contains(word));
    let role = match header {
        _ if header.starts_with("patch.") || header == "tool.uv.sources" => Role::Override,
        "workspace.dependencies" => Role::Shared,
        _ if is_dev => Role::Dev,
        _ => Role::Shipped,
    };
    let entry = if format == Format::CargoToml { cargo::entry } else { pyproject::entry };
    let mut add = |entry: Entry| listing.entries.push(entry.placed("", role));
    let is_own = matches!(header, "package" | "workspace.package" | "project" | "tool.poetry");
    if let Some((_, name)) = header.split_once("dependencies.") {
        add(entry(unquoted(name), &pairs));
    } else if table.is_none() && is_details(&pairs) {
        add(entry(UNNAMED, &pairs));
    } else if table.is_none()
        || role == Role::Override
        || header.ends_with("dependencies")
        || header.ends_with("packages")
    {
        for (key, value) in tree::fields(&pairs)
            .filter(|(key, _)| !SETTINGS.contains(key) && !DETAILS.contains(key) || *key == "url")
        {
            let entry = entry(key, value);
            if is_range(&entry.version) || entry.origin != Origin::Registry {
                add(entry);
            }
        }
    }
    if format == Format::Pyproject {
        lines.iter().flat_map(|line| listed(line)).filter_map(requirements::entry).for_each(add);
        let classifiers = lines.iter().flat_map(|line| strings(line));
        listing.own_licences.extend(classifiers.filter_map(crate::licences::of_classifier));
    }
    if is_own {
        listing.name = listing.name.take().or(tree::text(&pairs, "name").map(str::to_owned));
    }
    let licence = ["license", "license.text"].into_iter().find_map(|keys| tree::text(&pairs, keys));
    listing
        .own_licences
        .extend(licence.filter(|it| !it.is_empty() && !is_range(it) || *it == "0BSD").map(str::to_owned));
}

/// A `version` among nothing but a dependency's details is not the project's own.
fn is_details(pairs: &Value) -> bool {
    let keys = || tree::fields(pairs).map(|(key, _)| key);
    keys().count() > 1 && keys().any(|key| key == "version") && keys().all(|key| DETAILS.contains(&key))
}

/// The strings on a line that may be items in a list of requirements.
fn listed(line: &str) -> impl Iterator<Item = &str> {
    let is_item = line.starts_with(['"', '\'']) && pair(line).is_none();
    let opens_list = line.split_once('=').is_some_and(|(_, value)| value.trim_start().starts_with('['));
    strings(if is_item || opens_list { line } else { "" })
}

/// A line's key and value. An inline table that runs on to the next line gives the fields that it has so far.
pub fn pair(line: &str) -> Option<(&str, Value)> {
    let (key, value) = line.split_once('=')?;
    let (key, value) = (key.trim(), value.trim());
    let is_quoted = key.starts_with(['"', '\'']);
    let key = if is_quoted { strings(key).next()? } else { key };
    if key.is_empty() || !key.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        return None;
    }
    let value = match value.strip_prefix('{') {
        Some(fields) => {
            let plain = fields.split(',').filter(|field| !field.contains('{')).filter_map(pair);
            let mut fields: Map<_, _> = plain.map(|(key, value)| (key.to_owned(), value)).collect();
            // A range may hold a comma.
            let version = value.split_once("version").and_then(|(_, rest)| strings(rest).next());
            if let Some((field, version)) = fields.get_mut("version").zip(version) {
                *field = version.into();
            }
            Value::Object(fields)
        }
        None if value.starts_with(['"', '\'']) => strings(value).next().unwrap_or_default().into(),
        None => Value::Null,
    };
    Some((key, value))
}
