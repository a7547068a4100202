//! Dependencies whose major version or source a change moves.

use std::collections::BTreeMap;

use sayso_core::change::Finding;

use crate::files::{Files, Side, own_format};
use crate::formats::Format;
use crate::layout;
use crate::listing::{Entry, Origin, Role};
use crate::span::{Scheme, Span};

/// One package's entries in one file, before and after.
struct Package<'a> {
    path: &'a str,
    format: Format,
    old: Vec<Entry>,
    new: Vec<Entry>,
}

pub fn find(files: &Files<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    // What leaves one file may arrive in its neighbour, as when a project changes its package manager.
    let mut strays: BTreeMap<_, (Vec<Entry>, Vec<Package>)> = BTreeMap::new();
    for file in files.change.files {
        for (name, package) in packages(files, file.old.as_deref(), file.new.as_deref()) {
            found.extend(package.bump(&name));
            if package.old.is_empty() || package.new.is_empty() {
                let project = layout::directory(package.path).trim_end_matches("requirements");
                let kind = (package.format.ecosystem(), package.format.is_lock());
                let (left, arrived) = strays.entry((kind, project.trim_end_matches('/'), name)).or_default();
                if package.new.is_empty() { left.extend(package.old) } else { arrived.push(package) }
            }
        }
    }
    for ((.., name), (left, arrived)) in strays.into_iter().filter(|(_, (left, _))| !left.is_empty()) {
        found.extend(arrived.into_iter().filter_map(|it| Package { old: left.clone(), ..it }.bump(&name)));
    }
    found
}

fn packages<'a>(
    files: &Files<'_>,
    old: Option<&'a str>,
    new: Option<&'a str>,
) -> BTreeMap<String, Package<'a>> {
    let mut packages = BTreeMap::new();
    for (side, path) in [(Side::Head, new), (Side::Base, old)] {
        let Some((path, format)) = path.and_then(|path| Some((path, own_format(path)?))) else { continue };
        for entry in &files.read(side, path).listing.entries {
            let empty = || Package { path, format, old: Vec::new(), new: Vec::new() };
            let package = packages.entry(format.family(&entry.name).to_owned()).or_insert_with(empty);
            if side == Side::Base { &mut package.old } else { &mut package.new }.push(entry.clone());
        }
    }
    packages.retain(|_, package| package.old != package.new);
    for package in packages.values_mut().filter(|it| !it.old.is_empty() && !it.new.is_empty()) {
        // A version that is inherited on both sides is reported once, at the root.
        let first = package.old.first().map(|entry| &entry.origin);
        if package.old.iter().chain(&package.new).all(|entry| Some(&entry.origin) == first) {
            continue;
        }
        for (side, path, entries) in
            [(Side::Base, old, &mut package.old), (Side::Head, new, &mut package.new)]
        {
            for entry in entries {
                if let Some((_, shared)) = path.and_then(|path| files.inherited(side, path, entry)) {
                    *entry = shared;
                }
            }
        }
    }
    packages
}

type Held<'a> = (Span, &'a Entry);

impl Package<'_> {
    fn bump(&self, name: &str) -> Option<Finding> {
        let has_caret = self.old.iter().chain(&self.new).any(|entry| entry.version.starts_with('^'));
        let scheme = Scheme::new(self.format.ecosystem(), name, has_caret);
        let [old, new] = [&self.old, &self.new].map(|entries| {
            let stated = entries.iter().filter(|it| matches!(it.origin, Origin::Registry | Origin::Url(_)));
            let mut held: Vec<Held> = stated.map(|entry| (scheme.span(&entry.version), entry)).collect();
            held.sort_by_key(|(span, _)| *span);
            if self.format.is_lock() {
                held.dedup_by(|a, b| is_same(a, b));
            }
            held
        });
        let in_slot = |slot: &str| {
            let [old, new] =
                [&old, &new].map(|held| held.iter().filter(|it| it.1.slot == slot).copied().collect());
            replaced(old, new)
        };
        let mut slots = new.iter().map(|(_, entry)| entry.slot.as_str()).filter(|slot| !slot.is_empty());
        let what = slots
            .find_map(in_slot)
            .or_else(|| replaced(old.clone(), new.clone()))
            .or_else(|| overridden(&old, &new))?;
        Some(Finding { path: self.path.to_owned(), what: format!("moves {name} {what}") })
    }
}

fn is_same(a: &Held, b: &Held) -> bool {
    a.0 == b.0 && a.1.origin == b.1.origin
}

/// One major must go and another come. A second copy that only appears, or only goes, is no bump.
fn replaced(mut gone: Vec<Held>, mut came: Vec<Held>) -> Option<String> {
    came.retain(|new| gone.iter().position(|old| is_same(old, new)).map(|at| gone.remove(at)).is_none());
    came.iter().rev().filter(|new| gone.iter().all(|old| moves(old, new))).find_map(|new| {
        let nearest = gone.iter().rfind(|old| old.0 <= new.0).or(gone.first())?;
        Some(describe(nearest.1, new.1))
    })
}

/// A new override acts on a package that stays listed, or that only another package lists.
fn overridden(old: &[Held], new: &[Held]) -> Option<String> {
    let is_added = new.iter().any(|(_, entry)| entry.role != Role::Override);
    let mut overrides = new.iter().filter(|(_, entry)| entry.role == Role::Override);
    overrides.find_map(|new| match (old.last(), &new.1.origin) {
        (None, Origin::Url(url)) if !is_added => Some(format!("from the registry to {url}")),
        // An override with a selector, such as `semver@6`, acts on that copy alone.
        (Some(last), _) if last.1.role != Role::Override && old.iter().all(|old| moves(old, new)) => {
            Some(describe(last.1, new.1))
        }
        _ => None,
    })
}

fn moves((old_span, old): &Held, (new_span, new): &Held) -> bool {
    match (&old.origin, &new.origin) {
        (Origin::Url(old), Origin::Url(new)) if old.eq_ignore_ascii_case(new) => old_span.moves_to(*new_span),
        (_, Origin::Url(_)) => true,
        _ => old_span.moves_to(*new_span),
    }
}

fn describe(old: &Entry, new: &Entry) -> String {
    let show = |entry: &Entry| match (&entry.origin, entry.version.trim_start_matches('=').trim()) {
        (Origin::Url(url), version) if old.origin != new.origin || version.is_empty() => url.clone(),
        (_, "") => "any version".to_owned(),
        (_, version) => version.to_owned(),
    };
    format!("from {} to {}", show(old), show(new))
}
