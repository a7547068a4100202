//! Counts that are kept as entries arrive, so that no report reads the whole ledger.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use crate::database::Result;
use crate::value::values;
use crate::{Database, NewEntry};

const HOUR: i64 = 60 * 60 * 1000;
const MAX_SKILL_ROWS: i64 = 5000;

/// The verdicts of one hour that had one decision and one row.
pub struct Count {
    pub hour: Timestamp,
    pub decision: String,
    pub row: String,
    pub total: i64,
}

#[derive(Debug, Default, Serialize)]
pub struct SkillRecord {
    pub name: String,
    pub hash: String,
    pub inside: i64,
    pub outside: i64,
    /// The rows that it lacked, and how often.
    pub delta: BTreeMap<String, i64>,
}

impl Database {
    pub(crate) fn count(&self, entries: &[&NewEntry]) -> Result<()> {
        let (mut verdicts, mut skills) = (BTreeMap::<_, i64>::new(), BTreeMap::<_, i64>::new());
        for entry in entries {
            if let Some((decision, row)) = &entry.verdict {
                let cause = if decision == "allow" { "" } else { row };
                *verdicts.entry((entry.at.as_millisecond() / HOUR * HOUR, decision, cause)).or_default() += 1;
            }
            for (name, hash, outside, rows) in &entry.skills {
                // The row with no attempt counts the action itself.
                for attempt in rows.iter().map(String::as_str).chain([""]) {
                    *skills.entry((name, hash, i64::from(*outside), attempt)).or_default() += 1;
                }
            }
            for (row, person) in &entry.additions {
                self.run(
                    "INSERT INTO additions VALUES ($1, $2) ON CONFLICT DO NOTHING",
                    values![row, person],
                )?;
            }
        }
        for ((hour, decision, cause), total) in verdicts {
            self.run(
                "INSERT INTO counts VALUES ($1, $2, $3, $4) ON CONFLICT (hour, decision, cause) DO UPDATE SET total = counts.total + excluded.total",
                values![hour, decision, cause, total],
            )?;
        }
        for ((name, hash, outside, attempt), total) in skills {
            self.run(
                "INSERT INTO skills VALUES ($1, $2, $3, $4, $5) ON CONFLICT (name, hash, outside, attempt) DO UPDATE SET total = skills.total + excluded.total",
                values![name, hash, outside, attempt, total],
            )?;
        }
        Ok(())
    }

    pub fn counts_since(&self, since: Timestamp) -> Result<Vec<Count>> {
        self.query("SELECT * FROM counts WHERE hour >= $1", values![since], |row| {
            Ok(Count { hour: row.time()?, decision: row.text()?, row: row.text()?, total: row.integer()? })
        })
    }

    pub fn skill_records(&self) -> Result<Vec<SkillRecord>> {
        let statement = "SELECT * FROM skills ORDER BY attempt = '' DESC, total DESC LIMIT $1";
        let rows = self.query(statement, values![MAX_SKILL_ROWS], |row| {
            Ok((row.text()?, row.text()?, row.integer()?, row.text()?, row.integer()?))
        })?;
        let mut records = BTreeMap::<_, SkillRecord>::new();
        for (name, hash, outside, attempt, total) in rows {
            let record = records.entry((name.clone(), hash.clone())).or_insert_with(|| SkillRecord {
                name,
                hash,
                ..SkillRecord::default()
            });
            match (attempt.is_empty(), outside) {
                (true, 0) => record.inside = total,
                (true, _) => record.outside = total,
                (false, _) => _ = record.delta.insert(attempt, total),
            }
        }
        Ok(records.into_values().collect())
    }
}
