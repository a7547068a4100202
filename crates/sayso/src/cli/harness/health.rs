//! What `sayso doctor` finds about each harness's hook.

use std::path::Path;

use anyhow::ensure;
use sayso_engine::Engine;
use sayso_harness::claude_code;

use super::install::claude_folder;
use crate::cli::doctor::{Finding, Status};

pub fn findings(engine: &Engine, here: &str) -> Vec<(&'static str, Finding)> {
    vec![("claude-code", claude(engine, here))]
}

fn claude(engine: &Engine, here: &str) -> Finding {
    let top = engine.workspace(here, &[])?.top;
    let in_project =
        ["settings.json", "settings.local.json"].map(|name| Path::new(&top).join(".claude").join(name));
    let mut installed = None;
    for file in [claude_folder(&engine.folders.home).join("settings.json")].into_iter().chain(in_project) {
        let status = claude_code::status(&file)?;
        ensure!(
            !status.hooks_disabled,
            "{} sets disableAllHooks, so Sayso never runs; remove that key",
            file.display()
        );
        let Some(program) = status.program else { continue };
        let mend = "run `sayso install claude-code` again";
        ensure!(
            program.is_file() || program.is_relative(),
            "the hook in {} runs {}, which is gone; {mend}",
            file.display(),
            program.display()
        );
        ensure!(
            status.blocks_on_failure,
            "the hook in {} lets commands run when it fails; {mend}",
            file.display()
        );
        ensure!(status.covers_every_tool, "the hook in {} does not see every tool; {mend}", file.display());
        let detail = format!("the hook in {} runs {}", file.display(), program.display());
        installed.get_or_insert(match status.sees_calls_finish {
            true => (Status::Ok, detail),
            false => {
                (Status::Note, format!("{detail}, but undo cannot tell when a call has finished; {mend}"))
            }
        });
    }
    Ok(installed
        .unwrap_or((Status::Note, "the hook is not installed; run `sayso install claude-code`".to_owned())))
}
