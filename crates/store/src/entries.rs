//! The service's ledger: one chain that every replica adds to, in turns.

use std::collections::HashSet;

use sayso_ledger::{Signer, Tip};
use serde::Serialize;

use crate::database::{Cause, Result};
use crate::value::{Row, Value, values};
use crate::{Database, NewEntry};

const HEAD: &str = "ledger-head";
const COLUMNS: usize = 6;
const INSERTED_AT_ONCE: usize = 32;
/// One search looks through this many entries at most, and says where to go on.
const SEARCHED_AT_ONCE: i64 = 100_000;
const CHECKED_AT_ONCE: i64 = 200;
const MAX_FAULTS: usize = 100;

#[derive(Default)]
pub struct Search<'a> {
    /// Each of its words must occur, in any letter case.
    pub text: &'a str,
    pub decision: Option<&'a str>,
    pub who: Option<&'a str>,
    /// Only entries with a lower number.
    pub before: Option<i64>,
    pub limit: u32,
}

pub struct StoredEntry {
    pub seq: i64,
    pub who: String,
    pub line: String,
}

#[derive(Debug, Serialize)]
pub struct Checked {
    pub ok: bool,
    pub entries: u64,
    pub public_key: String,
    pub faults: Vec<String>,
}

fn read(row: &mut Row) -> Result<StoredEntry, Cause> {
    Ok(StoredEntry { seq: row.integer()?, who: row.text()?, line: row.text()? })
}

