//! `sayso mcp`.

use std::path::PathBuf;
use std::process::{self, ExitCode};

use anyhow::{Result, ensure};
use clap::Args;
use jiff::Timestamp;
use sayso_engine::{Folders, read_policy, resolved};
use sayso_server::mcp::{Local, serve};

#[derive(Args)]
#[command(after_help = "Example:\n  claude mcp add sayso -- sayso mcp")]
pub struct Arguments {
    /// The folder that the agent works in [default: this one]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Decide and confine by this TOML or PBP policy instead of your own
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The agent session [default: a new one]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(Arguments { workspace, policy, session }: Arguments) -> Result<ExitCode> {
    let workspace = workspace.map_or_else(std::env::current_dir, std::path::absolute)?;
    ensure!(workspace.is_dir(), "--workspace {} is not a folder", workspace.display());
    policy.as_deref().map(read_policy).transpose()?;
    let session =
        session.unwrap_or_else(|| format!("mcp-{}-{}", Timestamp::now().as_millisecond(), process::id()));
    serve(Local { folders: Folders::from_environment()?, policy, workspace: resolved(&workspace), session })?;
    Ok(ExitCode::SUCCESS)
}
