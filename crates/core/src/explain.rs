//! Turns judged effects into a verdict, complete but for its id, hashes and signature.

use std::cmp::Reverse;

use crate::choice::Choice;
use crate::effect::{DoubtKind, Op};
use crate::facts::facts;
use crate::judge::{Judge, Judged, Ruling};
use crate::needs::{self, needs};
use crate::summary::summary;
use crate::text::{printable, undisguised};
use crate::verdict::{Decision, Facts, HookAnswer, Verdict};

/// Starts the sentence of a reason that names its question.
pub const AT_A_TERMINAL: &str = " At a terminal,";

const UNKNOWN_BRANCH: &str = " The branch could not be worked out: name it, and join the steps with &&.";

/// What a person said earlier to the same question.
pub enum Answered {
    Once { question: String },
    Refused { note: Option<String> },
}

/// The request, as a question words it. Tokens are already masked.
pub struct Asked<'a> {
    /// "run `ls`" or "use Write on a.txt".
    pub action: &'a str,
    pub intent: Option<&'a str>,
    pub can_ask: bool,
    pub was_rehearsed: bool,
    /// Clauses for the summary about how it would be run.
    pub notes: &'a [String],
    pub answered: Option<&'a Answered>,
}

pub fn verdict(mut judged: Vec<Judged<'_>>, judge: &Judge<'_>, asked: &Asked<'_>) -> Verdict {
    let places = judge.places;
    let mut summary = summary(&judged, places) + if asked.was_rehearsed { "; rehearsed" } else { "" };
    summary.extend(asked.notes.iter().flat_map(|note| ["; ", note]));
    judged.sort_by_key(order);
    let deciding = deciding(&judged);
    let (decision, row) = match asked.answered {
        Some(Answered::Once { .. }) => (Decision::Allow, "answered-once"),
        Some(Answered::Refused { .. }) => (Decision::Deny, "refused"),
        None => deciding.map_or((Decision::Allow, "no-effect"), |ruling| (ruling.decision, ruling.row)),
    };
    let because =
        deciding.and_then(|ruling| ruling.because).map(|because| format!(" {}", printable(because, 600)));
    let because = for_runners(&judged, judge).or(because);
    let needs = if decision == Decision::Ask { needs(&judged, judge) } else { Vec::new() };
    let question = (decision == Decision::Ask).then(|| question(asked, &summary, &needs));
    let shown_row = printable(row, 120);
    let (hook_decision, reason) = match decision {
        Decision::Allow if let Some(Answered::Once { question }) = asked.answered => {
            (decision, format!("Sayso: {summary}. The answer to question {question} allows it once."))
        }
        Decision::Allow => (decision, format!("Sayso: {summary}.")),
        Decision::Ask if asked.can_ask => {
            (decision, format!("Sayso: {summary}. [{shown_row}]{}", because.unwrap_or_default()))
        }
        Decision::Ask => (
            Decision::Deny,
            format!("Sayso needs a person's answer, and none can be asked here: {summary}. [{shown_row}]"),
        ),
        Decision::Deny if let Some(Answered::Refused { note }) = asked.answered => {
            let instead = note.as_ref().map_or("Do not try it in other words.".to_owned(), |note| {
                format!("Their note: {}", printable(note, usize::MAX))
            });
            (
                decision,
                format!(
                    "Sayso denied this because the user refused it for this session: {summary}. {instead}"
                ),
            )
        }
        Decision::Deny => {
            let instead = because.unwrap_or_else(|| {
                " Do the task another way, or ask the user to change that row.".to_owned()
            });
            let is_blind = |judged: &Judged<'_>| {
                judged.effect.branch.as_deref() == Some("*") && judged.ruling.is_written
            };
            let blind = if judged.first().is_some_and(is_blind) { UNKNOWN_BRANCH } else { "" };
            (decision, format!("Sayso denied this by the row `{shown_row}`: {summary}.{instead}{blind}"))
        }
    };
    Verdict {
        v: 1,
        decision,
        row: row.to_owned(),
        facts: facts(&judged, places, asked.was_rehearsed),
        choices: choices(decision, &needs),
        hook: HookAnswer { permission_decision: hook_decision, permission_decision_reason: reason },
        barrier: "setting".to_owned(),
        summary,
        needs,
        question,
        ..Verdict::default()
    }
}

