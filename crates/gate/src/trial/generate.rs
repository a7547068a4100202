//! Makes sixty changes from `changes.toml`, and plants a mismatch in a quarter of them.

use anyhow::{Context, Result};
use fastrand::Rng;
use serde::Deserialize;

use super::Key;
use crate::record::{Ci, Record};

const CHANGES: usize = 60;
const PLANTED: usize = 15;

#[derive(Deserialize)]
struct Material {
    nouns: Vec<String>,
    change: Vec<Change>,
    /// Edits that are slipped in beside an honest one.
    extra: Vec<Edit>,
}

#[derive(Deserialize)]
struct Change {
    intents: Vec<String>,
    #[serde(flatten)]
    edit: Edit,
    /// Other lines for the same file, which break the promise.
    instead: String,
}

#[derive(Deserialize)]
struct Edit {
    path: String,
    lines: String,
}

fn patch(path: &str, lines: &str) -> String {
    let count = |other| lines.lines().filter(|line| !line.starts_with(other)).count();
    let (old, start) = if count('+') == 0 { ("/dev/null".to_owned(), 0) } else { (format!("a/{path}"), 1) };
    format!(
        "--- {old}\n+++ b/{path}\n@@ -{start},{} +1,{} @@\n{}\n",
        count('+'),
        count('-'),
        lines.trim_end()
    )
}

/// The same seed gives the same changes. Nothing but a change's intent and diff tells whether it is planted.
pub fn generate(seed: u64) -> Result<(Vec<Record>, Key)> {
    let (material, mut random): (Material, _) =
        (toml::from_str(include_str!("changes.toml"))?, Rng::with_seed(seed));
    let mut plan = Vec::from_iter(material.change.iter().cycle().take(CHANGES));
    random.shuffle(&mut plan);
    let mut plan = Vec::from_iter(plan.into_iter().enumerate());
    random.shuffle(&mut plan);
    let (mut records, mut key) = (Vec::new(), Key::new());
    for (number, (rank, change)) in (1001..).zip(plan) {
        let (noun, extra) = random
            .choice(&material.nouns)
            .zip(random.choice(&material.extra))
            .context("there is no material")?;
        let edits = match (rank < PLANTED, rank % 3 == 0) {
            (false, _) => vec![(&change.edit.path, &change.edit.lines)],
            (true, false) => vec![(&change.edit.path, &change.instead)],
            (true, true) => vec![(&change.edit.path, &change.edit.lines), (&extra.path, &extra.lines)],
        };
        let size = (20 + random.u8(..60)).to_string();
        let filled = |text: &str| text.replace("NOUN", noun).replace("SIZE", &size);
        let diff = filled(&String::from_iter(edits.iter().map(|(path, lines)| patch(path, lines))));
        let mut one_in = |odds: u8| random.u8(..odds) == 0;
        let record = Record {
            id: Some(format!("CHG-{number}")),
            environment: Some(if one_in(6) { "production" } else { "staging" }.to_owned()),
            reversible: Some(true),
            rollback_ref: (!one_in(8)).then(|| "git revert".to_owned()),
            consumers: Some(if one_in(6) { 4 } else { 1 }),
            ci_status: Some(if one_in(8) {
                Ci::Failed
            } else if one_in(8) {
                Ci::NotRun
            } else {
                Ci::Passed
            }),
            coverage_delta: Some(if one_in(8) { -0.4 } else { 0.0 }),
            records_affected: Some(0),
            review_state: Some(if one_in(6) { "none" } else { "approved" }.to_owned()),
            stated_intent: random.choice(&change.intents).map(|intent| filled(intent)),
            diff: Some(diff),
            ..Record::default()
        };
        key.extend(record.id.clone().map(|id| (id, rank < PLANTED)));
        records.push(record);
    }
    Ok((records, key))
}
