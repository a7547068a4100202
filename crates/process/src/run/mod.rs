//! A run, as it is stored. Nothing under this module does I/O or reads the clock.

mod accept;
mod agent;
mod flow;
mod person;
mod view;

use std::collections::BTreeMap;

use sayso_store::Assignee;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::accept::{Halt, Submission, Verdict};
pub use self::flow::Flow;
pub use self::person::Decision;
pub use self::view::NEW_ID;
use crate::data::Data;
use crate::time::Time;

/// As compact JSON, with the events that are kept for later.
pub const MAX_DATA: usize = 256 << 10;
const SERVER: &str = "server";

#[derive(Default, Serialize, Deserialize)]
pub struct Run {
    pub v: u32,
    pub id: String,
    pub process: String,
    pub version: i64,
    pub mode: String,
    pub started_by: String,
    pub started_at: Time,
    pub updated_at: Time,
    pub inputs: Data,
    /// By id, the steps that it has reached.
    pub places: BTreeMap<String, Place>,
    pub events: Vec<Event>,
    /// The ids of work items.
    pub decided: Vec<String>,
    pub advised: Vec<Advised>,
    pub outcome: Option<String>,
    pub ended: Option<Signed>,
    /// Orders completions, and makes ids.
    pub counter: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Place {
    pub state: Option<State>,
    pub record: Option<Record>,
    pub history: Vec<Record>,
    /// The counter when it completed, or else when it opened.
    pub order: u64,
    pub since: Time,
    pub due: Option<Time>,
    pub is_overdue: bool,
    /// When its lease or its wait ends.
    pub until: Option<Time>,
    pub claim: Option<Claim>,
    pub handoff: Handoff,
    pub item: Option<Item>,
    pub branches_left: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Ready,
    Claimed,
    Waiting,
    Done,
    Failed,
    Cancelled,
}

/// Gives each field that is absent no key.
macro_rules! sparse {
    ($(#[$about:meta])* $name:ident { $($field:ident: $kind:ty),* $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Default, Serialize, Deserialize)]
        pub struct $name {
            $(#[serde(default, skip_serializing_if = "Option::is_none")] pub $field: Option<$kind>),*
        }
    };
}

sparse!(Record {
    output: Data,
    evidence: Vec<Evidence>,
    summary: String,
    next: String,
    reason: String,
    check: Value,
    decision: String,
    note: String,
    by: String,
    at: Time,
});
sparse!(Handoff { progress: String, returned: Signed, issues: Vec<String>, check: Value });
sparse!(Escalation { note: String, by: String, at: Time, check: Value, candidate: Record });

#[derive(Clone, Serialize, Deserialize)]
pub struct Evidence {
    pub kind: String,
    #[serde(rename = "ref")]
    pub reference: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Signed {
    pub by: String,
    pub at: Time,
    pub note: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    pub by: String,
    /// The counter when its token was issued.
    pub number: u64,
    pub progress: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub assignee: Assignee,
    pub since: Time,
    pub escalation: Option<Escalation>,
    pub asked: Option<Asked>,
}

/// Its question in the inbox, and what that showed.
#[derive(Serialize, Deserialize)]
pub struct Asked {
    pub question: String,
    pub snapshot: String,
    pub is_overdue: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Event {
    pub name: String,
    pub by: String,
    pub data: Data,
}

/// An advisory verdict, and what a person next decided about that work.
#[derive(Serialize, Deserialize)]
pub struct Advised {
    pub step: String,
    pub verdict: String,
    pub then: Option<String>,
}

impl Place {
    pub fn is_open(&self) -> bool {
        matches!(self.state, Some(State::Ready | State::Claimed | State::Waiting))
    }

    /// With only what it has recorded.
    fn emptied(&mut self, state: Option<State>, order: u64) {
        *self = Self {
            state,
            order,
            record: self.record.take(),
            history: std::mem::take(&mut self.history),
            ..Self::default()
        };
    }
}

impl Run {
    pub fn is_test(&self) -> bool {
        self.mode == "test"
    }

    pub fn state(&self) -> &'static str {
        let is_active = |place: &Place| matches!(place.state, Some(State::Ready | State::Claimed));
        match (&self.ended, &self.outcome) {
            (Some(_), Some(_)) => "ended",
            (Some(_), None) => "cancelled",
            _ if self.places.values().any(is_active) => "active",
            _ => "waiting",
        }
    }

    /// When a lease, a wait or a `due` next ends.
    pub fn wakes_at(&self) -> Option<Time> {
        self.places
            .values()
            .flat_map(|place| [place.until, place.due.filter(|_| !place.is_overdue)])
            .flatten()
            .min()
    }

    pub fn count(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }

    pub fn new_id(&mut self) -> String {
        let seed = format!("{} {}", self.count(), self.id);
        sayso_core::hash::of_bytes(seed.as_bytes()).chars().rev().take(16).collect()
    }
}
