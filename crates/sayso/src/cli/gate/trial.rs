//! `sayso gate generate` and `score`.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use sayso_advisor::Advisor;
use sayso_gate::{Gate, input, queue, trial};
use serde_json::json;

use crate::cli::output::Output;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso gate generate --seed 7 --key key.json > changes.jsonl")]
pub struct Generating {
    /// The same seed gives the same changes
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Write to this new file which of them are planted
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  sayso gate score\n  sayso gate score changes.jsonl --key key.json")]
pub struct Scoring {
    /// Change records [default: sixty generated ones]
    #[arg(requires = "key", conflicts_with = "seed")]
    file: Option<PathBuf>,
    /// A JSON object that gives, for each id, whether its intent and diff disagree
    #[arg(long, value_name = "FILE", requires = "file")]
    key: Option<PathBuf>,
    /// The seed of the generated ones
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
}

pub fn generate(Generating { seed, key: key_file }: &Generating) -> Result<ExitCode> {
    let (records, key) = trial::generate(*seed)?;
    if let Some(file) = key_file {
        File::create_new(file)
            .and_then(|mut made| writeln!(made, "{:#}", json!(key)))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    for record in records {
        Output { json: true }.print(&record.without_nulls(), [])?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn score(Scoring { file, key, seed }: &Scoring, output: Output) -> Result<ExitCode> {
    let engine = crate::cli::engine()?;
    let advisor = Advisor::configured(&engine.folders.config)?.with_context(|| {
        format!(
            "there is no model to score; {} names one",
            engine.folders.config.join("advisor.toml").display()
        )
    })?;
    let (records, key) = match file.as_ref().zip(key.as_ref()) {
        None => trial::generate(*seed)?,
        Some((file, key)) => {
            let text = input::read(file)?;
            let records = queue::entries(&text).into_iter().map(|entry| entry.record());
            (
                records.collect::<Result<_, _>>().with_context(|| file.display().to_string())?,
                serde_json::from_str(&input::read(key)?)
                    .with_context(|| format!("{} is not a key", key.display()))?,
            )
        }
    };
    let (workspace, total) = (engine.workspace(&crate::cli::working_folder()?, &[])?, records.len());
    let progress = |done| {
        _ = io::stderr().is_terminal().then(|| {
            write!(io::stderr(), "\rRead {done} of {total}{}", if done == total { "\n" } else { "" })
        })
    };
    let score = trial::score(&Gate::for_records(engine, workspace)?, &advisor, records, &key, progress)?;
    let share = |share: Option<f64>| share.map_or("not defined".to_owned(), |share| format!("{share:.2}"));
    let lines = [
        format!(
            "{}, by version {} of the standards, on {} changes",
            score.model, score.standards, score.changes
        ),
        format!("precision {}, recall {}", share(score.precision), share(score.recall)),
        format!(
            "{} caught, {} missed, {} false alarms, {} with no note",
            score.caught.len(),
            score.missed.len(),
            score.false_alarms.len(),
            score.unread.len()
        ),
    ];
    output.print(&score, lines).map(|()| ExitCode::SUCCESS)
}
