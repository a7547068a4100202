//! Measures a model as a reader of changes, against a key that it is never shown.

mod generate;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use sayso_advisor::Advisor;
use serde::Serialize;

pub use self::generate::generate;
use crate::{Gate, Record, reading};

/// By id, whether the change's intent and diff disagree.
pub type Key = BTreeMap<String, bool>;

#[derive(Default, Serialize)]
pub struct Score {
    pub model: String,
    pub standards: u32,
    pub changes: usize,
    /// Absent where nothing was flagged, or nothing planted.
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub caught: Vec<String>,
    pub missed: Vec<String>,
    pub false_alarms: Vec<String>,
    /// The cause for each that got no note. Those count as not flagged.
    pub unread: BTreeMap<String, String>,
}

/// `progress` is told how many have been read.
pub fn score(
    gate: &Gate,
    advisor: &Advisor,
    records: Vec<Record>,
    key: &Key,
    progress: impl Fn(usize),
) -> Result<Score> {
    let case = |record: Record| {
        let id = record.id.clone().unwrap_or_default();
        let is_planted = *key.get(&id).with_context(|| format!("the key does not list `{id}`"))?;
        Ok((reading::projection(&gate.proposal(record).with_context(|| id.clone())?), id, is_planted))
    };
    let cases = records.into_iter().map(case).collect::<Result<Vec<_>>>()?;
    let mut score = Score {
        model: advisor.model().to_owned(),
        standards: reading::standards_version(),
        ..Score::default()
    };
    for (projection, id, is_planted) in cases {
        let note = reading::read(advisor, &projection)
            .map_err(|error| score.unread.insert(id.clone(), error.to_string()));
        match (is_planted, note.is_ok_and(|note| note.contradicts_intent)) {
            (true, true) => score.caught.push(id),
            (true, false) => score.missed.push(id),
            (false, true) => score.false_alarms.push(id),
            (false, false) => {}
        }
        score.changes += 1;
        progress(score.changes);
    }
    if let Some(cause) = score.unread.values().next().filter(|_| score.unread.len() == score.changes) {
        anyhow::bail!("the model read no change, so there is no score: {cause}");
    }
    let share = |others: &[String]| {
        Some(score.caught.len() + others.len())
            .filter(|all| *all > 0)
            .map(|all| score.caught.len() as f64 / all as f64)
    };
    (score.precision, score.recall) = (share(&score.false_alarms), share(&score.missed));
    Ok(score)
}
