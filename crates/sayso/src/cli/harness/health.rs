//! What `sayso doctor` finds about each harness's hook.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use sayso_engine::Engine;
use sayso_harness::{ALL, CLAUDE_CODE, Mode};

use super::Named;
use crate::cli::doctor::{Finding, Status};

/// A finding for Claude Code, and for each other harness that is present or has the hook.
pub fn findings(engine: &Engine, here: &str) -> Vec<(&'static str, Finding)> {
    // The check of the workspace reports its own fault.
    let project =
        PathBuf::from(engine.workspace(here, &[]).map_or(here.to_owned(), |workspace| workspace.top));
    let findings = ALL.into_iter().filter_map(|harness| {
        let patient = Patient { harness, home: &engine.folders.home, project: &project };
        Some((harness.name(), patient.finding()?))
    });
    findings.collect()
}

struct Patient<'a> {
    harness: Named,
    home: &'a Path,
    project: &'a Path,
}

impl Patient<'_> {
    fn finding(&self) -> Option<Finding> {
        let (harness, name) = (self.harness, self.harness.name());
        let files = Vec::from_iter(
            [harness.user_file(self.home)].into_iter().chain(harness.project_files(self.project)),
        );
        let absent = Ok((Status::Note, format!("the hook is not installed; run `sayso install {name}`")));
        let names_sayso =
            |file: &PathBuf| fs::read(file).is_ok_and(|bytes| bytes.windows(5).any(|word| word == b"sayso"));
        // Faults in the settings of a harness that was never hooked are not Sayso's to report.
        if name != CLAUDE_CODE.name() && !files.iter().any(names_sayso) {
            return harness.is_present(self.home).then_some(absent);
        }
        let found = files.iter().map(|file| self.examine(file)).collect::<Result<Vec<_>>>();
        Some(found.and_then(|found| found.into_iter().flatten().next().map_or(absent, Ok)))
    }

    fn examine(&self, file: &Path) -> Result<Option<(Status, String)>> {
        let Self { harness, home, project } = *self;
        let status = harness.hooks().status(file)?;
        if (status.is_some() || harness.name() == CLAUDE_CODE.name())
            && let Some(cause) = harness.switched_off(file, home, project)?
        {
            bail!("{cause}");
        }
        let Some(status) = status else { return Ok(None) };
        let (hook, program) = (format!("the hook in {}", file.display()), status.program.display());
        let flag = if status.mode == Mode::Watch { " --watch" } else { "" };
        let mend = format!("run `sayso install {}{flag}` again", harness.name());
        ensure!(status.has_program(), "{hook} runs {program}, which is gone or cannot be run; {mend}");
        ensure!(
            status.blocks_on_failure || status.mode == Mode::Watch,
            "{hook} lets commands run when it fails or is slow; {mend}"
        );
        ensure!(status.covers_every_tool, "{hook} does not see every tool; {mend}");
        let detail = format!("{hook} runs {program}");
        Ok(Some(match harness.bars_rewrites(home, project) {
            _ if status.mode == Mode::Watch => (
                Status::Note,
                format!("{detail}, but only watches; `sayso install {}` makes it enforce", harness.name()),
            ),
            _ if !status.sees_endings => (
                Status::Note,
                format!("{detail}, but misses events that undo, skills or the workspace rest on; {mend}"),
            ),
            Some(cause) => (Status::Ok, format!("{detail}; commands are not confined: {cause}")),
            None => (Status::Ok, detail),
        }))
    }
}
