//! Effects, policy rows and the judge. Nothing here does I/O: files are seen through a trait.

mod request;
mod verdict;

pub use request::{Rehearse, Request, Skill};
pub use verdict::{Decision, Fact, Facts, HookAnswer, Verdict};
