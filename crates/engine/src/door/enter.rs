//! Takes an admitted command through the door.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, io};

use sayso_core::{Decision, Request};
use sayso_ledger::Session;
use sayso_sandbox::Output;
use sayso_undo::{About, Store, UndoError};
use serde_json::json;

use super::refusals::say;
use super::{Door, Leave, Ticket, once, shell_state};
use crate::decide::session_name;
use crate::record::{command_of, masked_start};
use crate::{Engine, EngineError, Examined};

const STALE: &str = "what it would do has changed since it was asked";

pub enum Outcome {
    /// `resume` is shell text that gives the caller's shell the command's folder and exports.
    Ran { code: i32, resume: String },
    /// Nothing happened, for this reason.
    Refused(String),
}

pub(super) fn failed(what: &'static str) -> impl Fn(io::Error) -> EngineError {
    move |cause| EngineError::Io { what, cause }
}

fn about(examined: &Examined, request: &Request, call: Option<&str>) -> About {
    let command = command_of(request)
        .map_or_else(|| crate::record::action_of(request), |command| masked_start(command, 1000));
    About {
        id: examined.undo_id.clone(),
        command,
        workspace: examined.workspace.top.clone(),
        call: call.map(str::to_owned),
    }
}

impl Engine {
    /// Behind a hook: copies what the action would lose, and gives the ticket if the command is to be confined.
    pub fn prepare(
        &self,
        request: &Request,
        examined: &Examined,
        call: Option<&str>,
    ) -> Result<Option<PathBuf>, EngineError> {
        // A question that blocks the call is followed by a retry, which is prepared in its turn.
        if examined.verdict.hook.permission_decision == Decision::Deny {
            return Ok(None);
        }
        if let Some(call) = call.filter(|_| examined.has_question) {
            self.expect_yes(call, examined)?;
        }
        let Some(admission) = examined
            .admission
            .as_ref()
            .filter(|admission| admission.leave.is_some() || !admission.doomed.is_empty())
        else {
            return Ok(None);
        };
        let (store, about) = (self.undo_store(Some(&examined.policy)), about(examined, request, call));
        let staged = admission.edits.as_ref().zip(examined.report.as_ref());
        match staged {
            Some((edits, report)) if !edits.is_empty() => store.stage(&about, edits, report.began)?,
            Some(_) => {}
            None => keep(&store, &about, admission)?,
        }
        let Some(leave) = admission.leave.clone() else { return Ok(None) };
        let mut ticket = Ticket::new(self, request, &examined.verdict, about, leave, admission.stops.clone());
        ticket.recheck.clone_from(&examined.recheck);
        ticket.rehearsal = staged.map(|(_, report)| once::Result::of(report, &examined.workspace.places));
        ticket.issue(self, staged.map_or(&Output::default(), |(_, report)| &report.output)).map(Some)
    }

