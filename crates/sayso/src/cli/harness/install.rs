//! `sayso install` and `sayso uninstall`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use sayso_harness::claude_code::{self, Change};
use serde_json::json;

use super::Harness;
use crate::cli::output::Output;

#[derive(Args)]
pub struct Arguments {
    harness: Harness,
    /// Change this settings file instead of your own
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

pub fn claude_folder(home: &Path) -> PathBuf {
    env::var_os("CLAUDE_CONFIG_DIR")
        .filter(|folder| !folder.is_empty())
        .map_or_else(|| home.join(".claude"), PathBuf::from)
}

impl Arguments {
    fn settings(&self) -> Result<PathBuf> {
        let Harness::ClaudeCode = self.harness;
        match &self.settings {
            Some(file) => Ok(std::path::absolute(file)?),
            None => Ok(claude_folder(&crate::cli::engine()?.folders.home).join("settings.json")),
        }
    }
}

pub fn install(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let (settings, program) =
        (arguments.settings()?, env::current_exe().context("cannot tell where sayso is")?);
    let change = claude_code::install(&settings, &program)?;
    let line = match change {
        Change::Unchanged => format!("Sayso's hook is already in {}.", settings.display()),
        _ => format!(
            "Sayso's hook is now in {}. It applies to Claude Code sessions that start from now on.",
            settings.display()
        ),
    };
    output.print(&json!({ "settings": settings, "program": program, "change": change }), [line])?;
    Ok(ExitCode::SUCCESS)
}

pub fn uninstall(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let settings = arguments.settings()?;
    let change = claude_code::uninstall(&settings)?;
    let line = match change {
        Change::Unchanged => format!("Sayso's hook was not in {}.", settings.display()),
        _ => format!("Sayso's hook is out of {}. The ledger and policies stay.", settings.display()),
    };
    output.print(&json!({ "settings": settings, "change": change }), [line])?;
    Ok(ExitCode::SUCCESS)
}
