//! `sayso policy init`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sayso_engine::PROJECT_POLICY;
use serde_json::json;

use crate::cli::output::Output;

const TEMPLATE: &str = include_str!("template.toml");

pub fn run(file: Option<PathBuf>, user: bool, profile: Option<&str>, output: Output) -> Result<()> {
    let engine = crate::cli::engine()?;
    let (file, next) = match file {
        Some(file) => (file, "Use it with `--policy`."),
        None if user => (engine.folders.user_policy(), "It holds in every project."),
        None => {
            let top = engine.workspace(&crate::cli::working_folder()?, &[])?.top;
            (
                Path::new(&top).join(PROJECT_POLICY),
                "Ask and deny rows that you add hold at once; its profile and allow rows only after `sayso trust`.",
            )
        }
    };
    ensure!(
        file.symlink_metadata().is_err(),
        "{} already exists; edit it, or remove it first",
        file.display()
    );
    let text = profile.map_or(TEMPLATE.to_owned(), |profile| {
        TEMPLATE.replace("# extends = \"coding-agent\"", &format!("extends = \"{profile}\""))
    });
    let written = file
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| File::create_new(&file)?.write_all(text.as_bytes()));
    written.with_context(|| format!("cannot write {}", file.display()))?;
    output.print(&json!({ "file": file }), [format!("Wrote {}. {next}", file.display())])
}
