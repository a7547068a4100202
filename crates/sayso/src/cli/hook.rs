//! `sayso hook`: one event in, at most one JSON object out. Whatever goes wrong blocks.

use std::env;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use sayso_harness::claude_code;

use super::decide::{MAX_REQUEST, decide_or_refuse};
use super::install::claude_folder;
use super::{ERROR, Harness};

/// Shorter than the 30 seconds that `sayso install` gives the harness.
pub const DEFAULT_SECONDS: u32 = 25;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso hook claude-code < event.json")]
pub struct Arguments {
    harness: Harness,
    /// Block if there is no answer in this time
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_SECONDS, value_parser = clap::value_parser!(u32).range(1..=600))]
    timeout: u32,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    match arguments.harness {
        Harness::ClaudeCode => claude_code(arguments.timeout),
    }
}

pub fn claude_code(seconds: u32) -> Result<ExitCode> {
    // A harness that times out may run the command, so Sayso gives up first.
    let message = format!("sayso: no verdict within the deadline of {seconds} s, so the action is blocked\n");
    sayso_sandbox::exit_after(seconds, message, ERROR.into());
    let mut bytes = Vec::with_capacity(4096);
    io::stdin().take(MAX_REQUEST + 1).read_to_end(&mut bytes).context("cannot read the hook event")?;
    ensure!(bytes.len() as u64 <= MAX_REQUEST, "the hook event is over 32 MiB");
    let project = env::var("CLAUDE_PROJECT_DIR").ok().filter(|folder| folder.starts_with('/'));
    let Some(mut event) = claude_code::read_event(&bytes, project.as_deref())? else {
        return Ok(ExitCode::SUCCESS);
    };

    let mut engine = super::engine()?;
    // Reading, rehearsing and judging must all fit.
    engine.deadline = Duration::from_secs(seconds.into()) / 5;
    engine.caps.time = engine.caps.time.min(engine.deadline * 2);
    if let Some(project) = &project {
        let home = &engine.folders.home;
        // A repository can commit its "local" settings, so they never open the home folder's hidden ones.
        let hidden = format!("{}/.", sayso_engine::resolved(home));
        let added = claude_code::added_folders(home, &claude_folder(home), Path::new(project));
        event.request.workspace.extend(
            added
                .into_iter()
                .filter(|folder| !sayso_engine::resolved(Path::new(folder)).starts_with(&hidden)),
        );
    }
    // Claude Code runs commands in the user's shell if that is zsh, and otherwise in bash.
    event.request.shell = env::var("CLAUDE_CODE_SHELL")
        .or_else(|_| env::var("SHELL"))
        .ok()
        .filter(|shell| shell.ends_with("zsh"));
    let verdict = decide_or_refuse(&engine, &event.request);
    if let Some(answer) = claude_code::answer(&event, &verdict) {
        io::stdout()
            .write_all((answer + "\n").as_bytes())
            .map_err(|error| anyhow::anyhow!("cannot write the answer: {error}"))?;
    }
    Ok(ExitCode::SUCCESS)
}
