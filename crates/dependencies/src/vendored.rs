//! Third-party code that is copied into the project.

use std::collections::{BTreeMap, HashSet};

use sayso_core::change::{Change, Finding};
use sayso_core::text::count;

use crate::formats::{Format, go};
use crate::{layout, licences};

const HOMES: &[&str] = &[
    "vendor",
    "_vendor",
    "vendored",
    "_vendored",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "3rd_party",
    "3rd-party",
    "node_modules",
    "bower_components",
    "site-packages",
    "dist-packages",
    "Pods",
];

/// Projects keep their own code under these names too, so a package there must bring a licence file.
const LOOSE_HOMES: &[&str] = &["external", "externals", "extern", "deps", "vendors"];

/// Directories in a home that only sort its packages.
const SHELVES: &[&str] = &[
    ".pnpm",
    "assets",
    "bundle",
    "cache",
    "crates",
    "css",
    "gems",
    "go",
    "java",
    "javascript",
    "javascripts",
    "js",
    "lib",
    "libs",
    "py",
    "python",
    "ruby",
    "rust",
    "src",
    "stylesheets",
];

/// Hosts whose Go modules are named by an owner and a repository.
const FORGES: &[&str] = &["github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org"];

pub struct Place<'a> {
    /// The outermost home.
    home: &'a str,
    /// The package's directory, or its one file.
    root: &'a str,
    /// Without its version, so that an update is known for the same package.
    pub name: &'a str,
}

pub fn is_vendored(path: &str) -> bool {
    place(path).is_some_and(|place| place.root != path)
}

pub fn place(path: &str) -> Option<Place<'_>> {
    place_in(path, HOMES)
}

fn place_in<'a>(path: &'a str, homes: &[&str]) -> Option<Place<'a>> {
    let is_home = |name: &str| homes.iter().any(|home| home.eq_ignore_ascii_case(name));
    let mut around = layout::ancestors(path).filter(|directory| is_home(layout::file_name(directory)));
    let nearest = around.next()?;
    let home = around.last().unwrap_or(nearest);
    let mut rest = path.strip_prefix(nearest)?.strip_prefix('/')?;
    let is_shelf =
        |name: &str| SHELVES.contains(&name) || name.chars().all(|c| c.is_ascii_digit() || c == '.');
    while let Some((_, inner)) = rest.split_once('/').filter(|(name, _)| is_shelf(name)) {
        rest = inner;
    }
    let (start, directories) = (path.len() - rest.len(), layout::directory(rest));
    let first = rest.split('/').next()?;
    if first.starts_with('.') || first == "__pycache__" || (directories.is_empty() && is_bookkeeping(first)) {
        return None;
    }
    let is_host = first
        .rsplit_once('.')
        .is_some_and(|(_, end)| ["com", "org", "io", "in", "dev", "net", "tools"].contains(&end));
    let depth = if FORGES.contains(&first) { 3 } else { 1 + usize::from(is_host || first.starts_with('@')) };
    let whole = if directories.is_empty() { rest } else { directories };
    let length = whole.match_indices('/').nth(depth - 1).map_or(whole.len(), |(at, _)| at);
    let name = rest.get(..length)?;
    let name = if directories.is_empty() { name.split('.').next()? } else { name };
    Some(Place { home, root: path.get(..start + length)?, name: without_version(name) })
}

/// Files that describe or build the packages beside them.
fn is_bookkeeping(name: &str) -> bool {
    ["README", "BUILD", "Makefile", "OWNERS", "__init__.", "mod.rs"]
        .iter()
        .any(|start| name.starts_with(start))
        || [".txt", ".md", ".rst", ".patch", ".BUILD", ".pyi"].iter().any(|end| name.ends_with(end))
        || licences::is_licence_file(name)
        || Format::of(name).is_some()
}

/// `serde-1.0.2`, `six-1.16.0.dist-info` and `jquery-3`, but not `utf-8-validate` or `base64`.
fn without_version(name: &str) -> &str {
    let name = go::family(name.trim_end_matches(".egg-info"));
    let is_version = |rest: &str| {
        let number = rest.trim_start_matches('v').split('.').next().unwrap_or_default();
        number.parse::<u64>().is_ok()
    };
    let mut cuts = name.match_indices(['-', '@']).map(|(at, _)| name.split_at(at));
    cuts.find(|(_, rest)| rest.get(1..).is_some_and(is_version)).map_or(name, |(name, _)| name)
}

pub fn find(change: Change<'_>) -> Vec<Finding> {
    let mut found = copied_into(change, HOMES, |_| true);
    let is_licensed =
        |paths: &[&str]| paths.iter().any(|path| licences::is_licence_file(path) && !is_vendored(path));
    found.extend(copied_into(change, LOOSE_HOMES, is_licensed));
    found
}

fn copied_into(change: Change<'_>, homes: &[&str], counts: fn(&[&str]) -> bool) -> Vec<Finding> {
    let key = |place: &Place| (place.home.to_owned(), place.name.to_lowercase().replace('_', "-"));
    let mut packages: BTreeMap<_, (Place, Vec<&str>)> = BTreeMap::new();
    let mut known = HashSet::new();
    for file in change.files.iter().filter(|file| file.old != file.new) {
        let Some(path) = &file.new else { continue };
        let Some(place) = place_in(path, homes).filter(|place| !layout::is_fixture(place.root)) else {
            continue;
        };
        if file.old.as_ref().and_then(|old| place_in(old, homes)).is_some_and(|old| old.name == place.name) {
            known.insert(key(&place));
        }
        packages.entry(key(&place)).or_insert((place, Vec::new())).1.push(path);
    }
    let base = change.base.paths();
    for home in packages.values().map(|(place, _)| place.home).collect::<HashSet<_>>() {
        let prefix = format!("{home}/");
        let after = base.iter().skip(base.partition_point(|path| *path < prefix));
        let mut settled = "";
        for path in after.take_while(|path| path.starts_with(&prefix)) {
            // A package's directory can hold thousands of files, and the first speaks for the rest.
            if layout::directory(path) == settled {
                continue;
            }
            let Some(place) = place_in(path, homes) else { continue };
            if place.root != path {
                settled = layout::directory(path);
            }
            known.insert(key(&place));
        }
    }
    // A Go module may be a whole host, such as go.opencensus.io, and gain a directory.
    let is_known = |(home, name): &(String, String)| {
        [name, layout::directory(name)].iter().any(|name| known.contains(&(home.clone(), (*name).to_owned())))
    };
    let new = packages.iter().filter(|(key, (_, paths))| !is_known(key) && counts(paths));
    new.map(|(_, (place, paths))| Finding {
        path: place.root.to_owned(),
        what: format!("vendors {} ({})", place.name, count(paths.len(), "file")),
    })
    .collect()
}
