//! A skill's folder: its hash, its `SKILL.md` and the commands in it. `docs/skills.md` is the manual.

mod error;
mod examples;
pub mod find;
mod inline;
mod invocation;
mod listing;
mod manifest;
mod scripts;
mod written;

pub use error::SkillError;
pub use examples::examples;
pub use inline::inline_commands;
pub use invocation::Invocation;
pub use listing::Listing;
pub use manifest::{MANIFEST, Manifest, read_text};
pub use scripts::{Script, scripts};
pub use written::Written;
