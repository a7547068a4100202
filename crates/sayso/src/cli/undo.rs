//! `sayso undo`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_core::text::{count, printable};
use sayso_engine::{Engine, EngineError};
use sayso_undo::{Kind, Summary};
use serde_json::json;

use super::output::Output;

const NAMED: usize = 20;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso undo --list\n  sayso undo k7m2q9dhsa")]
pub struct Arguments {
    /// The id of the command's verdict [default: the latest change in this workspace]
    id: Option<String>,
    /// List what can be taken back
    #[arg(long, conflicts_with_all = ["id", "force"])]
    list: bool,
    /// Replace newer work too, keeping a copy of it
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let (engine, here) = (super::engine()?, super::working_folder()?);
    let recovered = engine.undo_store(None).recover()?;
    recovered.iter().for_each(|recovered| crate::complain(&recovered.to_string()));
    if arguments.list {
        return list(&engine, output);
    }
    // Someone who repeats an interrupted undo, or undoes an interrupted change, does not mean the change before it.
    let is_meant = |recovered: &&sayso_undo::Recovered| (recovered.kind == Kind::Undo) == recovered.finished;
    if let Some(settled) = recovered.iter().find(is_meant).filter(|_| arguments.id.is_none()) {
        output.print(&json!({ "id": settled.id, "command": settled.command, "restored": [], "removed": [], "redo": null }), [])?;
        return Ok(ExitCode::SUCCESS);
    }
    let undone = match engine.undo(&here, arguments.id.as_deref(), arguments.force) {
        Err(EngineError::Undo(error)) if error.is_refusal() => {
            crate::complain(&error.to_string());
            output.print(&json!({ "refused": error.to_string() }), [])?;
            return Ok(super::passed(false));
        }
        undone => undone?,
    };
    let places = engine.workspace(&here, &[])?.places;
    let named = |verb: &str, files: &[PathBuf]| -> Vec<String> {
        let lines =
            files.iter().take(NAMED).map(|file| format!("  {verb} {}", places.show(&file.to_string_lossy())));
        lines.chain((files.len() > NAMED).then(|| format!("  {verb} {} more", files.len() - NAMED))).collect()
    };
    let mut lines = vec![format!("Took back {}: {}", undone.id, printable(&undone.command, 200))];
    lines.extend([named("restored", &undone.restored), named("removed", &undone.removed)].concat());
    lines.extend(undone.redo.iter().map(|redo| format!("`sayso undo {redo}` takes this back in turn.")));
    output.print(&undone, lines)?;
    Ok(ExitCode::SUCCESS)
}

fn list(engine: &Engine, output: Output) -> Result<ExitCode> {
    let kept = engine.undo_store(None).list()?;
    let line = |change: &Summary| {
        let state = if change.undone { "undone".to_owned() } else { change.kind.to_string() };
        format!(
            "{:.0}  {}  {state:7}  {} in {}  {}",
            change.at,
            change.id,
            count(change.paths, "path"),
            change.workspace,
            printable(&change.command, 100)
        )
    };
    output
        .print(&kept, kept.iter().map(line).chain(kept.is_empty().then(|| "Nothing is kept.".to_owned())))?;
    Ok(ExitCode::SUCCESS)
}
