//! The licences that a change brings in.

mod expression;
mod spelling;
mod texts;

use std::collections::HashSet;

use sayso_core::change::Finding;

pub use expression::is_denied;
pub use texts::{is_licence_file, of_classifier, of_field};

use crate::files::{Files, Side, own_format};
use crate::formats::{Format, Unread};
use crate::{Licence, layout, vendored};

/// What one file says.
#[derive(Default)]
struct Stated {
    /// The package that the file belongs to.
    package: String,
    own: Vec<String>,
    locked: Vec<(String, String)>,
}

/// Also the licence files that cannot be read.
pub fn brought_in(files: &Files<'_>) -> (Vec<Licence>, Vec<Finding>) {
    let (mut found, mut unread, mut had) = (Vec::new(), Vec::new(), HashSet::new());
    for file in files.change.files {
        let old = file.old.as_ref().and_then(|path| stated(files, Side::Base, path)).unwrap_or_default();
        if let Some(path) = &file.new {
            let mut new = stated(files, Side::Head, path).unwrap_or_else(|| {
                unread.push(Finding { path: path.clone(), what: Unread::NoText.to_string() });
                Stated::default()
            });
            // A package keeps its licence when it is renamed. But git also takes one vendored package's
            // licence file for a rename of another's.
            if new.package == old.package || !vendored::is_vendored(path) {
                new.own.retain(|new| !old.own.iter().any(|old| gist(old) == gist(new)));
            }
            found.extend(new.pairs().map(|(package, expression)| Licence {
                path: path.clone(),
                package,
                expression,
            }));
        }
        had.extend(old.pairs().map(|(package, expression)| (package, gist(&expression))));
    }
    found.retain(|licence| !had.contains(&(licence.package.clone(), gist(&licence.expression))));
    (found, unread)
}

impl Stated {
    fn pairs(self) -> impl Iterator<Item = (String, String)> {
        self.own.into_iter().map(move |expression| (self.package.clone(), expression)).chain(self.locked)
    }
}

/// The same for two spellings of one licence.
fn gist(expression: &str) -> String {
    spelling::rewrite(expression).join(" ").to_lowercase()
}

/// `None` for a licence file with no text.
fn stated(files: &Files<'_>, side: Side, path: &str) -> Option<Stated> {
    let by_place = || match (vendored::place(path), layout::directory(path).trim_end_matches("LICENSES")) {
        (Some(place), _) => place.name.to_owned(),
        (None, "") => "the project".to_owned(),
        (None, directory) => layout::file_name(directory.trim_end_matches('/')).to_owned(),
    };
    if let Some(format) = Format::of(path) {
        // A copied package's lock file lists what was not copied.
        if own_format(path).is_none() && (format.is_lock() || !vendored::is_vendored(path)) {
            return Some(Stated::default());
        }
        let listing = &files.read(side, path).listing;
        let package = listing.name.clone().unwrap_or_else(by_place);
        return Some(Stated {
            package,
            own: listing.own_licences.clone(),
            locked: listing.locked_licences.clone(),
        });
    }
    let name = layout::file_name(path);
    let own = if matches!(name, "METADATA" | "PKG-INFO") {
        texts::of_metadata(&files.snapshot(side).text(path)?.content)
    } else if is_licence_file(path) {
        let text = files.snapshot(side).text(path)?;
        let mut own = texts::of_text(&text.content);
        // The LGPL is a set of additions to the GPL, so its users ship both texts.
        let is_beside = |end| files.has(side, &format!("{}{end}", path.trim_end_matches(".txt")));
        if [".LESSER", ".LESSER.txt"].into_iter().any(is_beside) {
            own.retain(|licence| !licence.starts_with("GPL-"));
        } else if own.is_empty() && text.is_whole {
            own.push(texts::UNKNOWN.to_owned());
        }
        own
    } else {
        return Some(Stated::default());
    };
    Some(Stated { package: by_place(), own, locked: Vec::new() })
}
