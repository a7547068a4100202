//! Reads, judges and rehearses one request, and words its verdict.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant, SystemTime};

use sayso_core::explain::{self, Asked};
use sayso_core::machine::Git;
use sayso_core::policy::Policy;
use sayso_core::{Decision, DoubtKind, Effect, Judge, Judged, Op, Request, Verdict, hash, path, wildcard};
use sayso_ledger::{Session, SessionEdit, SessionFiles, mask};
use sayso_sandbox::Report;
use serde::{Deserialize, Serialize};

use crate::door::{Admission, Door, Porter};
use crate::local::Local;
use crate::questions::{Asking, fingerprint};
use crate::record::{action_of, command_of};
use crate::rehearsal::Rehearsal;
use crate::skills::{self, Conduct};
use crate::{Engine, EngineError, Workspace};

/// How many effects are judged between looks at the clock.
const JUDGED_BETWEEN_CHECKS: usize = 1024;

/// A verdict before it is signed, and what came with it.
pub struct Judgement {
    pub verdict: Verdict,
    /// Present if the command was rehearsed.
    pub report: Option<Report>,
    /// Present if the request came to a door and was not denied.
    pub admission: Option<Admission>,
    /// Present if it is a question for the inbox.
    pub(crate) asking: Option<Asking>,
    pub(crate) footprint: Footprint,
    pub(crate) conduct: Vec<Conduct>,
    /// The folders of skills that the command turns out to use. If there are any, it is to be judged again under them.
    pub(crate) wakes: Vec<String>,
}

/// What a session remembers of an action that goes ahead.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Footprint {
    created: Vec<String>,
    /// The rows with `max_per_session` that cover it.
    counted: Vec<String>,
    #[serde(default)]
    edits: Vec<SessionEdit>,
}

impl Footprint {
    pub fn files(self, at: SystemTime) -> SessionFiles {
        SessionFiles {
            at,
            created: self.created,
            sheltered: Vec::new(),
            counted: self.counted,
            edits: self.edits,
        }
    }
}

impl Judgement {
    pub(crate) fn of(verdict: Verdict) -> Self {
        Self {
            verdict,
            report: None,
            admission: None,
            asking: None,
            footprint: Footprint::default(),
            conduct: Vec::new(),
            wakes: Vec::new(),
        }
    }

    fn waking(wakes: Vec<String>) -> Option<Self> {
        (!wakes.is_empty()).then(|| Self { wakes, ..Self::of(Verdict::default()) })
    }
}

impl Engine {
    /// The unsigned verdict. With no `session`, nothing is remembered and no answer is looked for.
    pub fn judge(
        &self,
        request: &Request,
        workspace: &Workspace,
        policy: &Policy,
        session: Option<&Session>,
        door: Option<&Door<'_>>,
    ) -> Result<Judgement, EngineError> {
        let (places, is_named) = (&workspace.places, request.session.is_some());
        let machine = Local::new(&self.folders.home, places, &policy.lists, session, is_named, self.deadline);
        let branch = || machine.branch(&crate::resolved(request.cwd.as_ref()));
        let judge = Judge { policy, places, branch: &branch };
        let mut reading = self.read(request, &machine, &judge)?;
        let loads_by_reading = door.is_some_and(|door| door.loads_skills_by_reading);
        if session.is_some()
            && let Some(again) = Judgement::waking(skills::woken_by_parse(
                &reading.effects,
                loads_by_reading,
                &judge,
                &machine,
            ))
        {
            return Ok(again);
        }
        let mut judged = judge_all(&judge, std::mem::take(&mut reading.effects), self.deadline);
        let parsed = judged.len();
        let porter = door.map(|door| Porter::new(self, door, request, &judge, &reading, &judged));
        let confining = door.filter(|_| porter.as_ref().is_some_and(Porter::confines));
        let takes_typing = confining.is_none() && door.is_some_and(|door| door.takes_typing);
        let rehearsed = Rehearsal {
            engine: self,
            request,
            machine: &machine,
            judge: &judge,
            door: confining,
            takes_typing,
        }
        .run_if_wanted(&mut judged, &mut reading)?;
        if let Some(rehearsed) = rehearsed.as_ref().filter(|_| session.is_some())
            && let Some(again) = Judgement::waking(skills::woken_in_twin(
                command_of(request).unwrap_or_default(),
                &rehearsed.report,
                &judge,
                &machine,
            ))
        {
            return Ok(again);
        }
        let mut notes = skills::notes(&judged, &judge);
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
        let counted: BTreeSet<&str> = match policy.counts_uses() && !self.is_second_look {
            true => effects().flat_map(|effect| judge.counting_rows(effect)).collect(),
            false => BTreeSet::new(),
        };
        let footprint = Footprint {
            created: outermost(reading.created),
            counted: counted.into_iter().map(str::to_owned).collect(),
            edits: crate::own_edits::foreseen(request, effects(), &machine),
        };

        let has_inbox = !self.is_second_look && !self.is_watching && session.is_some();
        let asking = (has_inbox && is_question(&judged, door.is_some()))
            .then(|| {
                let parse: Vec<&Effect> = effects().take(parsed).collect();
                Asking::new(
                    self,
                    request,
                    workspace,
                    &judge,
                    &judged,
                    fingerprint(&parse, &reading.pushed_to, &judge, &machine)?,
                )
            })
            .transpose()?;
        let (skill_delta, conduct) = (skills::delta(&judged, &judge), skills::conduct(&judged, &judge));
        let intent = request.intent.as_deref().map(mask);
        let asked = Asked {
            action: &action_of(request),
            intent: intent.as_deref(),
            can_ask: request.can_ask != Some(false),
            was_rehearsed: report.is_some(),
            notes: &notes,
            answered: asking.as_ref().and_then(Asking::answered),
        };
        let mut verdict = explain::verdict(judged, &judge, &asked);
        (verdict.facts_hash, verdict.skill_delta) = (facts_hash, skill_delta);
        let admission = admission.filter(|_| verdict.decision != Decision::Deny && !self.is_watching);
        if admission.as_ref().is_some_and(|admission| admission.leave.is_some()) {
            "boundary".clone_into(&mut verdict.barrier);
        }
        if let Some(session) = session.filter(|_| verdict.decision != Decision::Deny) {
            // An ask may be refused, and then a file of that name would be someone else's.
            let done =
                if verdict.decision == Decision::Allow { footprint.clone() } else { Footprint::default() };
            session
                .record(&SessionFiles { sheltered: reading.sheltered, ..done.files(SystemTime::now()) })?;
        }
        let asking = asking.filter(|_| verdict.decision == Decision::Ask);
        Ok(Judgement { verdict, report, admission, asking, footprint, conduct, wakes: Vec::new() })
    }
}

/// `patience` is that for the whole request.
pub fn judge_all<'a>(judge: &Judge<'a>, effects: Vec<Effect>, patience: Duration) -> Vec<Judged<'a>> {
    let (mut judged, deadline) = (Vec::with_capacity(effects.len()), Instant::now() + patience / 2);
    for mut effect in effects {
        if judged.len() % JUDGED_BETWEEN_CHECKS == JUDGED_BETWEEN_CHECKS - 1 && Instant::now() > deadline {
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

/// A hook leaves a tool that no row covers to its harness, so nobody is asked.
pub fn is_question(judged: &[Judged<'_>], is_at_door: bool) -> bool {
    let asks =
        |judged: &Judged<'_>| !(judged.is_allowed() || (is_at_door && judged.ruling.row == Verdict::NO_ROW));
    judged.iter().any(asks) && judged.iter().all(|judged| judged.ruling.decision != Decision::Deny)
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
