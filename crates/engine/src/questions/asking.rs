//! An ask meets the inbox: an answer may wait for it, it may be open already, or it is filed.

use std::collections::BTreeSet;

use sayso_core::explain::{self, Answered};
use sayso_core::text::printable;
use sayso_core::{Judge, Judged, Op, Request, Verdict, hash};
use sayso_ledger::Session;
use sayso_store::{Database, Keys, StoreError};

use super::action::{self, Action};
use super::recheck::{self, Recheck};
use super::{OPEN_HOURS, Origin, in_hours};
use crate::decide::session_name;
use crate::record::command_of;
use crate::{Engine, EngineError, Workspace};

pub struct Asking {
    /// An inbox that cannot be used leaves the ask an ask.
    found: Result<(Database, Option<Answered>), StoreError>,
    keys: Keys,
    session: String,
    pub recheck: Recheck,
}

impl Asking {
    /// Spends a `once` if there is one.
    pub fn new(
        engine: &Engine,
        request: &Request,
        workspace: &Workspace,
        judge: &Judge<'_>,
        judged: &[Judged<'_>],
        fingerprint: String,
    ) -> Result<Self, EngineError> {
        let keys = keys(
            request,
            &crate::resolved(request.cwd.as_ref()),
            &workspace.project.repository,
            judged,
            &fingerprint,
        )?;
        let session = session_name(request.session.as_deref(), &workspace.top);
        let found = Database::open(&engine.folders.state).and_then(|inbox| {
            let answered = answer_waiting(&inbox, &session, &keys)?;
            Ok((inbox, answered))
        });
        Ok(Self { found, keys, session, recheck: Recheck::new(engine, judge, fingerprint) })
    }

    pub fn answered(&self) -> Option<&Answered> {
        self.found.as_ref().ok()?.1.as_ref()
    }

    /// Makes the verdict's id that of an open question, and gives how often that has been asked.
    pub fn file(
        self,
        engine: &Engine,
        request: &Request,
        workspace: &Workspace,
        session: &Session,
        verdict: &mut Verdict,
    ) -> Option<u32> {
        let filed = self.found.map_err(EngineError::from).and_then(|(inbox, _)| {
            if let Some(open) = inbox.ask_again(&self.session, &self.keys, in_hours(OPEN_HOURS))? {
                return Ok(open);
            }
            let (kept, recheck) = (action::kept_of(request), self.recheck);
            let recheck = match kept.command.is_some() && kept.command.as_deref() == command_of(request) {
                true => Some(recheck),
                false => recheck.again(engine, &kept, workspace, session).ok(),
            };
            let action = Action {
                request: kept,
                workspace: workspace.top.clone(),
                verdict: verdict.clone(),
                recheck,
                matter: None,
            };
            let question = action.question(
                Origin::Here,
                workspace.project.repository.clone(),
                self.session,
                self.keys,
            )?;
            inbox.forget_old_questions()?;
            Ok(inbox.add_question(&question).map(|()| question)?)
        });
        match filed {
            Ok(question) => {
                verdict.id = question.id;
                explain::name_question(verdict);
                Some(question.times)
            }
            Err(error) => {
                let cause = printable(&error.to_string(), 600);
                verdict.hook.permission_decision_reason +=
                    &format!(" The inbox cannot keep this question: {cause}.");
                None
            }
        }
    }
}

/// A refusal that holds for the action, or a `once`, which this spends.
pub fn answer_waiting(inbox: &Database, session: &str, keys: &Keys) -> Result<Option<Answered>, StoreError> {
    Ok(match inbox.refusal(session, keys)? {
        Some(refusal) => Some(Answered::Refused { note: refusal.answer.and_then(|answer| answer.note) }),
        None => inbox.spend(keys)?.map(|spent| Answered::Once { question: spent.id }),
    })
}

/// `cwd` is resolved, as far as that can be done.
pub fn keys(
    request: &Request,
    cwd: &str,
    repository: &str,
    judged: &[Judged<'_>],
    fingerprint: &str,
) -> Result<Keys, EngineError> {
    // A harness's shell tool has a description beside its command, which a retry words anew.
    let input = request.input.as_ref().filter(|_| command_of(request).is_none());

    let action = hash::of_json(&(repository, cwd, &request.tool, command_of(request), input))?;
    // What a rehearsal is allowed to do differs from run to run, in the names of temporary files for one.
    let stopped = || judged.iter().filter(|judged| !judged.is_allowed());
    let stops = recheck::hash_of(stopped().map(|judged| &judged.effect))?;
    // A push or a program can be refused for its arguments, which a place or a host does not have.
    let says_all = |judged: &Judged<'_>| {
        judged.effect.doubt.is_none() && !matches!(judged.effect.op, Op::Act | Op::Run | Op::Tool)
    };
    let targets: BTreeSet<_> = stopped().map(|judged| (judged.effect.op, &judged.effect.target)).collect();
    Ok(Keys {
        exact: hash::of_json(&(&action, fingerprint, &stops))?,
        stops: stopped().all(says_all).then(|| hash::of_json(&targets)).transpose()?,
        action,
    })
}
