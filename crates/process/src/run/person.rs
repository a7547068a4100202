//! A person's decision on a work item.

use sayso_store::Assignee;

use super::{Flow, Halt, Item, Record, SERVER, Signed, State, Submission};
use crate::document::step::{Kind, Step};
use crate::failure::Failure;

pub struct Decision<'a> {
    pub item: &'a str,
    pub snapshot: &'a str,
    pub word: &'a str,
    pub note: Option<String>,
    pub by: &'a str,
    pub submission: Submission<'a>,
}

impl Item {
    pub fn decisions(&self, step: &Step) -> &'static [&'static str] {
        match self.escalation {
            Some(_) => &["returned", "completed", "failed"],
            None if step.is(Kind::Approve) => &["approved", "rejected", "failed"],
            None => &["completed", "failed"],
        }
    }
}

impl<'a> Flow<'a> {
    /// Its refusals come in the protocol's order.
    pub fn decide(
        &mut self,
        decision: Decision<'_>,
        may_decide: impl Fn(&Assignee) -> Result<(), Failure>,
    ) -> Result<&'a Step, Halt> {
        let Decision { item: id, snapshot, word, note, by, mut submission } = decision;
        if self.run.decided.iter().any(|decided| decided == id) {
            return Err(Failure::conflict("the work item has been decided").with(["already_decided"]).into());
        }
        let (step, item) = self
            .run
            .items(self.document)
            .find(|(_, item)| item.id == id)
            .ok_or_else(|| Failure::not_found("the run has no such work item"))?;
        if snapshot != self.run.snapshot(self.document) {
            return Err(
                Failure::stale("the run's data has changed since it was read; look at it again").into()
            );
        }
        may_decide(&item.assignee)?;
        if !item.decisions(step).contains(&word) {
            return Err(Failure::invalid(format!(
                "this work item takes {}",
                item.decisions(step).join(", ")
            ))
            .into());
        }
        let note = note.filter(|note| !note.trim().is_empty());
        if note.is_none() && !matches!(word, "completed" | "approved") {
            return Err(Failure::invalid(format!("`{word}` needs a note that says why"))
                .with(["note: required"])
                .into());
        }
        let escalation = item.escalation.clone().unwrap_or_default();
        let record = Record { decision: Some(word.to_owned()), note: note.clone(), ..self.record_by(by) };
        if !matches!(word, "completed" | "returned") {
            self.note_on_advice(step, word);
        }
        match (word, step.on_reject.as_ref().and_then(|link| self.document.step(&link.to))) {
            ("completed", _) => {
                let given = &mut submission.record;
                if let Some(candidate) = escalation.candidate.filter(|_| given.output.is_none()) {
                    given.output = candidate.output;
                    given.evidence = given.evidence.take().or(candidate.evidence);
                    given.summary = given.summary.take().or(candidate.summary);
                    if given.next.is_none() {
                        (given.next, given.reason) =
                            (candidate.next, given.reason.take().or(candidate.reason));
                    }
                }
                given.check = escalation.check;
                self.accept(step, submission, by)?;
            }
            ("approved", _) => self.complete(step, record),
            ("returned", _) => {
                self.hand_back(step, Signed { by: by.to_owned(), at: self.now, note }, escalation.check)
            }
            ("rejected", target) => {
                self.keep(step, record);
                match target {
                    Some(target) => self.rework(step, target),
                    None => self.stop(Some("rejected"), by, note),
                }
            }
            _ => {
                self.keep(step, record);
                self.fail(step, by, note);
            }
        }
        Ok(step)
    }

    fn hand_back(&mut self, step: &Step, returned: Signed, check: Option<serde_json::Value>) {
        let now = self.now;
        let place = self.place(step);
        (place.handoff.returned, place.handoff.check) =
            (Some(returned), check.or(place.handoff.check.take()));
        if step.is(Kind::Agent) {
            (place.state, place.since) = (Some(State::Ready), now);
            let decided = place.item.take();
            self.run.decided.extend(decided.map(|item| item.id));
        } else if let Err(why) = self.assign(step) {
            self.fail(step, SERVER, Some(why));
        }
    }

    /// The first decision downstream of an advisory verdict is taken to be about the same work.
    fn note_on_advice(&mut self, decided: &Step, word: &str) {
        let document = self.document;
        for advised in self.run.advised.iter_mut().filter(|advised| advised.then.is_none()) {
            if document
                .step(&advised.step)
                .is_some_and(|step| document.downstream(step).contains(decided.id.as_str()))
            {
                advised.then = Some(word.to_owned());
            }
        }
    }
}
