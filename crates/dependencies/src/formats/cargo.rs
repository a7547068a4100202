//! Cargo.toml.

use serde_json::Value;

use super::tree::{at, fields, text};
use crate::listing::{Entry, Listing, Origin, Role};

const TABLES: &[(&str, Role)] = &[
    ("dependencies", Role::Shipped),
    ("build-dependencies", Role::Shipped),
    ("build_dependencies", Role::Shipped),
    ("dev-dependencies", Role::Dev),
    ("dev_dependencies", Role::Dev),
];

pub fn manifest(root: &Value) -> Listing {
    let mut entries = Vec::new();
    let mut add = |table: &Value, slot: &str, role| {
        entries.extend(
            fields(table).map(|(key, value)| entry(key, value).placed(&format!("{slot} {key}"), role)),
        );
    };
    for (target, tables) in [("", root)].into_iter().chain(fields(at(root, "target"))) {
        for (name, role) in TABLES {
            add(at(tables, name), &format!("{target} {name}"), *role);
        }
    }
    add(at(root, "workspace.dependencies"), "workspace", Role::Shared);
    for (_, table) in fields(at(root, "patch")).chain([("", at(root, "replace"))]) {
        add(table, "patch", Role::Override);
    }
    let licences = ["package.license", "workspace.package.license"].map(|keys| text(root, keys));
    Listing {
        name: text(root, "package.name").map(str::to_owned),
        own_licences: licences.into_iter().flatten().map(str::to_owned).collect(),
        entries,
        ..Listing::default()
    }
}

pub fn entry(key: &str, value: &Value) -> Entry {
    // `[replace]` has keys such as `foo:1.0.0`.
    let name = text(value, "package").or(key.split(':').next()).unwrap_or(key);
    let entry = Entry::new(name, value.as_str().or(text(value, "version")).unwrap_or_default());
    if let Some(path) = text(value, "path") {
        entry.with_origin(Origin::Path(path.to_owned()))
    } else if let Some(url) = text(value, "git") {
        entry.with_url(&format!("{url}#{}", text(value, "tag").unwrap_or_default()))
    } else if value.get("workspace").is_some() {
        entry.with_origin(Origin::Inherited(format!("workspace {key}")))
    } else {
        entry
    }
}
