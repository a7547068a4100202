//! Decides one tool call, and sends its command through the door where the harness allows that.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sayso_core::Decision;
use sayso_engine::door::{Confines, Deeds, Door, StandIns};
use sayso_engine::{Engine, EngineError};
use sayso_harness::{Answer, Call};

use super::Named;
use super::rewrite::{self, DoorCall};
use crate::cli::decide::or_refuse;

pub fn answer(engine: &Engine, harness: Named, call: Call) -> Answer {
    let loading = call.skill().is_some().then(|| call.clone());
    let answer = decide(engine, harness, call);
    let goes_on = answer.decision() != Some(Decision::Deny) || engine.is_watching;
    loading
        .filter(|_| goes_on)
        .and_then(|call| super::skills::load(engine, harness, &call, None))
        .unwrap_or(answer)
}

pub fn decide(engine: &Engine, harness: Named, mut call: Call) -> Answer {
    let project = call.rewrite.as_ref().map(|_| project_of(engine, &call));
    let project = project.filter(|project| harness.bars_rewrites(&engine.folders.home, project).is_none());
    let door_call =
        call.request.command.as_deref().filter(|_| project.is_some()).and_then(rewrite::door_call);
    call.request.command = door_call.as_ref().map(|call| call.command.clone()).or(call.request.command);
    let hooked = Hooked { engine, harness, call: &call, project: project.as_deref(), door_call };
    or_refuse(engine, &call.request, || hooked.decide())
        .unwrap_or_else(|refusal| Answer::new(&call, &refusal, None))
}

/// The folder whose settings the harness has loaded.
pub fn project_of(engine: &Engine, call: &Call) -> PathBuf {
    let request = &call.request;
    // A session that cannot be opened is refused later, with its cause.
    let began_in = || engine.session_start(request.session.as_deref()?, &request.cwd).ok();
    request.workspace.first().cloned().or_else(began_in).unwrap_or_else(|| request.cwd.clone()).into()
}

struct Hooked<'a> {
    engine: &'a Engine,
    harness: Named,
    call: &'a Call,
    /// Present if the command may be rewritten.
    project: Option<&'a Path>,
    door_call: Option<DoorCall>,
}

impl Hooked<'_> {
    fn decide(&self) -> Result<Answer> {
        let Self { engine, call, door_call, .. } = self;
        let shell = call.rewrite.clone().unwrap_or_default();
        let door = Door {
            confines: match (self.project, door_call) {
                (None, _) => Confines::Never,
                (_, Some(_)) => Confines::Always,
                (_, None) => Confines::IfNeeded,
            },
            is_here: false,
            has_shell: shell.has_shell && door_call.is_none(),
            wants_unconfined: shell.wants_unconfined
                || door_call.as_ref().is_some_and(|call| call.is_unconfined),
            harness_rule: Some(&|deeds| self.own_rule(deeds)),
            stand_ins: StandIns { names: shell.functions.0, variable: shell.functions.1 },
            takes_typing: self.harness.types_unseen(),
            loads_skills_by_reading: self.harness.skills().loads_by_reading,
        };
        let examined = engine.examine(&call.request, Some(&door))?;
        let verdict = &examined.verdict;
        sayso_server::advice::nudge(&engine.folders, verdict);
        let leave = examined.admission.as_ref().and_then(|admission| admission.leave.as_ref());
        let rewritten = match engine.prepare(&call.request, &examined, call.id.as_deref())?.zip(leave) {
            Some((ticket, leave)) => Some(rewrite::through_door(&ticket, self.command(), leave)?),
            None => door_call.as_ref().map(|call| call.command.clone()),
        };
        Ok(Answer::new(call, verdict, rewritten.as_deref()))
    }

    fn command(&self) -> &str {
        self.call.request.command.as_deref().unwrap_or_default()
    }

    fn own_rule(&self, deeds: &Deeds<'_>) -> Result<Option<(Decision, String)>, EngineError> {
        let (&Deeds { programs, reads, writes }, cwd) = (deeds, &self.call.request.cwd);
        let deeds = sayso_harness::Deeds { command: self.command(), programs, reads, writes, cwd };
        let found = self
            .harness
            .own_rule(&deeds, &self.engine.folders.home, self.project.unwrap_or(Path::new(cwd)))
            .map_err(|error| EngineError::Io {
                what: "apply the harness's own rules",
                cause: io::Error::other(error),
            })?;
        Ok(found.map(|found| {
            let (title, kind) = (self.harness.title(), found.decision.as_str());
            (found.decision, format!("{title}'s {kind} rule {} in {}", found.rule, found.file.display()))
        }))
    }
}
