//! The tools that change nothing.

use sayso_store::{Database, Role, Work};
use serde::Serialize;

use super::keeping::Kept;
use super::{Actor, MAX_UPLOAD, Processes, checking};
use crate::data::{self, Data, Object, RawValue, data};
use crate::document::checks;
use crate::failure::Failure;
use crate::object;
use crate::run::{MAX_DATA, NEW_ID, State};
use crate::tools::{Arguments, TOOLS};

const PAGE: usize = 20;
const PROCESSES_A_PAGE: usize = 100;
/// Of runs, where their inputs are compared.
const SCANNED_AT_ONCE: usize = 500;
const MOST_SCANNED: usize = 100_000;
/// A place that comes after every other.
pub const END: &str = "9";

/// `found` has one more than `limit` if there is another page. Each comes with its cursor.
fn page(mut found: Vec<(String, impl Serialize)>, limit: usize) -> Data {
    let has_more = found.len() > limit;
    found.truncate(limit);
    let cursor = found.last().filter(|_| has_more).map(|(cursor, _)| cursor);
    data(&object! { "items": Vec::from_iter(found.iter().map(|(_, item)| item)), "nextCursor": cursor })
}

impl Arguments {
    fn limit(&self) -> usize {
        self.limit.map_or(PAGE, |limit| limit as usize)
    }

    fn place(&self) -> Result<Option<&str>, Failure> {
        match self.cursor.as_deref() {
            Some(cursor) if cursor.bytes().take_while(u8::is_ascii_digit).count() != 15 => {
                Err(Failure::invalid("this server never gave that cursor"))
            }
            cursor => Ok(cursor),
        }
    }
}

impl Processes {
    pub(super) fn read(&self, actor: &Actor, tool: &str, given: &Arguments) -> Result<Data, Failure> {
        self.wake()?;
        let read = |database: &Database| match tool {
            "describe" => Ok(self.describe()),
            "list_processes" => self.list_processes(database, given),
            "get_work" => self.get_work(database, actor, given),
            "list_runs" => list_runs(database, given),
            _ => {
                let Kept { run, published, .. } = self.load(database, &given.run_id)?;
                let document = &published.document;
                Ok(run.view(document, &run.snapshot(document), &self.links_for(actor)))
            }
        };
        self.pool.read(|database| Ok(read(database)))?
    }

    fn describe(&self) -> Data {
        let limits = object! {
            "runDataBytes": MAX_DATA, "checkPass": checks::PASS, "checkFail": (), "checkConfidence": checks::CONFIDENCE,
            "checkStateBytes": checking::STATE_BYTES,
        };
        data(&object! {
            "protocol": "agentprocess", "version": "core-2",
            "profiles": Vec::from_iter(["parallel-1"].into_iter().chain(self.advisor.as_ref().map(|_| "check-1"))),
            "leaseSeconds": self.lease_seconds, "person": object! { "format": "name" }, "tools": TOOLS.each_ref().map(|tool| tool.name),
            "maxUploadBytes": MAX_UPLOAD, "limits": limits,
        })
    }

    fn list_processes(&self, database: &Database, given: &Arguments) -> Result<Data, Failure> {
        let listed = |(name, version): (String, i64)| {
            let document = &self.version(database, &name, Some(version))?.document;
            let item = object! { "name": name, "description": document.description, "version": version, "inputs": document.inputs.authored };
            Ok((name, item.and("requires", document.requires.as_ref())))
        };
        let newest = database
            .newest_versions(given.cursor.as_deref().unwrap_or_default(), PROCESSES_A_PAGE as i64 + 1)?;
        Ok(page(newest.into_iter().map(listed).collect::<Result<_, Failure>>()?, PROCESSES_A_PAGE))
    }

    fn get_work(&self, database: &Database, actor: &Actor, given: &Arguments) -> Result<Data, Failure> {
        let assignees = if actor.role == Role::Agent {
            vec![String::new()]
        } else {
            database.assignees(&actor.name, actor.role)?
        };
        let (process, after) =
            (given.process.as_deref().unwrap_or_default(), given.place()?.unwrap_or_default());
        let mut work = database.work(&assignees, process, after, given.limit() as i64 + 1)?;
        let cursor = (work.len() > given.limit())
            .then(|| work.pop().and(work.last()).map(|last| last.place.clone()))
            .flatten();
        let items = work
            .iter()
            .filter_map(|work| self.offered(database, actor, work).transpose())
            .collect::<Result<Vec<_>, _>>()?;
        Ok(data(&object! { "items": items, "nextCursor": cursor }))
    }

    /// `None` if someone has taken it just now.
    fn offered(&self, database: &Database, actor: &Actor, work: &Work) -> Result<Option<Object>, Failure> {
        let Kept { run, published, .. } = self.load(database, &work.run)?;
        let document = &published.document;
        let about =
            object! { "runId": run.id, "process": run.process, "version": run.version, "mode": run.mode };
        if actor.role != Role::Agent {
            let item = run
                .items(document)
                .find(|(step, item)| step.id == work.step && item.assignee.key() == work.assignee);
            return Ok(item.map(|(step, item)| {
                about.and(
                    "workItem",
                    Some(run.item(step, item, &run.snapshot(document), &self.links_for(actor))),
                )
            }));
        }
        let Some(place) = run.places.get(&work.step).filter(|place| place.state == Some(State::Ready)) else {
            return Ok(None);
        };
        let claim = object! { "tool": "claim", "arguments": object! { "runId": run.id, "stepId": work.step, "requestId": NEW_ID } };
        let more = object! {
            "stepId": work.step, "readySince": place.since, "due": place.due, "overdue": place.is_overdue, "handoff": place.handoff(), "claim": claim,
        };
        Ok(Some(about.followed_by(more)))
    }
}

fn list_runs(database: &Database, given: &Arguments) -> Result<Data, Failure> {
    let wanted = given.inputs.as_deref().and_then(data::members).unwrap_or_default();
    let wanted = Vec::from_iter(wanted.into_iter().map(|(name, value)| (name, data::canonical(value))));
    let is_wanted = |summary: &RawValue| {
        let input = |name: &str| data::member(data::member(summary, "inputs")?, name).map(data::canonical);
        wanted.iter().all(|(name, value)| input(name).as_ref() == Some(value))
    };
    let [process, state] = [&given.process, &given.state].map(|text| text.as_deref().unwrap_or_default());
    let (mut before, mut found, limit) =
        (given.place()?.unwrap_or(END).to_owned(), Vec::new(), given.limit());
    let at_once = if wanted.is_empty() { limit + 1 } else { SCANNED_AT_ONCE };
    for _ in 0..MOST_SCANNED / SCANNED_AT_ONCE {
        let runs = database.runs(process, state, &before, at_once as i64)?;
        let is_last = runs.len() < at_once;
        for [place, _, summary] in runs {
            before.clone_from(&place);
            found.extend(
                Some((place, RawValue::from_string(summary)?)).filter(|(_, summary)| is_wanted(summary)),
            );
        }
        if is_last || found.len() > limit {
            return Ok(page(found, limit));
        }
    }
    Ok(data(&object! { "items": Vec::from_iter(found.iter().map(|(_, item)| item)), "nextCursor": before }))
}
