//! `sayso log`.

use std::collections::VecDeque;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};
use sayso_core::text::printable;
use sayso_ledger::{Entry, Ledger};
use sayso_server::Records;
use sayso_store::Database;
use serde_json::json;

use super::{Scope, served, text};
use crate::cli::output::Output;
use crate::cli::service::DatabaseFlag;

/// The fields that `--grep` looks in.
const SEARCHED: [&str; 4] = ["/request/command", "/verdict/audit", "/verdict/summary", "/refused"];

#[derive(Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Example:\n  sayso log --decision deny --since 2h"
)]
pub struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
    #[command(flatten)]
    database: DatabaseFlag,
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
    let state = crate::cli::engine()?.folders.state;
    let ledger = (!arguments.database.is_given()).then(|| Ledger::new(&state));
    // A damaged inbox must not hide the ledger.
    let has_served = || {
        Database::open_if_present(&state)
            .ok()
            .flatten()
            .is_some_and(|database| database.has_entries().unwrap_or(false))
    };
    let service = (ledger.is_none() || has_served()).then(|| arguments.database.open()).transpose()?;
    if let Some(Verb::Verify) = arguments.verb {
        return verify(ledger.as_ref(), service.as_ref(), output);
    }
    let own = ledger.as_ref().map(Ledger::entries).transpose()?.into_iter().flatten();
    let mut entries = arguments.last_wanted(own.map(|entry| Ok(entry?)));
    if let Some(service) = &service {
        let own_key = ledger.map(|_| service.signer.public_key());
        entries.extend(arguments.last_wanted(served::entries(service, own_key)));
        entries.sort_by_key(|entry| entry.at);
        entries.drain(..entries.len().saturating_sub(arguments.limit()));
    }
    output.print(&entries, entries.iter().flat_map(lines))?;
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    fn limit(&self) -> usize {
        if self.all { usize::MAX } else { self.limit }
    }

    fn wants(&self, entry: &Entry) -> bool {
        // A verdict has these fields under `verdict`, and what followed from it has them at the top.
        let exact = [
            (&self.decision, &["/verdict/decision", "/decision"][..]),
            (&self.row, &["/verdict/row", "/row"]),
            (&self.id, &["/verdict/id", "/id"]),
            (&self.session, &["/request/session"]),
        ];
        let is_in =
            |wanted: &String, fields: &[&str]| fields.iter().any(|field| text(entry, field) == wanted);
        let is_mentioned = |wanted: &String| SEARCHED.iter().any(|field| text(entry, field).contains(wanted));
        exact.iter().all(|(wanted, fields)| wanted.as_ref().is_none_or(|wanted| is_in(wanted, fields)))
            && self.scope.holds_entry(entry)
            && self.grep.as_ref().is_none_or(is_mentioned)
    }

    fn last_wanted(&self, all: impl Iterator<Item = Result<Entry>>) -> Vec<Entry> {
        let readable = all
            .filter_map(|entry| entry.inspect_err(|error| crate::complain(&format!("skipped {error}"))).ok());
        let mut kept = VecDeque::new();
        for entry in readable.filter(|entry| self.wants(entry)) {
            kept.push_back(entry);
            kept.drain(..kept.len().saturating_sub(self.limit()));
        }
        kept.into()
    }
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

fn verify(ledger: Option<&Ledger>, service: Option<&Records>, output: Output) -> Result<ExitCode> {
    let here = ledger.map(Ledger::verify).transpose()?.unwrap_or_default();
    let served =
        service.map(|service| service.pool.read(|database| database.verify(&service.signer))).transpose()?;
    let entries = here.entries + served.as_ref().map_or(0, |served| served.entries);
    let served_faults = Vec::from_iter(
        served.iter().flat_map(|served| &served.faults).map(|fault| format!("the service's ledger: {fault}")),
    );
    let is_whole = here.faults.is_empty() && served_faults.is_empty();
    let whole = is_whole.then(|| format!("ok: the chain and every signature hold (entries: {entries})"));
    let public_key = here.public_key.as_ref().or(served.as_ref().map(|served| &served.public_key));
    let result = json!({ "ok": is_whole, "entries": entries, "public_key": public_key, "faults": here.faults, "service": served });
    output.print(&result, here.faults.iter().map(ToString::to_string).chain(served_faults).chain(whole))?;
    Ok(crate::cli::passed(is_whole))
}
