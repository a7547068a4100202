//! The tools that change something.

use std::sync::Arc;

use sayso_store::{Assignee, Database, NewEntry, Role};
use serde_json::json;

use super::keeping::{Kept, entry};
use super::{Call, Checking, Processes, random_id};
use crate::data::{Data, Object, data};
use crate::document::step::Step;
use crate::failure::Failure;
use crate::object;
use crate::run::{Decision, Flow, Halt, MAX_DATA, Record, Run, Submission};
use crate::time::Time;

pub enum Performed {
    Done(Data),
    Refused(Failure),
    Unchecked(Checking),
}

/// What the ledger should know of a call.
type Noted<'a> = Vec<(&'static str, &'a str)>;

impl Call {
    fn must_be(&self, roles: &[Role], who: &str) -> Result<(), Failure> {
        roles
            .contains(&self.actor.role)
            .then_some(())
            .ok_or_else(|| Failure::forbidden(format!("only {who} may call `{}`", self.tool)))
    }

    fn submission(&self) -> Submission<'_> {
        let given = &self.arguments;
        let record = Record {
            output: given.output.clone(),
            evidence: given.evidence.clone(),
            summary: given.summary.clone(),
            next: given.next.clone(),
            reason: given.reason.clone(),
            ..Record::default()
        };
        Submission {
            record,
            needs_summary: self.tool == "submit",
            file_issues: &self.file_issues,
            verdict: self.verdict.as_ref(),
        }
    }

    /// `assignees` are those whose work is the caller's.
    fn decide<'a>(&self, flow: &mut Flow<'a>, assignees: &[String]) -> Result<&'a Step, Halt> {
        let Self { arguments: given, actor, .. } = self;
        let may_decide = |assignee: &Assignee| {
            self.must_be(&[Role::Person, Role::Operator], "a person")?;
            let is_assignee = actor.is_keeper || assignees.contains(&assignee.key());
            is_assignee
                .then_some(())
                .ok_or_else(|| Failure::forbidden(format!("this is for the {} to decide", assignee.key())))
        };
        let decision = Decision {
            item: &given.work_item_id,
            snapshot: &given.snapshot,
            word: &given.decision,
            note: given.note.clone(),
            by: &actor.name,
            submission: self.submission(),
        };
        flow.decide(decision, may_decide)
    }
}

impl Processes {
    /// An error fails the whole transaction, and a refusal only this call.
    pub(super) fn perform(
        &self,
        database: &Database,
        call: &Call,
        entries: &mut Vec<NewEntry>,
    ) -> Result<Performed, Failure> {
        if let Some((file, bytes)) = &call.upload {
            let id = random_id("f")?;
            database.put_file(&id, file)?;
            entries.push(entry(
                json!({ "what": "upload", "file": id, "sha256": file.sha256 }),
                &call.actor.name,
            )?);
            return Ok(Performed::Done(data(&object! { "id": id, "sha256": file.sha256, "bytes": bytes })));
        }
        let (Kept { run, published, stored }, claim) = match self.run_of(database, call) {
            Ok(found) => found,
            Err(failure) => return Ok(Performed::Refused(failure)),
        };
        let (mut flow, mut noted) = (published.flow(database, run)?, vec![("what", call.tool)]);
        flow.catch_up();
        let assignees = if call.tool == "decide" {
            database.assignees(&call.actor.name, call.actor.role)?
        } else {
            Vec::new()
        };
        let acted = self.act(&mut flow, call, claim, &assignees, &mut noted);
        // A timeout of 0m is over at once.
        flow.catch_up();
        let snapshot = flow.run.snapshot(flow.document);
        // A call that is halted can still leave its issues in the step, or find that time has moved the run on.
        if acted.is_ok() || serde_json::to_string(&flow.run)? != stored {
            let decided = Some(call).filter(|call| call.tool == "decide" && acted.is_ok());
            Self::keep(database, &mut flow, &snapshot, decided, entries)?;
        }
        let Flow { run, document, .. } = flow;
        Ok(match acted {
            Ok(result) => {
                entries.push(run.entry(&noted, &snapshot, &call.actor.name)?);
                let view = || run.view(document, &snapshot, &self.links_for(&call.actor));
                Performed::Done(result.map_or_else(view, |result| data(&result)))
            }
            Err(Halt::Failed(failure)) => Performed::Refused(failure),
            Err(Halt::Unchecked(step, record)) => {
                Performed::Unchecked(Checking::new(&run, Arc::clone(&published), step, &record))
            }
        })
    }

