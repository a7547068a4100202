//! What is drawn from the verbs' definitions and the formats: man pages, completions and JSON Schemas.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;
use serde_json::json;

use super::Arguments;
use super::output::Output;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Policy,
    Request,
    Verdict,
}

pub fn schema(format: Format) -> Result<ExitCode> {
    let text = match format {
        Format::Policy => include_str!("../../../../schemas/policy.json"),
        Format::Request => include_str!("../../../../schemas/request.json"),
        Format::Verdict => include_str!("../../../../schemas/verdict.json"),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

pub fn completions(shell: Shell, output: Output) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "sayso", &mut script);
    match output.json {
        true => output.print(&json!({ "script": String::from_utf8(script)? }), [])?,
        false => io::stdout().write_all(&script)?,
    }
    Ok(ExitCode::SUCCESS)
}

pub fn man(folder: &Path, output: Output) -> Result<ExitCode> {
    let written =
        fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Arguments::command(), folder));
    written.with_context(|| format!("cannot write in {}", folder.display()))?;
    output.print(&json!({ "folder": folder }), [format!("The pages are in {}.", folder.display())])?;
    Ok(ExitCode::SUCCESS)
}
