//! Whether work is accepted: first by the step's rules, and then by its check.

use serde_json::Value;

use super::{Advised, Escalation, Flow, MAX_DATA, Record, SERVER};
use crate::data::data;
use crate::document::checks::Grade;
use crate::document::step::Step;
use crate::failure::Failure;

pub struct Submission<'a> {
    /// As it was given.
    pub record: Record,
    /// An agent must give one, and a person need not.
    pub needs_summary: bool,
    /// What is wrong with its files.
    pub file_issues: &'a [String],
    /// Present once the model has been asked.
    pub verdict: Option<&'a Verdict>,
}

pub struct Verdict {
    /// Or why the model gave none.
    pub grade: Result<Grade, String>,
    /// A line for each question that failed.
    pub issues: Vec<String>,
    pub recorded: Value,
}

/// Why a call has not gone through.
pub enum Halt {
    Failed(Failure),
    /// The step with this id must have this record checked first.
    Unchecked(String, Box<Record>),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

fn is_blank(text: &Option<String>) -> bool {
    text.as_ref().is_none_or(|text| text.trim().is_empty())
}

impl Flow<'_> {
    fn issues(
        &self,
        step: &Step,
        record: &Record,
        file_issues: &[String],
        needs_summary: bool,
    ) -> Vec<String> {
        let mut issues =
            record.output.as_ref().map(|output| step.output.issues("output", output)).unwrap_or_default();
        let is_given = |kind: &&String| record.evidence.iter().flatten().any(|item| item.kind == **kind);
        issues.extend(
            step.evidence
                .iter()
                .filter(|kind| !is_given(kind))
                .map(|kind| format!("evidence: {kind} required")),
        );
        issues.extend_from_slice(file_issues);
        if let Some(routes) = step.routes() {
            let names = Vec::from_iter(routes.iter().map(|route| route.to.as_str()));
            match &record.next {
                None => issues.push(format!("next: required, one of {}", names.join(", "))),
                Some(next) if !names.contains(&next.as_str()) => {
                    issues.push(format!("next: expected one of {}", names.join(", ")))
                }
                Some(_) => {}
            }
            issues.extend(is_blank(&record.reason).then(|| "reason: required".to_owned()));
        } else {
            let given = [("next", &record.next), ("reason", &record.reason)]
                .into_iter()
                .filter(|(_, value)| value.is_some());
            issues
                .extend(given.map(|(name, _)| format!("{name}: not allowed, since the step has no routes")));
        }
        issues.extend((needs_summary && is_blank(&record.summary)).then(|| "summary: missing".to_owned()));
        let is_too_large = self.run.size(self.document) + data(record).get().len() > MAX_DATA;
        issues.extend(is_too_large.then(|| format!("output: the run's data would be over {MAX_DATA} bytes")));
        issues
    }

    fn refuse(&mut self, step: &Step, issues: Vec<String>, check: Option<Value>) -> Halt {
        let failure = Failure::not_accepted("the work is not accepted").with(issues);
        let handoff = &mut self.place(step).handoff;
        (handoff.issues, handoff.check) = (Some(failure.issues.clone()), check);
        failure.into()
    }

    /// Completes the step, or escalates it if its check is unsure.
    pub fn accept(&mut self, step: &Step, submission: Submission<'_>, by: &str) -> Result<(), Halt> {
        let Submission { mut record, needs_summary, file_issues, verdict } = submission;
        (record.by, record.at) = (Some(by.to_owned()), Some(self.now));
        record.output.get_or_insert_with(|| data(&crate::object! {}));
        record.evidence.get_or_insert_default();
        let issues = self.issues(step, &record, file_issues, needs_summary);
        if !issues.is_empty() {
            return Err(self.refuse(step, issues, None));
        }
        let is_escalated = self.place(step).item.as_ref().is_some_and(|item| item.escalation.is_some());
        if !step.checks.is_empty() && !is_escalated {
            let Some(Verdict { grade, issues, recorded }) = verdict else {
                return Err(Halt::Unchecked(step.id.clone(), record.into()));
            };
            record.check = Some(recorded.clone());
            match grade {
                _ if step.is_advisory => {
                    let verdict =
                        recorded.get("verdict").and_then(Value::as_str).unwrap_or_default().to_owned();
                    self.run.advised.push(Advised { step: step.id.clone(), verdict, then: None });
                }
                Ok(Grade::Pass) => {}
                Ok(Grade::Fail) => return Err(self.refuse(step, issues.clone(), record.check)),
                Ok(Grade::Unsure) => {
                    let (note, by) =
                        (Some("The check is unsure of this work.".to_owned()), Some(SERVER.to_owned()));
                    let check = record.check.take();
                    self.escalate_with(
                        step,
                        Escalation { note, by, at: Some(self.now), check, candidate: Some(record) },
                    );
                    return Ok(());
                }
                Err(cause) => return Err(Failure::retry(format!("the check has no answer: {cause}")).into()),
            }
        }
        self.complete(step, record);
        Ok(())
    }
}
