//! The narrowest rows for a skill, and `sayso skill init`, which writes them down.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use sayso_core::policy::skill_pattern_fault;
use sayso_core::text::printable;
use sayso_core::{Op, needs, path};
use sayso_engine::Engine;
use sayso_engine::skills::{Inspection, POLICY, Skill, Standing, is_policy};
use sayso_ledger::Attached;
use sayso_skill::{Listing, Manifest};
use serde_json::json;

use super::{Hashed, inspect};
use crate::cli::output::Output;

#[derive(Args)]
#[command(after_help = "Example:\n  sayso skill init skills/pdf-tools")]
pub struct Arguments {
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Replace the policy.toml that is there
    #[arg(long)]
    force: bool,
}

pub(super) struct Draft {
    /// Each as `allow OP TARGET`.
    pub rows: Vec<String>,
    pub left_out: Vec<String>,
    pub found: Inspection,
}

impl Draft {
    /// From an inspection under no rows, and from what the skill has been refused in real sessions.
    pub fn of(engine: &Engine, Hashed { skill, hash, .. }: &Hashed, earlier: &[String]) -> Result<Self> {
        let found = inspect::examine(
            engine,
            &Skill { policy: None, attached: Attached::default(), ..skill.clone() },
            true,
        )?;
        let (mut wanted, mut left_out) = (found.wanted.clone(), found.left_out.clone());
        for past in engine.reputations()?.into_iter().filter(|past| past.hash.as_ref() == Some(hash)) {
            wanted.extend(past.wanted);
            left_out.extend(past.left_out);
        }
        wanted.extend(earlier.iter().cloned().chain(["allow read .".to_owned()]));
        Ok(Self { left_out: narrowest(&(&left_out - &wanted)), rows: narrowest(&wanted), found })
    }

    fn toml(&self) -> String {
        let mut lines = vec!["version = 1".to_owned(), String::new(), "[[allow]]".to_owned()];
        for op in Op::ALL {
            let patterns = self.rows.iter().filter_map(|row| needs::split(row)).filter(|(own, _)| *own == op);
            let patterns: Vec<&str> = patterns.map(|(_, pattern)| pattern).collect();
            lines.extend(
                (!patterns.is_empty()).then(|| format!("{} = {}", op.as_str(), toml::Value::from(patterns))),
            );
        }
        lines.extend(
            self.left_out_lines().map(|line| if line.is_empty() { line } else { format!("# {line}") }),
        );
        lines.join("\n") + "\n"
    }

    pub fn left_out_lines(&self) -> impl Iterator<Item = String> {
        let title = [
            String::new(),
            "It also attempts these. They are secret, guarded or denied, so the draft leaves them out:"
                .to_owned(),
        ];
        let rows =
            self.left_out.iter().map(|row| format!("  {}", printable(row.trim_start_matches("allow "), 300)));
        title.into_iter().filter(|_| !self.left_out.is_empty()).chain(rows)
    }
}

/// Drops the rows that another covers, and those that no policy could hold.
fn narrowest(rows: &BTreeSet<String>) -> Vec<String> {
    let split: Vec<(Op, &str)> = rows.iter().filter_map(|row| needs::split(row)).collect();
    let is_covered = |op: Op, pattern: &str| {
        let covers = |wider: &str| match wider {
            "." => !pattern.starts_with(['/', '~', '$']) && (op != Op::Read || pattern.ends_with('/')),
            _ => wider.ends_with('/') && path::is_within(pattern, wider.trim_end_matches('/')),
        };
        op.is_path() && split.iter().any(|(own, wider)| *own == op && *wider != pattern && covers(wider))
    };
    let kept = split
        .iter()
        .filter(|(op, pattern)| !is_covered(*op, pattern) && skill_pattern_fault(*op, pattern).is_none());
    kept.map(|(op, pattern)| format!("allow {} {pattern}", op.as_str())).collect()
}

pub fn init(engine: &Engine, arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let hashed = Hashed::open(engine, &arguments.folder)?;
    let (folder, file) = (Path::new(&hashed.folder), Path::new(&hashed.folder).join(POLICY));
    Manifest::of_skill(folder)?;
    if let Some(other) = Listing::of(folder)?.paths().find(|name| is_policy(name) && *name != POLICY) {
        bail!("{} already has {other}, and a skill has one policy; remove it first", folder.display());
    }
    ensure!(
        arguments.force || file.symlink_metadata().is_err(),
        "{} exists; --force replaces it",
        file.display()
    );
    let draft = Draft::of(engine, &hashed, &[])?;
    let text = draft.toml();
    // The old one may be a link to another of the skill's files.
    fs::remove_file(&file).ok();
    fs::write(&file, &text).with_context(|| format!("cannot write {}", file.display()))?;
    draft.found.unexamined.iter().for_each(|what| crate::complain(&format!("not examined: {what}")));

    let now = engine.look_at_skill(folder)?;
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    lines.extend([
        String::new(),
        format!("Wrote {}. Read it: it declares whatever the skill attempts.", file.display()),
    ]);
    lines.extend((now.standing == Standing::Changed).then(|| {
        "That changed the skill's hash, so its rows hold once you run `sayso skill accept` on it.".to_owned()
    }));
    output.print(
        &json!({ "file": file, "hash": now.hash, "rows": draft.rows, "left_out": draft.left_out }),
        lines,
    )?;
    Ok(ExitCode::SUCCESS)
}
