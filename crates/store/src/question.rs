//! A question and its answer.

use jiff::Timestamp;

use sayso_core::Choice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::database::Cause;
use crate::value::Row;

pub(crate) const COLUMNS: &str = "id, subject, project, session, action, exact, stops, asked_at, times, state, until, answer, body, origin, advice";

#[derive(Debug, Clone)]
pub struct Question {
    pub id: String,
    /// What kind of thing it asks about, and so what `body` holds.
    pub subject: String,
    pub project: String,
    pub session: String,
    pub keys: Keys,
    pub asked_at: Timestamp,
    /// How often it was asked while it was open.
    pub times: u32,
    pub state: State,
    /// When an open question lapses, or an answer stops holding.
    pub until: Timestamp,
    pub answer: Option<Answer>,
    /// JSON.
    pub body: String,
    /// Who asked it through the service. Empty if it was asked on the machine that holds the database.
    pub origin: String,
    /// A model's note, as JSON.
    pub advice: Option<String>,
}

/// Hashes by which a later request finds the question.
#[derive(Debug, Clone)]
pub struct Keys {
    pub action: String,
    /// The action and its facts.
    pub exact: String,
    /// What stops it, where that alone says what was asked.
    pub stops: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum State {
    Open,
    /// A `once` that is not spent yet, or a refusal.
    Holding,
    /// Nothing more follows from it.
    Closed,
    Stale,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Answer {
    pub choice: Choice,
    pub note: Option<String>,
    pub by: String,
    pub at: Timestamp,
    /// A signed approval, where a yes is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<String>,
}

impl State {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Holding => "holding",
            Self::Closed => "closed",
            Self::Stale => "stale",
        }
    }
}

impl Question {
    pub fn choice(&self) -> Option<Choice> {
        self.answer.as_ref().map(|answer| answer.choice)
    }

    pub fn body<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.body)
    }

    pub(crate) fn from_row(row: &mut Row) -> Result<Self, Cause> {
        let state = |name: String| {
            [State::Open, State::Holding, State::Stale]
                .into_iter()
                .find(|live| live.as_str() == name)
                .unwrap_or(State::Closed)
        };
        Ok(Self {
            id: row.text()?,
            subject: row.text()?,
            project: row.text()?,
            session: row.text()?,
            keys: Keys { action: row.text()?, exact: row.text()?, stops: row.optional()? },
            asked_at: row.time()?,
            times: row.integer()?.try_into().unwrap_or(u32::MAX),
            state: state(row.text()?),
            until: row.time()?,
            answer: row.optional()?.as_deref().map(serde_json::from_str).transpose()?,
            body: row.text()?,
            origin: row.text()?,
            advice: row.optional()?,
        })
    }
}
