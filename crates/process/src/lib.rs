//! Agent Process (`core-2`, with `check-1` and `parallel-1`). `docs/processes.md` and `docs/agent-process.md` are the manual.
//!
//! `document` reads a `PROCESS.md`. `run` is the state of one run and its transitions, with no I/O. `desk` takes the tools'
//! calls: it changes a run, its questions, the ledger and the record of the request in one transaction.

pub mod data;
mod desk;
mod document;
mod failure;
mod map;
mod run;
mod time;
pub mod tools;

pub use desk::{
    Actor, Call, Checking, DEFAULT_LEASE_SECONDS, Download, Form, ITEM_SECTIONS, MAX_UPLOAD, Processes,
    Progress, Published, Tally, flattened, random_id,
};
pub use document::{Document, MAX_BYTES};
pub use failure::{Failure, envelope};
pub use map::Map;
pub use sayso_yaml::Fault;

/// That of its questions.
pub const SUBJECT: &str = "step";
