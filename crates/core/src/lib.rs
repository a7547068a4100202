//! Effects, policy rows and the judge. Nothing here does I/O: files are seen through a trait.

mod act;
pub mod change;
mod choice;
mod effect;
pub mod explain;
mod facts;
pub mod hash;
mod judge;
pub mod machine;
mod matching;
pub mod needs;
pub mod path;
mod places;
pub mod policy;
mod request;
pub mod summary;
pub mod text;
mod verdict;
pub mod wildcard;

pub use choice::Choice;
pub use effect::{Doubt, DoubtKind, Effect, Loss, Op, Undo};
pub use judge::{Judge, Judged, Ruling};
pub use places::Places;
pub use request::{Rehearse, Request, Skill, TARGET_FIELDS, command_of};
pub use verdict::{Decision, Fact, Facts, HookAnswer, Verdict};
