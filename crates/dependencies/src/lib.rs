//! What a change does to a project's dependencies, from its manifests and lock files. Nothing here does I/O.
//!
//! Every format is read into one `Listing`: by its parser where the file is whole, and line by line where a
//! patch shows only part of it. Bumps, licences and consumers are then found without regard to format.

mod bumps;
mod consumers;
mod files;
mod formats;
mod graph;
mod layout;
mod licences;
mod listing;
mod registries;
mod span;
mod vendored;

use sayso_core::change::{Change, Finding};

pub use formats::is_lock_file;
pub use licences::is_denied;
pub use registries::redirect;

/// Each list is sorted, and holds nothing twice.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Dependencies {
    pub major_bumps: Vec<Finding>,
    /// One for each package that is newly copied in.
    pub vendored: Vec<Finding>,
    /// Changed files for which the other lists cannot answer, with the cause.
    pub unread: Vec<Finding>,
    /// Those that the base did not have for the same package.
    pub licences: Vec<Licence>,
    /// The repository's packages that depend on another whose shipped files change.
    pub consumers: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Licence {
    pub path: String,
    pub package: String,
    /// As the file spells it. `NOASSERTION` stands for a licence text that is not recognised.
    pub expression: String,
}

pub fn read(change: Change<'_>) -> Dependencies {
    let files = files::Files::new(change);
    let (licences, unread_licences) = licences::brought_in(&files);
    Dependencies {
        major_bumps: sorted(bumps::find(&files)),
        vendored: sorted(vendored::find(change)),
        unread: sorted([files.unread(), unread_licences].concat()),
        licences: sorted(licences),
        consumers: sorted(consumers::find(&files)),
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}
