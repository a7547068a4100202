//! A change's manifests and lock files, each fetched and parsed at most once.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use sayso_core::change::{Change, Finding, Snapshot};

use crate::formats::{self, Format, Unread};
use crate::listing::{Entry, Listing, Origin, Role};
use crate::{layout, vendored};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Base,
    Head,
}

#[derive(Default)]
pub struct Read {
    pub listing: Listing,
    pub fault: Option<Unread>,
}

pub struct Files<'a> {
    pub change: Change<'a>,
    touched: HashSet<&'a str>,
    reads: RefCell<HashMap<(Side, String), Rc<Read>>>,
}

/// The format of a file that speaks for the project, and not for copied code or a test.
pub fn own_format(path: &str) -> Option<Format> {
    // Bazel and Pants projects keep their own requirements in `third_party/python`.
    Format::of(path).filter(|format| {
        !layout::is_fixture(path) && (*format == Format::Requirements || !vendored::is_vendored(path))
    })
}

impl<'a> Files<'a> {
    pub fn new(change: Change<'a>) -> Self {
        let touched = change.files.iter().flat_map(|file| [&file.old, &file.new]).flatten();
        Self { change, touched: touched.map(String::as_str).collect(), reads: RefCell::default() }
    }

    pub fn snapshot(&self, side: Side) -> &'a dyn Snapshot {
        match side {
            Side::Base => self.change.base,
            Side::Head => self.change.head,
        }
    }

    pub fn has(&self, side: Side, path: &str) -> bool {
        self.snapshot(side).paths().binary_search_by(|other| other.as_str().cmp(path)).is_ok()
    }

    pub fn is_touched(&self, path: &str) -> bool {
        self.touched.contains(path)
    }

    pub fn read(&self, side: Side, path: &str) -> Rc<Read> {
        let Some(format) = Format::of(path) else { return Rc::default() };
        let side = if self.is_touched(path) { side } else { Side::Head };
        let mut reads = self.reads.borrow_mut();
        Rc::clone(reads.entry((side, path.to_owned())).or_insert_with(|| {
            let (listing, fault) = match self.snapshot(side).text(path) {
                None => (Listing::default(), Some(Unread::NoText)),
                Some(text) if !text.is_whole => (format.scan(&text.content), None),
                Some(text) => match format.parse(&text.content) {
                    Ok(listing) => (listing, None),
                    Err(fault) => (format.scan(&text.content), Some(fault)),
                },
            };
            Rc::new(Read { listing, fault })
        }))
    }

    /// What `entry` of the manifest at `path` inherits, with the directory of the root that says so.
    pub fn inherited<'p>(&self, side: Side, path: &'p str, entry: &Entry) -> Option<(&'p str, Entry)> {
        let Origin::Inherited(slot) = &entry.origin else { return None };
        let roots = layout::ancestors(path)
            .flat_map(|top| [layout::file_name(path), "pnpm-workspace.yaml"].map(|name| (top, name)));
        roots.into_iter().find_map(|(top, name)| {
            let root = Some(layout::join(top, name)).filter(|root| self.has(side, root))?;
            let read = self.read(side, &root);
            let shared =
                read.listing.entries.iter().find(|it| it.role == Role::Shared && it.slot == *slot)?;
            Some((top, shared.clone().placed(&entry.slot, entry.role)))
        })
    }

    pub fn unread(&self) -> Vec<Finding> {
        let mut found = Vec::new();
        for file in self.change.files {
            let Some(path) = &file.new else { continue };
            let what = if own_format(path).is_some() {
                let before = || {
                    let read = self.read(Side::Base, file.old.as_ref()?);
                    read.fault.as_ref().map(|fault| format!("before the change, {fault}"))
                };
                self.read(Side::Head, path).fault.as_ref().map(Unread::to_string).or_else(before)
            } else {
                (formats::is_foreign_lock(path) && !layout::is_fixture(path) && !vendored::is_vendored(path))
                    .then(|| Unread::Foreign.to_string())
            };
            found.extend(what.map(|what| Finding { path: path.clone(), what }));
        }
        found
    }
}
