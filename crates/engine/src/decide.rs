//! From a request to its verdict.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use sayso_core::explain;
use sayso_core::policy::Policy;
use sayso_core::{Request, Verdict};
use sayso_ledger::Session;
use sayso_sandbox::Report;

use crate::door::{Admission, Door};
use crate::judging::{Footprint, Judgement};
use crate::{Engine, EngineError, Workspace, questions};

pub struct Examined {
    pub verdict: Verdict,
    pub report: Option<Report>,
    pub admission: Option<Admission>,
    pub workspace: Workspace,
    pub policy: Policy,
    /// Whether the verdict's id is that of an open question.
    pub has_question: bool,
    /// Names its copies in the undo store. A question keeps its id however often it is asked.
    pub(crate) undo_id: String,
    /// What the session is to remember if a person says yes.
    pub(crate) footprint: Footprint,
    /// What such a yes rests on.
    pub(crate) recheck: Option<questions::Recheck>,
}

/// The name under which a request's agent session is stored.
pub(crate) fn session_name(id: Option<&str>, top: &str) -> String {
    id.map_or_else(|| format!("workspace {top}"), |id| format!("id {id}"))
}

impl Engine {
    /// Decides, signs and records.
    pub fn decide(&self, request: &Request) -> Result<Verdict, EngineError> {
        Ok(self.examine(request, None)?.verdict)
    }

    /// As [`Self::decide`], keeping what a rehearsal saw and how `door` would start the command.
    pub fn examine(&self, request: &Request, door: Option<&Door<'_>>) -> Result<Examined, EngineError> {
        check(request)?;
        let open = |top: &str| {
            Session::open(&self.folders.state, &session_name(request.session.as_deref(), top), &request.cwd)
        };
        let named = request.session.as_ref().map(|_| open("")).transpose()?;
        let began_in = named.as_ref().map_or(&request.cwd, |session| &session.cwd);
        let (start, added) = request.workspace.split_first().unwrap_or((began_in, &[]));
        let mut workspace = self.workspace(start, added)?;

        workspace.places.session = sayso_core::Places::session_of(request.session.as_deref());
        workspace.places = self.places.clone().unwrap_or(workspace.places);
        let session = named.map_or_else(|| open(&workspace.top), Ok)?;

        let mut policy = self.policy_with_answers(&workspace, request.session.as_deref())?;
        self.add_skills_in_force(&mut policy, request, &workspace.places)?;
        let mut judgement = loop {
            if policy.counts_uses() && !self.is_second_look {
                policy.uses = uses_in(&session, request.session.is_some())?;
            }
            if let Some(expected) = request.policy.as_ref().filter(|expected| **expected != policy.hash) {
                break Judgement::of(mismatch(expected, &policy));
            }
            let judgement = self.judge(request, &workspace, &policy, Some(&session), door)?;
            if judgement.wakes.is_empty() {
                break judgement;
            }
            self.add_skills(&mut policy, &judgement.wakes, &workspace.places)?;
            // The session that unnamed requests share has no next message, which would end them.
            if let Some(id) = &request.session {
                judgement
                    .wakes
                    .iter()
                    .try_for_each(|folder| self.bring_into_force(id, folder.as_ref(), None))?;
            }
        };
        judgement.verdict.policy.clone_from(&policy.hash);
        let Judgement { verdict, report, admission, asking, footprint, conduct, .. } = judgement;
        let mut verdict = crate::record::identified(request, verdict)?;
        let recheck = asking.as_ref().map(|asking| asking.recheck.clone());
        let times = asking.and_then(|asking| asking.file(self, request, &workspace, &session, &mut verdict));
        let repeats = times.filter(|times| *times > 1).map(|times| times.to_string());
        Ok(Examined {
            undo_id: verdict.id.clone() + &repeats.unwrap_or_default(),
            verdict: self.record(
                request,
                verdict,
                &policy.ceilings,
                if self.is_second_look { &[] } else { &conduct },
            )?,
            has_question: times.is_some(),
            footprint,
            recheck,
            report,
            admission,
            workspace,
            policy,
        })
    }
}

pub(crate) fn mismatch(expected: &str, policy: &Policy) -> Verdict {
    explain::refusal(
        "policy-mismatch",
        &format!("the request expects the policy {expected}, but {} is in force", policy.hash),
    )
}

/// The session stays locked, so that two calls at once cannot both take a row's last use.
fn uses_in(session: &Session, is_named: bool) -> Result<HashMap<String, u32>, EngineError> {
    session.lock()?;
    let since = SystemTime::now() - Duration::from_hours(questions::DEFAULT_SESSION_HOURS.unsigned_abs());
    let mut uses = HashMap::new();
    for row in
        session.files()?.into_iter().filter(|done| is_named || done.at > since).flat_map(|done| done.counted)
    {
        *uses.entry(row).or_default() += 1;
    }
    Ok(uses)
}

pub(crate) fn check(request: &Request) -> Result<(), EngineError> {
    let is_folder = |folder: &String| {
        folder.starts_with('/')
            && folder.len() <= 4096
            && !folder.contains(|char| char == '\0' || char >= '\u{100000}')
    };
    match () {
        () if request.v != 1 => {
            Err(EngineError::Request("`v` is not 1, the only version that this Sayso reads"))
        }
        () if !is_folder(&request.cwd) => Err(EngineError::Request("`cwd` is not an absolute path")),
        () if !request.workspace.iter().all(is_folder) => {
            Err(EngineError::Request("`workspace` holds a path that is not absolute"))
        }
        () if !request.skill.iter().filter_map(|skill| skill.folder.as_ref()).all(is_folder) => {
            Err(EngineError::Request("the skill's `folder` is not an absolute path"))
        }
        () => Ok(()),
    }
}
