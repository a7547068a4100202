//! What a joined machine and its service say to each other.

use std::collections::BTreeMap;

use sayso_engine::questions::Action;
use sayso_store::Answer;
use serde::{Deserialize, Serialize};

/// The kind of the signed document that holds [`Answers`].
pub const ANSWERS: &str = "answers";
pub const MAX_QUESTIONS: usize = 200;
pub const MAX_ENTRIES: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct Organisation {
    pub key: String,
    /// Signed.
    pub policy: String,
}

#[derive(Serialize, Deserialize)]
pub struct Sending {
    /// The machine's public key.
    pub key: String,
    pub policy_version: u64,
    /// The hash of the last line that the service acknowledged.
    pub after: Option<String>,
    /// The next lines of its ledger.
    pub entries: Vec<String>,
    /// The ids of its open questions.
    pub open: Vec<String>,
    /// Those of them that the service said it lacks.
    pub questions: Vec<Action>,
}

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    /// The service lacks the line `after`, and so took no entry.
    pub start_again: bool,
    /// Signed, and present if its version is another than the machine's.
    pub policy: Option<String>,
    /// The ids of the open questions that it has not been sent.
    pub lacks: Vec<String>,
    /// Signed.
    pub answers: String,
}

#[derive(Serialize, Deserialize)]
pub struct Answers {
    /// The machine that they are for.
    pub key: String,
    /// By question, the hash of the facts that the person saw, and the answer.
    pub answers: BTreeMap<String, (String, Answer)>,
}
