//! The verbs that take a `PROCESS.md`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use sayso_core::text::count;
use sayso_engine::questions::person;
use sayso_process::{Document, Failure, Fault, MAX_BYTES, Map, Published};
use serde_json::{Value, json};

use super::{Desk, fields, groups};
use crate::cli::output::Output;
use crate::cli::passed;

const FILE: &str = "PROCESS.md";

#[derive(Args)]
#[command(after_help = "Example:\n  sayso process check examples/processes/refund-routing")]
pub struct Checking {
    /// The file, or its folder, which must then have the process's name
    path: PathBuf,
}

#[derive(Args)]
#[command(after_help = "Example:\n  sayso process map examples/processes/refund-routing")]
pub struct Mapping {
    /// A file or folder, or the name of a published process
    path: PathBuf,
}

#[derive(Args)]
struct Roles {
    /// Bind a role to a group or to one person; the role * is each that is left; can be repeated
    #[arg(long, value_name = "ROLE=GROUP", value_parser = binding)]
    role: Vec<(String, String)>,
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  sayso process import examples/processes/refund-routing --role support-lead=support"
)]
pub struct Importing {
    /// The file, or its folder
    path: PathBuf,
    #[command(flatten)]
    roles: Roles,
}

#[derive(Args)]
#[command(after_help = "Example:\n  sayso process publish refund-routing --role '*=people'")]
pub struct Publishing {
    /// The name of a draft, or a path with a slash or a dot in it, which is imported first
    name: String,
    #[command(flatten)]
    roles: Roles,
}

fn binding(text: &str) -> Result<(String, String)> {
    let (role, group) = fields::pair(text)?;
    Ok((role, groups::name(&group)?))
}

/// The file, and what it holds.
fn read(path: &Path) -> Result<(PathBuf, Result<Document, Vec<Fault>>)> {
    let (mut file, mut folder) = (path.to_owned(), None);
    if path.is_dir() {
        let mut names = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let other_case =
            names.find(|name| name.eq_ignore_ascii_case(FILE)).filter(|_| !path.join(FILE).exists());
        file.push(other_case.unwrap_or(FILE.into()));
        folder = path.canonicalize()?.file_name().map(|name| name.to_string_lossy().into_owned());
    }
    let bytes = super::read_up_to(MAX_BYTES, &file)?;
    Ok((file, Document::read(&bytes, folder.as_deref())))
}

fn placed(file: &Path, Fault { line, message }: &Fault) -> String {
    format!("{}:{line}: {message}", file.display())
}

fn valid(path: &Path) -> Result<Document> {
    let (file, read) = read(path)?;
    Ok(read.map_err(|faults| {
        Failure::invalid("the process is not valid").with(faults.iter().map(|fault| placed(&file, fault)))
    })?)
}

pub fn check(Checking { path }: &Checking, output: Output) -> Result<ExitCode> {
    let (file, read) = read(path)?;
    match &read {
        Ok(document) => output.print(
            &json!({ "valid": true, "faults": [], "name": document.name, "hash": document.hash, "roles": document.roles(), "requires": document.systems() }),
            [format!("{} is valid: {}, {}", document.name, count(document.steps.len(), "step"), document.hash)],
        ),
        Err(faults) => output.print(
            &json!({ "valid": false, "faults": Value::from_iter(faults.iter().map(|fault| json!({ "line": fault.line, "message": fault.message }))) }),
            faults.iter().map(|fault| placed(&file, fault)),
        ),
    }?;
    Ok(passed(read.is_ok()))
}

pub fn map(Mapping { path }: &Mapping, desk: impl Fn() -> Result<Desk>, output: Output) -> Result<ExitCode> {
    let map = match path.to_str().filter(|name| !path.exists() && !name.contains(['/', '.'])) {
        Some(name) => Map::of(&desk()?.processes.published(name, None)?.document),
        None => Map::of(&valid(path)?),
    };
    let mermaid = map.mermaid();
    output
        .print(&json!({ "nodes": map.nodes, "edges": map.edges, "mermaid": mermaid.join("\n") }), mermaid)?;
    Ok(ExitCode::SUCCESS)
}

fn described(published @ Published { document, version, roles }: &Published) -> Value {
    json!({
        "name": document.name, "version": Some(version).filter(|version| **version > 0), "hash": document.hash,
        "description": document.description, "roles": roles, "unbound": published.unbound(), "requires": document.systems(),
    })
}

fn staffed_groups(desk: &Desk) -> Result<HashSet<String>> {
    Ok(desk.records.pool.read(|database| database.staffed_groups())?)
}

fn details(published: &Published, staffed: &HashSet<String>) -> Vec<String> {
    let systems = published.document.systems();
    let mut lines = Vec::from_iter(
        (!systems.is_empty())
            .then(|| format!("  It needs these systems, which are not checked: {}", systems.join(", "))),
    );
    for (role, group) in &published.roles {
        let lack = if staffed.contains(group) { "" } else { ", in which nobody has a person's token yet" };
        lines.push(format!("  {role} is the group {group}{lack}"));
    }
    lines.extend(
        published.unbound().iter().map(|role| format!("  {role} is not bound: add --role {role}=GROUP")),
    );
    lines
}

pub fn import(Importing { path, roles }: &Importing, desk: &Desk) -> Result<ExitCode> {
    let draft = desk.processes.import(valid(path)?, &roles.role)?;
    let Document { name, hash, .. } = &draft.document;
    let lines = [
        vec![format!("Imported {name} as a draft, {hash}")],
        details(&draft, &staffed_groups(desk)?),
        vec![format!("`sayso process publish {name}` publishes it.")],
    ];
    desk.output.print(&described(&draft), lines.concat()).map(|()| ExitCode::SUCCESS)
}

pub fn publish(Publishing { name, roles }: &Publishing, desk: &Desk) -> Result<ExitCode> {
    ensure!(!name.is_empty(), "the name is empty");
    // A bare name is the draft that was looked at, even beside a folder of that name.
    let name = if name.contains(['/', '.']) {
        desk.processes.import(valid(name.as_ref())?, &roles.role)?.document.name
    } else {
        name.clone()
    };
    let (published, is_new) = desk.processes.publish(&name, &roles.role, &person())?;
    let verb = if is_new { "Published" } else { "Nothing has changed since" };
    let first = format!("{verb} {name} version {}, {}", published.version, published.document.hash);
    desk.output
        .print(&described(&published), [vec![first], details(&published, &staffed_groups(desk)?)].concat())
        .map(|()| ExitCode::SUCCESS)
}

pub fn list(desk: &Desk) -> Result<ExitCode> {
    let (all, staffed, mut lines) = (desk.processes.all()?, staffed_groups(desk)?, Vec::new());
    for published in &all {
        lines.push(format!(
            "{} version {}: {}",
            published.document.name,
            published.version,
            published.document.description.trim()
        ));
        lines.extend(details(published, &staffed));
    }
    lines.extend(all.is_empty().then(|| "No process is published.".to_owned()));
    desk.output
        .print(&Value::from_iter(all.iter().map(|published| described(published))), lines)
        .map(|()| ExitCode::SUCCESS)
}
