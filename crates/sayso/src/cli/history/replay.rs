//! `sayso replay`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use sayso_core::Request;
use sayso_engine::{Engine, read_policy};
use sayso_ledger::Ledger;

use super::Scope;
use super::findings::Findings;
use super::past::{self, Item};
use super::progress::Progress;
use crate::cli::output::Output;

/// How many calls are judged together, with one look at git.
const BATCH: usize = 10_000;
/// A batch ends early at this much text.
const BATCH_BYTES: usize = 64 << 20;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  sayso replay --transcripts --since 30d\n  sayso replay --policy edited.toml"
)]
pub struct Arguments {
    /// Claude Code or Codex transcripts, or folders of them [default: the ledger, or your transcripts while it is empty]
    paths: Vec<PathBuf>,
    /// Read your Claude Code and Codex transcripts
    #[arg(long)]
    transcripts: bool,
    /// Read the ledger
    #[arg(long, conflicts_with_all = ["paths", "transcripts"])]
    ledger: bool,
    /// Judge by this policy, and show what it changes from the one in force
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let (in_force, mut engine) = (crate::cli::engine()?, crate::cli::engine()?);
    engine.policy_file.clone_from(&arguments.policy);
    // A broken policy is one error, not a warning for each call.
    let user_policy = Some(in_force.folders.user_policy()).filter(|file| file.exists());
    arguments.policy.iter().chain(&user_policy).try_for_each(|file| read_policy(file).map(drop))?;
    let (source, mut items) = open(arguments, &engine)?;
    let (mut findings, mut progress) = (Findings::default(), Progress::default());
    loop {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < BATCH
            && bytes < BATCH_BYTES
            && let Some(item) = items.next()
        {
            let past = item.inspect_err(|cause| findings.warnings.skip(cause)).ok();
            bytes += past.as_ref().map_or(0, |past| size_of(&past.request));
            batch.extend(past);
        }
        if batch.is_empty() {
            break;
        }
        findings.add(&batch, &engine, arguments.policy.as_ref().map(|_| &in_force));
        progress.advance(batch.len());
    }
    progress.end();
    let report = findings.report(source);
    output.print(&report, report.lines(arguments.policy.is_some()))?;
    Ok(ExitCode::SUCCESS)
}

fn size_of(request: &Request) -> usize {
    let texts = request.input.iter().flat_map(|input| input.values()).filter_map(|value| value.as_str());
    texts.chain(request.command.as_deref()).map(str::len).sum()
}

fn open<'a>(
    arguments: &'a Arguments,
    engine: &Engine,
) -> Result<(&'static str, Box<dyn Iterator<Item = Item> + 'a>)> {
    let ledger = Ledger::new(&engine.folders.state);
    let is_unsaid = arguments.paths.is_empty() && !arguments.transcripts;
    if arguments.ledger || (is_unsaid && ledger.entries()?.flatten().any(|entry| entry.kind == "verdict")) {
        return Ok(("ledger", Box::new(past::in_ledger(&ledger, &arguments.scope)?)));
    }
    let mut files = Vec::new();
    if arguments.paths.is_empty() {
        files = sayso_transcripts::find(&engine.folders.home).context("cannot look for transcripts")?;
        if files.is_empty() {
            crate::complain(
                "found no transcripts in Claude Code's `projects` folder or Codex's `sessions`; name a file or a folder.",
            );
        }
    }
    for path in &arguments.paths {
        let found = path.metadata().and_then(|found| {
            if found.is_dir() { sayso_transcripts::files_in(path) } else { Ok(vec![path.clone()]) }
        });
        files.extend(found.with_context(|| format!("cannot read {}", path.display()))?);
    }
    Ok(("transcripts", Box::new(past::in_transcripts(files, &arguments.scope))))
}
