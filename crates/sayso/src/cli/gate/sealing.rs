//! `sayso gate approve` and `apply`.

use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use sayso_engine::questions::MAX_NOTE;
use sayso_gate::{Applied, Gate, Opened, Proposal, Refusal, Source, Target};
use serde_json::json;

use super::source::{Covers, Flags};
use crate::cli::output::Output;
use crate::cli::{passed, terminal};

#[derive(Args)]
#[command(after_help = "Example:\n  sayso gate approve k7m2q9")]
pub struct Approving {
    /// Kept with the approval
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
#[command(after_help = "Example:\n  sayso gate apply k7m2q9")]
pub struct Applying {
    /// Advance this branch [default: the policy's `command` or `target`, or else the range's base]
    #[arg(long, value_name = "BRANCH")]
    target: Option<String>,
    /// Give the command this one of the policy's `credentials` [default: the record's]
    #[arg(long, value_name = "REFERENCE")]
    credential: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

fn open(flags: Flags) -> Result<(Source, Option<Covers>, Gate, Proposal)> {
    let engine = crate::cli::engine()?;
    let (source, asked) = flags.source(&engine)?;
    let Opened::One(opened) = source.open(&engine.folders)? else {
        bail!("the file holds several records; name one with --id")
    };
    Ok((source, asked, opened.0, opened.1))
}

/// A refusal is an answer, and no error.
fn or_refused(done: Result<ExitCode>, verb: &str, output: Output) -> Result<ExitCode> {
    let Some(Refusal(why)) = done.as_ref().err().and_then(|error| error.downcast_ref()) else { return done };
    match output.json {
        true => output.print(&json!({ "ok": false, "why": sayso_ledger::mask(why) }), [])?,
        false => crate::complain(&format!("the change is not {verb}: {why}.")),
    }
    Ok(passed(false))
}

pub fn approve(Approving { note, flags }: Approving, output: Output) -> Result<ExitCode> {
    ensure!(
        terminal::is_present(),
        "only a person approves, so `sayso gate approve` needs a terminal as its input"
    );
    ensure!(
        note.as_ref().is_none_or(|note| note.chars().count() <= MAX_NOTE),
        "the note is over {MAX_NOTE} characters"
    );
    or_refused(seal(flags, note.as_deref(), output), "approved", output)
}

fn seal(flags: Flags, note: Option<&str>, output: Output) -> Result<ExitCode> {
    let (source, asked, gate, proposal) = open(flags)?;
    let ruling = gate.decide(&proposal)?;
    if asked.is_some_and(|covers| covers != ruling.covers) {
        let why = "it is stale: its base, record or policy has changed since it was asked. Check it again";
        bail!(Refusal(why.to_owned()));
    }
    let question = gate.approve(&source, &proposal, &ruling, note)?;
    let seal = gate.engine.seal_of(&question)?.context("the seal was not stored")?;
    let (id, reasons) = (&ruling.id, ruling.reason_names().join(", "));
    let mut lines =
        vec![format!("Approved {id} despite {reasons}, until {:.0}. The seal covers:", seal.until)];
    lines.extend(seal.covers.iter().map(|(name, value)| format!("  {name:7} {value}")));
    lines.push(format!("`sayso gate apply {}` applies it.", question.id));
    let report = json!({
        "ok": true, "id": id, "question": question.id, "covers": seal.covers, "until": seal.until,
        "seal": question.answer.and_then(|answer| answer.seal),
    });
    output.print(&report, lines)?;
    Ok(ExitCode::SUCCESS)
}

pub fn apply(arguments: Applying, output: Output) -> Result<ExitCode> {
    or_refused(carry_out(arguments, output), "applied", output)
}

fn carry_out(Applying { target, credential, flags }: Applying, output: Output) -> Result<ExitCode> {
    let (.., gate, proposal) = open(flags)?;
    let program = Command::new(std::env::current_exe()?);
    let target = Target { branch: target.as_deref(), credential: credential.as_deref(), program };
    let Applied { id, branch, exit_code, approved_by } = gate.apply(&proposal, target)?;
    let leave = approved_by.as_ref().map_or("unattended".to_owned(), |by| format!("as {by} approved"));
    let line = match (&branch, exit_code) {
        (Some(branch), _) => format!("Applied {id} {leave}: {branch} is advanced."),
        (None, Some(code)) if code != 0 => format!(
            "The command for {id} ended with {code}. It may have done part of its work, so it is not run again as it stands."
        ),
        (None, _) => format!("Applied {id} {leave}: the command has run."),
    };
    let is_ok = exit_code.unwrap_or(0) == 0;
    let report = json!({
        "ok": is_ok, "id": id, "branch": branch, "exit_code": exit_code, "approved_by": approved_by,
    });
    output.print(&report, [line])?;
    Ok(passed(is_ok))
}
