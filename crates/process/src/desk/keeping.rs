//! Loads and stores a run, with the work and the questions that are drawn from it.

use std::sync::Arc;

use sayso_store::{Database, LOCAL, NewEntry, StoredRun, Work};
use serde_json::{Value, json};

use super::{Call, Processes, Published, inbox};
use crate::document::step::Person;
use crate::failure::Failure;
use crate::run::{Flow, Run, State};
use crate::time::Time;

const WOKEN_AT_ONCE: i64 = 200;
const DAMAGED_PAUSE: i64 = 60_000;

pub struct Kept {
    pub run: Run,
    pub published: Arc<Published>,
    /// Its text in the database.
    pub stored: String,
}

/// It holds names and hashes, and none of a run's data.
pub fn entry(body: Value, who: &str) -> Result<NewEntry, Failure> {
    Ok(NewEntry::new("process", body, who)?)
}

/// Sorts by time.
fn place(time: Time, name: &str) -> String {
    format!("{:015}{name}", time.0)
}

impl Published {
    pub(super) fn flow(&self, database: &Database, run: Run) -> Result<Flow<'_>, Failure> {
        let names_people =
            self.document.steps.iter().any(|step| matches!(step.person, Some(Person::Path(_))));
        let people = if names_people { database.people()?.into_iter().collect() } else { Default::default() };
        Ok(Flow {
            run,
            document: &self.document,
            roles: &self.roles,
            people,
            now: Time::now(),
            lapses: Vec::new(),
        })
    }
}

impl Run {
    /// The ledger's entry for what is `noted` of it.
    pub(super) fn entry(
        &self,
        noted: &[(&str, &str)],
        snapshot: &str,
        who: &str,
    ) -> Result<NewEntry, Failure> {
        let about = [
            ("run", json!(self.id)),
            ("process", json!(self.process)),
            ("version", json!(self.version)),
            ("outcome", json!(self.outcome)),
            ("snapshot", json!(snapshot)),
        ];
        entry(noted.iter().map(|(key, value)| (*key, json!(value))).chain(about).collect(), who)
    }

    fn work(&self) -> Vec<Work> {
        let open =
            self.places.iter().filter(|(_, place)| place.state == Some(State::Ready) || place.item.is_some());
        let work = open.map(|(step, open)| Work {
            run: self.id.clone(),
            step: step.clone(),
            assignee: open.item.as_ref().map(|item| item.assignee.key()).unwrap_or_default(),
            place: place(
                open.item.as_ref().map_or(open.since, |item| item.since),
                &format!("{}{step}", self.id),
            ),
            question: open.item.as_ref().and_then(|item| Some(item.asked.as_ref()?.question.clone())),
        });
        work.collect()
    }
}

impl Processes {
    pub(super) fn load(&self, database: &Database, id: &str) -> Result<Kept, Failure> {
        let stored =
            database.run_body(id)?.ok_or_else(|| Failure::not_found(format!("there is no run `{id}`")))?;
        let run: Run = serde_json::from_str(&stored)?;
        if run.v != 1 {
            return Err(Failure::retry(format!(
                "the run's format version {} is unknown to this version of Sayso; upgrade it",
                run.v
            )));
        }
        Ok(Kept { published: self.version(database, &run.process, Some(run.version))?, run, stored })
    }

    /// Stores a run that has changed. `decided` is the call that has just settled a work item.
    pub(super) fn keep(
        database: &Database,
        flow: &mut Flow<'_>,
        snapshot: &str,
        decided: Option<&Call>,
        entries: &mut Vec<NewEntry>,
    ) -> Result<(), Failure> {
        flow.run.updated_at = flow.now;
        inbox::ask(database, flow, snapshot)?;
        let (run, work) = (&flow.run, flow.run.work());
        let row = StoredRun {
            id: &run.id,
            place: &place(run.started_at, &run.id),
            process: &run.process,
            state: run.state(),
            wakes_at: run.wakes_at().map(|time| time.0),
            summary: &run.summary().to_string(),
            body: &serde_json::to_string(run)?,
        };
        for replaced in database.put_run(&row, &work)? {
            if !work.iter().any(|open| open.question.as_ref() == Some(&replaced)) {
                inbox::close(database, &replaced, run, decided)?;
            }
        }
        for &(what, step) in &flow.lapses {
            entries.push(run.entry(&[("what", what), ("step", step)], snapshot, LOCAL)?);
        }
        Ok(())
    }

    /// Moves on some of the runs whose time has come. False if there were none.
    pub fn wake(&self) -> Result<bool, Failure> {
        let waking = self.pool.read(|database| database.waking_runs(Time::now().0, WOKEN_AT_ONCE))?;
        if waking.is_empty() {
            return Ok(false);
        }
        self.in_transaction(|database, entries| {
            for id in &waking {
                let Ok(Kept { run, published, .. }) = self.load(database, id) else {
                    // One that cannot be read must not hold up the rest.
                    database.wake_later(id, Time::now().after(DAMAGED_PAUSE).0)?;
                    continue;
                };
                let mut flow = published.flow(database, run)?;
                flow.catch_up();
                // Another replica may have come first.
                if !flow.lapses.is_empty() {
                    let snapshot = flow.run.snapshot(flow.document);
                    Self::keep(database, &mut flow, &snapshot, None, entries)?;
                }
            }
            Ok(true)
        })
    }
}
