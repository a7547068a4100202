//! `sayso run`.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use sayso_core::text::printable;
use sayso_core::{Decision, Request, Verdict};
use sayso_engine::Engine;
use sayso_engine::door::{self, Confines, Door, Outcome, StandIns};
use serde_json::json;

use super::output::Output;

/// A command's own exit code can be anything below these, as with `env` and `timeout`.
pub const OWN_ERROR: u8 = 125;
const NOT_RUN: u8 = 126;
/// Where a rewritten call reads the text that brings its shell up to date.
const RESUME: &str = "/dev/fd/3";

#[derive(Args)]
#[command(after_help = "Example:\n  sayso run -- 'make test'")]
pub struct Arguments {
    /// The shell text, as one argument
    command: String,
    /// Decide and confine by this TOML or PBP policy instead of your own
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Run nothing unless the policy in force has this hash
    #[arg(long, value_name = "HASH")]
    expect_hash: Option<String>,
    /// Ask to run it without confinement
    #[arg(long)]
    unconfined: bool,
    /// The folder that the command starts in [default: this one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// What the agent says it is doing; shown, never judged
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    intent: Option<String>,
    /// The agent session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The verdict that a hook gave for this command
    #[arg(long, hide = true, conflicts_with_all = ["policy", "expect_hash", "unconfined", "cwd", "intent", "session"])]
    ticket: Option<PathBuf>,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let outcome = match &arguments.ticket {
        Some(ticket) => Engine::enter_with_ticket(ticket, &arguments.command, &super::working_folder()?)?,
        None => decide_and_enter(arguments, output)?,
    };
    Ok(ExitCode::from(match outcome {
        Outcome::Ran { code, resume } => {
            if !resume.is_empty() {
                fs::write(RESUME, resume).context("cannot hand the folder and exports back to the shell")?;
            }
            code as u8
        }
        Outcome::Refused(why) => {
            crate::complain(&format!("did not run the command: {why}."));
            NOT_RUN
        }
    }))
}

fn decide_and_enter(arguments: Arguments, output: Output) -> Result<Outcome> {
    let mut engine = super::engine()?;
    engine.policy_file = arguments.policy;
    engine.recover(&engine.undo_store(None));
    let mut request = Request::bash(arguments.command, super::decide::start_folder(arguments.cwd)?);
    (request.policy, request.intent, request.session) =
        (arguments.expect_hash, arguments.intent, arguments.session);
    let door = Door {
        confines: Confines::Always,
        is_here: true,
        has_shell: false,
        wants_unconfined: arguments.unconfined,
        harness_rule: None,
        stand_ins: StandIns::default(),
    };
    let examined = engine.examine(&request, Some(&door))?;
    let verdict = &examined.verdict;
    if output.json {
        // Standard output is the command's.
        writeln!(io::stderr(), "{}", serde_json::to_string(verdict)?)?;
    }
    ensure!(
        request.policy.as_ref().is_none_or(|expected| *expected == verdict.policy),
        "{}",
        verdict.summary
    );
    match (verdict.decision, terminal()) {
        (Decision::Allow, _) => {}
        (Decision::Ask, _) if let Some(file) = examined.report.as_ref().and_then(door::changed_meanwhile) => {
            return Ok(Outcome::Refused(format!(
                "{} changed meanwhile, so nothing was written; run the command again",
                examined.workspace.places.show(file)
            )));
        }
        (Decision::Ask, Some(terminal)) => {
            let is_yes = ask(terminal, verdict).context("cannot ask at the terminal")?;
            engine.note("answer", &json!({ "id": verdict.id, "answer": if is_yes { "once" } else { "refuse" }, "at": "terminal" }))?;
            if !is_yes {
                return Ok(Outcome::Refused("the answer was no".to_owned()));
            }
        }
        _ => return Ok(Outcome::Refused(door::unanswered(verdict))),
    }
    if let Some(lack) = door::lacks(&sayso_sandbox::powers(false)) {
        crate::complain(&format!("{lack}, and no row is held once the command starts."));
    }
    Ok(engine.enter(&request, &examined)?)
}

/// An agent's shell can have a controlling terminal that nobody is reading, so one of the streams must be on it.
fn terminal() -> Option<File> {
    match (io::stdin().is_terminal(), io::stderr().is_terminal()) {
        (true, _) => io::stdin().as_fd().try_clone_to_owned().ok().map(File::from),
        (false, true) => File::options().read(true).write(true).open("/dev/tty").ok(),
        (false, false) => None,
    }
}

fn ask(mut terminal: File, verdict: &Verdict) -> io::Result<bool> {
    let prompt = format!(
        "sayso: {}\nRun it once? [y/N] ",
        printable(verdict.question.as_deref().unwrap_or_default(), usize::MAX)
    );
    terminal.write_all(prompt.as_bytes()).or_else(|_| io::stderr().write_all(prompt.as_bytes()))?;
    // A terminal gives one line a read, and what is typed after it is the command's.
    let mut line = [0; 256];
    let length = terminal.read(&mut line)?;
    let answer = String::from_utf8_lossy(line.get(..length).unwrap_or_default()).trim().to_lowercase();
    Ok(matches!(answer.as_str(), "y" | "yes" | "once"))
}
