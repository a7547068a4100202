//! The real harnesses behind the real hook, with a script in place of the model.
//!
//! `scripts/test` installs the clients. Every tool call here touches only files that its test made, so a
//! hook that fails costs nothing.
#![cfg(test)]
#![cfg(target_os = "linux")]

mod blocking;
mod claude_code;
mod codex;
mod gemini;
mod http;
mod model;
mod namespace;
mod opencode;
mod scratch;
