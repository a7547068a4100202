//! The flags that name a change and its evidence.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use sayso_engine::Engine;
use sayso_engine::questions::Origin;
use sayso_gate::evidence::{Event, Files};
use sayso_gate::{Ci, Record, SUBJECT, Source};

/// By name, what a yes to a question is bound to.
pub type Covers = BTreeMap<String, String>;

#[derive(Args)]
pub struct Flags {
    /// Change records, as JSON or JSON lines (- is the input); or the id of a change's question
    #[arg(value_name = "FILE", required_unless_present_any = ["range", "event"])]
    file: Option<PathBuf>,
    /// The commits of the change, in this repository
    #[arg(long, value_name = "BASE..HEAD")]
    range: Option<String>,
    /// Take only the record with this id
    #[arg(long, requires = "file")]
    id: Option<String>,
    /// Decide by this policy. One in the repository is read from the base
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    evidence: Evidence,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Evidence")]
struct Evidence {
    /// JUnit XML reports of the head's tests
    #[arg(long, value_name = "FILE", num_args = 1..)]
    junit: Vec<PathBuf>,
    /// The head's coverage, as lcov or Cobertura
    #[arg(long, value_name = "FILE", conflicts_with = "coverage_delta")]
    coverage: Option<PathBuf>,
    /// The base's coverage
    #[arg(long, value_name = "FILE", requires = "coverage")]
    base_coverage: Option<PathBuf>,
    /// A GitHub event, for the range, the intent, a review or a run's conclusion
    #[arg(long, value_name = "FILE")]
    event: Option<PathBuf>,
    /// passed, failed or not_run
    #[arg(long, value_name = "STATUS", value_parser = |word: &str| Ci::try_from(word.to_owned()))]
    ci: Option<Ci>,
    /// approved, or any other state
    #[arg(long, value_name = "STATE")]
    review: Option<String>,
    /// The change in line coverage, in percentage points
    #[arg(long, value_name = "POINTS", allow_negative_numbers = true)]
    coverage_delta: Option<f64>,
    /// How it is taken back, such as 'git revert'
    #[arg(long, value_name = "TEXT")]
    rollback: Option<String>,
    /// Where it takes effect [default for a range: local]
    #[arg(long, value_name = "NAME")]
    environment: Option<String>,
    /// An incident that is open
    #[arg(long, value_name = "TEXT")]
    incident: Option<String>,
    /// How many records it changes
    #[arg(long, value_name = "N")]
    records: Option<u64>,
    /// How many depend on it, if more than the workspace shows
    #[arg(long, value_name = "N")]
    consumers: Option<u64>,
    /// What its proposer says it does [default: the commits' subjects]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    intent: Option<String>,
}

impl Flags {
    pub fn has_evidence(&self) -> bool {
        self.evidence != Evidence::default()
    }

    /// If the change was named by a question, also gives what that covers.
    pub fn source(self, engine: &Engine) -> Result<(Source, Option<Covers>)> {
        let word = self.file.as_deref().filter(|file| !file.exists()).and_then(Path::to_str);
        if let Some((question, action)) = word.map(|id| engine.question(id)).transpose()?.flatten() {
            let is_alone =
                !self.has_evidence() && self.range.is_none() && self.id.is_none() && self.policy.is_none();
            ensure!(
                is_alone,
                "a question's id stands for the change, its evidence and its policy, so it takes no such flags"
            );
            ensure!(
                Origin::of(&question.origin) == Origin::Here,
                "that change is on another machine; `sayso answer {}` answers it",
                question.id
            );
            let matter = action.matter.filter(|matter| matter.subject == SUBJECT);
            let matter = *matter.context("that question is not about a change")?;
            let source: Source = serde_json::from_value(matter.source)?;
            ensure!(
                source.file.as_deref() != Some("-".as_ref()),
                "that record came from the input; give it again in place of the id"
            );
            return Ok((source, Some(matter.covers)));
        }
        let Self { file, range, id, policy, evidence } = self;
        ensure!(evidence.coverage_delta.is_none_or(f64::is_finite), "--coverage-delta is not a number");
        let event = evidence.event.as_deref().map(Event::read).transpose()?;
        let range = range.or(event.as_ref().filter(|_| file.is_none()).and_then(Event::range));
        ensure!(file.is_some() || range.is_some(), "the event names no commits; give --range BASE..HEAD");
        let mut source = Source {
            folder: crate::cli::working_folder()?,
            policy: policy.map(path::absolute).transpose()?,
            file: file
                .map(|file| if file == Path::new("-") { Ok(file) } else { path::absolute(file) })
                .transpose()?,
            id,
            range,
            given: Record {
                ci_status: evidence.ci,
                review_state: evidence.review,
                coverage_delta: evidence.coverage_delta,
                rollback_ref: evidence.rollback,
                environment: evidence.environment,
                open_incident: evidence.incident,
                records_affected: evidence.records,
                consumers: evidence.consumers,
                stated_intent: evidence.intent,
                ..Record::default()
            },
            ..Source::default()
        };
        let files = Files {
            junit: evidence.junit,
            coverage: evidence.coverage,
            base_coverage: evidence.base_coverage,
            event,
        };
        source.gather(&files, &engine.folders)?;
        Ok((source, None))
    }
}
