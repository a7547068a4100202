//! From a request to its verdict.

use std::collections::HashSet;
use std::time::Instant;

use sayso_core::explain::{self, Asked};
use sayso_core::machine::Git;
use sayso_core::policy::Policy;
use sayso_core::{Decision, DoubtKind, Effect, Judge, Judged, Op, Request, Verdict, hash, path, wildcard};
use sayso_ledger::{Session, mask};
use sayso_sandbox::Report;

use crate::door::{Admission, Door, Porter};
use crate::local::Local;
use crate::record::action_of;
use crate::rehearsal::Rehearsal;
use crate::{Engine, EngineError, Workspace, layers};

/// How many effects are judged between looks at the clock.
const JUDGED_BETWEEN_CHECKS: usize = 1024;

/// A verdict before it is signed, and what came with it.
pub struct Judgement {
    pub verdict: Verdict,
    /// Present if the command was rehearsed.
    pub report: Option<Report>,
    /// Present if the request came to a door and was not denied.
    pub admission: Option<Admission>,
}

pub struct Examined {
    pub verdict: Verdict,
    pub report: Option<Report>,
    pub admission: Option<Admission>,
    pub workspace: Workspace,
    pub policy: Policy,
}

impl Engine {
    /// Decides, signs and records.
    pub fn decide(&self, request: &Request) -> Result<Verdict, EngineError> {
        Ok(self.examine(request, None)?.verdict)
    }

    /// As [`Self::decide`], keeping what a rehearsal saw and how `door` would start the command.
    pub fn examine(&self, request: &Request, door: Option<&Door<'_>>) -> Result<Examined, EngineError> {
        check(request)?;
        let open = |id: &str| Session::open(&self.folders.state, id, &request.cwd);
        let named = request.session.as_deref().map(|id| open(&format!("id {id}"))).transpose()?;
        let began_in = named.as_ref().map_or(&request.cwd, |session| &session.cwd);
        let (start, added) = request.workspace.split_first().unwrap_or((began_in, &[]));
        let mut workspace = self.workspace(start, added)?;
        let is_name = |id: &String| {
            !id.is_empty() && id.chars().all(|char| char.is_ascii_alphanumeric() || "-_".contains(char))
        };
        workspace.places.session = request.session.clone().filter(is_name);
        workspace.places = self.places.clone().unwrap_or(workspace.places);
        let session = named.map_or_else(|| open(&format!("workspace {}", workspace.top)), Ok)?;

        let mut policy = self.policy(&workspace)?;
        if request.skill.is_some() {
            policy.ceilings.push(layers::unknown_skill()?);
        }
        let Judgement { mut verdict, report, admission } = match request
            .policy
            .as_ref()
            .filter(|expected| **expected != policy.hash)
        {
            Some(expected) => Judgement {
                report: None,
                admission: None,
                verdict: explain::refusal(
                    "policy-mismatch",
                    &format!("the request expects the policy {expected}, but {} is in force", policy.hash),
                ),
            },
            None => self.judge(request, &workspace, &policy, Some(&session), door)?,
        };
        verdict.policy.clone_from(&policy.hash);
        Ok(Examined {
            verdict: self.record(request, verdict, &policy.ceilings)?,
            report,
            admission,
            workspace,
            policy,
        })
    }

