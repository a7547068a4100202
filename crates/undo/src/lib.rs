//! Applies a change under a journal, keeps copies, and takes changes back.
//!
//! Every change is a sorted list of steps, each saying what one path was and what it becomes. Applying and
//! undoing differ only in how they plan the steps. One journal then carries them out: old files wait under
//! hidden names beside the real ones until the commit, so a rollback copies nothing.

mod apply;
mod content;
mod disk;
mod error;
mod evict;
mod folders;
mod forward;
mod journal;
mod keep;
mod node;
mod path_text;
mod plan;
mod record;
mod reversal;
mod rollback;
mod seal;
mod sight;
mod site;
mod stage;
mod step;
mod store;
mod undo;

pub use apply::Applied;
pub use error::{TooLarge, UndoError};
pub use evict::Limits;
pub use journal::Recovered;
pub use keep::{Doomed, Fate};
pub use record::{About, Kind, Summary};
pub use stage::Edit;
pub use store::Store;
pub use undo::{Undoing, Undone};

/// The version of the stored format.
const VERSION: u32 = 1;
