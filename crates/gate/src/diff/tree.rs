//! A commit's files, listed only when a reader asks.

use std::cell::{OnceCell, RefCell};

use sayso_core::change::{Snapshot, Text};

use crate::repository::{Object, Repository};

pub struct Tree<'a> {
    repository: &'a Repository,
    commit: &'a str,
    /// The paths, and the object of each that is a plain file.
    listing: OnceCell<(Vec<String>, Vec<Option<String>>)>,
    /// A reader takes a failure for an absent file, so it is kept for the caller.
    pub fault: RefCell<Option<anyhow::Error>>,
}

/// `None` if it is binary. A NUL alone does not make it so, or one in a comment would hide a file.
pub fn text_of(bytes: &[u8]) -> Option<std::borrow::Cow<'_, str>> {
    let (text, is_damaged) = crate::input::decoded(bytes);
    let odd = |char: &char| *char == '\0' || *char == char::REPLACEMENT_CHARACTER;
    (!(is_damaged || text.contains('\0')) || text.chars().filter(odd).count() * 10 < text.len().max(20))
        .then_some(text)
}

impl<'a> Tree<'a> {
    pub fn new(repository: &'a Repository, commit: &'a str) -> Self {
        Self { repository, commit, listing: OnceCell::new(), fault: RefCell::default() }
    }

    fn or_note<T>(&self, result: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
        result.map_err(|fault| self.fault.replace(Some(fault.into()))).ok()
    }

    fn listing(&self) -> &(Vec<String>, Vec<Option<String>>) {
        self.listing.get_or_init(|| {
            let listed = self
                .or_note(self.repository.git.run(&["ls-tree", "-r", "-z", "--full-tree", self.commit]))
                .unwrap_or_default();
            let file = |(about, path): (&str, &str)| {
                (
                    path.to_owned(),
                    about.rsplit(' ').next().filter(|_| about.starts_with("100")).map(str::to_owned),
                )
            };
            let mut files =
                Vec::from_iter(listed.split('\0').filter_map(|line| line.split_once('\t')).map(file));
            files.sort();
            files.into_iter().unzip()
        })
    }
}

impl Snapshot for Tree<'_> {
    fn paths(&self) -> &[String] {
        &self.listing().0
    }

    fn text(&self, path: &str) -> Option<Text> {
        let (paths, objects) = self.listing();
        let object = objects.get(paths.binary_search_by(|known| known.as_str().cmp(path)).ok()?)?.as_ref()?;
        let Object::Blob(bytes) = self.or_note(self.repository.object(object))? else { return None };
        Some(Text { content: text_of(&bytes)?.replace("\r\n", "\n"), is_whole: true })
    }
}
