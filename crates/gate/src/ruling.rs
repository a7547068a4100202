//! The outcome for one change, with every condition.

use std::collections::BTreeMap;

use sayso_core::policy::gate::Condition;
use sayso_core::text::printable;
use sayso_ledger::mask;
use serde::Serialize;
use serde_json::Value;

use crate::conditions::{Failing, Row, TABLE};
use crate::measures::{Case, Measure};

const MAX_DETAILS: usize = 20;
const MAX_TEXT: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Applied,
    Refused,
    Escalated,
}

#[derive(Serialize)]
pub struct Ruling {
    v: u32,
    pub id: String,
    pub outcome: Outcome,
    pub reasons: Vec<Condition>,
    pub proposer_fixable: bool,
    pub(crate) conditions: Vec<Checked>,
    /// What a seal on it would be bound to.
    #[serde(flatten)]
    pub covers: BTreeMap<String, String>,
    /// The id of its question in the inbox, and a person's answer to that.
    pub question: Option<String>,
    pub answer: Option<Value>,
    /// A model's note, which is added after the outcome.
    pub advice: Option<Value>,
}

#[derive(Serialize)]
pub struct Checked {
    pub code: Condition,
    pub passed: bool,
    pub value: Value,
    pub needs: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// The policy has switched it off.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub off: bool,
    #[serde(skip)]
    pub(crate) row: &'static Row,
}

/// A proposer's text, as it may be stored and shown.
pub fn safe(text: &str) -> String {
    printable(&mask(text.get(..text.floor_char_boundary(16 * MAX_TEXT)).unwrap_or_default()), MAX_TEXT)
}

fn safe_value(value: Value) -> Value {
    match value {
        Value::String(text) => safe(&text).into(),
        Value::Array(values) => values.into_iter().map(safe_value).collect(),
        other => other,
    }
}

pub fn name(condition: Condition) -> String {
    serde_json::to_value(condition).ok().as_ref().and_then(Value::as_str).unwrap_or_default().to_owned()
}

impl Checked {
    pub fn stops(&self) -> bool {
        !self.passed && !self.off
    }

    pub fn mark<'a>(&self, failing: &'a str) -> &'a str {
        match (self.off, self.passed) {
            (true, _) => "off",
            (_, true) => "pass",
            _ => failing,
        }
    }

    pub fn shown_value(&self) -> String {
        match &self.value {
            Value::Null => "missing".to_owned(),
            Value::String(text) => text.clone(),
            Value::Array(all) if all.is_empty() => "none".to_owned(),
            Value::Array(all) => Vec::from_iter(all.iter().filter_map(Value::as_str)).join(", "),
            other => other.to_string(),
        }
    }
}

impl Outcome {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Refused => "refused",
            Self::Escalated => "escalated",
        }
    }
}

impl Ruling {
    /// `evidence` tells, by field, where a value came from or why it is missing.
    pub(crate) fn new(
        id: &str,
        case: &Case<'_>,
        evidence: &BTreeMap<String, String>,
        covers: BTreeMap<String, String>,
    ) -> Self {
        let check = |row: &'static Row| {
            let Measure { value, is_met, mut details } = (row.measure)(case);
            details.extend(
                evidence
                    .get(if row.condition == Condition::CiFailed { "ci_status" } else { row.field })
                    .cloned(),
            );
            let more =
                (details.len() > MAX_DETAILS).then(|| format!("and {} more", details.len() - MAX_DETAILS));
            let details = details.iter().take(MAX_DETAILS).map(|detail| safe(detail)).chain(more).collect();
            let off = case.settings.off.contains(&row.condition);
            Checked {
                code: row.condition,
                passed: is_met,
                value: safe_value(value),
                needs: (row.needs)(case.settings),
                details,
                off,
                row,
            }
        };
        let conditions = Vec::from_iter(TABLE.iter().map(check));
        let stops = || conditions.iter().filter(|checked| checked.stops());
        let gravest = stops().map(|checked| checked.row.failing).max();
        Self {
            v: 1,
            id: safe(id),
            outcome: match gravest {
                None => Outcome::Applied,
                Some(Failing::Returns | Failing::Escalates) => Outcome::Escalated,
                Some(Failing::Refuses) => Outcome::Refused,
            },
            reasons: stops().map(|checked| checked.code).collect(),
            proposer_fixable: gravest == Some(Failing::Returns),
            conditions,
            covers,
            question: None,
            answer: None,
            advice: None,
        }
    }

    pub fn needs_a_person(&self) -> bool {
        self.outcome == Outcome::Escalated && !self.proposer_fixable
    }

    pub fn reason_names(&self) -> Vec<String> {
        self.reasons.iter().copied().map(name).collect()
    }
}
