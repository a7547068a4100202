//! What a work item's question takes for an answer. It is stored with the question, and the page reads it too.

use sayso_core::Choice;
use serde_json::{Value, json};

use super::random_id;
use crate::data::Object;
use crate::document::fields::is_text_type;
use crate::document::step::Step;
use crate::failure::Failure;
use crate::object;
use crate::run::Item;

#[derive(Clone, Copy)]
pub struct Form<'a>(pub &'a Value);

impl<'a> Form<'a> {
    pub(super) fn written(run: &str, step: &Step, item: &Item, snapshot: &str) -> Value {
        json!({
            "runId": run, "workItemId": item.id, "snapshot": snapshot, "decisions": item.decisions(step),
            "output": step.output.authored, "evidence": step.evidence, "next": step.routes(),
            "hasCandidate": item.escalation.as_ref().is_some_and(|escalation| escalation.candidate.is_some()),
        })
    }

    fn decisions(self) -> impl Iterator<Item = &'a str> {
        self.0.get("decisions").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    /// The decision that `once` or `refuse` stands for. Failing a run is too grave for either.
    pub fn decision_for(self, choice: Choice) -> Option<&'a str> {
        self.decisions().find(|word| match choice {
            Choice::Once => matches!(*word, "approved" | "completed"),
            Choice::Refuse => matches!(*word, "rejected" | "returned"),
            _ => false,
        })
    }

    /// The command that answers the question with this `id`.
    pub fn command(self, id: &str) -> String {
        format!("sayso process decide {id} {}", Vec::from_iter(self.decisions()).join("|"))
    }

    /// Whether the output's field of this `name` takes text.
    pub fn is_text(self, name: &str) -> bool {
        let field = self.0.get("output").and_then(|output| output.get(name));
        field.and_then(|field| field.get("type").unwrap_or(field).as_str()).is_some_and(is_text_type)
    }

    /// The arguments of `decide`, bound to the snapshot that the question showed.
    pub fn arguments(self, decision: &str, note: Option<&str>) -> Result<Object, Failure> {
        let [run, item, snapshot] = ["runId", "workItemId", "snapshot"].map(|key| self.0.get(key));
        let bound = object! {
            "runId": run, "workItemId": item, "snapshot": snapshot, "decision": decision, "requestId": random_id("q")?,
        };
        Ok(bound.and("note", note.filter(|note| !note.is_empty())))
    }
}
