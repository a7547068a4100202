//! What `verify` can find wrong.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

/// One sign of tampering, and where it shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Fault {
    /// A segment, the head or the key.
    pub file: PathBuf,
    /// The line of that file, from 1.
    pub line: u64,
    /// What is wrong there.
    #[serde(flatten)]
    pub problem: Problem,
}

/// The kinds of tampering.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "problem", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Problem {
    /// This many lines in a row are not as the key signed them.
    Edited { lines: u64 },
    /// The entry is signed, but is not the one that the next entry or the head vouches for.
    Replaced { seq: u64 },
    /// These entries are nowhere in the ledger.
    Removed { first: u64, last: u64 },
    /// The entry stands after a later one, or twice.
    Reordered { seq: u64, after: u64 },
    /// The head is absent or empty.
    HeadRemoved,
    /// The head is not as the key signed it.
    HeadEdited,
    /// The head had been removed or edited when the entry after this one was appended.
    HeadLost { after: u64 },
    /// There is a ledger but no key.
    KeyRemoved,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file.display(), self.line, self.problem)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edited { lines: 1 } => write!(f, "edited: the line is not as this key signed it"),
            Self::Edited { lines } => {
                write!(f, "edited: {lines} lines from here are not as this key signed them")
            }
            Self::Replaced { seq } => write!(f, "edited: entry {seq} was replaced by another signed entry"),
            Self::Removed { first, last } if first == last => write!(f, "removed: entry {first} is missing"),
            Self::Removed { first, last } => write!(f, "removed: entries {first} to {last} are missing"),
            Self::Reordered { seq, after } => write!(f, "reordered: entry {seq} comes after entry {after}"),
            Self::HeadRemoved => {
                write!(f, "removed: the head is missing or empty, so the last entries may be too")
            }
            Self::HeadEdited => write!(f, "edited: the head is not as this key signed it"),
            Self::HeadLost { after } => {
                write!(
                    f,
                    "removed: the head was lost after entry {after}, and later entries may have gone with it"
                )
            }
            Self::KeyRemoved => write!(f, "removed: the signing key is missing, so nothing can be checked"),
        }
    }
}
