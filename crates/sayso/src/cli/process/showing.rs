//! `sayso process show`.

use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use sayso_core::text::undisguised;
use sayso_engine::questions::with_action;
use sayso_process::data::{self, Data, RawValue};
use sayso_process::{Form, ITEM_SECTIONS, flattened, object};
use serde_json::Value;

use super::Desk;
use crate::cli::passed;

const PAUSE: Duration = Duration::from_millis(500);

#[derive(Args)]
#[command(after_help = "Example:\n  sayso process show RUN --follow")]
pub struct Showing {
    run: String,
    /// Print each change until it ends: exit 1 if it is rejected, failed or cancelled
    #[arg(long)]
    follow: bool,
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn list<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    value.get(key).and_then(Value::as_array).into_iter().flatten()
}

fn set_in(line: &str) -> String {
    format!("    {}", undisguised(line, usize::MAX))
}

/// What a question shows beside the run's record, and how to answer it.
fn asked(desk: &Desk, id: &str, assignee: &str) -> Result<Vec<String>> {
    let question = desk.records.pool.read(|database| database.question(id))?;
    let Some(matter) = question.map(with_action).transpose()?.flatten().and_then(|(_, action)| action.matter)
    else {
        return Ok(Vec::new());
    };
    let mut lines = vec![set_in(&matter.decide)];
    for section in matter.sections.iter().filter(|section| ITEM_SECTIONS.contains(&section.label.as_str())) {
        lines.push(set_in(&format!("{}:", section.label)));
        lines.extend(section.lines.iter().map(|line| set_in(&format!("  {line}"))));
    }
    lines.extend(matter.form.as_ref().map(|form| format!("    For {assignee}: {}", Form(form).command(id))));
    Ok(lines)
}

/// Each block is a heading with its lines.
fn blocks(desk: &Desk, raw: &RawValue, view: &Value) -> Result<Vec<Vec<String>>> {
    let [id, process, state, outcome, note] =
        ["/run/id", "/run/process", "/run/state", "/run/outcome", "/run/ended/note"]
            .map(|pointer| text(view, pointer));
    let recorded = |path: &[&str]| {
        let record = path.iter().try_fold(raw, |raw, key| data::member(raw, key));
        let lines = record.map(flattened).unwrap_or_default();
        Vec::from_iter(lines.iter().map(|line| set_in(line)))
    };
    let test = if text(view, "/run/mode") == "test" { ", as a test" } else { "" };
    let heading =
        format!("{id}  {process} version {}{test}", view.pointer("/run/version").unwrap_or(&Value::Null));
    let (questions, mut blocks) = (
        desk.records.pool.read(|database| database.questions_of_run(id))?,
        vec![[vec![heading], recorded(&["data", "inputs"])].concat()],
    );
    for step in list(view, "steps") {
        let (name, due) = (text(step, "/id"), text(step, "/due"));
        let due = match step.get("overdue").and_then(Value::as_bool) {
            Some(is_overdue) => format!(", {} {due:.19}Z", if is_overdue { "overdue since" } else { "due" }),
            None => String::new(),
        };
        let state = Some(text(step, "/state")).filter(|state| !state.is_empty()).unwrap_or("-");
        let mut block = [
            vec![format!("  {state:9} {name} ({}{due})", text(step, "/kind"))],
            recorded(&["data", "steps", name]),
        ]
        .concat();
        let item = list(view, "workItems").find(|item| text(item, "/stepId") == name);
        if let Some((item, (_, question))) = item.zip(questions.iter().find(|(step, _)| step == name)) {
            let assignee = [text(item, "/assignedTo/group"), text(item, "/assignedTo/person")].concat();
            block.extend(asked(desk, question, &assignee)?);
        }
        blocks.push(block);
    }
    let ending = [outcome, note].into_iter().filter(|part| !part.is_empty()).map(|part| format!(": {part}"));
    blocks.push(vec![format!("The run is {state}{}", String::from_iter(ending))]);
    Ok(blocks)
}

/// When it `follows`, only what has changed is printed again, or as JSON a view a line.
pub fn tell(desk: &Desk, mut raw: Data, follows: bool) -> Result<ExitCode> {
    let mut told = Vec::new();
    loop {
        let view: Value = serde_json::from_str(raw.get())?;
        let blocks = blocks(desk, &raw, &view)?;
        if blocks != told {
            desk.output
                .print(&raw, blocks.iter().filter(|block| !told.contains(*block)).flatten().cloned())?;
        }
        match (text(&view, "/run/state"), text(&view, "/run/outcome")) {
            _ if !follows => return Ok(ExitCode::SUCCESS),
            ("active" | "waiting", _) => thread::sleep(PAUSE),
            (_, outcome) => return Ok(passed(!["", "rejected", "failed"].contains(&outcome))),
        }
        told = blocks;
        raw = desk
            .call("get_run", &object! { "runId": view.pointer("/run/id").context("the run has no id")? })?;
    }
}

pub fn run(Showing { run, follow }: &Showing, desk: &Desk) -> Result<ExitCode> {
    tell(desk, desk.call("get_run", &object! { "runId": run })?, *follow)
}
