//! pyproject.toml, Pipfile and Pipfile.lock.

use serde_json::Value;

use super::requirements::{self, normal};
use super::tree::{at, fields, items, text};
use crate::licences;
use crate::listing::{Entry, Listing, Origin, Role};

/// Lists of requirement strings, or tables of such lists.
const LISTS: &[(&str, Role)] = &[
    ("project.dependencies", Role::Shipped),
    ("project.optional-dependencies", Role::Shipped),
    ("build-system.requires", Role::Shipped),
    ("dependency-groups", Role::Dev),
    ("tool.pdm.dev-dependencies", Role::Dev),
    ("tool.rye.dev-dependencies", Role::Dev),
    ("tool.uv.dev-dependencies", Role::Dev),
    ("tool.uv.constraint-dependencies", Role::Override),
    ("tool.uv.override-dependencies", Role::Override),
];

/// Extras that by custom serve a project's developers.
const DEV_EXTRAS: &[&str] = &["dev", "doc", "docs", "lint", "test", "testing", "tests"];

pub fn manifest(root: &Value) -> Listing {
    let mut entries = Vec::new();
    let environments =
        fields(at(root, "tool.hatch.envs")).map(|(name, it)| (name, at(it, "dependencies"), Role::Dev));
    for (keys, lists, role) in
        LISTS.iter().map(|(keys, role)| (*keys, at(root, keys), *role)).chain(environments)
    {
        for (group, list) in fields(lists).chain([("", lists)]) {
            let role = if DEV_EXTRAS.contains(&group) { Role::Dev } else { role };
            let listed = items(list).iter().filter_map(Value::as_str).filter_map(requirements::entry);
            entries.extend(listed.map(|entry| entry.placed(&format!("{keys} {group}"), role)));
        }
    }
    let poetry = at(root, "tool.poetry");
    entries.extend(table(at(poetry, "dependencies"), "poetry", Role::Shipped));
    entries.extend(table(at(poetry, "dev-dependencies"), "poetry dev", Role::Dev));
    for (name, group) in fields(at(poetry, "group")) {
        let role = if name == "main" { Role::Shipped } else { Role::Dev };
        entries.extend(table(at(group, "dependencies"), &format!("poetry {name}"), role));
    }
    for source in table(at(root, "tool.uv.sources"), "sources", Role::Override) {
        let is_listed = entries.iter().any(|entry| entry.name == source.name);
        match source.origin {
            Origin::Registry => {}
            _ if !is_listed => entries.push(source),
            _ => {
                for entry in entries.iter_mut().filter(|entry| entry.name == source.name) {
                    entry.origin = source.origin.clone();
                    if !source.version.is_empty() {
                        entry.version.clone_from(&source.version);
                    }
                }
            }
        }
    }
    let first = |keys: &[&str]| keys.iter().find_map(|keys| text(root, keys));
    let stated = first(&["project.license", "project.license.text", "tool.poetry.license"]);
    let classifiers = items(at(root, "project.classifiers")).iter().chain(items(at(poetry, "classifiers")));
    let classified = classifiers.filter_map(Value::as_str).filter_map(licences::of_classifier);
    Listing {
        name: first(&["project.name", "tool.poetry.name"]).map(normal),
        own_licences: stated.into_iter().flat_map(licences::of_field).chain(classified).collect(),
        entries,
        ..Listing::default()
    }
}

/// Every table that is not Pipenv's own is a category of packages.
pub fn pipfile(root: &Value) -> Listing {
    let categories =
        fields(root).filter(|(key, _)| !matches!(*key, "_meta" | "requires" | "scripts" | "pipenv"));
    let role = |key| if matches!(key, "packages" | "default") { Role::Shipped } else { Role::Dev };
    Listing {
        entries: categories.flat_map(|(key, it)| table(it, key, role(key))).collect(),
        ..Listing::default()
    }
}

fn table(table: &Value, slot: &str, role: Role) -> Vec<Entry> {
    let packages = fields(table).filter(|(name, _)| *name != "python");
    packages
        .flat_map(|(name, it)| items(it).iter().map(move |it| entry(name, it).placed(slot, role)))
        .collect()
}

/// A value as Poetry, Pipenv and uv's sources write it.
pub fn entry(name: &str, value: &Value) -> Entry {
    let first = |keys: &[&str]| keys.iter().find_map(|key| text(value, key));
    let entry = Entry::new(&normal(name), value.as_str().or(text(value, "version")).unwrap_or_default());
    if let Some(path) = text(value, "path") {
        entry.with_origin(Origin::Path(path.to_owned()))
    } else if let Some(url) = first(&["git", "url", "file"]) {
        entry.with_url(&format!("{url}#{}", first(&["tag", "rev", "ref"]).unwrap_or_default()))
    } else if value.get("workspace").is_some() {
        entry.with_origin(Origin::Member)
    } else {
        entry
    }
}
