//! `sayso policy check`: decides each row's examples.

use std::process::ExitCode;

use anyhow::Result;
use sayso_core::policy::{Origin, Policy, Row, Sheet};
use sayso_core::text::count;
use sayso_core::{Decision, Rehearse, Request, Verdict};
use sayso_engine::{Engine, Workspace, organisation};
use serde_json::json;

use crate::cli::output::Output;

pub fn check(engine: &Engine, mut workspace: Workspace, output: Output) -> Result<ExitCode> {
    let untrusted = as_if_trusted(engine, &mut workspace)?;
    let policy = engine.policy(&workspace)?;
    let files: Vec<&Sheet> = policy.own.iter().filter(|sheet| sheet.origin != Origin::Profile).collect();
    let (mut failures, mut examples) = (Vec::new(), 0);
    for (sheet, row) in files.iter().flat_map(|sheet| sheet.rows.iter().map(move |row| (sheet, row))) {
        for example in &row.examples {
            examples += 1;
            let verdict = decide(engine, &workspace, &policy, example)?;
            if !shows(row, &verdict) {
                let (file, line, wanted) = (&sheet.name, row.line.unwrap_or(1), row.decision.as_str());
                let found =
                    format!("{} by `{}` ({})", verdict.decision.as_str(), verdict.row, verdict.summary);
                failures.push(format!("{file}:{line}: `{example}` should be {wanted} by this row, but is {found}; mend the row or the example"));
            }
        }
    }
    let names: Vec<&str> = files.iter().map(|sheet| sheet.name.as_str()).collect();
    let mut lines = failures.clone();
    if failures.is_empty() {
        let subject = if names.is_empty() {
            "no policy file, so the coding-agent profile holds".to_owned()
        } else {
            names.join(", ")
        };
        lines.push(format!("ok: {subject}; {} passed", count(examples, "example")));
    }
    lines.extend(untrusted.iter().map(|sheet| {
        format!("{} is not trusted, so it can only narrow. `sayso trust` lets it widen.", sheet.name)
    }));
    output.print(
        &json!({ "ok": failures.is_empty(), "files": names, "examples": examples, "failures": failures }),
        lines,
    )?;
    Ok(crate::cli::passed(failures.is_empty()))
}

/// The project's file, while it is only a ceiling.
pub fn untrusted(policy: &Policy) -> Option<&Sheet> {
    policy.ceilings.iter().find(|sheet| sheet.origin != Origin::Profile && sheet.name != organisation::NAME)
}

/// A project's examples are checked as they would hold once it is trusted. Gives its file if that is not yet.
pub fn as_if_trusted(engine: &Engine, workspace: &mut Workspace) -> Result<Option<Sheet>> {
    let untrusted = untrusted(&engine.policy(workspace)?).filter(|_| engine.policy_file.is_none()).cloned();
    workspace.project.trusted.extend(untrusted.iter().map(|sheet| sheet.hash.clone()));
    Ok(untrusted)
}

/// An example is never rehearsed: a project that is not trusted may have written it.
pub fn decide(engine: &Engine, workspace: &Workspace, policy: &Policy, example: &str) -> Result<Verdict> {
    let mut request = Request::bash(example, &workspace.top);
    request.rehearse = Rehearse::Never;
    Ok(engine.judge(&request, workspace, policy, None, None)?.verdict)
}

/// Whether a verdict is `row`'s answer, by that row.
pub fn shows(row: &Row, verdict: &Verdict) -> bool {
    verdict.decision == row.decision
        && (row.decision == Decision::Allow || verdict.facts.effects.iter().any(|fact| fact.row == row.id))
}
