//! Lists judged effects as a verdict's `facts`.

use std::collections::HashSet;

use crate::effect::Op;
use crate::judge::Judged;
use crate::places::Places;
use crate::verdict::{Decision, Fact, Facts};

/// How many entries each list in `facts` holds at most.
const LISTED: usize = 100;

pub fn facts(judged: &[Judged<'_>], places: &Places, was_rehearsed: bool) -> Facts {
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
