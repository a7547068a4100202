//! How a run moves from step to step.

use std::collections::{BTreeMap, HashSet, VecDeque};

use sayso_store::{Assignee, OPERATORS};

use super::{Escalation, Event, Item, MAX_DATA, Place, Record, Run, SERVER, Signed, State};
use crate::data::{self, Data};
use crate::document::step::{Kind, Link, Path, Person, Step};
use crate::document::{Document, JOIN};
use crate::failure::Failure;
use crate::time::Time;

pub struct Flow<'a> {
    pub run: Run,
    pub document: &'a Document,
    /// By role, its group.
    pub roles: &'a BTreeMap<String, String>,
    /// Everyone whom a path may name.
    pub people: HashSet<String>,
    pub now: Time,
    /// What time alone has brought about, and in which step, for the ledger.
    pub lapses: Vec<(&'static str, &'a str)>,
}

impl<'a> Flow<'a> {
    pub fn place(&mut self, step: &Step) -> &mut Place {
        self.run.places.entry(step.id.clone()).or_default()
    }

    pub fn start(&mut self) {
        self.open(self.document.steps.first());
    }

    /// Opens `first`, and all that follows from that at once.
    fn open(&mut self, first: Option<&'a Step>) {
        let mut opening = VecDeque::from_iter(first);
        while let Some(step) = opening.pop_front().filter(|_| self.run.ended.is_none()) {
            let (now, order, document) = (self.now, self.run.count(), self.document);
            let place = self.place(step);
            place.emptied(Some(if step.is(Kind::Agent) { State::Ready } else { State::Waiting }), order);
            (place.since, place.due, place.until) =
                (now, step.due.map(|due| now.after(due)), step.wait.map(|wait| now.after(wait)));
            place.branches_left = step.entries.len();
            opening.extend(step.entries.iter().filter_map(|entry| document.step(&entry.to)));
            match self.begin(step) {
                Ok(None) => {}
                Ok(Some(record)) => opening.extend(self.finish(step, record, step.next.first())),
                Err(why) => self.fail(step, SERVER, Some(why)),
            }
        }
    }

    /// Gives the step's record if it is over already.
    fn begin(&mut self, step: &Step) -> Result<Option<Record>, String> {
        if step.person.is_some() {
            self.assign(step)?;
        }
        if step.is(Kind::Finish) {
            self.place(step).state = Some(State::Done);
            self.stop(Some(&step.text), SERVER, None);
        }
        if let Some(path) = &step.until {
            let time = self.value_at(path).as_deref().and_then(Time::parse);
            self.place(step).until =
                Some(time.ok_or_else(|| {
                    format!("`{}` holds no time for `{}` to wait until", path.text, step.id)
                })?);
        }
        let held = self.run.events.iter().position(|event| step.is(Kind::WaitFor) && event.name == step.text);
        if let Some(Event { by, data, .. }) = held.map(|position| self.run.events.remove(position)) {
            return Ok(Some(Record { output: Some(data), ..self.record_by(&by) }));
        }
        let now = self.now;
        let is_over = !step.is(Kind::WaitFor) && self.place(step).until.is_some_and(|until| until <= now);
        Ok(is_over.then(|| self.record_by(SERVER)))
    }

    fn value_at(&self, Path { step, field, .. }: &Path) -> Option<String> {
        let fields = step
            .as_ref()
            .map_or(Some(&self.run.inputs), |id| self.run.places.get(id)?.record.as_ref()?.output.as_ref());
        data::text(data::member(fields?, field)?)
    }

    pub(super) fn assign(&mut self, step: &Step) -> Result<(), String> {
        let assignee = match &step.person {
            Some(Person::Role(role)) => Assignee::Group(self.roles.get(role).unwrap_or(role).clone()),
            Some(Person::Path(path)) => {
                let name = self.value_at(path).filter(|name| self.people.contains(name));
                Assignee::Person(name.ok_or_else(|| {
                    format!(
                        "`{}` names nobody who has a person's token, so `{}` has no assignee",
                        path.text, step.id
                    )
                })?)
            }
            Some(Person::Initiator) | None => Assignee::Person(self.run.started_by.clone()),
        };
        self.give(step, assignee, None);
        Ok(())
    }

    pub(super) fn escalate_with(&mut self, step: &Step, escalation: Escalation) {
        let place = self.place(step);
        (place.state, place.claim, place.until) = (Some(State::Waiting), None, None);
        self.give(step, Assignee::Group(OPERATORS.to_owned()), Some(escalation));
    }

    fn give(&mut self, step: &Step, assignee: Assignee, escalation: Option<Escalation>) {
        let item = Item {
            id: format!("w_{}", self.run.new_id()),
            assignee,
            since: self.now,
            escalation,
            asked: None,
        };
        let replaced = self.place(step).item.replace(item);
        self.run.decided.extend(replaced.map(|item| item.id));
    }

    pub(super) fn record_by(&self, by: &str) -> Record {
        Record { by: Some(by.to_owned()), at: Some(self.now), ..Record::default() }
    }

