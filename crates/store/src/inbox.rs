//! The questions, as any number of processes may use them at once. Each change is one statement.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, Params, params};

use crate::database::{self, Cause, StoreError};
use crate::question::{Keys, Question};

/// How long a question is remembered after its end, so that repeated approvals can be counted.
const REMEMBERED: SignedDuration = SignedDuration::from_hours(90 * 24);

type Result<T> = std::result::Result<T, StoreError>;

pub struct Inbox {
    connection: Connection,
    file: PathBuf,
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

impl Inbox {
    pub fn open(state: &Path) -> Result<Self> {
        let file = state.join(database::FILE);
        match database::open(state) {
            Ok(connection) => Ok(Self { connection, file }),
            Err(cause) => Err(StoreError { file, cause }),
        }
    }

    /// `None` if nothing was ever asked.
    pub fn open_if_present(state: &Path) -> Result<Option<Self>> {
        state.join(database::FILE).exists().then(|| Self::open(state)).transpose()
    }

    pub fn add(&self, question: &Question) -> Result<()> {
        let Question { id, subject, project, session, keys, asked_at, times, state, until, body, .. } =
            question;
        self.query("DELETE FROM questions WHERE until < ?", [now() - REMEMBERED.as_secs() * 1000])?;
        self.query(
            "INSERT INTO questions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, ?)",
            params![
                id,
                subject,
                project,
                session,
                keys.action,
                keys.exact,
                keys.stops,
                asked_at.as_millisecond(),
                times,
                state.as_str(),
                until.as_millisecond(),
                body
            ],
        )
        .map(drop)
    }

    pub fn find(&self, id: &str) -> Result<Option<Question>> {
        Ok(self.query("SELECT * FROM questions WHERE id = ?", [id])?.pop())
    }

    /// Oldest first.
    pub fn open_questions(&self) -> Result<Vec<Question>> {
        self.query("SELECT * FROM questions WHERE state = 'open' AND until > ? ORDER BY rowid", [now()])
    }

    /// Oldest first.
    pub fn answered_in(&self, project: &str) -> Result<Vec<Question>> {
        self.query(
            "SELECT * FROM questions WHERE project = ? AND choice IS NOT NULL ORDER BY rowid",
            [project],
        )
    }

    /// Uses up a `once` that was given for exactly this. Of two who race for it, one gets it.
    pub fn spend(&self, keys: &Keys) -> Result<Option<Question>> {
        let statement = "UPDATE questions SET state = 'closed' WHERE id = (
            SELECT id FROM questions WHERE state = 'holding' AND exact = ? AND choice = 'once' AND until > ?
        ) RETURNING *";
        Ok(self.query(statement, params![keys.exact, now()])?.pop())
    }

    pub fn refusal(&self, session: &str, keys: &Keys) -> Result<Option<Question>> {
        let statement = "SELECT * FROM questions INDEXED BY refusals
            WHERE state = 'holding' AND choice = 'refuse' AND session = ? AND (action = ? OR stops = ?) AND until > ?";
        Ok(self.query(statement, params![session, keys.action, keys.stops, now()])?.pop())
    }

    /// Counts one more asking of a question that is open already, and keeps it open `until` then.
    pub fn ask_again(&self, session: &str, keys: &Keys, until: Timestamp) -> Result<Option<Question>> {
        let statement = "UPDATE questions SET times = times + 1, until = ? WHERE id = (
            SELECT id FROM questions WHERE state = 'open' AND exact = ? AND session = ?
        ) RETURNING *";
        Ok(self.query(statement, params![until.as_millisecond(), keys.exact, session])?.pop())
    }

    /// Stores the state and answer of `new`. False if someone else has changed those of `old` meanwhile.
    pub fn replace(&self, old: &Question, new: &Question) -> Result<bool> {
        let choice = |question: &Question| question.choice().map(|choice| choice.as_str());
        let answer = new.answer.as_ref().map(serde_json::to_string).transpose();
        let replaced = self.query(
            "UPDATE questions SET state = ?, until = ?, choice = ?, answer = ?
             WHERE id = ? AND state = ? AND choice IS ? RETURNING *",
            params![
                new.state.as_str(),
                new.until.as_millisecond(),
                choice(new),
                answer.map_err(|cause| self.error(cause.into()))?,
                old.id,
                old.state.as_str(),
                choice(old)
            ],
        )?;
        Ok(!replaced.is_empty())
    }

    pub fn end_refusals(&self, session: &str) -> Result<()> {
        let statement = "UPDATE questions SET state = 'closed' WHERE state = 'holding' AND choice = 'refuse' AND session = ?";
        self.query(statement, [session]).map(drop)
    }

    fn query(&self, statement: &str, values: impl Params) -> Result<Vec<Question>> {
        let prepared = self.connection.prepare(statement);
        let rows =
            prepared.and_then(|mut prepared| prepared.query_map(values, Question::from_row)?.collect());
        rows.map_err(|cause| self.error(cause.into()))
    }

    fn error(&self, cause: Cause) -> StoreError {
        StoreError { file: self.file.clone(), cause }
    }
}
