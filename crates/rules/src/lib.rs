//! Reads rules that were written for other tools or in prose, and drafts rows from them. Nothing here does I/O.
//!
//! A draft that allows is never wider than its rule. One that stops is never narrower without a note.

pub mod claude_code;
pub mod codex;
mod command;
mod draft;
pub mod prose;

pub use command::spelled_words;
pub use draft::{Draft, Outcome, Rule};
