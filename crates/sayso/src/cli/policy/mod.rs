//! `sayso policy`.

mod check;
mod drafts;
mod import;
mod init;
pub mod show;
mod suggest;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use sayso_core::policy::PROFILES;
use sayso_engine::{Engine, Workspace, read_policy};
use serde_json::json;

pub use check::untrusted;

use super::learned;
use super::output::Output;

#[derive(Subcommand)]
pub enum Verb {
    /// Write a starter policy for this project, or for yourself
    #[command(after_help = "Example:\n  sayso policy init --user --profile strict")]
    Init {
        /// Write it here instead
        #[arg(conflicts_with = "user")]
        file: Option<PathBuf>,
        /// Write your own policy, which holds in every project
        #[arg(long)]
        user: bool,
        /// The built-in profile to extend
        #[arg(long, value_parser = PROFILES)]
        profile: Option<String>,
    },
    /// Validate a policy and run its rows' examples: exit 1 if one fails, 2 if it is invalid
    #[command(after_help = "Example:\n  sayso policy check .sayso/policy.toml")]
    Check(Which),
    /// Print every row in force, layer by layer, and what holds it at the door
    #[command(after_help = "Example:\n  sayso policy show --json")]
    Show(Which),
    /// Print a policy's hash: exit 2 if it is invalid
    #[command(after_help = "Example:\n  sayso policy hash policy.json")]
    Hash(Which),
    /// List, add or remove the rows that this project learned from answers
    Learned(learned::Arguments),
    /// Draft rows from repeated approvals, or from the plain rules in CLAUDE.md or AGENTS.md
    #[command(after_help = "Example:\n  sayso policy suggest --from CLAUDE.md")]
    Suggest(suggest::Arguments),
    /// Draft rows from Claude Code's permissions and Codex's rules
    #[command(after_help = "Example:\n  sayso policy import .claude/settings.json")]
    Import(import::Arguments),
}

#[derive(clap::Args)]
pub struct Which {
    /// A TOML or PBP policy [default: those in force here]
    file: Option<PathBuf>,
    /// The same, spelled as for `decide`
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    policy: Option<PathBuf>,
}

pub fn run(verb: Verb, output: Output) -> Result<ExitCode> {
    let open = |which: Which| -> Result<(Engine, Workspace)> {
        let mut engine = super::engine()?;
        engine.policy_file = which.file.or(which.policy);
        let workspace = engine.workspace(&super::working_folder()?, &[])?;
        Ok((engine, workspace))
    };
    match verb {
        Verb::Init { file, user, profile } => init::run(file, user, profile.as_deref(), output)?,
        Verb::Check(which) => {
            return open(which).and_then(|(engine, workspace)| check::check(&engine, workspace, output));
        }
        Verb::Show(which) => open(which).and_then(|(engine, workspace)| {
            show::show(&engine.policy_with_answers(&workspace, None)?, &workspace.places, output)
        })?,
        Verb::Learned(arguments) => return learned::run(arguments, output),
        Verb::Suggest(arguments) => return suggest::run(&arguments, output),
        Verb::Import(arguments) => return import::run(arguments, output),
        Verb::Hash(which) => {
            let hash = match which.file.as_ref().or(which.policy.as_ref()) {
                Some(file) => read_policy(file)?.hash,
                None => open(which).and_then(|(engine, workspace)| Ok(engine.policy(&workspace)?.hash))?,
            };
            output.print(&json!({ "hash": hash }), [hash.clone()])?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
