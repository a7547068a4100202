//! The one model client, and a model's note on a finished verdict. `docs/advisor.md` is the manual.
//!
//! A model narrates and never grants: only shared references go in, and a [`Note`] holds no decision.

mod advisor;
mod config;
mod error;
mod key;
mod note;
mod prompt;
mod protocol;
mod transport;

pub use advisor::Advisor;
pub use error::AdvisorError;
pub use note::{Note, field_in};