    pub(super) fn keep(&mut self, step: &Step, record: Record) {
        let order = self.run.count();
        let place = self.place(step);
        place.history.extend(place.record.replace(record));
        let decided = place.item.take();
        place.emptied(Some(State::Done), order);
        self.run.decided.extend(decided.map(|item| item.id));
    }

    /// Gives the step to open next. The last branch to join opens the one after its fork.
    fn finish(&mut self, step: &Step, record: Record, link: Option<&Link>) -> Option<&'a Step> {
        self.keep(step, record);
        let (document, to) = (self.document, &link?.to);
        let Some(branch) = step.branch.as_ref().filter(|_| to == JOIN) else { return document.step(to) };
        let fork = self.place(document.step(&branch.fork)?);
        fork.branches_left = fork.branches_left.saturating_sub(1);
        (fork.branches_left == 0).then(|| fork.state = Some(State::Done))?;
        document.step(document.after_join(step)?)
    }

    pub(super) fn complete(&mut self, step: &Step, record: Record) {
        let link = step.next.iter().find(|link| record.next.as_ref().is_none_or(|chosen| *chosen == link.to));
        let next = self.finish(step, record, link);
        self.open(next);
    }

    /// Takes back what was done since `target`, and opens that again.
    pub(super) fn rework(&mut self, approval: &Step, target: &'a Step) {
        let document = self.document;
        let done = self
            .run
            .places
            .get(&target.id)
            .filter(|place| place.state == Some(State::Done))
            .map(|place| place.order);
        // A route may have passed the target by.
        let downstream = document.downstream(target);
        let is_rewound = |step: &&Step| {
            step.id != approval.id
                && step.id != target.id
                && (approval.branch.is_none() || step.branch == approval.branch)
        };
        for step in document.steps.iter().filter(is_rewound) {
            let Some(place) =
                self.run.places.get_mut(&step.id).filter(|place| place.state == Some(State::Done))
            else {
                continue;
            };
            if done.map_or(downstream.contains(step.id.as_str()), |order| place.order > order) {
                place.history.extend(place.record.take());
                place.emptied(None, 0);
            }
        }
        self.open(Some(target));
    }

    pub(super) fn fail(&mut self, step: &Step, by: &str, note: Option<String>) {
        self.place(step).emptied(Some(State::Failed), 0);
        self.stop(Some("failed"), by, note);
    }

    /// With no `outcome`, it is cancelled.
    pub fn stop(&mut self, outcome: Option<&str>, by: &str, note: Option<String>) {
        self.run
            .places
            .values_mut()
            .filter(|place| place.is_open())
            .for_each(|place| place.emptied(Some(State::Cancelled), 0));
        self.run.events.clear();
        (self.run.outcome, self.run.ended) =
            (outcome.map(str::to_owned), Some(Signed { by: by.to_owned(), at: self.now, note }));
    }

    /// Ends each lease, wait and `due` whose time has come, the earliest first.
    pub fn catch_up(&mut self) {
        let (now, document) = (self.now, self.document);
        while let Some(time) = self.run.wakes_at().filter(|time| *time <= now) {
            let is_next =
                |place: &Place| place.until == Some(time) || (place.due == Some(time) && !place.is_overdue);
            let Some(step) =
                document.steps.iter().find(|step| self.run.places.get(&step.id).is_some_and(is_next))
            else {
                return;
            };
            let place = self.place(step);
            let lapse = if place.until != Some(time) {
                place.is_overdue = true;
                "overdue"
            } else if let Some(claim) = place.claim.take() {
                (place.state, place.until) = (Some(State::Ready), None);
                place.handoff.progress = claim.progress.or(place.handoff.progress.take());
                "lease_over"
            } else {
                let next =
                    self.finish(step, self.record_by(SERVER), step.on_timeout.as_ref().or(step.next.first()));
                self.open(next);
                "wait_over"
            };
            self.lapses.push((lapse, &step.id));
        }
    }

    /// Gives the step that it ends, if one waits for it.
    pub fn deliver(&mut self, name: &str, data: Data, by: &str) -> Result<Option<&'a str>, Failure> {
        let event = Event { name: name.to_owned(), by: by.to_owned(), data };
        if self.run.size(self.document) + data::data(&event).get().len() > MAX_DATA {
            return Err(Failure::invalid("the event does not fit")
                .with([format!("data: the run's data would be over {MAX_DATA} bytes")]));
        }
        let waits = self.document.steps.iter().filter(|step| step.is(Kind::WaitFor) && step.text == name);
        let open = waits.filter_map(|step| {
            Some((self.run.places.get(&step.id).filter(|place| place.is_open())?.order, step))
        });
        let Some((_, step)) = open.min_by_key(|(order, _)| *order) else {
            self.run.events.push(event);
            return Ok(None);
        };
        self.complete(step, Record { output: Some(event.data), ..self.record_by(by) });
        Ok(Some(&step.id))
    }
}
