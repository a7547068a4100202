//! A run in the protocol's shapes.

use sayso_core::hash;
use serde::Serialize;

use super::{Escalation, Handoff, Item, Place, Record, Run};
use crate::data::{Data, Object, data};
use crate::document::Document;
use crate::document::step::{Kind, Step};
use crate::object;

/// What a client replaces with a request's id.
pub const NEW_ID: &str = "<new UUID>";

/// Gives a file's download address, or none where the data is to be hashed or measured.
type Viewer<'a> = &'a dyn Fn(&str) -> Option<String>;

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
    pub fn form(&self) -> Object {
        let is_work = !self.is(Kind::Approve);
        object! { "output": is_work.then_some(&self.output.authored), "evidence": is_work.then_some(&self.evidence), "next": self.routes() }
    }
}

impl Run {
    /// Each open work item, in the order of the steps.
    pub fn items<'d>(&self, document: &'d Document) -> impl Iterator<Item = (&'d Step, &Item)> {
        document.steps.iter().filter_map(|step| Some((step, self.places.get(&step.id)?.item.as_ref()?)))
    }

    pub fn data(&self, document: &Document, viewer: Viewer<'_>) -> Data {
        let recorded = |step: &Step| Some((step.id.clone(), self.places.get(&step.id)?.data(viewer)?));
        let steps = Object(document.steps.iter().filter_map(recorded).collect());
        data(&object! { "inputs": self.inputs, "steps": steps })
    }

    pub(super) fn size(&self, document: &Document) -> usize {
        self.data(document, &|_| None).get().len()
            + self.events.iter().map(|event| data(event).get().len()).sum::<usize>()
    }

    pub fn snapshot(&self, document: &Document) -> String {
        hash::of_bytes(self.data(document, &|_| None).get().as_bytes())
    }

    pub fn item(&self, step: &Step, item: &Item, snapshot: &str, viewer: Viewer<'_>) -> Object {
        let place = self.places.get(&step.id);
        let escalation = item.escalation.as_ref().map(|escalation| Escalation {
            candidate: escalation.candidate.as_ref().map(|candidate| candidate.shown(viewer)),
            ..escalation.clone()
        });
        let arguments =
            object! { "runId": self.id, "workItemId": item.id, "snapshot": snapshot, "requestId": NEW_ID };
        let shown = object! {
            "id": item.id, "stepId": step.id, "kind": step.kind, "text": step.text, "assignedTo": item.assignee, "snapshot": snapshot,
            "due": place.and_then(|place| place.due), "handoff": place.and_then(Place::handoff), "escalation": escalation,
            "decide": object! { "tool": "decide", "arguments": arguments, "decisions": item.decisions(step) },
        };
        shown.followed_by(step.form()).and("mode", self.is_test().then_some(&self.mode))
    }

    /// What `get_run` gives.
    pub fn view(&self, document: &Document, snapshot: &str, viewer: Viewer<'_>) -> Data {
        let step = |step: &Step| {
            let place = self.places.get(&step.id);
            let due = place.and_then(|place| Some((place.due?, place.is_overdue)));
            let shown =
                object! { "id": step.id, "kind": step.kind, "state": place.and_then(|place| place.state) };
            shown.and("due", due.map(|(due, _)| due)).and("overdue", due.map(|(_, is_overdue)| is_overdue))
        };
        let about = object! {
            "id": self.id, "process": self.process, "version": self.version, "mode": self.mode, "state": self.state(), "outcome": self.outcome,
            "ended": self.ended, "startedBy": self.started_by, "startedAt": self.started_at, "updatedAt": self.updated_at,
        };
        let items = self.items(document).map(|(step, item)| self.item(step, item, snapshot, viewer));
        data(&object! {
            "run": about, "data": self.data(document, viewer), "steps": Vec::from_iter(document.steps.iter().map(step)),
            "workItems": Vec::from_iter(items), "body": document.body,
        })
    }

    /// What `list_runs` gives.
    pub fn summary(&self) -> Data {
        data(&object! {
            "id": self.id, "process": self.process, "version": self.version, "state": self.state(), "outcome": self.outcome,
            "startedAt": self.started_at, "updatedAt": self.updated_at, "inputs": self.inputs,
        })
    }
}
