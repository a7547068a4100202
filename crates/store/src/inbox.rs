//! The questions, as any number of processes may use them at once. Each change is one statement.

use jiff::{SignedDuration, Timestamp};

use crate::Database;
use crate::database::Result;
use crate::question::{COLUMNS, Keys, Question};
use crate::value::{Value, values};

/// How long a question is remembered after its end, so that repeated approvals can be counted.
const REMEMBERED: SignedDuration = SignedDuration::from_hours(90 * 24);
/// A question that is older than this is no longer news.
const FRESH: SignedDuration = SignedDuration::from_hours(1);

/// What is done once for each new question.
#[derive(Clone, Copy)]
pub enum Chore {
    Announce,
    Advise,
}

fn ago(age: SignedDuration) -> Timestamp {
    Timestamp::now().checked_sub(age).unwrap_or(Timestamp::MIN)
}

impl Database {
    fn questions(&self, clauses: &str, values: &[Value]) -> Result<Vec<Question>> {
        self.query(&format!("SELECT {COLUMNS} FROM questions WHERE {clauses}"), values, Question::from_row)
    }

    fn change_question(&self, statement: &str, values: &[Value]) -> Result<Option<Question>> {
        Ok(self.query(&format!("{statement} RETURNING {COLUMNS}"), values, Question::from_row)?.pop())
    }

    /// If it is there already, it counts one more asking.
    pub fn add_question(&self, question: &Question) -> Result<()> {
        let Question {
            id, subject, project, session, keys, asked_at, times, state, until, body, origin, ..
        } = question;
        self.run(
            "INSERT INTO questions (id, subject, project, session, action, exact, stops, asked_at, times, state, until, body, origin)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
             ON CONFLICT (id) DO UPDATE SET times = questions.times + 1, until = excluded.until
             WHERE questions.state = 'open' AND questions.exact = excluded.exact",
            values![id, subject, project, session, &keys.action, &keys.exact, keys.stops.as_ref(), *asked_at, i64::from(*times), state.as_str(), *until, body, origin],
        )
        .map(drop)
    }

    /// The id of the question on exactly this that is open, or else was asked last, and whether it is open.
    pub fn last_question(&self, session: &str, keys: &Keys) -> Result<Option<(String, bool)>> {
        // Naming the states lets the index be used.
        let statement = "SELECT id, state FROM questions WHERE state IN ('open', 'holding', 'closed', 'stale') AND exact = $1 AND session = $2
            ORDER BY state = 'open' DESC, asked_at DESC LIMIT 1";
        Ok(self
            .query(statement, values![&keys.exact, session], |row| Ok((row.text()?, row.text()? == "open")))?
            .pop())
    }

    pub fn forget_old_questions(&self) -> Result<()> {
        self.run("DELETE FROM questions WHERE until < $1", values![ago(REMEMBERED)]).map(drop)
    }

    pub fn question(&self, id: &str) -> Result<Option<Question>> {
        Ok(self.questions("id = $1", values![id])?.pop())
    }

    /// The `most` newest, oldest first.
    pub fn open_questions(&self, most: u32) -> Result<Vec<Question>> {
        let clauses = "state = 'open' AND until > $1 ORDER BY asked_at DESC LIMIT $2";
        Ok(self.questions(clauses, values![Timestamp::now(), i64::from(most)])?.into_iter().rev().collect())
    }

    /// As [`Self::open_questions`], with only the steps of `assignees`. A step's `session` is its assignee.
    pub fn open_questions_for(&self, assignees: &[String], most: u32) -> Result<Vec<Question>> {
        let mut given = values![Timestamp::now(), i64::from(most)].to_vec();
        let is_own = crate::groups::is_among("session", assignees, &mut given);
        let clauses = format!(
            "state = 'open' AND until > $1 AND (subject <> 'step' OR {is_own}) ORDER BY asked_at DESC LIMIT $2"
        );
        Ok(self.questions(&clauses, &given)?.into_iter().rev().collect())
    }

    pub fn open_questions_from(&self, origin: &str) -> Result<Vec<Question>> {
        let indexed = if origin.is_empty() { "" } else { "AND origin <> ''" };
        self.questions(
            &format!("state = 'open' {indexed} AND origin = $1 AND until > $2 ORDER BY asked_at"),
            values![origin, Timestamp::now()],
        )
    }

