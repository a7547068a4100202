//! pnpm-lock.yaml, and pnpm-workspace.yaml from the lines of a patch.

use super::tree::{self, at, fields, indent, is_range, text, unquoted};
use super::{Unread, npm};
use crate::listing::{Entry, Listing, Origin, Role};

pub fn lock(documents: &str) -> Result<Listing, Unread> {
    let mut entries = Vec::new();
    // A first document may lock pnpm itself.
    for document in documents.split("\n---\n") {
        for (key, details) in fields(at(&tree::yaml(document)?, "packages")) {
            let version = text(details, "version");
            entries.extend(
                package(key).map(|it| Entry { version: version.map_or(it.version, str::to_owned), ..it }),
            );
        }
    }
    Ok(Listing { entries, ..Listing::default() })
}

/// `name@1.0.0(peer@2.0.0)`, once `/name@1.0.0`, and before that `/name/1.0.0_peer@2.0.0`.
fn package(key: &str) -> Option<Entry> {
    let key = key.trim_start_matches('/').split('(').next()?;
    let oldest = key.rsplit_once('/').filter(|(name, version)| {
        version.starts_with(|c: char| c.is_ascii_digit())
            && npm::split_name(name).is_none()
            && version.split('@').next().is_some_and(|it| it.contains('.'))
    });
    let (name, version) = oldest.or(npm::split_name(key))?;
    Some(npm::entry(name, if oldest.is_some() { version.split('_').next()? } else { version }))
}

fn pair(line: &str) -> Option<(&str, &str)> {
    let line = line.split(" #").next()?.trim();
    let (key, value) = line.split_once(": ").or(line.strip_suffix(':').map(|key| (key, "")))?;
    (!key.starts_with(['#', '-'])).then(|| (unquoted(key), unquoted(value)))
}

pub fn scan_lock(text: &str) -> Listing {
    let (mut entries, mut imported) = (Vec::new(), None);
    for line in text.lines() {
        match pair(line) {
            Some((key, "" | "{}"))
                if indent(line) == 2 && key.contains(['@', '/']) && package(key).is_some() =>
            {
                entries.extend(package(key));
                imported = None;
            }
            Some((key, "")) => imported = Some(key),
            Some(("specifier", _)) => {}
            // A project's own dependency, which is seen to move even if others keep the old version.
            Some(("version", version)) => {
                let version = version.split('(').next().filter(|version| is_range(version));
                entries.extend(imported.take().zip(version).map(|(name, version)| Entry::new(name, version)));
            }
            _ => imported = None,
        }
    }
    Listing { entries, ..Listing::default() }
}

pub fn scan_workspace(text: &str) -> Listing {
    let (mut entries, mut role) = (Vec::new(), Role::Shared);
    for line in text.lines() {
        if indent(line) == 0 {
            role = if line.starts_with("overrides:") { Role::Override } else { Role::Shared };
        } else if let Some((key, value)) = pair(line).filter(|(_, value)| !value.ends_with(".patch")) {
            let entry = npm::entry(npm::selected(key), value).placed("", role);
            let is_address = matches!(entry.origin, Origin::Url(_));
            entries.extend((is_range(&entry.version) || is_address).then_some(entry));
        }
    }
    Listing { entries, ..Listing::default() }
}
