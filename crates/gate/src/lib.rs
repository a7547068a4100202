//! Applies, refuses or escalates a proposed code change. `docs/gate.md` is the manual.
//!
//! A [`Proposal`] is what is stated, in a record or by evidence, and what its diff shows. The table in `conditions` turns
//! that into a [`Ruling`]. Only then is it filed, shown to a person or a model, or applied.

mod applying;
mod command;
mod conditions;
mod diff;
pub mod evidence;
mod filing;
mod gate;
pub mod input;
mod item;
mod markdown;
mod measures;
mod protected;
pub mod queue;
pub mod reading;
mod record;
mod refusal;
mod repository;
mod ruling;
mod secrets;
mod settings;
mod shown;
mod source;
pub mod trial;

pub use applying::{Applied, Target};
pub use gate::{Gate, Proposal};
pub use markdown::markdown;
pub use record::{Ci, Record};
pub use refusal::Refusal;
pub use ruling::{Outcome, Ruling};
pub use source::{Opened, Source};

/// That of its questions, and the kind of its entries in the ledger.
pub const SUBJECT: &str = "change";
