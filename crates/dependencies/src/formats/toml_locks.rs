//! The lock files that are a TOML list of packages: Cargo's, uv's, Poetry's, PDM's and pylock.toml.

use serde_json::{Map, Value};

use super::tree::{at, items, text};
use super::{Format, requirements, toml_lines};
use crate::listing::{Entry, Listing, Origin};

pub fn parse(format: Format, root: &Value) -> Listing {
    let mut listing = Listing::default();
    for package in items(at(root, "package")).iter().chain(items(at(root, "packages"))) {
        add(&mut listing, format, package);
    }
    listing
}

fn add(listing: &mut Listing, format: Format, package: &Value) {
    let Some((name, version)) = text(package, "name").zip(text(package, "version")) else { return };
    let first = |keys: &[&str]| keys.iter().find_map(|keys| text(package, keys));
    let (name, is_local, url) = if format == Format::CargoLock {
        let source = text(package, "source");
        (name.to_owned(), source.is_none(), source.filter(|source| source.starts_with("git+")))
    } else {
        let kind = text(package, "source.type");
        let path =
            first(&["source.editable", "source.virtual", "source.directory", "directory.path", "path"]);
        let url = first(&["source.git", "source.url", "vcs.url", "git"]).filter(|_| kind != Some("legacy"));
        (requirements::normal(name), path.is_some() || kind == Some("directory"), url)
    };
    listing.locked_licences.extend(text(package, "license").map(|it| (name.clone(), it.to_owned())));
    let entry = Entry::new(&name, version);
    listing.entries.push(match url {
        _ if is_local => entry.with_origin(Origin::Member),
        Some(url) => entry.with_url(url),
        None => entry,
    });
}

pub fn scan(format: Format, text: &str) -> Listing {
    let (mut listing, mut package) = (Listing::default(), Map::new());
    let mut lines = text.lines().chain([""]).peekable();
    while let Some(line) = lines.next() {
        let pair = toml_lines::pair(line).filter(|_| !line.starts_with(' '));
        if line.is_empty() || line.starts_with('[') || pair.as_ref().is_some_and(|(key, _)| *key == "name") {
            // Cargo's own packages have no source, but one may also lie past the patch's last line.
            let ends_here = package.contains_key("dependencies") || lines.peek() == Some(&"[[package]]");
            if !ends_here {
                package.entry("source").or_insert("".into());
            }
            add(&mut listing, format, &Value::Object(std::mem::take(&mut package)));
        }
        package.extend(pair.map(|(key, value)| (key.to_owned(), value)));
    }
    listing
}
