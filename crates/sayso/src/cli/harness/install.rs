//! `sayso install` and `sayso uninstall`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use sayso_harness::{ALL, Change, Mode};
use serde_json::{Value, json};

use super::Named;
use crate::cli::output::Output;

#[derive(Args)]
pub struct Target {
    /// Without a name, every harness that is present
    #[arg(value_parser = super::harness_names())]
    harness: Option<Named>,
    /// Change this settings file instead of your own
    #[arg(long, value_name = "FILE", requires = "harness")]
    settings: Option<PathBuf>,
}

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Only record verdicts, and change nothing that the agent does
    #[arg(long)]
    watch: bool,
}

/// What happened to one harness, for a program and for a person.
type Report = (Value, String);

pub fn install(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let program = env::current_exe().context("cannot tell where sayso is")?;
    let mode = if arguments.watch { Mode::Watch } else { Mode::Enforce };
    arguments.target.for_each(output, |harness, settings| {
        let change = harness.hooks().install(settings, &program, mode)?;
        let (file, title) = (settings.display(), harness.title());
        let mut line = match change {
            Change::Unchanged => format!("Sayso's hook is already in {file}."),
            _ => format!("Sayso's hook is now in {file}. It applies to {title} sessions that start from now on."),
        };
        let watching = arguments.watch.then_some("It only watches: install it again without --watch to enforce.");
        let remark = harness.remark().filter(|_| change != Change::Unchanged);
        line.extend(remark.into_iter().chain(watching).flat_map(|sentence| [" ", sentence]));
        let name = harness.name();
        Ok((json!({ "harness": name, "settings": settings, "program": program, "change": change, "mode": mode }), line))
    })
}

pub fn uninstall(target: &Target, output: Output) -> Result<ExitCode> {
    target.for_each(output, |harness, settings| {
        let change = harness.hooks().uninstall(settings)?;
        let line = match change {
            Change::Unchanged => format!("Sayso's hook was not in {}.", settings.display()),
            _ => format!("Sayso's hook is out of {}. The ledger and policies stay.", settings.display()),
        };
        Ok((json!({ "harness": harness.name(), "settings": settings, "change": change }), line))
    })
}

impl Target {
    fn for_each(&self, output: Output, work: impl Fn(Named, &Path) -> Result<Report>) -> Result<ExitCode> {
        let Some(harness) = self.harness else { return for_all_present(output, work) };
        let settings = match &self.settings {
            Some(file) => std::path::absolute(file)?,
            None => harness.user_file(&crate::cli::engine()?.folders.home),
        };
        let (report, line) = work(harness, &settings)?;
        output.print(&report, [line])?;
        Ok(ExitCode::SUCCESS)
    }
}

/// One harness's broken settings do not keep the others waiting.
fn for_all_present(output: Output, work: impl Fn(Named, &Path) -> Result<Report>) -> Result<ExitCode> {
    let home = crate::cli::engine()?.folders.home;
    let present = Vec::from_iter(ALL.into_iter().filter(|harness| harness.is_present(&home)));
    ensure!(
        !present.is_empty(),
        "no harness has settings in your home folder or a program on your PATH; name one of {}",
        ALL.map(|harness| harness.name()).join(", ")
    );
    let (mut reports, mut lines, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for harness in present {
        match work(harness, &harness.user_file(&home)) {
            Ok((report, line)) => {
                reports.push(report);
                lines.push(line);
            }
            Err(error) => {
                reports.push(json!({ "harness": harness.name(), "error": format!("{error:#}") }));
                failures.push(format!("{}: {error:#}", harness.name()));
            }
        }
    }
    output.print(&json!({ "harnesses": reports }), lines)?;
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(ExitCode::SUCCESS)
}