impl Database {
    /// Adds all but the copies that it has already. Call it inside a [`Database::transaction`].
    pub fn append<'e>(&self, signer: &Signer, entries: impl IntoIterator<Item = &'e NewEntry>) -> Result<()> {
        let (mut new, mut copies) = (Vec::new(), HashSet::new());
        for entry in entries {
            match &entry.copy_of {
                Some(copy) if !copies.insert(copy) || self.has_copy(copy)? => {}
                _ => new.push(entry),
            }
        }
        let mut tip =
            self.tip(signer)?.ok_or_else(|| self.error("the ledger's head was not signed with this key"))?;
        for chunk in new.chunks(INSERTED_AT_ONCE) {
            let mut row_values = Vec::with_capacity(chunk.len() * COLUMNS);
            for entry in chunk {
                let line = tip.add(signer, &entry.kind, &entry.body).map_err(|cause| self.error(cause))?;
                let decision = entry.verdict.as_ref().map(|(decision, _)| decision);
                row_values.extend([
                    (tip.seq as i64).into(),
                    (&entry.who).into(),
                    decision.into(),
                    entry.copy_of.as_ref().into(),
                    (&entry.words).into(),
                    Value::Text(line),
                ]);
            }
            let places: Vec<String> = (1..=row_values.len()).map(|place| format!("${place}")).collect();
            let rows: Vec<String> =
                places.chunks(COLUMNS).map(|row| format!("({})", row.join(","))).collect();
            self.run(&format!("INSERT INTO entries VALUES {}", rows.join(",")), &row_values)?;
        }
        new.iter()
            .filter_map(|entry| entry.question.as_ref())
            .try_for_each(|asked| self.add_question(asked))?;
        self.count(&new)?;
        self.set(HEAD, &tip.signed(signer).map_err(|cause| self.error(cause))?)
    }

    pub fn has_copy(&self, name: &str) -> Result<bool> {
        Ok(self.run("SELECT seq FROM entries WHERE copy_of = $1", values![name])? > 0)
    }

    /// `None` if the head is not as `signer` wrote it.
    fn tip(&self, signer: &Signer) -> Result<Option<Tip>> {
        Ok(self
            .setting(HEAD)?
            .and_then(|head| if head.is_empty() { Some(Tip::default()) } else { Tip::read(&head, signer) }))
    }

    fn last_seq(&self) -> Result<i64> {
        Ok(self.query("SELECT COALESCE(MAX(seq), 0) FROM entries", &[], Row::integer)?.pop().unwrap_or(0))
    }

    /// The newest matches first, and the `before` that goes on from them if older entries are left.
    pub fn search(&self, search: &Search<'_>) -> Result<(Vec<StoredEntry>, Option<i64>)> {
        let end = self.last_seq()?.saturating_add(1);
        let before = search.before.map_or(end, |before| before.clamp(1, end));
        let from = (before - SEARCHED_AT_ONCE).max(1);
        let (mut clauses, mut given) =
            ("seq < $1 AND seq >= $2".to_owned(), values![before, from, i64::from(search.limit)].to_vec());
        let like = |word: &str| {
            format!("%{}%", word.to_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_"))
        };
        let words =
            search.text.split_whitespace().take(8).map(|word| ("words LIKE", like(word), " ESCAPE '!'"));
        let exact = [("decision =", search.decision), ("who =", search.who)]
            .into_iter()
            .filter_map(|(test, value)| Some((test, value?.to_owned(), "")));
        for (test, value, ending) in exact.chain(words) {
            given.push((&value).into());
            clauses += &format!(" AND {test} ${}{ending}", given.len());
        }
        let statement =
            format!("SELECT seq, who, line FROM entries WHERE {clauses} ORDER BY seq DESC LIMIT $3");
        let found = self.query(&statement, &given, read)?;
        let stopped_at =
            found.last().filter(|_| found.len() == search.limit as usize).map_or(from, |last| last.seq);
        Ok((found, Some(stopped_at).filter(|seq| *seq > 1)))
    }

    pub fn has_entries(&self) -> Result<bool> {
        Ok(self.setting(HEAD)?.is_none_or(|head| !head.is_empty())
            || self.run("SELECT seq FROM entries LIMIT 1", &[])? > 0)
    }

    /// The entries after `seq`, oldest first, a few at a time.
    pub fn entries_after(&self, seq: i64) -> Result<Vec<StoredEntry>> {
        let statement = "SELECT seq, who, line FROM entries WHERE seq > $1 ORDER BY seq LIMIT $2";
        self.query(statement, values![seq, CHECKED_AT_ONCE], read)
    }

    /// Checks each entry that the head covers against its signature and its neighbours.
    pub fn verify(&self, signer: &Signer) -> Result<Checked> {
        let last = self.last_seq()?;
        let head = self.tip(signer)?;
        let end = head.as_ref().map_or(0, |head| head.seq as i64).max(last);
        let (mut tip, mut entries, mut faults, mut read_to, mut is_after_edit) =
            (Tip::default(), 0, Vec::new(), 0, false);
        loop {
            let statement =
                "SELECT seq, line FROM entries WHERE seq > $1 AND seq <= $2 ORDER BY seq LIMIT $3";
            let lines = self.query(statement, values![read_to, end, CHECKED_AT_ONCE], |row| {
                Ok((row.integer()?, row.text()?))
            })?;
            let Some((seq, _)) = lines.last() else { break };
            read_to = *seq;
            for (seq, line) in &lines {
                let follows = tip.follow(line, signer);
                entries += u64::from(follows.is_some());
                match follows {
                    None => faults.push(format!("entry {seq} was edited")),
                    Some(false) if !is_after_edit => {
                        faults.push(format!("entries before {seq} were removed or moved"))
                    }
                    Some(_) => {}
                }
                is_after_edit = follows.is_none();
            }
            faults.truncate(MAX_FAULTS);
        }
        match head {
            None => faults.push("the head was edited, or signed with another key".to_owned()),
            Some(head) if head != tip && !is_after_edit => {
                faults.push(format!("the ledger ends at entry {}, and its head at {}", tip.seq, head.seq))
            }
            Some(_) => {}
        }
        Ok(Checked { ok: faults.is_empty(), entries, public_key: signer.public_key(), faults })
    }
}