/// The deny for a request that could not be judged at all.
pub fn refusal(row: &str, cause: &str) -> Verdict {
    let summary = printable(cause, 1000);
    let reason = format!(
        "Sayso denied this by the row `{row}`: {summary}. If the cause is not in your request, tell the user."
    );
    Verdict {
        v: 1,
        decision: Decision::Deny,
        row: row.to_owned(),
        facts: Facts { source: "policy".to_owned(), ..Facts::default() },
        hook: HookAnswer { permission_decision: Decision::Deny, permission_decision_reason: reason },
        barrier: "setting".to_owned(),
        summary,
        ..Verdict::default()
    }
}

/// The ruling that names the verdict.
pub fn deciding<'j, 'a>(judged: &'j [Judged<'a>]) -> Option<&'j Ruling<'a>> {
    judged.iter().min_by_key(|judged| order(judged)).map(|judged| &judged.ruling)
}

fn order(judged: &Judged<'_>) -> Reverse<(Decision, u8)> {
    Reverse((judged.ruling.decision, weight(judged)))
}

/// Among equal answers, which names the verdict. An opaque part comes last: a rehearsal could lift only that.
fn weight(judged: &Judged<'_>) -> u8 {
    match (judged.effect.doubt_kind(), judged.effect.op) {
        (Some(DoubtKind::Opaque), _) => 0,
        _ if judged.effect.loss.is_some() => 6,
        _ if judged.ruling.guard => 5,
        (_, Op::Act) => 4,
        (_, Op::Write | Op::Delete | Op::Connect) => 3,
        (_, Op::Run | Op::Env) => 1,
        _ => 2,
    }
}

/// Advice for a secret that only a runner reads, where the row in `needs` would open it to the agent too.
fn for_runners(judged: &[Judged<'_>], judge: &Judge<'_>) -> Option<String> {
    let Judged { effect, ruling, .. } = judged.first()?;
    let mut readers =
        judged.iter().filter(|other| other.effect.target == effect.target && !other.is_allowed());
    let is_runners_secret = readers.all(|reader| reader.effect.by_runner)
        && ruling.op == Op::Read
        && ruling.guard
        && ruling.gives_way;
    let row = format!("allow read {}", needs::pattern(effect, ruling, judge).filter(|_| is_runners_secret)?);
    Some(format!(
        " {} opens it to project runners, and not to the agent.",
        printable(&needs::line_for_runners(&row), 600)
    ))
}

fn question(asked: &Asked<'_>, summary: &str, needs: &[String]) -> String {
    let claim = asked.intent.filter(|intent| !intent.is_empty()).map(|intent| {
        format!(" to \"{}\". That purpose is its own claim", undisguised(intent, 200).replace('"', "\\\""))
    });
    let mut question =
        format!("The agent wants to {}{}. Sayso found: {summary}.", asked.action, claim.unwrap_or_default());
    if !needs.is_empty() {
        question += &format!(" To stop being asked, add: {}.", undisguised(&needs.join("; "), 2000));
    }
    if needs.iter().any(|row| row.starts_with("allow delete ")) {
        question += " A delete row gives up the protection of the only copies there.";
    }
    question
}

pub fn choices(decision: Decision, needs: &[String]) -> Vec<String> {
    let offered = Choice::offered(needs).into_iter().filter(|_| decision == Decision::Ask);
    offered.map(|choice| choice.as_str().to_owned()).collect()
}

/// Tells the reader of an ask's reason how its question is answered.
pub fn name_question(verdict: &mut Verdict) {
    let (id, rows) = (&verdict.id, undisguised(&verdict.needs.join("; "), 300));
    let lasting = Choice::offered(&verdict.needs).into_iter().rfind(|choice| *choice != Choice::Refuse);
    verdict.hook.permission_decision_reason += &match (verdict.hook.permission_decision, lasting) {
        (Decision::Ask, Some(choice @ (Choice::AddRow | Choice::Session))) => {
            format!("{AT_A_TERMINAL} `sayso answer {id} {}` stops the asking, with: {rows}", choice.typed())
        }
        (Decision::Ask, _) => format!("{AT_A_TERMINAL} `sayso answer {id}` shows the whole question."),
        _ => format!(
            "{AT_A_TERMINAL} the user can run `sayso answer {id}`. Tell them so, and once they have answered, send the same call again."
        ),
    };
}

/// As [`name_question`], for one that a service keeps.
pub fn name_question_in_inbox(verdict: &mut Verdict) {
    let id = &verdict.id;
    verdict.hook.permission_decision_reason += &match verdict.hook.permission_decision {
        Decision::Ask => format!(" It is question {id} on the Sayso service's page."),
        _ => format!(
            " It is question {id} on the Sayso service's page. Tell the user, and once it is answered, send the same call again."
        ),
    };
}
