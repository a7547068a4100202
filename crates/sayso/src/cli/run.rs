//! `sayso run`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use sayso_core::text::printable;
use sayso_core::{Choice, Decision, Request};
use sayso_engine::door::{self, Door, Outcome};
use sayso_engine::questions::Given;
use sayso_engine::{Engine, Examined};
use serde_json::json;

use super::output::Output;
use super::terminal;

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
    /// The folder of a skill in force, whose rows are a ceiling
    #[arg(long, value_name = "DIR")]
    skill: Option<PathBuf>,
    /// The agent session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The folder that the agent session began in [default: the one that the command starts in]
    #[arg(long, value_name = "DIR", hide = true)]
    workspace: Option<String>,
    /// The verdict that a hook gave for this command
    #[arg(long, hide = true, conflicts_with_all = ["policy", "expect_hash", "unconfined", "cwd", "intent", "skill", "session", "workspace"])]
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
    request.workspace.extend(arguments.workspace);
    request.skill = arguments.skill.as_deref().map(super::skill::in_force).transpose()?;
    let door = Door { wants_unconfined: arguments.unconfined, ..Door::here() };
    let examined = engine.examine(&request, Some(&door))?;
    let verdict = &examined.verdict;
    sayso_server::advice::nudge(&engine.folders, verdict);
    if output.json {
        // Standard output is the command's.
        writeln!(io::stderr(), "{}", serde_json::to_string(verdict)?)?;
    }
    ensure!(
        request.policy.as_ref().is_none_or(|expected| *expected == verdict.policy),
        "{}",
        verdict.summary
    );
    match (verdict.decision, verdict.decision == Decision::Ask && terminal::is_reachable()) {
        (Decision::Allow, _) => {}
        (Decision::Ask, _) if let Some(file) = examined.report.as_ref().and_then(door::changed_meanwhile) => {
            return Ok(Outcome::Refused(format!(
                "{} changed meanwhile, so nothing was written; run the command again",
                examined.workspace.places.show(file)
            )));
        }
        (Decision::Ask, true) if ask(&engine, &examined)? => {}
        (Decision::Ask, true) => return Ok(Outcome::Refused("the answer was no".to_owned())),
        _ => return Ok(Outcome::Refused(door::unanswered(&examined))),
    }
    if let Some(lack) = door::lacks(&sayso_sandbox::powers(false)) {
        crate::complain(&format!("{lack}, and no row is held once the command starts."));
    }
    Ok(engine.enter(&request, &examined)?)
}

/// Whether the person says yes. A no holds for this run alone.
fn ask(engine: &Engine, examined: &Examined) -> Result<bool> {
    let verdict = &examined.verdict;
    let asked = if examined.has_question { engine.question(&verdict.id)? } else { None };
    let lasting: Vec<Choice> = [Choice::Session, Choice::AddRow]
        .into_iter()
        .filter(|choice| asked.as_ref().is_some_and(|(_, action)| action.offers(*choice)))
        .collect();
    let words: Vec<&str> = lasting.iter().map(|choice| choice.typed()).collect();
    let others = if words.is_empty() { String::new() } else { format!(" (or type {})", words.join(" or ")) };
    let question = printable(verdict.question.as_deref().unwrap_or_default(), usize::MAX);
    let reply = terminal::ask(&format!("sayso: {question}\nRun it once{others}? [y/N] "))?;
    let choice = match reply.unwrap_or_default().to_lowercase().as_str() {
        "y" | "yes" | "once" => Choice::Once,
        word => Choice::named(word).filter(|choice| lasting.contains(choice)).unwrap_or(Choice::Refuse),
    };
    match asked {
        // Whatever was answered elsewhere meanwhile, this answer is about this run.
        Some(asked) => _ = engine.answer(&asked, choice, None, Given::Door)?,
        None => {
            _ = engine.note("answer", &json!({ "id": verdict.id, "answer": choice, "at": "terminal" }))?
        }
    }
    Ok(choice != Choice::Refuse)
}
