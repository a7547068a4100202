//! `sayso policy suggest`: rows from rules in prose, or else from repeated approvals.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use sayso_core::path;
use sayso_rules::prose::{self, Project};
use walkdir::WalkDir;

use super::drafts::Desk;
use crate::cli::learned;
use crate::cli::output::Output;

/// How many of a project's paths are looked through for the names in its rules.
const MAX_PATHS: usize = 100_000;
const NOT_SEARCHED: [&str; 6] = [".git", "node_modules", "target", ".venv", "venv", "vendor"];

#[derive(Args)]
pub struct Arguments {
    /// Draft rows from the plain rules in this file, such as CLAUDE.md or AGENTS.md
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "min")]
    from: Vec<PathBuf>,
    #[command(flatten)]
    approvals: learned::SuggestArguments,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    if arguments.from.is_empty() {
        return learned::suggest(&arguments.approvals, output);
    }
    let desk = Desk::open()?;
    let mut sources = Vec::new();
    for file in &arguments.from {
        let (mut source, text) = desk.source(file)?;
        let (top, places) = (&desk.workspace.top, &desk.workspace.places);
        let folder = path::parent(&source.path).and_then(|folder| path::relative(folder, top));
        // `.claude/CLAUDE.md` and `.github/instructions/` speak for the whole project.
        let base = folder.filter(|folder| !folder.starts_with('.')).unwrap_or_default();
        let paths = if source.is_users || places.roots.is_empty() { Vec::new() } else { paths_in(top) };
        source.rules = prose::rules(&text, &Project::new(&places.home, base, paths));
        sources.push(source);
    }
    desk.review(sources, output)
}

/// Those at the top come first, so that a large project loses none of them.
fn paths_in(top: &str) -> Vec<String> {
    let walk = |depth| WalkDir::new(top).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    let deep =
        walk(usize::MAX).filter_entry(|entry| !NOT_SEARCHED.iter().any(|name| entry.file_name() == *name));
    let entries = walk(1).chain(deep).flatten().take(MAX_PATHS);
    entries.filter_map(|entry| Some(path::relative(entry.path().to_str()?, top)?.to_owned())).collect()
}
