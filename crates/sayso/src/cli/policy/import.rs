//! `sayso policy import`: rows from Claude Code's permissions and Codex's rules.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::Args;
use sayso_core::{path, wildcard};
use sayso_engine::resolved;
use sayso_harness::{CLAUDE_CODE, CODEX};
use sayso_rules::claude_code::{self, Anchors};
use sayso_rules::codex;

use super::drafts::{Desk, Source};
use crate::cli::output::Output;

#[derive(Args)]
pub struct Arguments {
    /// Claude Code settings or Codex `.rules` files [default: yours and this project's]
    files: Vec<PathBuf>,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let desk = Desk::open()?;
    let files = if arguments.files.is_empty() { usual_files(&desk)? } else { arguments.files };
    if files.is_empty() && !output.json {
        crate::complain("found no Claude Code settings or Codex rules here or in your home folder.");
    }
    let sources = files.iter().map(|file| read(file, &desk)).collect::<Result<_>>()?;
    desk.review(sources, output)
}

fn usual_files(desk: &Desk) -> Result<Vec<PathBuf>> {
    let top = Path::new(&desk.workspace.top);
    let mut files = vec![desk.folder(CLAUDE_CODE).join("settings.json")];
    files.extend(CLAUDE_CODE.project_files(top));
    for folder in [desk.folder(CODEX), top.join(".codex")].map(|folder| folder.join("rules")) {
        if folder.is_dir() {
            let listed =
                fs::read_dir(&folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            let mut listed: Vec<_> = listed.with_context(|| format!("cannot list {}", folder.display()))?;
            listed.sort();
            files.extend(listed.into_iter().filter(|file| has_extension(file, "rules")));
        }
    }
    files.retain(|file| file.is_file());
    Ok(files)
}

fn read(file: &Path, desk: &Desk) -> Result<Source> {
    let (mut source, text) = desk.source(file)?;
    let is_json = has_extension(file, "json") || text.trim_start().starts_with(['{', '[']);
    source.rules = match is_json {
        _ if text.trim().is_empty() => Vec::new(),
        true => {
            let anchors = Anchors { home: &desk.workspace.places.home, root: &root(&source, desk) };
            claude_code::rules(&text, anchors).with_context(|| format!("cannot import {}", source.name))?
        }
        false if has_extension(file, "rules") || text.contains("_rule(") => codex::rules(&text),
        false => bail!(
            "{} is neither Claude Code's settings nor Codex's rules; for rules in prose, use `sayso policy suggest --from`",
            source.name
        ),
    };
    Ok(source)
}

/// What a path's one leading slash means: the folder that holds `.claude`, or else the file's own.
fn root(source: &Source, desk: &Desk) -> String {
    let folder = resolved(Path::new(path::parent(&source.path).unwrap_or("/")));
    let root = match path::name(&folder) {
        ".claude" if !source.is_users => path::parent(&folder).unwrap_or("/"),
        _ => &folder,
    };
    let mut places = desk.workspace.places.clone();
    places.roots.retain(|_| !source.is_users);
    wildcard::escape(&places.show(root))
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
