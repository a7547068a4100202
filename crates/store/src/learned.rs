//! Rows that people added by answering the service's questions, and those that they added anywhere.

use jiff::Timestamp;
use serde::Serialize;

use crate::Database;
use crate::database::{Cause, Result};
use crate::value::{Row, values};

const MAX_LISTED: i64 = 500;

/// A learned row of an agent that the service decides for.
#[derive(Debug, Clone, Serialize)]
pub struct Rule {
    pub question: String,
    /// `allow OP TARGET`.
    pub row: String,
    #[serde(skip)]
    pub project: String,
    /// Present if it holds for one agent session.
    pub session: Option<String>,
    /// The agent and its workspace, in words.
    pub place: String,
    pub by: String,
    #[serde(skip)]
    pub until: Timestamp,
}

/// A row, and how many people have added it.
#[derive(Debug, Serialize)]
pub struct Addition {
    pub row: String,
    pub people: i64,
}

fn read(row: &mut Row) -> Result<Rule, Cause> {
    Ok(Rule {
        question: row.text()?,
        row: row.text()?,
        project: row.text()?,
        session: row.optional()?,
        place: row.text()?,
        by: row.text()?,
        until: row.time()?,
    })
}

impl Database {
    pub fn learn(&self, Rule { question, row, project, session, place, by, until }: &Rule) -> Result<()> {
        self.run(
            "INSERT INTO learned VALUES ($1, $2, $3, $4, $5, $6, $7)",
            values![question, row, project, session.as_ref(), place, by, *until],
        )
        .map(drop)
    }

    pub fn rules_for(&self, project: &str, session: &str) -> Result<Vec<Rule>> {
        let statement =
            "SELECT * FROM learned WHERE project = $1 AND (session IS NULL OR session = $2) AND until > $3";
        self.query(statement, values![project, session, Timestamp::now()], read)
    }

    /// Those that hold until they are removed.
    pub fn lasting_rules(&self) -> Result<Vec<Rule>> {
        self.query(
            "SELECT * FROM learned WHERE session IS NULL ORDER BY place, rule LIMIT $1",
            values![MAX_LISTED],
            read,
        )
    }

    /// Removes the rows that a question's answer added, and gives them.
    pub fn unlearn(&self, question: &str) -> Result<Vec<Rule>> {
        self.query("DELETE FROM learned WHERE question = $1 RETURNING *", values![question], read)
    }

    pub fn end_session_rules(&self, session: &str) -> Result<()> {
        self.run("DELETE FROM learned WHERE session = $1 OR until < $2", values![session, Timestamp::now()])
            .map(drop)
    }

    /// The most widely added first.
    pub fn additions(&self) -> Result<Vec<Addition>> {
        let statement =
            "SELECT rule, COUNT(*) FROM additions GROUP BY rule ORDER BY COUNT(*) DESC, rule LIMIT $1";
        self.query(statement, values![MAX_LISTED], |row| {
            Ok(Addition { row: row.text()?, people: row.integer()? })
        })
    }
}
