//! A run in the protocol's shapes.

use sayso_core::hash;
use serde::Serialize;

use super::{Escalation, Flow, Handoff, Item, Place, Record};
use crate::data::{Data, Object, data};
use crate::document::step::{Kind, Step};
use crate::object;

/// What a client replaces with a request's id.
pub const NEW_ID: &str = "<new UUID>";

/// Gives a file's download address, or none where the data is to be hashed or measured.
pub type Viewer<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    record: Record,
    history: Vec<Record>,
}

impl Record {
    fn shown(&self, viewer: Viewer<'_>) -> Self {
        let mut shown = self.clone();
        shown
            .evidence
            .iter_mut()
            .flatten()
            .filter(|item| item.kind == "file")
            .for_each(|item| item.url = viewer(&item.reference));
        shown
    }
}

impl Place {
    pub fn handoff(&self) -> Option<&Handoff> {
        Some(&self.handoff).filter(|handoff| data(handoff).get() != "{}")
    }

    /// `None` if it has recorded nothing.
    pub fn data(&self, viewer: Viewer<'_>) -> Option<Data> {
        let unsure = self.item.as_ref().and_then(|item| item.escalation.as_ref()?.check.clone());
        if self.record.is_none() && self.history.is_empty() && unsure.is_none() {
            return None;
        }
        let mut record = self.record.as_ref().map(|record| record.shown(viewer)).unwrap_or_default();
        record.check = unsure.or(record.check);
        Some(data(&Shown {
            record,
            history: self.history.iter().map(|record| record.shown(viewer)).collect(),
        }))
    }
}

impl Step {
    /// What doing it must give.
    pub fn with_form(&self, mut object: Object) -> Object {
        let is_work = !self.is(Kind::Approve);
        let form = object! { "output": is_work.then_some(&self.output.authored), "evidence": is_work.then_some(&self.evidence), "next": self.routes() };
        object.0.extend(form.0);
        object
    }
}

impl Flow<'_> {
    pub fn data(&self, viewer: Viewer<'_>) -> Data {
        let recorded = |step: &Step| Some((step.id.clone(), self.run.places.get(&step.id)?.data(viewer)?));
        data(
            &object! { "inputs": self.run.inputs, "steps": Object(self.document.steps.iter().filter_map(recorded).collect()) },
        )
    }

    pub fn size(&self) -> usize {
        self.data(&|_| None).get().len()
            + self.run.events.iter().map(|event| data(event).get().len()).sum::<usize>()
    }

    pub fn snapshot(&self) -> String {
        hash::of_bytes(self.data(&|_| None).get().as_bytes())
    }

    pub fn item(&self, step: &Step, item: &Item, snapshot: &str, viewer: Viewer<'_>) -> Object {
        let (run, place) = (&self.run, self.run.places.get(&step.id));
        let escalation = item.escalation.as_ref().map(|escalation| Escalation {
            candidate: escalation.candidate.as_ref().map(|candidate| candidate.shown(viewer)),
            ..escalation.clone()
        });
        let arguments =
            object! { "runId": run.id, "workItemId": item.id, "snapshot": snapshot, "requestId": NEW_ID };
        let shown = object! {
            "id": item.id, "stepId": step.id, "kind": step.kind, "text": step.text, "assignedTo": item.assignee, "snapshot": snapshot,
            "due": place.and_then(|place| place.due), "handoff": place.and_then(Place::handoff), "escalation": escalation,
            "decide": object! { "tool": "decide", "arguments": arguments, "decisions": item.decisions(step) },
        };
        step.with_form(shown).and("mode", Some(&run.mode).filter(|mode| *mode == "test"))
    }

    /// What `get_run` gives.
    pub fn view(&self, viewer: Viewer<'_>) -> Data {
        let (run, snapshot) = (&self.run, self.items().next().map(|_| self.snapshot()).unwrap_or_default());
        let step = |step: &Step| {
            let place = run.places.get(&step.id);
            let due = place.and_then(|place| Some((place.due?, place.is_overdue)));
            let shown =
                object! { "id": step.id, "kind": step.kind, "state": place.and_then(|place| place.state) };
            shown.and("due", due.map(|(due, _)| due)).and("overdue", due.map(|(_, is_overdue)| is_overdue))
        };
        let about = object! {
            "id": run.id, "process": run.process, "version": run.version, "mode": run.mode, "state": run.state(), "outcome": run.outcome,
            "ended": run.ended, "startedBy": run.started_by, "startedAt": run.started_at, "updatedAt": run.updated_at,
        };
        data(&object! {
            "run": about, "data": self.data(viewer), "steps": Vec::from_iter(self.document.steps.iter().map(step)),
            "workItems": Vec::from_iter(self.items().map(|(step, item)| self.item(step, item, &snapshot, viewer))), "body": self.document.body,
        })
    }

    /// What `list_runs` gives.
    pub fn summary(&self) -> Data {
        let run = &self.run;
        data(&object! {
            "id": run.id, "process": run.process, "version": run.version, "state": run.state(), "outcome": run.outcome,
            "startedAt": run.started_at, "updatedAt": run.updated_at, "inputs": run.inputs,
        })
    }
}
