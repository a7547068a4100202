//! The tool calls in Claude Code's and Codex's transcripts, as requests. Nothing here runs them.
//!
//! Read each of [`find`]'s files with a [`Transcript`], and pass its calls through one [`Seen`]: a resumed or
//! forked session's file repeats the calls of the session that it came from.

mod call;
mod claude_code;
mod codex;
mod files;
mod lines;
mod transcript;

pub use call::{Call, Seen};
pub use files::{files_in, find};
pub use lines::MAX_LINE_BYTES;
pub use transcript::{Cause, Damaged, Transcript};
