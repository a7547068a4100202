//! `sayso decision`.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use sayso_core::text::undisguised;
use sayso_journal::{CATEGORIES, Filter, Listed, Proposed, Recorded};
use sayso_server::advice;

use super::ASK;
use super::output::Output;

#[derive(Subcommand)]
pub enum Verb {
    /// Commit a decision, and no files: exit 0 decided, 3 escalated to a person, 2 error
    Record(Recording),
    /// List the decisions in the log, oldest first
    List(Listing),
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  sayso decision record --decision 'Use SQLite' --rationale 'One writer' --confidence 0.9 --category technology --alternative PostgreSQL"
)]
pub struct Recording {
    /// What was decided
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    decision: String,
    /// Why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    rationale: String,
    /// From 0 to 1, or high (0.95) or medium (0.70)
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    confidence: String,
    #[arg(long, value_name = "C", help = CATEGORIES.join(", "))]
    category: String,
    /// What else was considered; needed, and can be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    alternative: Vec<String>,
    /// What it takes for granted; can be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    assumption: Vec<String>,
    /// What will be done, as a command or in words. It is read, and never run
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    action: Option<String>,
    /// The phase of the work
    #[arg(long, value_name = "N")]
    phase: Option<u32>,
    /// The milestone of the work
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    milestone: Option<String>,
    /// One of several projects in the repository
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    project: Option<String>,
    /// Print the commit's message, and neither commit nor ask
    #[arg(long)]
    no_commit: bool,
}

#[derive(Args)]
#[command(after_help = "Example:\n  sayso decision list --category security main..HEAD")]
pub struct Listing {
    /// Commits, as `git log` takes them [default: HEAD]
    range: Option<String>,
    /// Only those of this phase
    #[arg(long, value_name = "N")]
    phase: Option<u32>,
    /// Only those of this project
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    project: Option<String>,
    /// Only those of this category
    #[arg(long, value_name = "C")]
    category: Option<String>,
}

/// Gives each text after `--alternative` or `--assumption` a flag of its own. Clap takes either several values, or ones
/// that begin with a hyphen.
pub fn with_flags_repeated(words: impl Iterator<Item = std::ffi::OsString>) -> Vec<std::ffi::OsString> {
    let mut all: Vec<std::ffi::OsString> = Vec::new();
    for word in words {
        let is_recording = all.iter().take(4).any(|word| word == "decision");
        let flag = all
            .iter()
            .rev()
            .nth(1)
            .filter(|flag| ["--alternative", "--assumption"].iter().any(|name| flag == name));
        all.extend(flag.filter(|_| is_recording && !word.as_encoded_bytes().starts_with(b"-")).cloned());
        all.push(word);
    }
    all
}

pub fn run(verb: Verb, output: Output) -> Result<ExitCode> {
    match verb {
        Verb::Record(recording) => record(recording, output),
        Verb::List(listing) => list(listing, output),
    }
}

fn record(given: Recording, output: Output) -> Result<ExitCode> {
    let is_flag = |text: &&String| ["--no-commit", "--json"].contains(&text.as_str());
    let texts = [&given.decision, &given.rationale]
        .into_iter()
        .chain(&given.alternative)
        .chain(&given.assumption)
        .chain(&given.action);
    if let Some(flag) = texts.chain(&given.milestone).chain(&given.project).find(is_flag) {
        bail!("the flag before {flag} has no text");
    }
    let proposed = Proposed {
        decision: given.decision,
        rationale: given.rationale,
        confidence: given.confidence.into(),
        category: given.category,
        alternatives: given.alternative,
        assumptions: given.assumption,
        action: given.action,
        phase: given.phase,
        milestone: given.milestone,
        project: given.project,
        no_commit: given.no_commit,
    };
    let engine = super::engine()?;
    let recorded = sayso_journal::record(&engine, &super::working_folder()?, proposed)?;
    let Recorded { decision, commit, question, message, .. } = &recorded;
    let lines = match (commit, question) {
        (None, _) => message.lines().map(str::to_owned).collect(),
        (Some(commit), None) => vec![format!("Decided, in {commit:.12}: {}", decision.title())],
        (Some(commit), Some(id)) => {
            advice::start(&engine.folders);
            vec![
                format!("Escalated, in {commit:.12}: {}", decision.title()),
                format!("Do not act on it yet: {}.", decision.reason.as_deref().unwrap_or_default()),
                format!(
                    "A person answers with `sayso answer {id} once|refuse`, and `sayso decision list` then shows the answer."
                ),
            ]
        }
    };
    output.print(&recorded, lines)?;
    Ok(ExitCode::from(if recorded.escalated { ASK } else { 0 }))
}

fn line(Listed { decision, commit, .. }: &Listed) -> String {
    let confidence = decision.confidence.map_or("-".to_owned(), |confidence| format!("{confidence:.2}"));
    let [id, category] = [&decision.id, &decision.category].map(|text| text.as_deref().unwrap_or("-"));
    let note = decision.note.as_ref().map(|note| format!("  (note: {note})")).unwrap_or_default();
    let text = undisguised(&decision.decision, 200);
    format!("{id:6} {commit:.8}  {:9}  {confidence:4}  {category:14}  {text}{note}", decision.status)
}

fn list(Listing { range, phase, project, category }: Listing, output: Output) -> Result<ExitCode> {
    let filter = Filter { phase, project, category, range };
    let listed = sayso_journal::list(&super::engine()?, &super::working_folder()?, &filter, |warning| {
        crate::complain(&warning)
    })?;
    output.print(
        &listed,
        listed.iter().map(line).chain(listed.is_empty().then(|| "No decision is found.".to_owned())),
    )?;
    Ok(ExitCode::SUCCESS)
}
