//! `sayso catalog`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Subcommand;
use sayso_core::policy::{PROFILES, Policy};
use sayso_core::text::count;
use sayso_engine::{Folders, profile, read_entry};
use serde_json::json;

use super::output::Output;

#[derive(Subcommand)]
pub enum Verb {
    /// Name every built-in program
    #[command(after_help = "Example:\n  sayso catalog list")]
    List,
    /// Print a built-in entry
    #[command(after_help = "Example:\n  sayso catalog show sort > ~/.config/sayso/catalog/sort.toml")]
    Show { program: String },
    /// Validate entries and run their examples: exit 1 if one fails, 2 if one is invalid
    #[command(after_help = "Example:\n  sayso catalog check shipit.toml")]
    Check {
        /// [default: your own entries]
        files: Vec<PathBuf>,
    },
}

pub fn run(verb: Verb, output: Output) -> Result<ExitCode> {
    match verb {
        Verb::List => output
            .print(&sayso_catalog::names().collect::<Vec<_>>(), sayso_catalog::names().map(str::to_owned))?,
        Verb::Show { program } => {
            let text = sayso_catalog::built_in_text(&program)
                .with_context(|| format!("the catalog has no entry for {program}"))?;
            output.print(&json!({ "program": program, "entry": text }), text.lines().map(str::to_owned))?;
        }
        Verb::Check { files } => {
            let files = if files.is_empty() { own_entries(&super::engine()?.folders) } else { files };
            let failures = check(&files)?;
            let passed = failures.is_empty().then(|| format!("ok: {}", count(files.len(), "file")));
            output.print(
                &json!({ "ok": failures.is_empty(), "files": files, "failures": failures }),
                failures.iter().cloned().chain(passed),
            )?;
            return Ok(super::passed(failures.is_empty()));
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn own_entries(folders: &Folders) -> Vec<PathBuf> {
    let files = fs::read_dir(folders.user_catalog()).into_iter().flatten().flatten().map(|item| item.path());
    let mut files: Vec<PathBuf> =
        files.filter(|file| file.extension().is_some_and(|extension| extension == "toml")).collect();
    files.sort();
    files
}

/// The examples that fail.
pub fn check(files: &[PathBuf]) -> Result<Vec<String>> {
    let [default, ..] = PROFILES;
    let lists = Policy::new(profile(default)?, Vec::new(), Vec::new()).lists;
    let mut failures = Vec::new();
    for file in files {
        let mismatches = sayso_shell::examples::check(&read_entry(file)?, &lists);
        failures.extend(mismatches.iter().map(|mismatch| format!("{}: {mismatch}", file.display())));
    }
    Ok(failures)
}
