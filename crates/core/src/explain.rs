//! Turns judged effects into a verdict, complete but for its id, hashes and signature.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::effect::{DoubtKind, Op};
use crate::judge::Judged;
use crate::needs::needs;
use crate::places::Places;
use crate::summary::summary;
use crate::text::printable;
use crate::verdict::{Decision, Fact, Facts, HookAnswer, Verdict};

/// How many entries each list in `facts` holds at most.
const LISTED: usize = 100;

/// The request, as a question words it. Tokens are already masked.
pub struct Asked<'a> {
    /// "run `ls`" or "use Write on a.txt".
    pub action: &'a str,
    pub intent: Option<&'a str>,
    pub can_ask: bool,
    pub was_rehearsed: bool,
    /// Clauses for the summary about how it would be run.
    pub notes: &'a [String],
}

pub fn verdict(mut judged: Vec<Judged<'_>>, places: &Places, asked: &Asked<'_>) -> Verdict {
    let mut summary = summary(&judged, places) + if asked.was_rehearsed { "; rehearsed" } else { "" };
    summary.extend(asked.notes.iter().flat_map(|note| ["; ", note]));
    judged.sort_by_key(|judged| Reverse((judged.ruling.decision, weight(judged))));
    let deciding = judged.first().map(|judged| &judged.ruling);
    let decision = deciding.map_or(Decision::Allow, |ruling| ruling.decision);
    let row = deciding.map_or("no-effect", |ruling| ruling.row);
    let because =
        deciding.and_then(|ruling| ruling.because).map(|because| format!(" {}", printable(because, 600)));
    let needs = if decision == Decision::Ask { needs(&judged, places) } else { Vec::new() };
    let question = (decision == Decision::Ask).then(|| question(asked, &summary, &needs));
    let shown_row = printable(row, 120);
    let (hook_decision, reason) = match decision {
        Decision::Allow => (decision, format!("Sayso: {summary}.")),
        Decision::Ask if asked.can_ask => {
            (decision, format!("Sayso: {summary}. [{shown_row}]{}", because.unwrap_or_default()))
        }
        Decision::Ask => (
            Decision::Deny,
            format!("Sayso needs a person's answer, and none can be asked here: {summary}. [{shown_row}]"),
        ),
        Decision::Deny => {
            let instead = because.unwrap_or_else(|| {
                " Do the task another way, or ask the user to change that row.".to_owned()
            });
            (decision, format!("Sayso denied this by the row `{shown_row}`: {summary}.{instead}"))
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

fn question(asked: &Asked<'_>, summary: &str, needs: &[String]) -> String {
    let claim = asked
        .intent
        .filter(|intent| !intent.is_empty())
        .map(|intent| format!(" to \"{}\"", printable(intent, 200)));
    let mut question =
        format!("The agent wants to {}{}. Sayso found: {summary}.", asked.action, claim.unwrap_or_default());
    if !needs.is_empty() {
        question += &format!(" To stop being asked, add: {}.", printable(&needs.join("; "), 2000));
    }
    if needs.iter().any(|row| row.starts_with("allow delete ")) {
        question += " A delete row gives up the protection of the only copies there.";
    }
    question
}

fn choices(decision: Decision, needs: &[String]) -> Vec<String> {
    let is_inline = needs.iter().any(|row| row.starts_with("allow run ") && row.contains("inline@"));
    let choices: &[&str] = match decision {
        Decision::Allow | Decision::Deny => &[],
        Decision::Ask if needs.is_empty() => &["once", "refuse"],
        Decision::Ask if is_inline => &["once", "session", "refuse"],
        Decision::Ask => &["once", "session", "add_row", "refuse"],
    };
    choices.iter().map(|choice| (*choice).to_owned()).collect()
}

fn facts(judged: &[Judged<'_>], places: &Places, was_rehearsed: bool) -> Facts {
    let source = |rehearsed: bool| if rehearsed { "rehearsal" } else { "parse" }.to_owned();
    let target = |judged: &Judged<'_>| {
        if judged.effect.op.is_path() {
            places.show(&judged.effect.target)
        } else {
            judged.effect.target.clone()
        }
    };
    let list = |pick: &dyn Fn(&Judged<'_>) -> Option<String>| {
        let mut seen = HashSet::new();
        judged.iter().filter_map(pick).filter(|text| seen.insert(text.clone())).take(LISTED).collect()
    };
    let fact = |judged: &Judged<'_>| Fact {
        op: judged.effect.op.as_str().to_owned(),
        target: target(judged),
        undo: judged.effect.undo.as_str().to_owned(),
        source: source(judged.effect.rehearsed),
        row: judged.ruling.row.to_owned(),
        decision: judged.ruling.decision,
    };
    Facts {
        source: source(was_rehearsed),
        effects: judged.iter().take(LISTED).map(fact).collect(),
        effects_omitted: judged.len().saturating_sub(LISTED),
        unread: list(&|judged| Some(judged.effect.doubt.as_ref()?.why.clone())),
        writes_refused: list(&|judged| {
            let changes = matches!(judged.effect.op, Op::Write | Op::Delete);
            (changes && judged.ruling.decision == Decision::Deny).then(|| target(judged))
        }),
        connects: list(&|judged| (judged.effect.op == Op::Connect).then(|| target(judged))),
    }
}
