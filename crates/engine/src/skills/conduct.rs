//! How one action stands to each skill in force.

use std::collections::BTreeSet;

use sayso_core::policy::{SKILL_ANCHOR, SkillMark};
use sayso_core::text::undisguised;
use sayso_core::{Decision, DoubtKind, Effect, Judge, Judged, Op, Ruling, needs, path, wildcard};
use sayso_ledger::mask;
use serde::{Deserialize, Serialize};

const MAX_LISTED: usize = 100;
const MAX_IN_SUMMARY: usize = 3;

/// As the ledger keeps it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Conduct {
    pub name: String,
    pub folder: Option<String>,
    pub hash: Option<String>,
    pub outside: bool,
    /// The rows that would declare what it attempted.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub wanted: BTreeSet<String>,
    /// The same for secrets, guarded paths and what the session denies, which no draft holds.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub left_out: BTreeSet<String>,
}

impl Conduct {
    pub(crate) fn inside(skill: &SkillMark) -> Self {
        Self {
            name: skill.name.clone(),
            folder: skill.folder.clone(),
            hash: skill.hash.clone(),
            ..Self::default()
        }
    }
}

fn refusals<'j, 'a>(
    judged: &'j [Judged<'a>],
    skill: &'j SkillMark,
) -> impl Iterator<Item = (&'j Judged<'a>, &'j Ruling<'a>)> {
    judged.iter().filter_map(move |judged| {
        let refusals =
            judged.stops().filter(|ruling| ruling.decision == Decision::Deny && ruling.skill == Some(skill));
        Some((judged, refusals.min_by_key(|ruling| !ruling.guard)?))
    })
}

/// Each as `OP TARGET`, the most telling first.
fn attempts(judged: &[Judged<'_>], skill: &SkillMark, judge: &Judge<'_>) -> Vec<String> {
    let ranked: BTreeSet<_> = refusals(judged, skill)
        .map(|(judged, ruling)| {
            let (effect, is_plain) = (&judged.effect, judged.ruling.skill.is_some() && !ruling.guard);
            let target =
                if effect.op.is_path() { judge.places.show(&effect.target) } else { effect.target.clone() };
            (is_plain && effect.op != Op::Connect, format!("{} {target}", effect.op.as_str()))
        })
        .collect();
    ranked.into_iter().map(|(_, attempt)| attempt).collect()
}

pub fn delta(judged: &[Judged<'_>], judge: &Judge<'_>) -> Vec<String> {
    let of_each = judge.policy.skills().flat_map(|skill| {
        attempts(judged, skill, judge)
            .into_iter()
            .map(|attempt| format!("{attempt}: not declared by {}", skill.name))
    });
    of_each.take(MAX_LISTED).collect()
}

/// Clauses for the summary.
pub fn notes(judged: &[Judged<'_>], judge: &Judge<'_>) -> Vec<String> {
    let mut notes = Vec::new();
    for skill @ SkillMark { name, fault, .. } in judge.policy.skills() {
        let attempts = attempts(judged, skill, judge);
        let shown: Vec<String> =
            attempts.iter().take(MAX_IN_SUMMARY).map(|attempt| undisguised(attempt, 120)).collect();
        let more = attempts
            .len()
            .checked_sub(MAX_IN_SUMMARY)
            .filter(|more| *more > 0)
            .map(|more| format!(" and {more} more"));
        notes.extend((!shown.is_empty()).then(|| {
            format!("the skill {name} never declared {}{}", shown.join(", "), more.unwrap_or_default())
        }));
        notes.extend(fault.iter().map(|fault| format!("the skill {name} is faulty ({fault})")));
    }
    notes
}

pub fn conduct(judged: &[Judged<'_>], judge: &Judge<'_>) -> Vec<Conduct> {
    let of_skill = |skill| {
        let mut conduct = Conduct::inside(skill);
        for (judged, ruling) in refusals(judged, skill) {
            conduct.outside = true;
            let is_barred =
                |stop: &Ruling<'_>| stop.guard || (stop.decision == Decision::Deny && stop.skill.is_none());
            let rows =
                if judged.stops().any(is_barred) { &mut conduct.left_out } else { &mut conduct.wanted };
            if rows.len() < MAX_LISTED {
                rows.extend(row_for(&judged.effect, ruling, judge).map(|row| mask(&row).into_owned()));
            }
        }
        conduct
    };
    judge.policy.skills().map(of_skill).collect()
}

/// The row that would declare an effect, in terms that hold on any machine.
pub fn row_for(effect: &Effect, ruling: &Ruling<'_>, judge: &Judge<'_>) -> Option<String> {
    if effect.doubt_kind().is_some_and(|kind| kind != DoubtKind::Opaque)
        || ruling.subject.contains(char::is_control)
    {
        return None;
    }
    let (places, subject) = (judge.places, ruling.subject.as_str());
    let in_skill = ruling.skill.and_then(|skill| path::relative(subject, skill.folder.as_deref()?));
    let pattern = match ruling.op {
        Op::Run => wildcard::escape(effect.typed.first().map_or(subject, String::as_str)),
        op if !op.is_path() => needs::pattern(effect, ruling, judge)?,
        _ if places.roots.iter().any(|root| root == subject) => ".".to_owned(),
        Op::Read if places.in_workspace(subject) && !ruling.guard => ".".to_owned(),
        _ if let Some(inside) = in_skill => path::join(SKILL_ANCHOR, &wildcard::escape(inside)),
        _ if places.is_temporary(subject) && !ruling.guard => "$TMP".to_owned(),
        _ => needs::pattern(effect, ruling, judge).unwrap_or_else(|| wildcard::escape(&places.show(subject))),
    };
    Some(format!("allow {} {pattern}", ruling.op.as_str()))
}
