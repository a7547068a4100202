//! `sayso log`.

use std::collections::VecDeque;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};
use sayso_core::text::printable;
use sayso_ledger::{Entry, Ledger};
use serde_json::json;

use super::{Scope, text};
use crate::cli::output::Output;

#[derive(Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Example:\n  sayso log --decision deny --since 2h"
)]
pub struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
    /// Only verdicts with this answer
    #[arg(long, value_parser = ["allow", "ask", "deny"])]
    decision: Option<String>,
    /// Only verdicts that this row decided
    #[arg(long)]
    row: Option<String>,
    /// Only this agent session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only the verdict with this id, and what followed from it
    #[arg(long)]
    id: Option<String>,
    #[command(flatten)]
    scope: Scope,
    /// Only entries whose command or summary holds this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Show the last N that match
    #[arg(short = 'n', long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Show all that match
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

#[derive(Subcommand)]
enum Verb {
    /// Find any edited, removed or reordered entry: exit 1 if there is one
    #[command(after_help = "Example:\n  sayso log verify")]
    Verify,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let ledger = Ledger::new(&crate::cli::engine()?.folders.state);
    if let Some(Verb::Verify) = arguments.verb {
        return verify(&ledger, output);
    }
    let exact = [
        (&arguments.decision, "/verdict/decision"),
        (&arguments.row, "/verdict/row"),
        (&arguments.id, "/verdict/id"),
        (&arguments.session, "/request/session"),
    ];
    let is_wanted = |entry: &Entry| {
        let holds = |wanted: &String| {
            ["/request/command", "/verdict/audit", "/verdict/summary", "/refused"]
                .iter()
                .any(|field| text(entry, field).contains(wanted))
        };
        exact.iter().all(|(wanted, field)| {
            wanted.as_ref().is_none_or(|wanted| {
                wanted == text(entry, field) || wanted == text(entry, field.trim_start_matches("/verdict"))
            })
        }) && arguments.scope.holds_entry(entry)
            && arguments.grep.as_ref().is_none_or(holds)
    };
    let mut entries = VecDeque::new();
    for entry in ledger.entries()? {
        match entry {
            Ok(entry) if is_wanted(&entry) => entries.push_back(entry),
            Ok(_) => {}
            Err(error) => crate::complain(&format!("skipped {error}")),
        }
        if entries.len() > arguments.limit && !arguments.all {
            entries.pop_front();
        }
    }
    output.print(&entries, entries.iter().flat_map(lines))?;
    Ok(ExitCode::SUCCESS)
}

fn lines(entry: &Entry) -> Vec<String> {
    if entry.kind == "refusal" {
        let row = Some(text(entry, "/row")).filter(|row| !row.is_empty()).unwrap_or("confinement");
        return vec![format!(
            "{:.0}  {}  refused to {} [{row}]",
            entry.at,
            text(entry, "/id"),
            text(entry, "/refused")
        )];
    }
    if entry.kind != "verdict" {
        return vec![format!("{:.0}  {}  {}", entry.at, entry.kind, entry.body)];
    }
    let action = match text(entry, "/request/command") {
        "" => text(entry, "/verdict/audit").splitn(3, ' ').last().unwrap_or_default(),
        command => command,
    };
    let decision = text(entry, "/verdict/decision");
    let first =
        format!("{:.0}  {}  {decision:5}  {}", entry.at, text(entry, "/verdict/id"), printable(action, 160));
    let reason = (decision != "allow")
        .then(|| format!("    [{}] {}", text(entry, "/verdict/row"), text(entry, "/verdict/summary")));
    [first].into_iter().chain(reason).collect()
}

fn verify(ledger: &Ledger, output: Output) -> Result<ExitCode> {
    let found = ledger.verify()?;
    let is_whole = found.faults.is_empty();
    let whole =
        is_whole.then(|| format!("ok: the chain and every signature hold (entries: {})", found.entries));
    let result = json!({ "ok": is_whole, "entries": found.entries, "public_key": found.public_key, "faults": found.faults });
    output.print(&result, found.faults.iter().map(ToString::to_string).chain(whole))?;
    Ok(crate::cli::passed(is_whole))
}
