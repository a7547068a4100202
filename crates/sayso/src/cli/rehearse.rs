//! `sayso rehearse`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use sayso_core::{Fact, Places, Rehearse, Request, Verdict};
use sayso_engine::Examined;
use sayso_ledger::mask;
use sayso_sandbox::{Change, ChangeKind, Ending};
use serde::Serialize;
use similar::TextDiff;

use super::decide::{exit_code, lines, start_folder};
use super::output::Output;

const MAX_DIFFED_BYTES: u64 = 1 << 20;
const MAX_SHOWN_BYTES: usize = 1 << 20;
const SHOWN_OUTPUT_LINES: usize = 40;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso rehearse --diff -- 'sh install.sh'")]
pub struct Arguments {
    /// The shell text, as one argument
    command: String,
    /// Show how each file would change
    #[arg(long)]
    diff: bool,
    /// The folder that the command starts in [default: this one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Judge by this TOML or PBP policy instead of your own
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The agent session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Stop the command after this time
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

/// The verdict, and beside its signed fields what the twin saw.
#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    verdict: &'a Verdict,
    rehearsal: Option<Run>,
}

#[derive(Serialize)]
struct Run {
    /// Absent if the command was stopped.
    exit_code: Option<i32>,
    output: String,
    changes: Vec<ShownChange>,
}

#[derive(Serialize)]
struct ShownChange {
    path: String,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let mut engine = super::engine()?;
    (engine.policy_file, engine.caps.time) = (arguments.policy, Duration::from_secs(arguments.timeout));
    let mut request = Request::bash(arguments.command, start_folder(arguments.cwd)?);
    (request.rehearse, request.session) = (Rehearse::Always, arguments.session);
    let Examined { verdict, report, workspace, policy, .. } = engine.examine(&request, None)?;
    let judge = sayso_core::Judge { policy: &policy, places: &workspace.places, branch: &|| None };
    let shown = |change: &Change| {
        shown_change(change, &workspace.places, arguments.diff && !judge.is_secret(&change.path))
    };
    let rehearsal = report.map(|report| Run {
        exit_code: if let Ending::Exited(code) = report.ending { Some(code) } else { None },
        output: mask(&String::from_utf8_lossy(
            report.output.bytes.get(..MAX_SHOWN_BYTES).unwrap_or(&report.output.bytes),
        ))
        .into_owned(),
        changes: report.changes.iter().map(shown).collect(),
    });
    let mut text = lines(&verdict);
    text.push(String::new());
    text.extend(verdict.facts.effects.iter().map(fact_line));
    text.extend(
        (verdict.facts.effects_omitted > 0).then(|| format!("and {} more", verdict.facts.effects_omitted)),
    );
    text.push(String::new());
    text.extend(rehearsal.as_ref().map_or_else(|| vec!["It was not rehearsed.".to_owned()], run_lines));
    output.print(&Shown { verdict: &verdict, rehearsal }, text)?;
    Ok(exit_code(&verdict))
}

fn fact_line(fact: &Fact) -> String {
    let target = fact.target.split("@sha256:").next().unwrap_or(&fact.target);
    format!("{:5}  {:7}  {target}  [{}, from the {}]", fact.decision.as_str(), fact.op, fact.row, fact.source)
}

fn run_lines(run: &Run) -> Vec<String> {
    let ending = run.exit_code.map_or("was stopped".to_owned(), |code| format!("exited with {code}"));
    let mut lines = vec![format!("In the twin it {ending}. Nothing real was changed.")];
    lines.extend(
        run.output.lines().take(SHOWN_OUTPUT_LINES).map(|line| format!("  | {}", line.replace('\t', "    "))),
    );
    lines.extend(
        run.output.lines().nth(SHOWN_OUTPUT_LINES).map(|_| "  | ... (--json has the rest)".to_owned()),
    );
    for change in &run.changes {
        lines.push(format!("{} {}", change.kind, change.path));
        lines.extend(change.diff.iter().flat_map(|diff| diff.lines()).map(|line| line.replace('\t', "    ")));
    }
    lines
}

fn shown_change(change: &Change, places: &Places, with_diff: bool) -> ShownChange {
    let path = places.show(&change.path);
    let text = |file: &Path| {
        fs::symlink_metadata(file).ok().filter(|found| found.is_file() && found.len() <= MAX_DIFFED_BYTES)?;
        fs::read_to_string(file).ok()
    };
    let (old, new) = (|| text(change.path.as_ref()), || text(change.content.as_deref()?));
    let (kind, texts) = match change.kind {
        ChangeKind::Created | ChangeKind::CreatedFolder => {
            ("created", with_diff.then(|| Some(String::new()).zip(new())))
        }
        ChangeKind::Changed => ("changed", with_diff.then(|| old().zip(new()))),
        ChangeKind::Deleted => ("deleted", with_diff.then(|| old().zip(Some(String::new())))),
        ChangeKind::Remoded | ChangeKind::Touched => ("re-moded", None),
    };
    let diff = texts.flatten().map(|(old, new)| {
        let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&old, &new);
        mask(&diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()).into_owned()
    });
    ShownChange { path, kind, diff }
}
