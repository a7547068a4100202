//! The tools that change something.

use sayso_store::{Assignee, Database, NewEntry, Role};
use serde_json::{Value, json};

use super::keeping::{Kept, entry};
use super::{Call, Processes, random_id};
use crate::data::{Data, data};

use crate::failure::Failure;
use crate::object;
use crate::run::{Decision, Flow, Halt, MAX_DATA, Record, Run, Submission};
use crate::time::Time;

/// The outer error fails the transaction, and the inner one only the call.
type Performed = Result<Result<Data, Halt>, Failure>;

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
        Submission { record, file_issues: &self.file_issues, verdict: self.verdict.as_ref() }
    }
}

impl Processes {
    /// The run and the claim's number that a token stands for.
    fn claim_of<'c>(&self, call: &'c Call) -> Result<Option<(&'c str, u64)>, Failure> {
        let verified = |token: &'c String| {
            self.key
                .verify("r_", token)
                .ok_or_else(|| Failure::invalid("this server never issued that token"))
        };
        call.arguments.token.as_ref().map(verified).transpose()
    }

    pub(super) fn run_id(&self, call: &Call) -> Result<String, Failure> {
        Ok(self.claim_of(call)?.map_or(call.arguments.run_id.as_str(), |(run, _)| run).to_owned())
    }

    pub(super) fn perform(&self, database: &Database, call: &Call, entries: &mut Vec<NewEntry>) -> Performed {
        if let Some((file, bytes)) = &call.upload {
            let id = random_id("f")?;
            database.put_file(&id, file)?;
            entries.push(entry(
                json!({ "what": "upload", "file": id, "sha256": file.sha256 }),
                &call.actor.name,
            )?);
            return Ok(Ok(data(&object! { "id": id, "sha256": file.sha256, "bytes": bytes })));
        }
        let found = if call.tool == "start_run" {
            self.new_run(database, call)
        } else {
            self.run_id(call).and_then(|id| self.load(database, &id))
        };
        let Kept { run, published, stored } = match found {
            Ok(kept) => kept,
            Err(failure) => return Ok(Err(failure.into())),
        };
        let (mut flow, mut noted) = (published.flow(database, run)?, json!({ "what": call.tool }));
        flow.catch_up();
        let assignees = if call.tool == "decide" {
            database.assignees(&call.actor.name, call.actor.role)?
        } else {
            Vec::new()
        };
        let acted = self.act(&mut flow, call, &assignees, &mut noted);
        // A timeout of 0m is over at once.
        flow.catch_up();
        let decided = Some(call).filter(|call| call.tool == "decide" && acted.is_ok());
        Self::keep(database, &mut flow, &stored, decided, entries)?;
        if acted.is_ok() {
            entries.push(entry(flow.described(noted), &call.actor.name)?);
        }
        Ok(acted.map(|result| result.unwrap_or_else(|| flow.view(&self.links_for(&call.actor)))))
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

    /// Gives the result, unless that is the run's view. What the ledger should know is added to `noted`.
    fn act(
        &self,
        flow: &mut Flow<'_>,
        call: &Call,
        assignees: &[String],
        noted: &mut Value,
    ) -> Result<Option<Data>, Halt> {
        let Call { arguments: given, actor, .. } = call;
        let mut note = |key: &str, value: &str| {
            _ = noted.as_object_mut().map(|fields| fields.insert(key.to_owned(), value.into()))
        };
        if flow.run.ended.is_some() {
            return Err(Failure::conflict("the run has ended").with(["run_ended"]).into());
        }
        let lease = i64::from(self.lease_seconds) * 1000;
        let ticket = |flow: &Flow<'_>, number| object! { "token": self.key.sign(&flow.run.id, number), "expiresAt": flow.now.after(lease) };
        if let Some((_, number)) = self.claim_of(call)? {
            call.must_be(&[Role::Agent], "an agent")?;
            let step = flow.held(number, &actor.name)?;
            note("step", &step.id);
            match call.tool {
                "submit" => flow.submit(step, call.submission(), &actor.name)?,
                "escalate" => flow.escalate(step, given.note.clone(), &actor.name),
                _ => {
                    let number = flow.lease(step, &actor.name, given.progress.clone(), lease);
                    return Ok(Some(data(&ticket(flow, number))));
                }
            }
            return Ok(None);
        }
        match call.tool {
            "start_run" => flow.start(),
            "claim" => {
                call.must_be(&[Role::Agent], "an agent")?;
                let (step, number) = flow.claim(&given.step_id, &actor.name, lease)?;
                note("step", &step.id);
                let mut claimed = ticket(flow, number);
                let more = object! {
                    "mode": flow.run.mode, "step": step.with_form(object! { "id": step.id, "instructions": step.text }),
                    "handoff": flow.place(step).handoff(), "body": flow.document.body, "data": flow.data(&self.links_for(actor)),
                };
                claimed.0.extend(more.0);
                return Ok(Some(data(&claimed)));
            }
            "cancel" => {
                call.must_be(&[Role::Operator], "an operator")?;
                flow.stop(None, &actor.name, given.reason.clone());
            }
            "send_event" => {
                call.must_be(&[Role::Agent, Role::Operator], "an agent or an operator")?;
                note("event", &given.name);
                let consumer = flow.deliver(
                    &given.name,
                    given.data.clone().unwrap_or_else(|| data(&object! {})),
                    &actor.name,
                )?;
                return Ok(Some(data(&object! { "consumedBy": consumer })));
            }
            _ => {
                let may_decide = |assignee: &Assignee| {
                    call.must_be(&[Role::Person, Role::Operator], "a person")?;
                    let is_assignee = actor.is_keeper || assignees.contains(&assignee.key());
                    is_assignee.then_some(()).ok_or_else(|| {
                        Failure::forbidden(format!("this is for the {} to decide", assignee.key()))
                    })
                };
                let decision = Decision {
                    item: &given.work_item_id,
                    snapshot: &given.snapshot,
                    word: &given.decision,
                    note: given.note.clone(),
                    by: &actor.name,
                    submission: call.submission(),
                };
                note("step", &flow.decide(decision, may_decide)?.id);
                note("decision", &given.decision);
                note("saw", &given.snapshot);
            }
        }
        Ok(None)
    }
}
