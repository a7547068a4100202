//! An agent's decisions, recorded in git. `docs/decisions.md` is the manual.
//!
//! Each is an empty commit whose message holds a `---ci---` block. The log is the only store, and gives the ids.

mod answering;
pub mod block;
mod decision;
mod escalating;
mod listing;
mod recording;
mod repository;

pub use answering::answer;
pub use decision::{CATEGORIES, Decision, Proposed};
pub use listing::{Filter, Listed, list};
pub use recording::{Recorded, record};

/// That of its questions, and the kind of its entries in the ledger.
pub const SUBJECT: &str = "decision";
