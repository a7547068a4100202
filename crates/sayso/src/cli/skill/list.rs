//! `sayso skill list`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use sayso_core::text::{count, undisguised};
use sayso_engine::skills::{Reputation, Standing};
use sayso_engine::{Engine, resolved};
use sayso_harness::skills::{nested_shelves, shelves};
use sayso_skill::find::{folders_below, skills_under};
use serde::Serialize;

use crate::cli::output::Output;

#[derive(Serialize)]
struct Listed {
    name: String,
    folder: String,
    harnesses: BTreeSet<&'static str>,
    standing: Standing,
    fault: Option<String>,
    /// Under its present hash, in this folder or another.
    #[serde(flatten)]
    reputation: Reputation,
    /// Under the other hashes that its folder has had.
    earlier: Vec<Reputation>,
}

pub fn run(engine: &Engine, output: Output) -> Result<ExitCode> {
    let here = crate::cli::working_folder()?;
    let (workspace, past) = (engine.workspace(&here, &[])?, engine.reputations()?);
    let seen = engine.seen_skills()?.into_iter().filter(|folder| Path::new(folder).is_dir());
    let mut folders: BTreeMap<String, BTreeSet<&str>> =
        seen.map(|folder| (folder, BTreeSet::new())).collect();
    let subfolders =
        workspace.places.roots.first().map(|root| folders_below(root.as_ref())).unwrap_or_default();
    for harness in sayso_harness::ALL {
        let nested = nested_shelves(harness, &subfolders);
        for shelf in shelves(harness, &engine.folders.home, &[here.as_ref()]).into_iter().chain(nested) {
            for folder in skills_under(&shelf.folder) {
                folders.entry(resolved(&folder)).or_default().insert(harness.name());
            }
        }
    }
    let mut skills = Vec::new();
    for (folder, harnesses) in folders {
        let skill = engine.look_at_skill(folder.as_ref())?;
        let is_here = |past: &Reputation| past.folder.as_ref() == Some(&folder);
        let mut reputation = Reputation { hash: skill.hash.clone(), ..Reputation::default() };
        for same in
            past.iter().filter(|past| past.hash == skill.hash && (past.hash.is_some() || is_here(past)))
        {
            reputation.inside += same.inside;
            reputation.outside += same.outside;
            reputation.wanted.extend(same.wanted.iter().cloned());
            reputation.left_out.extend(same.left_out.iter().cloned());
        }
        let earlier = past.iter().filter(|past| is_here(past) && past.hash != skill.hash).cloned().collect();
        skills.push(Listed {
            name: skill.name,
            folder,
            harnesses,
            standing: skill.standing,
            fault: skill.fault,
            reputation,
            earlier,
        });
    }
    skills.sort_by(|a, b| a.name.cmp(&b.name));
    let none = skills.is_empty().then(|| "No harness has a skill here.".to_owned());
    output.print(
        &skills,
        skills.iter().flat_map(|skill| lines(skill, &workspace.places.show(&skill.folder))).chain(none),
    )?;
    Ok(ExitCode::SUCCESS)
}

fn lines(skill: &Listed, folder: &str) -> Vec<String> {
    let harnesses = Vec::from_iter(skill.harnesses.iter().copied()).join(", ");
    let harnesses = if harnesses.is_empty() { harnesses } else { format!("  ({harnesses})") };
    let record = |Reputation { hash, inside, outside, .. }: &Reputation| {
        let hash = hash.as_deref().and_then(|hash| hash.get(..19)).unwrap_or("no hash");
        format!(
            "  {hash}  {} inside its rows, {} outside",
            count(*inside as usize, "action"),
            count(*outside as usize, "attempt")
        )
    };
    let mut lines = vec![
        format!("{}  {}{harnesses}", undisguised(&skill.name, 100), undisguised(folder, 300)),
        format!("{}; {}", record(&skill.reputation), super::in_words(skill.standing)),
    ];
    let refused = Vec::from_iter(
        skill
            .reputation
            .left_out
            .iter()
            .chain(&skill.reputation.wanted)
            .map(|row| row.trim_start_matches("allow ")),
    );
    lines.extend(
        (!refused.is_empty()).then(|| format!("    refused: {}", undisguised(&refused.join(", "), 300))),
    );
    lines.extend(skill.fault.iter().map(|fault| format!("    {fault}")));
    lines.extend(skill.earlier.iter().map(|earlier| record(earlier) + "; an earlier version"));
    lines
}
