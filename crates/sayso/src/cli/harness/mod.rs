//! The verbs that put Sayso in front of a harness.

pub mod health;
pub mod hook;
pub mod install;
mod rewrite;

use std::env;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
enum Harness {
    ClaudeCode,
}

/// Answers a plain hook call. It comes before every tool call, and building the flag parser would be a tenth of its time.
pub fn plain_hook_call() -> Option<Result<ExitCode>> {
    env::args_os().skip(1).eq(["hook", "claude-code"]).then(|| hook::claude_code(hook::DEFAULT_SECONDS))
}
