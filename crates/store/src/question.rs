//! A question and its answer.

use jiff::Timestamp;
use rusqlite::Row;
use rusqlite::types::Type;
use sayso_core::Choice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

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
}

impl State {
    pub(crate) fn as_str(self) -> &'static str {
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

    pub(crate) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let damaged = |cause| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, cause);
        let time =
            |column| Timestamp::from_millisecond(row.get(column)?).map_err(|cause| damaged(cause.into()));
        let (state, answer): (String, Option<String>) = (row.get("state")?, row.get("answer")?);
        let live =
            [State::Open, State::Holding, State::Stale].into_iter().find(|live| live.as_str() == state);
        Ok(Self {
            id: row.get("id")?,
            subject: row.get("subject")?,
            project: row.get("project")?,
            session: row.get("session")?,
            keys: Keys { action: row.get("action")?, exact: row.get("exact")?, stops: row.get("stops")? },
            asked_at: time("asked_at")?,
            times: row.get("times")?,
            state: live.unwrap_or(State::Closed),
            until: time("until")?,
            answer: answer
                .as_deref()
                .map(serde_json::from_str)
                .transpose()
                .map_err(|cause| damaged(cause.into()))?,
            body: row.get("body")?,
        })
    }
}