    /// The run that a call is about, and the number of the claim that its token stands for.
    fn run_of(&self, database: &Database, call: &Call) -> Result<(Kept, Option<u64>), Failure> {
        Ok(match &call.arguments.token {
            Some(token) => {
                let verified = self.key.verify("r_", token);
                let (run, claim) =
                    verified.ok_or_else(|| Failure::invalid("this server never issued that token"))?;
                (self.load(database, run)?, Some(claim))
            }
            None if call.tool == "start_run" => (self.new_run(database, call)?, None),
            None => (self.load(database, &call.arguments.run_id)?, None),
        })
    }

    fn new_run(&self, database: &Database, Call { arguments, actor, .. }: &Call) -> Result<Kept, Failure> {
        let name = arguments.process.as_deref().unwrap_or_default();
        let published = self.version(database, name, arguments.version.map(|version| version as i64))?;
        let (document, inputs) = (&published.document, arguments.inputs.clone().unwrap_or_default());
        if actor.role == Role::Agent && document.needs_its_initiator() {
            return Err(Failure::invalid(
                "this process gives work to its initiator, so a person must start it",
            ));
        }
        let mut issues = document.inputs.issues("inputs", &inputs);
        issues.extend(
            (inputs.get().len() > MAX_DATA)
                .then(|| format!("inputs: the run's data would be over {MAX_DATA} bytes")),
        );
        if !issues.is_empty() {
            return Err(Failure::invalid("the inputs are not what the process takes").with(issues));
        }
        let run = Run {
            v: 1,
            id: random_id("r")?,
            process: name.to_owned(),
            version: published.version,
            mode: arguments.mode.as_deref().unwrap_or("live").to_owned(),
            started_by: actor.name.clone(),
            started_at: Time::now(),
            inputs,
            ..Run::default()
        };
        Ok(Kept { run, published, stored: String::new() })
    }

    /// Gives the result, unless that is the run's view.
    fn act<'a>(
        &self,
        flow: &mut Flow<'a>,
        call: &'a Call,
        claim: Option<u64>,
        assignees: &[String],
        noted: &mut Noted<'a>,
    ) -> Result<Option<Object>, Halt> {
        let Call { arguments: given, actor, .. } = call;
        if flow.run.ended.is_some() {
            return Err(Failure::conflict("the run has ended").with(["run_ended"]).into());
        }
        let lease = i64::from(self.lease_seconds) * 1000;
        let ticket = |flow: &Flow<'_>, number| object! { "token": self.key.sign(&flow.run.id, number), "expiresAt": flow.now.after(lease) };
        if let Some(number) = claim {
            call.must_be(&[Role::Agent], "an agent")?;
            let step = flow.held(number, &actor.name)?;
            noted.push(("step", &step.id));
            match call.tool {
                "submit" => flow.accept(step, call.submission(), &actor.name)?,
                "escalate" => flow.escalate(step, given.note.clone(), &actor.name),
                _ => {
                    let number = flow.lease(step, &actor.name, given.progress.clone(), lease);
                    return Ok(Some(ticket(flow, number)));
                }
            }
            return Ok(None);
        }
        match call.tool {
            "start_run" => flow.start(),
            "claim" => {
                call.must_be(&[Role::Agent], "an agent")?;
                let (step, number) = flow.claim(&given.step_id, &actor.name, lease)?;
                noted.push(("step", &step.id));
                let task = object! {
                    "mode": flow.run.mode, "step": object! { "id": step.id, "instructions": step.text }.followed_by(step.form()),
                    "handoff": flow.place(step).handoff(), "body": flow.document.body,
                    "data": flow.run.data(flow.document, &self.links_for(actor)),
                };
                return Ok(Some(ticket(flow, number).followed_by(task)));
            }
            "cancel" => {
                call.must_be(&[Role::Operator], "an operator")?;
                flow.stop(None, &actor.name, given.reason.clone());
            }
            "send_event" => {
                call.must_be(&[Role::Agent, Role::Operator], "an agent or an operator")?;
                noted.push(("event", &given.name));
                let sent = given.data.clone().unwrap_or_else(|| data(&object! {}));
                return Ok(Some(object! { "consumedBy": flow.deliver(&given.name, sent, &actor.name)? }));
            }
            _ => {
                let step = call.decide(flow, assignees)?;
                noted.extend([
                    ("step", step.id.as_str()),
                    ("decision", &given.decision),
                    ("saw", &given.snapshot),
                ]);
            }
        }
        Ok(None)
    }
}
