//! The verbs that start, find and steer runs.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use sayso_engine::questions::person;
use sayso_process::data::{self, Data};
use sayso_process::{Download, Tally, object};
use serde::Deserialize;
use serde_json::json;

use super::{Desk, fields, showing};

#[derive(Args)]
#[command(
    after_help = "Example:\n  sayso process start refund-routing --input order=A-17 --input amount=84.50 --input reason=damaged --follow"
)]
pub struct Starting {
    /// A published process
    process: String,
    /// One input; a list or an object is written as JSON; can be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = fields::pair)]
    input: Vec<(String, String)>,
    /// Inputs as one JSON object
    #[arg(long, value_name = "JSON", value_parser = fields::object)]
    inputs: Option<Data>,
    /// The version [default: the newest]
    #[arg(long, value_name = "N")]
    version: Option<u32>,
    /// Mark it as a test, in which agents are to cause no real effects
    #[arg(long)]
    test: bool,
    /// Follow it to its end, as `show --follow` does
    #[arg(long)]
    follow: bool,
}

#[derive(Args)]
#[command(after_help = "Example:\n  sayso process runs --state waiting")]
pub struct Listing {
    /// Only runs of this process
    process: Option<String>,
    /// active, waiting, ended or cancelled
    #[arg(long)]
    state: Option<String>,
    /// At most this many
    #[arg(long, value_name = "N", default_value = "50")]
    limit: usize,
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  sayso process event RUN payment_received --data '{\"reference\": \"P-9\"}'"
)]
pub struct Sending {
    run: String,
    /// The name that a step waits for
    name: String,
    /// A JSON object, which becomes that step's output
    #[arg(long, value_name = "JSON", value_parser = fields::object)]
    data: Option<Data>,
}

#[derive(Args)]
#[command(after_help = "Example:\n  sayso process cancel RUN --reason 'Started twice'")]
pub struct Cancelling {
    run: String,
    /// Kept in the run's record
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
}

#[derive(Args)]
#[command(after_help = "Example:\n  sayso process report supplier-choice")]
pub struct Reporting {
    /// Only this process
    process: Option<String>,
}

#[derive(Args)]
#[command(after_help = "Example:\n  sayso process file FILE_ID receipt.pdf")]
pub struct Saving {
    /// The `ref` that the run's record gives
    id: String,
    /// Where to save it; nothing is overwritten
    path: PathBuf,
}

pub fn save(Saving { id, path }: &Saving, desk: &Desk) -> Result<ExitCode> {
    let Download { name, bytes } = desk.processes.file(id)?;
    File::create_new(path)
        .and_then(|mut file| file.write_all(&bytes))
        .with_context(|| format!("cannot write {}", path.display()))?;
    desk.output
        .print(&json!({ "name": name, "path": path }), [format!("Saved {name} as {}.", path.display())])
        .map(|()| ExitCode::SUCCESS)
}

pub fn start(given: &Starting, desk: &Desk) -> Result<ExitCode> {
    let published = desk.processes.published(&given.process, given.version.map(i64::from))?;
    if published.document.needs_its_initiator()
        && !desk.records.pool.read(|database| database.people())?.contains(&person())
    {
        crate::complain(&format!(
            "some steps are for its initiator, {}. Until a person's token has that name, only `sayso process decide` answers them.",
            person()
        ));
    }
    let is_text = |name: &str| published.document.inputs.get(name).is_some_and(|field| field.is_text());
    let arguments = object! {
        "process": given.process, "version": published.version, "inputs": fields::joined(given.inputs.as_ref(), &given.input, is_text),
        "mode": if given.test { "test" } else { "live" },
    };
    showing::tell(desk, desk.write("start_run", arguments)?, given.follow)
}

pub fn list(Listing { process, state, limit }: &Listing, desk: &Desk) -> Result<ExitCode> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Page {
        items: Vec<Data>,
        next_cursor: Option<String>,
    }
    let (mut runs, mut cursor) = (Vec::new(), None);
    while runs.len() < *limit && (runs.is_empty() || cursor.is_some()) {
        let arguments = object! { "limit": (limit - runs.len()).min(100), "cursor": cursor }
            .and("process", process.as_ref())
            .and("state", state.as_ref());
        let Page { items, next_cursor } = serde_json::from_str(desk.call("list_runs", &arguments)?.get())?;
        if items.is_empty() {
            break;
        }
        runs.extend(items);
        cursor = next_cursor;
    }
    let line = |run: &Data| {
        let [id, at, state, process, outcome] = ["id", "startedAt", "state", "process", "outcome"]
            .map(|key| data::member(run, key).and_then(data::text).unwrap_or_default());
        format!("{id}  {at:.19}Z  {state:9}  {process}  {outcome}").trim_end().to_owned()
    };
    desk.output
        .print(&runs, runs.iter().map(line).chain(runs.is_empty().then(|| "No run is found.".to_owned())))?;
    Ok(ExitCode::SUCCESS)
}

pub fn send(Sending { run, name, data }: &Sending, desk: &Desk) -> Result<ExitCode> {
    let sent = desk.write("send_event", object! { "runId": run, "name": name }.and("data", data.as_ref()))?;
    let step = data::member(&sent, "consumedBy").and_then(data::text);
    let line = step.map_or("No step waits for it now, so it is kept.".to_owned(), |step| {
        format!("It ended the step {step}.")
    });
    desk.output.print(&sent, [line]).map(|()| ExitCode::SUCCESS)
}

pub fn cancel(Cancelling { run, reason }: &Cancelling, desk: &Desk) -> Result<ExitCode> {
    showing::tell(desk, desk.write("cancel", object! { "runId": run, "reason": reason })?, false)
}

pub fn report(Reporting { process }: &Reporting, desk: &Desk) -> Result<ExitCode> {
    let tallies = desk.processes.report(process.as_deref().unwrap_or_default())?;
    let sum = |verdict: &str, part: fn(&Tally) -> u64| {
        tallies.iter().filter(|tally| tally.verdict == verdict).map(part).sum::<u64>()
    };
    let agreed = sum("pass", |tally| tally.approved) + sum("fail", |tally| tally.rejected);
    let (too_lax, too_strict) = (sum("pass", |tally| tally.rejected), sum("fail", |tally| tally.approved));
    let row = |Tally { process, step, verdict, approved, rejected, undecided }: &Tally| {
        format!("{verdict:7} {approved:8} {rejected:8} {undecided:9}  {process}: {step}")
    };
    let total = format!(
        "People agreed with {agreed}, rejected {too_lax} that passed, and approved {too_strict} that failed."
    );
    let lines = match tallies.is_empty() {
        true => vec!["No advisory check has run.".to_owned()],
        false => ["verdict approved rejected undecided".to_owned()]
            .into_iter()
            .chain(tallies.iter().map(row))
            .chain([total])
            .collect(),
    };
    let report = json!({ "steps": tallies, "agreed": agreed, "passed_but_rejected": too_lax, "failed_but_approved": too_strict });
    desk.output.print(&report, lines).map(|()| ExitCode::SUCCESS)
}
