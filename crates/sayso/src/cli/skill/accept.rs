//! `sayso skill accept`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use sayso_core::needs;
use sayso_core::policy::{Sheet, skill_pattern_fault};
use sayso_core::text::undisguised;
use sayso_engine::describe::row_json;
use sayso_engine::skills::Standing;
use sayso_engine::{Engine, policy_bytes};
use sayso_ledger::Attached;
use serde_json::{Value, json};

use super::draft::Draft;
use super::{Hashed, inspect};
use crate::cli::output::Output;
use crate::cli::policy::show::row_lines;
use crate::cli::{passed, terminal};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  sayso skill accept ~/.claude/skills/pdf-tools\n  sayso skill accept ~/.claude/skills/pdf-tools --allow 'write out/'"
)]
pub struct Arguments {
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Add a row, as 'OP TARGET'; can be repeated
    #[arg(long, value_name = "ROW")]
    allow: Vec<String>,
    /// Attach a copy of this TOML or PBP policy, in place of the skill's own
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Hold it to your own policy alone
    #[arg(long, conflicts_with_all = ["allow", "policy"])]
    all: bool,
    /// Take the drafted rows without being asked
    #[arg(long, short, conflicts_with_all = ["allow", "policy", "all"])]
    yes: bool,
    /// Take back its acceptance, and the rows that were attached to it
    #[arg(long, conflicts_with_all = ["allow", "policy", "all", "yes"])]
    revoke: bool,
}

pub fn run(engine: &Engine, arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let hashed @ Hashed { skill, folder, hash } = &Hashed::open(engine, &arguments.folder)?;
    if arguments.revoke {
        engine.revoke_skill(folder, hash)?;
        let standing = engine.look_at_skill(folder.as_ref())?.standing;
        output.print(
            &json!({ "name": skill.name, "hash": hash, "standing": standing }),
            [format!("{}: {}.", skill.name, super::in_words(standing))],
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(
        arguments.allow.is_empty() || skill.standing != Standing::Changed,
        "{} has changed, so its own rows may be new too. Look at it with `sayso skill inspect`, and accept it without --allow first",
        skill.name
    );
    skill.fault.iter().for_each(|fault| crate::complain(fault));
    let mut attached = engine.attached_so_far(skill)?;
    if let Some(file) = &arguments.policy {
        let bytes = policy_bytes(file)?;
        Sheet::read_skills(&file.to_string_lossy(), &bytes)?;
        attached = Attached { policy: Some(String::from_utf8(bytes)?), ..Attached::default() };
    }
    for row in &arguments.allow {
        let row = checked(row)?;
        attached.all = false;
        attached.rows.extend((!attached.rows.contains(&row)).then_some(row));
    }
    attached.all |= arguments.all;
    let has_rows =
        skill.policy.is_some() || attached.policy.is_some() || attached.all || !arguments.allow.is_empty();
    if !has_rows {
        let Some(reviewed) = review(engine, hashed, attached, arguments.yes, output)? else {
            return Ok(passed(false));
        };
        attached = reviewed;
    }
    engine.accept_skill(folder, hash, attached)?;

    let rows = engine.look_at_skill(folder.as_ref())?.rows();
    let title = format!(
        "Accepted {} as {hash}, until its folder changes. Your own policy still holds above these rows:",
        skill.name
    );
    let report = json!({ "name": skill.name, "folder": folder, "hash": hash, "accepted": true, "rows": Value::from_iter(rows.iter().map(row_json)) });
    output.print(&report, [title].into_iter().chain(rows.iter().flat_map(row_lines)))?;
    Ok(ExitCode::SUCCESS)
}

fn checked(typed: &str) -> Result<String> {
    let row = format!("allow {}", typed.trim().trim_start_matches("allow "));
    let (op, pattern) = needs::split(&row)
        .with_context(|| format!("`{typed}` is not a row; write `OP TARGET`, as in `write out/`"))?;
    if let Some((problem, mend)) = skill_pattern_fault(op, pattern) {
        bail!("`{pattern}` {problem}; {mend}");
    }
    Ok(row)
}

/// Shows what the skill does and the rows drafted from that. `None` if the person does not take them.
fn review(
    engine: &Engine,
    hashed: &Hashed,
    so_far: Attached,
    is_agreed: bool,
    output: Output,
) -> Result<Option<Attached>> {
    let draft = Draft::of(engine, hashed, &so_far.rows)?;
    let mut lines =
        vec![format!("{} has no usable policy. Its folder is {}.", hashed.skill.name, hashed.folder)];
    lines.extend(inspect::findings(&draft.found));
    lines.extend([String::new(), "Drafted from that, and from what it has been refused so far".to_owned()]);
    lines.extend(draft.rows.iter().map(|row| format!("  {}", undisguised(row, 300))));
    lines.extend(draft.left_out_lines().chain([String::new()]));
    let drafted = Attached {
        rows: draft.rows.iter().filter(|row| *row != "allow read .").cloned().collect(),
        ..so_far
    };
    if is_agreed {
        lines.retain(|_| !output.json);
        return Output { json: false }.print(&(), lines).map(|()| Some(drafted));
    }
    if !terminal::is_present() {
        lines.push("Nothing was accepted. Run this at a terminal, or with --yes.".to_owned());
        return output
            .print(&json!({ "accepted": false, "rows": draft.rows, "left_out": draft.left_out }), lines)
            .map(|()| None);
    }
    ensure!(!output.json, "a review needs no --json; leave it out, or add --yes");
    output.print(&(), lines)?;
    let reply =
        terminal::ask("Give it these rows (or type all, to hold it to your own policy alone)? [y/N] ")?;
    Ok(match reply.unwrap_or_default().to_lowercase().as_str() {
        "y" | "yes" => Some(drafted),
        "all" => Some(Attached { all: true, ..Attached::default() }),
        _ => None,
    })
}
