//! go.mod. A line's own shape says what it is, so a patch's lines need no other reader.

use crate::listing::{Entry, Listing, Origin, Role};

/// A module's path without its major: `/v2`, or gopkg.in's `.v2`.
pub fn family(module: &str) -> &str {
    let mark = if module.starts_with("gopkg.in/") { ".v" } else { "/v" };
    module
        .rsplit_once(mark)
        .filter(|(_, major)| major.parse::<u32>().is_ok())
        .map_or(module, |(path, _)| path)
}

pub fn is_understood(line: &str) -> bool {
    match words(line).as_slice() {
        ["require", _, version] => is_version(version),
        ["require", one] => one.starts_with('('),
        [first, ..] => !first.starts_with(['<', '=', '>', '|', '{']) || *first == "=>",
        [] => true,
    }
}

fn words(line: &str) -> Vec<&str> {
    let code = line.split("//").next().unwrap_or_default();
    code.split_whitespace().map(|word| word.trim_matches('"')).collect()
}

fn is_version(word: &str) -> bool {
    word.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

pub fn scan(text: &str) -> Listing {
    let (mut listing, mut block, mut replacements) = (Listing::default(), "", Vec::new());
    for line in text.lines() {
        let words = words(line);
        let words = match words.as_slice() {
            [verb, "("] => {
                block = verb;
                continue;
            }
            ["require" | "replace", rest @ ..] => rest,
            all => all,
        };
        match words {
            // A blank line may be a gap that hides the block's end.
            [")"] => block = "",
            [] if line.is_empty() => block = "",
            ["module", name] => listing.name = Some((*name).to_owned()),
            [module, "=>", target @ ..] => replacements.push((None, replacement(module, target))),
            [module, version, "=>", target @ ..] => {
                replacements.push((Some(*version), replacement(module, target)))
            }
            [module, version] if is_version(version) && block != "exclude" && *module != "retract" => {
                let slot = if line.contains("// indirect") { "" } else { "direct" };
                listing.entries.push(Entry::new(module, version).placed(slot, Role::Shipped));
            }
            _ => {}
        }
    }
    for (only, new) in replacements {
        match listing.entries.iter_mut().find(|entry| entry.name == new.name) {
            Some(entry) if only.is_some_and(|only| only != entry.version) => {}
            Some(entry) => *entry = new.placed(&entry.slot, entry.role),
            None => listing.entries.push(new.placed("", Role::Override)),
        }
    }
    listing
}

fn replacement(module: &str, target: &[&str]) -> Entry {
    match target {
        [other, version] if family(other) == family(module) => Entry::new(module, version),
        [fork, version] => Entry::new(module, version).with_origin(Origin::Url(family(fork).to_owned())),
        path => Entry::new(module, "").with_origin(Origin::Path(path.join(" "))),
    }
}
