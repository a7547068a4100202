//! The real Claude Code behind the real hook, with a script in place of the model.
//!
//! `scripts/test` installs the client. Every tool call here touches only files that its test made, so a
//! hook that fails costs nothing.
#![cfg(test)]
#![cfg(target_os = "linux")]

mod client;
mod door;
mod http;
mod model;
mod namespace;
mod scenarios;
mod scratch;