    /// The open questions of one agent session about one action.
    pub fn open_questions_about(&self, origin: &str, session: &str, action: &str) -> Result<Vec<Question>> {
        self.questions(
            "state = 'open' AND origin <> '' AND origin = $1 AND session = $2 AND action = $3",
            values![origin, session, action],
        )
    }

    /// Every question about one thing that is not an action, oldest first.
    pub fn questions_about(&self, action: &str) -> Result<Vec<Question>> {
        self.questions("subject <> 'action' AND action = $1 ORDER BY asked_at, id", values![action])
    }

    /// Oldest first.
    pub fn answered_in(&self, project: &str) -> Result<Vec<Question>> {
        self.questions("project = $1 AND choice IS NOT NULL ORDER BY asked_at", values![project])
    }

    /// Uses up a `once` that was given for exactly this. Of two who race for it, one gets it.
    pub fn spend(&self, keys: &Keys) -> Result<Option<Question>> {
        // Reading waits for no writer.
        if self.run(
            "SELECT id FROM questions WHERE state = 'holding' AND exact = $1 LIMIT 1",
            values![&keys.exact],
        )? == 0
        {
            return Ok(None);
        }
        self.change_question(
            "UPDATE questions SET state = 'closed' WHERE state = 'holding' AND id = (
                SELECT id FROM questions WHERE state = 'holding' AND exact = $1 AND choice = 'once' AND until > $2 LIMIT 1
            )",
            values![&keys.exact, Timestamp::now()],
        )
    }

    pub fn refusal(&self, session: &str, keys: &Keys) -> Result<Option<Question>> {
        let clauses = "state = 'holding' AND choice = 'refuse' AND session = $1 AND (action = $2 OR stops = $3) AND until > $4";
        Ok(self
            .questions(clauses, values![session, &keys.action, keys.stops.as_ref(), Timestamp::now()])?
            .pop())
    }

    /// Counts one more asking of a question that is open already, and keeps it open `until` then.
    pub fn ask_again(&self, session: &str, keys: &Keys, until: Timestamp) -> Result<Option<Question>> {
        self.change_question(
            "UPDATE questions SET times = times + 1, until = $1 WHERE id = (
                SELECT id FROM questions WHERE state = 'open' AND exact = $2 AND session = $3 LIMIT 1
            )",
            values![until, &keys.exact, session],
        )
    }

    /// Stores the state and answer of `new`. False if someone else has changed those of `old` meanwhile.
    pub fn replace(&self, old: &Question, new: &Question) -> Result<bool> {
        let choice = |question: &Question| question.choice().map(|choice| choice.as_str());
        let answer =
            new.answer.as_ref().map(serde_json::to_string).transpose().map_err(|cause| self.error(cause))?;
        let replaced = self.run(
            "UPDATE questions SET state = $1, until = $2, choice = $3, answer = $4
             WHERE id = $5 AND state = $6 AND choice IS NOT DISTINCT FROM $7 RETURNING id",
            values![
                new.state.as_str(),
                new.until,
                choice(new),
                answer.as_ref(),
                &old.id,
                old.state.as_str(),
                choice(old)
            ],
        )?;
        Ok(replaced > 0)
    }

    pub fn end_refusals(&self, session: &str) -> Result<()> {
        let statement = "UPDATE questions SET state = 'closed' WHERE state = 'holding' AND choice = 'refuse' AND session = $1";
        self.run(statement, values![session]).map(drop)
    }

    /// The newest question that `chore` was not yet done for. Of several who ask at once, one gets it.
    pub fn claim(&self, chore: Chore) -> Result<Option<Question>> {
        let done = match chore {
            Chore::Announce => "announced",
            Chore::Advise => "advised",
        };
        let newest = format!(
            "SELECT id FROM questions WHERE state = 'open' AND asked_at > $1 AND {done} = 0 ORDER BY asked_at DESC LIMIT 1"
        );
        self.change_question(
            &format!("UPDATE questions SET {done} = 1 WHERE {done} = 0 AND id = ({newest})"),
            values![ago(FRESH)],
        )
    }

    /// Has no note written for a question, and no announcement unless it `is_news`.
    pub fn spare_chores(&self, id: &str, is_news: bool) -> Result<()> {
        self.run(
            "UPDATE questions SET advised = 1, announced = $2 WHERE id = $1",
            values![id, i64::from(!is_news)],
        )
        .map(drop)
    }

    pub fn set_advice(&self, id: &str, advice: &str) -> Result<()> {
        self.run("UPDATE questions SET advice = $1, advised = 1 WHERE id = $2", values![advice, id]).map(drop)
    }
}
