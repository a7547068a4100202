//! `sayso decide`.

use std::io::{self, BufRead, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{self, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use sayso_core::explain::AT_A_TERMINAL;
use sayso_core::{Decision, Rehearse, Request, Verdict};
use sayso_engine::questions::card::answer_line;
use sayso_engine::{Engine, EngineError, Examined};

use super::output::Output;

use super::{ASK, FAULT};

/// Room for the longest command with every character escaped, or a large file that a tool writes.
pub const MAX_REQUEST: u64 = 32 << 20;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso decide --intent 'start again' -- 'rm -rf src'")]
pub struct Arguments {
    /// The shell text, as one argument
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    command: Option<String>,
    /// Read a JSON request from each line of the input, and print a verdict for each
    #[arg(long, conflicts_with_all = ["cwd", "intent", "skill", "session", "rehearse"])]
    batch: bool,
    /// The folder that the command starts in [default: this one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// What the agent says it is doing; shown, never judged
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    intent: Option<String>,
    /// Decide by this TOML or PBP policy instead of your own
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The folder of a skill in force, whose rows are a ceiling
    #[arg(long, value_name = "DIR")]
    skill: Option<PathBuf>,
    /// The agent session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// When to rehearse the command
    #[arg(long, value_name = "WHEN")]
    rehearse: Option<When>,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum When {
    Never,
    IfUnsure,
    Always,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let mut engine = super::engine()?;
    engine.policy_file = arguments.policy;
    let Some(command) = arguments.command else { return batch(&engine) };
    let cwd = start_folder(arguments.cwd)?;
    let mut request = Request::bash(command, cwd);
    (request.intent, request.session) = (arguments.intent, arguments.session);
    request.skill = arguments.skill.as_deref().map(super::skill::in_force).transpose()?;
    request.rehearse = match arguments.rehearse {
        Some(When::Never) => Rehearse::Never,
        Some(When::IfUnsure) | None => Rehearse::IfUnsure,
        Some(When::Always) => Rehearse::Always,
    };
    let Examined { verdict, policy, .. } = engine.examine(&request, None)?;
    policy
        .skills()
        .filter_map(|skill| skill.fault.as_deref())
        .for_each(|fault| crate::complain(&format!("the skill gets the narrowest default: {fault}")));
    sayso_server::advice::nudge(&engine.folders, &verdict);
    output.print(&verdict, lines(&verdict))?;
    Ok(exit_code(&verdict))
}

pub fn start_folder(given: Option<PathBuf>) -> Result<String> {
    Ok(match given {
        Some(folder) => {
            ensure!(folder.is_dir(), "--cwd {} is not a folder", folder.display());
            let folder = if folder.is_absolute() && !folder.iter().any(|name| name == "..") {
                folder
            } else {
                folder.canonicalize()?
            };
            path::absolute(folder)?.to_str().context("--cwd is not UTF-8")?.to_owned()
        }
        None => super::working_folder()?,
    })
}

pub fn exit_code(verdict: &Verdict) -> ExitCode {
    match verdict.decision {
        Decision::Allow => ExitCode::SUCCESS,
        Decision::Ask => ExitCode::from(ASK),
        Decision::Deny => ExitCode::from(FAULT),
    }
}

pub fn lines(verdict: &Verdict) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", verdict.decision.as_str(), verdict.summary)];
    if verdict.decision != Decision::Allow {
        let reason = verdict.hook.permission_decision_reason.as_str();
        let answerable = reason.rsplit_once(AT_A_TERMINAL).filter(|_| verdict.decision == Decision::Ask);
        let reason = answerable.map_or(reason, |(reason, _)| reason);
        let advice =
            reason.split_once(&verdict.summary).map(|(_, advice)| advice.trim_start_matches(['.', ' ']));
        let advice =
            advice.map(|advice| advice.strip_prefix(&format!("[{}]", verdict.row)).unwrap_or(advice).trim());
        lines.push(format!("  row:   {}", verdict.row));
        lines.extend(advice.filter(|advice| !advice.is_empty()).map(|advice| format!("  why:   {advice}")));
        lines.extend(verdict.needs.iter().map(|row| format!("  needs: {row}")));
        lines.extend(answerable.map(|_| format!("  next:  {}", answer_line(&verdict.id, &verdict.choices))));
    }
    lines
}

/// Answers every line, so that the nth verdict is always the nth request's.
fn batch(engine: &Engine) -> Result<ExitCode> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_REQUEST).read_until(b'\n', &mut line)? == 0 {
            return Ok(ExitCode::SUCCESS);
        }
        let verdict = if line.len() as u64 == MAX_REQUEST && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            engine.refuse(None, "bad-request", "the request is over 32 MiB")
        } else {
            match serde_json::from_slice::<Request>(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line))
            {
                Ok(request) => or_refuse(engine, &request, || Ok(engine.decide(&request)?))
                    .unwrap_or_else(|refusal| *refusal),
                Err(error) => {
                    engine.refuse(None, "bad-request", &format!("the line is not a JSON request: {error}"))
                }
            }
        };
        sayso_server::advice::nudge(&engine.folders, &verdict);
        Output { json: true }.print(&verdict, [])?;
    }
}

/// What `work` gives, or a recorded deny for its error or panic.
pub fn or_refuse<T>(
    engine: &Engine,
    request: &Request,
    work: impl FnOnce() -> Result<T>,
) -> Result<T, Box<Verdict>> {
    let (row, cause) = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(done)) => return Ok(done),
        Ok(Err(error)) => (error.downcast_ref().map_or("error", EngineError::row), error.to_string()),
        Err(_) => ("error", "Sayso hit an internal error on this request".to_owned()),
    };
    Err(engine.refuse(Some(request), row, &cause).into())
}
