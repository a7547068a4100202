//! Why a change was not applied, kept or taken back.

use std::io;
use std::path::{Path, PathBuf};

const NAMED_PATHS: usize = 5;

/// A refusal or a fault. Except after [`Unfinished`](Self::Unfinished), the real files are as they were.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum UndoError {
    #[error("{} changed meanwhile, so nothing was written; run the command again", names(paths))]
    Changed { paths: Vec<PathBuf> },
    #[error(
        "{} changed after {id}, so nothing was undone; `sayso undo {id} --force` goes ahead and keeps a copy",
        names(paths)
    )]
    NewerWork { id: String, paths: Vec<PathBuf> },
    #[error("{} holds git objects, which undo never removes; move it away first", path.display())]
    HoldsGitObjects { path: PathBuf },
    #[error("nothing to undo; `sayso undo --list` shows what is kept")]
    Nothing,
    #[error("no change {id} is kept: it may have expired or been too large; see `sayso undo --list`")]
    Unknown { id: String },
    #[error("{id} is already undone; `sayso undo --list` shows the undo, which can be taken back")]
    AlreadyUndone { id: String },
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error("{id:?} is not an id; use 1 to 64 lower-case letters and digits")]
    BadId { id: String },
    #[error("another change is already kept as {id}; use a new id")]
    IdTaken { id: String },
    #[error("{}: cannot be changed under this name; give an absolute path without `..`", path.display())]
    BadPath { path: PathBuf },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: damaged ({cause}); move its folder out of the store", path.display())]
    Damaged { path: PathBuf, cause: serde_json::Error },
    #[error("{}: format version {found} is unknown to this version of Sayso; upgrade it", path.display())]
    UnknownVersion { path: PathBuf, found: u32 },
    /// The journal stays, and the next recovery tries again.
    #[error("change {id} is left half-way: {cause}; mend that, and the next `sayso run` settles it")]
    Unfinished { id: String, cause: Box<UndoError> },
}

impl UndoError {
    /// True unless it is an I/O or format fault.
    pub fn is_refusal(&self) -> bool {
        !matches!(
            self,
            Self::Io { .. } | Self::Damaged { .. } | Self::UnknownVersion { .. } | Self::Unfinished { .. }
        )
    }

    pub(crate) fn changed(path: &Path) -> Self {
        Self::Changed { paths: vec![path.to_owned()] }
    }
}

/// Copies that would not fit in the store.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "a copy needs {} MB and the undo store holds {} MB; raise `undo_mb` under `[limits]` in the policy",
    bytes.div_ceil(1 << 20),
    limit >> 20
)]
pub struct TooLarge {
    pub bytes: u64,
    pub limit: u64,
}

pub(crate) type Result<T, E = UndoError> = std::result::Result<T, E>;

/// Adds the path to a failure.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| UndoError::Io { path: path.to_owned(), cause: cause.into() })
    }
}

/// Turns "no such file" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// The first few paths, for one line of text.
pub(crate) fn names(paths: &[PathBuf]) -> String {
    let named: Vec<_> = paths.iter().take(NAMED_PATHS).map(|path| path.to_string_lossy()).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
