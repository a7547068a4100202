//! A decision as an agent states it, and as it is recorded.

use anyhow::{Context, Result, bail, ensure};
use sayso_core::policy::decisions::Confidence;
use sayso_ledger::find_credential;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const CATEGORIES: [&str; 7] =
    ["architecture", "technology", "implementation", "prioritization", "security", "testing", "performance"];
const MAX_BYTES: usize = 256 << 10;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proposed {
    pub decision: String,
    pub rationale: String,
    /// A number, or a word for one.
    pub confidence: Value,
    pub category: String,
    #[serde(default)]
    pub alternatives: Vec<String>,
    #[serde(default)]
    pub assumptions: Vec<String>,
    pub action: Option<String>,
    pub phase: Option<u32>,
    pub milestone: Option<String>,
    pub project: Option<String>,
    #[serde(default)]
    pub no_commit: bool,
}

/// Another tool's block may lack anything but the decision.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Decision {
    pub id: Option<String>,
    pub decision: String,
    pub rationale: Option<String>,
    pub confidence: Option<f64>,
    pub category: Option<String>,
    pub alternatives: Vec<String>,
    pub assumptions: Vec<String>,
    pub action: Option<String>,
    /// `decided` or `escalated`, and after an answer `approved` or `refused`.
    pub status: String,
    /// Why it was escalated.
    pub reason: Option<String>,
    pub answered_by: Option<String>,
    pub note: Option<String>,
    pub phase: Option<Value>,
    pub milestone: Option<String>,
    pub project: Option<String>,
}

pub(crate) fn confidence_of(word: &str) -> Option<f64> {
    match word.trim().to_lowercase().as_str() {
        "high" => Some(0.95),
        "medium" => Some(0.7),
        number => Some(Confidence::try_from(number.parse::<f64>().ok()?).ok()?.0),
    }
}

impl Proposed {
    pub(crate) fn checked(self) -> Result<Decision> {
        let confidence = confidence_of(
            &self.confidence.as_str().map_or_else(|| self.confidence.to_string(), str::to_owned),
        )
        .context("the confidence is not a number from 0 to 1, `high` or `medium`")?;
        let category = self.category.trim().to_lowercase();
        ensure!(
            CATEGORIES.contains(&category.as_str()),
            "the category is not one of {}",
            CATEGORIES.join(", ")
        );
        ensure!(
            !self.alternatives.is_empty(),
            "a decision needs at least one alternative that was considered"
        );
        let needed = [("the decision", &self.decision), ("the rationale", &self.rationale)].into_iter();
        let needed = needed.chain(self.alternatives.iter().map(|text| ("an alternative", text)));
        if let Some((name, _)) = needed.clone().find(|(_, text)| text.trim().is_empty()) {
            bail!("{name} is blank");
        }
        let others = self.assumptions.iter().chain(&self.action).chain(&self.milestone).chain(&self.project);
        let texts = needed.map(|(_, text)| text).chain(others);
        ensure!(
            texts.clone().map(|text| text.len() + 4).sum::<usize>() <= MAX_BYTES,
            "the decision's texts are over 256 KiB"
        );
        if let Some(kind) = texts.into_iter().find_map(|text| find_credential(text)) {
            bail!("the decision holds {kind}, which would stay in the history for good; leave it out");
        }
        Ok(Decision {
            decision: self.decision,
            rationale: Some(self.rationale),
            confidence: Some(confidence),
            category: Some(category),
            alternatives: self.alternatives,
            assumptions: self.assumptions,
            action: self.action,
            status: "decided".to_owned(),
            phase: self.phase.map(Value::from),
            milestone: self.milestone,
            project: self.project,
            ..Decision::default()
        })
    }
}

impl Decision {
    /// Its id and its start, on one line.
    pub fn title(&self) -> String {
        let words =
            Vec::from_iter(self.id.as_deref().into_iter().chain(self.decision.split_whitespace()).take(72));
        sayso_core::text::printable(&words.join(" "), 72)
    }
}
