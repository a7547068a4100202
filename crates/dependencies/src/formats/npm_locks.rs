//! package-lock.json and npm-shrinkwrap.json.

use serde_json::Value;

use super::npm;
use super::tree::{at, fields, text};
use crate::listing::{Entry, Listing};

pub fn parse(root: &Value) -> Listing {
    let mut listing = Listing::default();
    match root.get("packages") {
        Some(packages) => {
            for (key, package) in fields(packages) {
                if let Some((_, name)) = key.rsplit_once("node_modules/") {
                    add(&mut listing, name, package);
                }
            }
        }
        None => add_nested(&mut listing, root),
    }
    listing
}

/// The first version of the format is a tree.
fn add_nested(listing: &mut Listing, parent: &Value) {
    for (name, package) in fields(at(parent, "dependencies")) {
        add(listing, name, package);
        add_nested(listing, package);
    }
}

pub fn add(listing: &mut Listing, name: &str, package: &Value) {
    listing.locked_licences.extend(npm::licence(package).map(|licence| (name.to_owned(), licence)));
    let entry = text(package, "version").map(|version| npm::entry(name, version));
    listing.entries.extend(entry.map(|entry| resolved(entry, text(package, "resolved").unwrap_or_default())));
}

/// Any other address is taken for a registry's, since mirrors are many.
pub fn resolved(entry: Entry, url: &str) -> Entry {
    let is_git = url.starts_with("git") || url.contains("//codeload.") || url.contains(".git#");
    if is_git { entry.with_url(url) } else { entry }
}
