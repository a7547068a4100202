//! The answer, as callers and the ledger see it.

use serde::{Deserialize, Serialize};

/// Ordered by severity, so the strictest of several is their `max`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Go ahead.
    Allow,
    /// A person must answer first.
    Ask,
    /// Refused.
    #[default]
    Deny,
}

impl Decision {
    /// The word that JSON and policies use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// A signed answer to one request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The format's version: 1.
    pub v: u32,
    /// Names this verdict in the ledger, and its question if it asks.
    pub id: String,
    /// Allow, ask or deny.
    pub decision: Decision,
    /// One line for a person, with what is lost or reached first.
    pub summary: String,
    /// The id of the row that decided.
    pub row: String,
    /// Rows, each `allow OP TARGET`, that would make this an allow. Empty when none would.
    pub needs: Vec<String>,
    /// What the action would do.
    pub facts: Facts,
    /// The question for a person, on an ask.
    pub question: Option<String>,
    /// The answers on offer: `once`, `session`, `add_row`, `refuse`.
    pub choices: Vec<String>,
    /// What the skill in force never declared.
    pub skill_delta: Vec<String>,
    /// `setting`, or `boundary` when the kernel holds the answer.
    pub barrier: String,
    /// The hash of the policy in force.
    pub policy: String,
    /// The answer in Claude Code's form.
    pub hook: HookAnswer,
    /// The time, the decision and the masked action, on one line.
    pub audit: String,
    /// The hash of the request's canonical JSON.
    pub request_hash: String,
    /// The hash of every effect, including those that `facts` leaves out.
    pub facts_hash: String,
    /// Names the key that signed.
    pub key_id: String,
    /// An Ed25519 signature over the canonical JSON of every other field.
    pub sig: String,
}

impl Verdict {
    /// The `row` of a verdict on a tool that no row covers, which a hook leaves to its harness.
    pub const NO_ROW: &'static str = "no-row";
}

/// What an action would do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Facts {
    /// Where the facts come from: `parse`, `rehearsal`, or `policy` when the action was not examined.
    pub source: String,
    /// The effects, strictest first.
    pub effects: Vec<Fact>,
    /// How many more effects were judged than `effects` lists.
    #[serde(default)]
    pub effects_omitted: usize,
    /// The parts that could not be seen into, and why.
    pub unread: Vec<String>,
    /// Paths whose writing or deleting is denied.
    pub writes_refused: Vec<String>,
    /// Hosts and sockets reached.
    pub connects: Vec<String>,
}

/// One judged effect.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fact {
    /// `read`, `write`, `delete`, `run`, `connect`, `listen`, `env`, `act` or `tool`.
    pub op: String,
    /// A path, program, host, variable, act or tool.
    pub target: String,
    /// Whether it can be taken back: `yes`, `with-effort` or `no`.
    pub undo: String,
    /// Where the fact comes from.
    pub source: String,
    /// The id of the row that answered for it.
    pub row: String,
    /// That row's answer.
    pub decision: Decision,
}

/// A decision and its reason, with Claude Code's field names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookAnswer {
    /// What the harness should do.
    pub permission_decision: Decision,
    /// What the person sees on an ask, and the agent on a deny.
    pub permission_decision_reason: String,
}