    /// The unsigned verdict. With no `session`, nothing is remembered.
    pub fn judge(
        &self,
        request: &Request,
        workspace: &Workspace,
        policy: &Policy,
        session: Option<&Session>,
        door: Option<&Door<'_>>,
    ) -> Result<Judgement, EngineError> {
        let places = &workspace.places;
        let machine = Local::new(
            &self.folders.home,
            places,
            &policy.lists,
            session,
            request.session.is_some(),
            self.deadline,
        );
        let branch = || machine.branch(&crate::resolved(request.cwd.as_ref()));
        let judge = Judge { policy, places, branch: &branch };
        let mut reading = self.read(request, &machine, &judge)?;
        let mut judged = self.judge_all(&judge, std::mem::take(&mut reading.effects));
        let porter = door.map(|door| Porter::new(self, door, request, &judge, &reading, &judged));
        let confining = door.filter(|_| porter.as_ref().is_some_and(Porter::confines));
        let rehearsed =
            Rehearsal { engine: self, request, machine: &machine, judge: &judge, door: confining }
                .run_if_wanted(&mut judged, &mut reading)?;
        let mut notes = Vec::new();
        let admission = porter
            .map(|porter| {
                porter.admit(workspace, &machine, &reading, rehearsed.as_ref(), &mut judged, &mut notes)
            })
            .transpose()?
            .flatten();
        let report = rehearsed.map(|rehearsed| rehearsed.report);
        let effects = || judged.iter().map(|judged| &judged.effect);
        let facts_hash = hash::of_bytes(&serde_json::to_vec(&effects().collect::<Vec<_>>())?);

        // An editor replaces a file to change it, which would end the session's claim to it.
        let rewritten = effects()
            .filter(|effect| effect.op == Op::Write && !effect.folder && machine.is_own(&effect.target));
        reading.created.extend(rewritten.map(|effect| wildcard::escape(&effect.target)));
        let undeclared = judged.iter().filter(|judged| judged.ruling.row == "skill-undeclared").take(100);
        let skill_delta = undeclared
            .map(|judged| {
                format!("{} {}: not declared", judged.effect.op.as_str(), places.show(&judged.effect.target))
            })
            .collect();

        let intent = request.intent.as_deref().map(mask);
        let asked = Asked {
            action: &action_of(request),
            intent: intent.as_deref(),
            can_ask: request.can_ask != Some(false),
            was_rehearsed: report.is_some(),
            notes: &notes,
        };
        let mut verdict = explain::verdict(judged, places, &asked);
        (verdict.facts_hash, verdict.skill_delta) = (facts_hash, skill_delta);
        if admission.as_ref().is_some_and(|admission| admission.leave.is_some()) {
            "boundary".clone_into(&mut verdict.barrier);
        }
        // An ask may be refused, and then a file of that name would be someone else's.
        reading.created.retain(|_| verdict.decision == Decision::Allow);
        reading.sheltered.retain(|_| verdict.decision != Decision::Deny);
        if let Some(session) =
            session.filter(|_| !(reading.created.is_empty() && reading.sheltered.is_empty()))
        {
            session.record(outermost(reading.created), reading.sheltered)?;
        }
        Ok(Judgement { verdict, report, admission })
    }

    pub(crate) fn judge_all<'a>(&self, judge: &Judge<'a>, effects: Vec<Effect>) -> Vec<Judged<'a>> {
        let (mut judged, deadline) = (Vec::with_capacity(effects.len()), Instant::now() + self.deadline / 2);
        for mut effect in effects {
            if judged.len() % JUDGED_BETWEEN_CHECKS == JUDGED_BETWEEN_CHECKS - 1 && Instant::now() > deadline
            {
                judged.push(
                    judge.judge(
                        Effect::new(Op::Run, "bash")
                            .doubted(DoubtKind::TooLarge, "has too many effects to judge in time"),
                    ),
                );
                break;
            }
            if let Some(doubt) = &mut effect.doubt {
                doubt.why = mask(&doubt.why).into_owned();
            }
            judged.push(judge.judge(effect));
        }
        judged
    }
}

fn check(request: &Request) -> Result<(), EngineError> {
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
        () => Ok(()),
    }
}

/// The paths that lie under no other.
fn outermost(paths: Vec<String>) -> Vec<String> {
    let all: HashSet<&str> = paths.iter().map(String::as_str).collect();
    paths
        .iter()
        .filter(|path| !path::ancestors(path).skip(1).any(|folder| all.contains(folder)))
        .cloned()
        .collect()
}