    /// Starts a command that its verdict, or a person, has allowed.
    pub fn enter(&self, request: &Request, examined: &Examined) -> Result<Outcome, EngineError> {
        let Some(admission) = &examined.admission else {
            return Ok(Outcome::Refused(examined.verdict.summary.clone()));
        };
        if examined.verdict.decision == Decision::Ask && !self.is_second_look {
            let session = session_name(request.session.as_deref(), &examined.workspace.top);
            let session = Session::open(&self.folders.state, &session, &request.cwd)?;
            if let Some(recheck) = &examined.recheck
                && !recheck.holds(self, request, &examined.workspace, Some(&session))?
            {
                return Ok(Outcome::Refused(STALE.to_owned()));
            }
            session.record(&examined.footprint.clone().files(SystemTime::now()))?;
        }
        let (store, about) = (self.undo_store(Some(&examined.policy)), about(examined, request, None));
        if let (Some(edits), Some(report), Some(leave)) =
            (&admission.edits, &examined.report, &admission.leave)
        {
            let staged = if edits.is_empty() { Ok(()) } else { store.stage(&about, edits, report.began) };
            let code = once::Result::of(report, &leave.places).code;
            return self.finish_once(
                staged.and_then(|()| self.apply(&store, &about)),
                code,
                &report.output,
                request,
                leave,
            );
        }
        keep(&store, &about, admission)?;
        match &admission.leave {
            Some(leave) => self.run_confined(request, &examined.policy, leave, &about),
            None => {
                let [shell, arguments @ ..] =
                    shell_state::command_line(command_of(request).unwrap_or_default(), request)
                        .map_err(failed("start a shell"))?;
                let status = Command::new(shell)
                    .args(arguments)
                    .current_dir(&request.cwd)
                    .status()
                    .map_err(failed("start the command"))?;
                store.seal(&about.id)?;
                Ok(Outcome::Ran {
                    code: status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1),
                    resume: String::new(),
                })
            }
        }
    }

    /// Starts the command that a hook rewrote.
    pub fn enter_with_ticket(file: &Path, command: &str, cwd: &str) -> Result<Outcome, EngineError> {
        let refused = |why: &str| Ok(Outcome::Refused(format!("{why}. Send the plain command again")));
        let (engine, ticket, output) = match Ticket::redeem(file, command, cwd) {
            Ok(redeemed) => redeemed,
            Err(why) => return refused(why),
        };
        let workspace = engine.workspace(&ticket.about.workspace, &[])?;
        let mut policy = engine.policy_with_answers(&workspace, ticket.request.session.as_deref())?;
        engine.add_skills(&mut policy, &ticket.leave.skills, &ticket.leave.places)?;
        if policy.hash != ticket.policy {
            return refused("the policy has changed since it was decided");
        }
        let (store, Ticket { request, leave, about, .. }) = (engine.undo_store(Some(&policy)), &ticket);
        engine.recover(&store);
        if let Some(recheck) = &ticket.recheck {
            // Inside another sandbox the state can be read-only.
            let session = session_name(request.session.as_deref(), &workspace.top);
            let session = Session::open(&engine.folders.state, &session, &request.cwd).ok();
            if !recheck.holds(&engine, request, &workspace, session.as_ref())? {
                return refused(STALE);
            }
        }
        // Inside another sandbox no journal may be written, and confinement is what is left.
        let Some(result) = ticket.rehearsal.as_ref().filter(|_| !file.exists()) else {
            return engine.run_confined(request, &policy, leave, about);
        };
        if result.still_holds(&leave.places) {
            match engine.apply(&store, about) {
                Err(UndoError::Changed { .. }) if ticket.stops.is_empty() => {}
                applied => return engine.finish_once(applied, result.code, &output, request, leave),
            }
        }
        store.discard(&about.id)?;
        let door = Door { has_shell: leave.keeps_shell, ..Door::here() };
        let mut engine = engine;
        (engine.places, engine.is_second_look) = (Some(leave.places.clone()), true);
        let examined = engine.examine(request, Some(&door))?;
        match &examined.admission {
            Some(admission) if admission.stops.iter().all(|stop| ticket.stops.contains(stop)) => {
                engine.enter(request, &examined)
            }
            _ => Ok(Outcome::Refused(unanswered(&examined))),
        }
    }

    /// Finishes or rolls back whatever a kill interrupted, and says so.
    pub fn recover(&self, store: &Store) {
        match store.recover() {
            Ok(recovered) => recovered.iter().for_each(|recovered| say(&format!("sayso: {recovered}"))),
            Err(error) => say(&format!("sayso: an interrupted change is still unfinished: {error}")),
        }
    }

    fn apply(&self, store: &Store, about: &About) -> Result<(), UndoError> {
        let applied = match store.apply(&about.id) {
            // A command that changed nothing left nothing to apply.
            Err(UndoError::Unknown { .. }) => return Ok(()),
            applied => applied?,
        };
        if !applied.can_undo {
            say(
                "sayso: what it replaced is too large for the undo store, so `sayso undo` cannot take this back.",
            );
        }
        if let Err(error) = self
            .note("applied", &json!({ "id": about.id, "paths": applied.paths, "can_undo": applied.can_undo }))
        {
            say(&format!("sayso: the change was applied, but that is not in the ledger: {error}"));
        }
        Ok(())
    }

    fn finish_once(
        &self,
        applied: Result<(), UndoError>,
        code: i32,
        output: &Output,
        request: &Request,
        leave: &Leave,
    ) -> Result<Outcome, EngineError> {
        match applied {
            Ok(()) => {
                once::deliver(output);
                let resume = shell_state::resume(&output.shell_state, leave, &request.cwd, &|name| {
                    env::var(name).ok().filter(|_| leave.returned_names != ["*"])
                });
                Ok(Outcome::Ran { code, resume })
            }
            Err(error) if error.is_refusal() => Ok(Outcome::Refused(error.to_string())),
            Err(error) => Err(error.into()),
        }
    }
}

/// The question has already said so if the copy does not fit.
fn keep(store: &Store, about: &About, admission: &super::Admission) -> Result<(), UndoError> {
    if admission.doomed.is_empty() || store.fits(&admission.doomed).is_err() {
        Ok(())
    } else {
        store.keep(about, &admission.doomed)
    }
}

/// Why a command that was denied, or that nobody could be asked about, does not run.
pub fn unanswered(examined: &Examined) -> String {
    let verdict = &examined.verdict;
    let mut needs = if verdict.needs.is_empty() {
        String::new()
    } else {
        format!(". The user can allow it with: {}", verdict.needs.join("; "))
    };
    if examined.has_question {
        needs += &format!(". At a terminal, `sayso answer {}` answers", verdict.id);
    }
    match verdict.decision {
        Decision::Deny => verdict
            .hook
            .permission_decision_reason
            .trim_start_matches("Sayso ")
            .trim_end_matches('.')
            .to_owned(),
        _ => format!("it needs a person's answer, by the row `{}`: {}{needs}", verdict.row, verdict.summary),
    }
}
