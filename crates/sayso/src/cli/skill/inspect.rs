//! `sayso skill inspect`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::Args;
use sayso_core::text::undisguised;
use sayso_engine::Engine;
use sayso_engine::describe::row_json;
use sayso_engine::skills::{Inspection, Skill, Standing, Step};
use serde_json::{Value, json};

use super::{Hashed, in_words};
use crate::cli::output::Output;
use crate::cli::policy::show::row_lines;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso skill inspect ~/.claude/skills/pdf-tools")]
pub struct Arguments {
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Only read the commands in SKILL.md, and rehearse nothing
    #[arg(long)]
    no_rehearsal: bool,
}

pub fn run(engine: &Engine, arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let Hashed { skill, folder, hash } = Hashed::open(engine, &arguments.folder)?;
    if let Some(fault) = skill.fault.as_ref().filter(|_| skill.standing != Standing::Accepted) {
        bail!("{fault}. Until that is mended, the skill may only read the workspace and its own folder");
    }
    let (found, rows) = (examine(engine, &skill, !arguments.no_rehearsal)?, skill.rows());
    let mut report = json!({
        "name": skill.name, "folder": folder, "hash": hash, "standing": skill.standing,
        "policy": skill.policy.as_ref().map(|sheet| &sheet.hash), "rows": Value::from_iter(rows.iter().map(row_json)),
    });
    if let (Value::Object(fields), Value::Object(more)) = (&mut report, json!(found)) {
        fields.extend(more);
    }
    let mut lines = vec![
        format!("{}  {hash}", skill.name),
        format!("{folder}: {}", in_words(skill.standing)),
        String::new(),
        "Rows".to_owned(),
    ];
    lines.extend(rows.iter().flat_map(row_lines));
    lines.extend(findings(&found));
    lines.push(String::new());
    lines.push(
        if found.delta.is_empty() {
            "It attempted nothing beyond its rows."
        } else {
            "Attempted, and not declared"
        }
        .to_owned(),
    );
    lines.extend(found.delta.iter().map(|attempt| {
        format!("  {}", undisguised(attempt.rsplit_once(": ").map_or(attempt, |(what, _)| what), 300))
    }));
    output.print(&report, lines)?;
    ensure!(
        found.unexamined.is_empty() || !found.delta.is_empty(),
        "not all of the skill could be examined: {}",
        found.unexamined.join("; ")
    );
    Ok(crate::cli::passed(found.delta.is_empty()))
}

/// Inspects it in this workspace, or in an empty one where there is none but the skill itself.
pub(super) fn examine(engine: &Engine, skill: &Skill, rehearses: bool) -> Result<Inspection> {
    let (here, empty) = (engine.workspace(&crate::cli::working_folder()?, &[])?, tempfile::tempdir()?);
    let is_place = |place: &String| *place == here.top;
    let is_usable = here.places.roots.iter().any(is_place)
        && !here.places.temporary.iter().any(is_place)
        && skill.folder.as_ref().is_none_or(|folder| !sayso_core::path::is_within(&here.top, folder));
    let workspace = if is_usable { here } else { engine.workspace(&empty.path().to_string_lossy(), &[])? };
    Ok(engine.inspect(skill, &workspace, rehearses)?)
}

pub(super) fn findings(found: &Inspection) -> Vec<String> {
    let mut lines = Vec::new();
    for (title, steps) in
        [("Commands in SKILL.md", &found.commands), ("Scripts, rehearsed with no arguments", &found.scripts)]
    {
        lines.extend([String::new(), title.to_owned()].into_iter().filter(|_| !steps.is_empty()));
        lines.extend(steps.iter().flat_map(step_lines));
    }
    lines.extend(found.unexamined.iter().map(|what| format!("  not examined: {what}")));
    lines
}

fn step_lines(step: &Step) -> Vec<String> {
    let mark = if step.delta.is_empty() { ' ' } else { '!' };
    let mut lines = match step.line {
        Some(line) => {
            let title = format!("{mark} line {line}{}", if step.inline { ", run when it loads" } else { "" });
            [title]
                .into_iter()
                .chain(step.command.lines().map(|text| format!("    | {}", undisguised(text, 300))))
                .collect()
        }
        None => vec![format!("{mark} {}", undisguised(&step.file, 200))],
    };
    let failed = step
        .exit_code
        .filter(|code| *code != 0)
        .map(|code| format!("; it ended with {code}, so a real run may do more"));
    lines.push(format!("    {}{}", step.summary, failed.unwrap_or_default()));
    lines
}
