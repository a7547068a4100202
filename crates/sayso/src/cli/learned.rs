//! `sayso policy learned`, and the rows that `sayso policy suggest` finds in repeated approvals.

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Subcommand};
use sayso_core::needs;
use sayso_core::policy::pattern_fault;
use sayso_core::text::{count, undisguised};
use sayso_engine::{Approved, Engine};
use sayso_ledger::LearnedRow;
use serde_json::json;

use super::output::Output;
use super::terminal;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso policy learned remove 'allow connect pypi.org'")]
pub struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// Print this project's learned rows, with who added each and when
    #[command(after_help = "Example:\n  sayso policy learned list --json")]
    List,
    /// Add rows without a question; needs a terminal
    #[command(after_help = "Example:\n  sayso policy learned add 'allow connect pypi.org'")]
    Add {
        /// Each as `allow OP TARGET`
        #[arg(required = true)]
        rows: Vec<String>,
        /// Allow it only to the project's tests, builds and servers, as for a .env that the agent should not see
        #[arg(long)]
        runners_only: bool,
    },
    /// Remove rows
    #[command(visible_alias = "rm", after_help = "Example:\n  sayso policy learned remove 2")]
    Remove {
        /// Each by its text, its number in the list, or the id of the question that added it
        #[arg(required_unless_present = "all")]
        rows: Vec<String>,
        /// Remove every row of this project
        #[arg(long, conflicts_with = "rows")]
        all: bool,
    },
}

#[derive(Args)]
pub struct SuggestArguments {
    /// Suggest a row once it has been approved this often
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    min: u32,
}

fn open() -> Result<(Engine, String)> {
    let engine = super::engine()?;
    let repository = engine.workspace(&super::working_folder()?, &[])?.project.repository;
    Ok((engine, repository))
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let (engine, repository) = open()?;
    let read = engine.learned_file(&repository).read()?.into_iter();
    let learned: Vec<LearnedRow> = read
        .filter_map(|row| row.inspect_err(|error| crate::complain(&format!("skipped {error}"))).ok())
        .collect();
    match arguments.verb {
        None | Some(Verb::List) => list(&learned, output)?,
        Some(Verb::Add { rows, runners_only }) => {
            let rows = as_rows(rows);
            rows.iter().try_for_each(|row| check(row))?;
            ensure!(terminal::is_present(), "only a person adds rows, so this needs a terminal as its input");
            for row in &rows {
                if let Some(firm) = engine.row_that_outranks(&super::working_folder()?, row)? {
                    crate::complain(&format!(
                        "`{row}` changes nothing while the row `{firm}` holds; only a policy file can outrank that."
                    ));
                }
            }
            engine.learn(&repository, &rows, runners_only)?;
            let lines = rows.iter().map(|row| format!("Learned {row}{}", scope(runners_only)));
            output.print(&json!({ "added": rows, "runners_only": runners_only }), lines)?;
        }
        Some(Verb::Remove { rows, all }) => {
            let picked =
                as_rows(rows).iter().map(|name| named(name, &learned)).collect::<Result<Vec<_>>>()?;
            let rows =
                if all { learned.into_iter().map(|learned| learned.row).collect() } else { picked.concat() };
            engine.unlearn(&repository, &rows)?;
            output.print(&json!({ "removed": rows }), rows.iter().map(|row| format!("Removed {row}")))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// One row typed without quotes arrives as several words.
fn as_rows(words: Vec<String>) -> Vec<String> {
    if words.first().is_some_and(|first| first == "allow") { vec![words.join(" ")] } else { words }
}

fn check(row: &str) -> Result<()> {
    let (op, pattern) = needs::split(row).with_context(|| {
        format!("`{row}` is not a row; write `allow OP TARGET`, as in `allow connect pypi.org`")
    })?;
    if let Some((problem, mend)) = pattern_fault(op, pattern) {
        bail!("`{pattern}` {problem}; {mend}");
    }
    ensure!(!needs::is_inline(row), "inline code is learned for a session at most");
    Ok(())
}

fn named(name: &str, learned: &[LearnedRow]) -> Result<Vec<String>> {
    let is_named = |(number, learned): &(usize, &LearnedRow)| {
        learned.row == name || name.parse() == Ok(*number) || learned.question.as_deref() == Some(name)
    };
    let rows: Vec<String> =
        (1..).zip(learned).filter(is_named).map(|(_, learned)| learned.row.clone()).collect();
    ensure!(!rows.is_empty(), "this project has no learned row `{name}`; `sayso policy learned` lists them");
    Ok(rows)
}

fn scope(runners_only: bool) -> &'static str {
    if runners_only { ", for project runners only" } else { "" }
}

fn list(learned: &[LearnedRow], output: Output) -> Result<()> {
    let rows = (1..).zip(learned).map(|(number, LearnedRow { row, by, at, question, runners_only, .. })| {
        let line = format!("{number:3}  {}{}  (by {by}, {at:.0})", undisguised(row, usize::MAX), scope(*runners_only));
        let fields = json!({
            "id": number.to_string(), "row": row, "by": by, "at": at, "question": question, "runners_only": runners_only,
        });
        (fields, line)
    });
    let (rows, lines): (Vec<_>, Vec<_>) = rows.unzip();
    let none = rows.is_empty().then(|| "This project has no learned rows.".to_owned());
    output.print(&rows, lines.into_iter().chain(none))
}

pub fn suggest(arguments: &SuggestArguments, output: Output) -> Result<ExitCode> {
    let (engine, repository) = open()?;
    let mut approved = engine.approved_rows(&repository)?;
    approved.retain(|approved| approved.approvals >= arguments.min as usize);
    let line = |Approved { row, approvals, example }: &Approved| {
        format!(
            "{}  ({}, last for: {})",
            undisguised(row, usize::MAX),
            count(*approvals, "approval"),
            undisguised(example, 100)
        )
    };
    if output.json || approved.is_empty() || !terminal::is_present() {
        let last = match approved.is_empty() {
            true => {
                format!("No row that this project lacks has {}.", count(arguments.min as usize, "approval"))
            }
            false => "Nothing was added. Run this at a terminal to confirm each row.".to_owned(),
        };
        output.print(&json!({ "suggestions": approved }), approved.iter().map(line).chain([last]))?;
        return Ok(ExitCode::SUCCESS);
    }
    for approved in &approved {
        let Some(reply) = terminal::ask(&format!("{}\nLearn it in this project? [y/N] ", line(approved)))?
        else {
            break;
        };
        if matches!(reply.to_lowercase().as_str(), "y" | "yes") {
            engine.learn(&repository, std::slice::from_ref(&approved.row), false)?;
            output.print(&(), [format!("Learned {}", approved.row)])?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
