//! Runs, the work that is open in them, and the requests that changed them.

use crate::Database;
use crate::database::Result;
use crate::groups::is_among;
use crate::value::{Row, values};

pub struct StoredRun<'a> {
    pub id: &'a str,
    pub place: &'a str,
    pub process: &'a str,
    pub state: &'a str,
    /// In milliseconds.
    pub wakes_at: Option<i64>,
    pub summary: &'a str,
    pub body: &'a str,
}

pub struct Work {
    pub run: String,
    pub step: String,
    /// Empty for any agent.
    pub assignee: String,
    pub place: String,
    pub question: Option<String>,
}

impl Database {
    pub fn run_body(&self, id: &str) -> Result<Option<String>> {
        Ok(self.query("SELECT body FROM runs WHERE id = $1", values![id], Row::text)?.pop())
    }

    /// Gives the questions of the work that `work` replaces.
    pub fn put_run(&self, run: &StoredRun<'_>, work: &[Work]) -> Result<Vec<String>> {
        let StoredRun { id, place, process, state, wakes_at, summary, body } = *run;
        self.run(
            "INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (id) DO UPDATE
             SET state = excluded.state, wakes_at = excluded.wakes_at, summary = excluded.summary, body = excluded.body",
            values![id, place, process, state, wakes_at, summary, body],
        )?;
        let replaced =
            self.query("DELETE FROM work WHERE run = $1 RETURNING question", values![id], Row::optional)?;
        for Work { run, step, assignee, place, question } in work {
            self.run(
                "INSERT INTO work VALUES ($1, $2, $3, $4, $5, $6)",
                values![run, step, assignee, process, place, question.as_ref()],
            )?;
        }
        Ok(replaced.into_iter().flatten().collect())
    }

    /// The ids of runs whose time has come by `now`, in milliseconds.
    pub fn waking_runs(&self, now: i64, most: i64) -> Result<Vec<String>> {
        self.query(
            "SELECT id FROM runs WHERE wakes_at IS NOT NULL AND wakes_at <= $1 ORDER BY wakes_at LIMIT $2",
            values![now, most],
            Row::text,
        )
    }

    pub fn wake_later(&self, id: &str, at: i64) -> Result<()> {
        self.run("UPDATE runs SET wakes_at = $2 WHERE id = $1", values![id, at]).map(drop)
    }

    /// The place, id and summary of each run `before` a place, newest first. An empty `process` or `state` is any.
    pub fn runs(&self, process: &str, state: &str, before: &str, most: i64) -> Result<Vec<[String; 3]>> {
        let statement = "SELECT place, id, summary FROM runs WHERE place < $1 AND ($2 = '' OR process = $2) AND ($3 = '' OR state = $3)
            ORDER BY place DESC LIMIT $4";
        self.query(statement, values![before, process, state, most], |row| {
            Ok([row.text()?, row.text()?, row.text()?])
        })
    }

    /// Oldest first. An empty `process` is any.
    pub fn work(&self, assignees: &[String], process: &str, after: &str, most: i64) -> Result<Vec<Work>> {
        let mut given = values![after, process, most].to_vec();
        let statement = format!(
            "SELECT run, step, assignee, place, question FROM work WHERE {} AND place > $1 AND ($2 = '' OR process = $2) ORDER BY place LIMIT $3",
            is_among("assignee", assignees, &mut given)
        );
        self.query(&statement, &given, |row| {
            Ok(Work {
                run: row.text()?,
                step: row.text()?,
                assignee: row.text()?,
                place: row.text()?,
                question: row.optional()?,
            })
        })
    }

    /// Each step that waits for a person, with its question.
    pub fn questions_of_run(&self, run: &str) -> Result<Vec<(String, String)>> {
        self.query(
            "SELECT step, question FROM work WHERE run = $1 AND question IS NOT NULL",
            values![run],
            |row| Ok((row.text()?, row.text()?)),
        )
    }

    /// The digest and the result of an earlier request.
    pub fn request(&self, id: &str) -> Result<Option<(String, String)>> {
        Ok(self
            .query("SELECT digest, result FROM requests WHERE id = $1", values![id], |row| {
                Ok((row.text()?, row.text()?))
            })?
            .pop())
    }

    pub fn put_request(&self, id: &str, digest: &str, result: &str) -> Result<()> {
        self.run("INSERT INTO requests VALUES ($1, $2, $3)", values![id, digest, result]).map(drop)
    }
}
