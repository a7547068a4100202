//! What is stated about a change. The diff can only make it worse.

use sayso_core::policy::gate::Moment;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a change record, which is a JSON object")]
pub struct Record {
    pub id: Option<String>,
    pub repo: Option<String>,
    pub commit: Option<String>,
    pub environment: Option<String>,
    pub diff_summary: Option<String>,
    pub stated_intent: Option<String>,
    pub reversible: Option<bool>,
    pub rollback_ref: Option<String>,
    #[serde(deserialize_with = "count")]
    pub consumers: Option<u64>,
    pub ci_status: Option<Ci>,
    pub coverage_delta: Option<f64>,
    pub open_incident: Option<String>,
    #[serde(deserialize_with = "count")]
    pub records_affected: Option<u64>,
    pub review_state: Option<String>,
    pub dependency_major_bump: Option<bool>,
    pub licences: Option<Vec<String>>,
    pub touches_pii: Option<bool>,
    pub paths: Option<Vec<String>>,
    #[serde(deserialize_with = "count")]
    pub lines_changed: Option<u64>,
    pub author: Option<String>,
    pub branch: Option<String>,
    /// A reference, such as `env:DEPLOY_TOKEN`.
    pub credential: Option<String>,
    pub pull_request: Option<PullRequest>,
    pub diff: Option<String>,
    pub at: Option<At>,
}

/// The worst is the greatest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "String")]
pub enum Ci {
    Passed,
    NotRun,
    Failed,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number or a string")]
pub enum PullRequest {
    Number(u64),
    Name(String),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct At(pub jiff::Timestamp);

impl TryFrom<String> for Ci {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        match word.trim().to_lowercase().replace(['-', ' '], "_").as_str() {
            "passed" | "success" => Ok(Self::Passed),
            "failed" | "failure" | "error" | "timed_out" => Ok(Self::Failed),
            "not_run" | "none" | "pending" | "queued" | "running" | "in_progress" | "skipped"
            | "cancelled" => Ok(Self::NotRun),
            _ => Err("expected passed, failed or not_run"),
        }
    }
}

impl TryFrom<String> for At {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Moment::parse(text.trim())
            .map(|moment| Self(moment.start))
            .ok_or("expected a time such as 2030-12-24T17:00:00Z")
    }
}

impl std::fmt::Display for PullRequest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "#{number}"),
            Self::Name(name) => formatter.write_str(name),
        }
    }
}

/// Tables of data export 6 as `6.0`.
fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let whole = |number: f64| (number >= 0.0 && number.fract() == 0.0).then_some(number as u64);
    let number = Option::<serde_json::Number>::deserialize(deserializer)?;
    let read = number.map(|number| number.as_u64().or_else(|| whole(number.as_f64()?)));
    read.map(|count| count.ok_or_else(|| D::Error::custom("expected a whole number, from 0"))).transpose()
}

/// A blank text states nothing.
pub fn stated(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

impl Record {
    /// As JSON, without the fields that are absent. The hash in a seal is of all the fields, so they cannot be skipped there.
    pub fn without_nulls(&self) -> Value {
        let mut record = json!(self);
        if let Some(fields) = record.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        record
    }

    pub(crate) fn is_approved(&self) -> bool {
        stated(&self.review_state).is_some_and(|state| state.eq_ignore_ascii_case("approved"))
    }

    /// With the fields that flags and evidence give. They outrank the proposer's, but cannot turn a failed run green.
    pub(crate) fn under(self, given: &Self) -> Self {
        let either = |given: &Option<String>, own| given.clone().or(own);
        Self {
            id: self.id.or(given.id.clone()),
            repo: self.repo.or(given.repo.clone()),
            commit: self.commit.or(given.commit.clone()),
            stated_intent: self.stated_intent.or(given.stated_intent.clone()),
            environment: either(&given.environment, self.environment),
            rollback_ref: either(&given.rollback_ref, self.rollback_ref),
            open_incident: either(&given.open_incident, self.open_incident),
            review_state: either(&given.review_state, self.review_state),
            author: either(&given.author, self.author),
            branch: either(&given.branch, self.branch),
            ci_status: self.ci_status.filter(|own| *own == Ci::Failed).or(given.ci_status).or(self.ci_status),
            consumers: given.consumers.or(self.consumers),
            coverage_delta: given.coverage_delta.or(self.coverage_delta),
            records_affected: given.records_affected.or(self.records_affected),
            pull_request: given.pull_request.clone().or(self.pull_request),
            ..self
        }
    }
}
