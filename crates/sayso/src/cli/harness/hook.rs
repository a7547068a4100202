//! `sayso hook`: one event in, at most one JSON object out. Whatever goes wrong blocks.

use std::env;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use sayso_engine::door::{Confines, Deeds, Door, StandIns};
use sayso_engine::{Engine, EngineError};
use sayso_harness::claude_code::{self, Event};

use super::install::claude_folder;
use super::{Harness, rewrite};
use crate::cli::ERROR;
use crate::cli::decide::{MAX_REQUEST, or_refuse};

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
    let mut event = match claude_code::read_event(&bytes, project.as_deref()) {
        Ok(Some(event)) => event,
        other => {
            return match claude_code::finished_call(&bytes) {
                Some(call) => Ok(crate::cli::engine()?.call_finished(&call).map(|()| ExitCode::SUCCESS)?),
                None => Ok(other.map(|_| ExitCode::SUCCESS)?),
            };
        }
    };

    let mut engine = crate::cli::engine()?;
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
    let door_call =
        event.request.command.as_deref().filter(|_| event.can_rewrite).and_then(rewrite::door_call);
    event.request.command = door_call.as_ref().map(|call| call.command.clone()).or(event.request.command);
    let answer = or_refuse(&engine, &event.request, || {
        decide(&engine, &event, door_call.as_ref(), project.as_deref())
    });
    if let Some(answer) = answer.unwrap_or_else(|refusal| claude_code::answer(&event, &refusal)) {
        io::stdout()
            .write_all((answer + "\n").as_bytes())
            .map_err(|error| anyhow::anyhow!("cannot write the answer: {error}"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn decide(
    engine: &Engine,
    event: &Event,
    door_call: Option<&rewrite::DoorCall>,
    project: Option<&str>,
) -> Result<Option<String>> {
    let (request, home) = (&event.request, &engine.folders.home);
    let command = request.command.as_deref().unwrap_or_default();
    let harness_rule = |&Deeds { programs, reads, writes }: &Deeds<'_>| {
        let deeds = claude_code::Deeds { command, programs, reads, writes, cwd: &request.cwd };
        let found = claude_code::own_rule(
            home,
            &claude_folder(home),
            Path::new(project.unwrap_or(&request.cwd)),
            &deeds,
        );
        let found = found.map_err(|error| EngineError::Io {
            what: "apply Claude Code's own rules",
            cause: io::Error::other(error),
        })?;
        Ok(found.map(|found| {
            (
                found.decision,
                format!(
                    "Claude Code's {} rule {} in {}",
                    found.decision.as_str(),
                    found.rule,
                    found.file.display()
                ),
            )
        }))
    };
    let door = Door {
        confines: match door_call {
            _ if !event.can_rewrite => Confines::Never,
            Some(_) => Confines::Always,
            None => Confines::IfNeeded,
        },
        is_here: false,
        has_shell: door_call.is_none(),
        wants_unconfined: event.wants_unconfined() || door_call.is_some_and(|call| call.is_unconfined),
        harness_rule: Some(&harness_rule),
        stand_ins: StandIns { names: &claude_code::SHELL_FUNCTIONS, variable: claude_code::PROGRAM_VARIABLE },
    };
    let examined = engine.examine(request, Some(&door))?;
    let leave = examined.admission.as_ref().and_then(|admission| admission.leave.as_ref());
    let rewritten = match engine.prepare(request, &examined, event.call.as_deref())?.zip(leave) {
        Some((ticket, leave)) => Some(rewrite::through_door(&ticket, command, leave)?),
        None => door_call.map(|call| call.command.clone()),
    };
    Ok(match rewritten {
        Some(rewritten) => claude_code::answer_rewritten(event, &examined.verdict, &rewritten),
        None => claude_code::answer(event, &examined.verdict),
    })
}
