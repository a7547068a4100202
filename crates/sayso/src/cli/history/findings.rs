//! What a replay finds: the verdicts counted, and those that a policy changes.

use std::collections::BTreeMap;

use sayso_core::text::{count, undisguised};
use sayso_core::{Decision, Request, Verdict};
use sayso_engine::replay::Replayed;
use sayso_engine::{Engine, title_of};
use serde::Serialize;

use super::past::{Past, Recorded, Warnings};
use super::tally::{LEFT_TO_HARNESS, Tally, Totals, count_lines};

const CHANGES_KEPT: usize = 1000;
const CHANGES_SHOWN: usize = 20;
const UNREHEARSED: &str = "needs-rehearsal";

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    before: Decision,
    after: Decision,
    /// The row that stops it now, or that did before.
    row: String,
    command: String,
}

#[derive(Serialize)]
struct Repeated {
    count: usize,
    #[serde(flatten)]
    change: Change,
}

#[derive(Serialize)]
pub struct Report {
    source: &'static str,
    #[serde(flatten)]
    totals: Totals,
    /// Asks that a rehearsal might have decided.
    needs_rehearsal: usize,
    left_to_harness: usize,
    skipped: usize,
    changed: usize,
    changes: Vec<Repeated>,
}

#[derive(Default)]
pub struct Findings {
    tally: Tally,
    pub warnings: Warnings,
    left_to_harness: usize,
    changed: usize,
    changes: BTreeMap<Change, usize>,
}

/// A recorded verdict shows a policy's edit only if the policy differs, and nothing that replay lacks decided it.
fn is_comparable(then: &Recorded, now: &Replayed) -> bool {
    let rests_on_more =
        |row: &str| ["answered-once", "refused", "only-copy", "harness-rule", UNREHEARSED].contains(&row);
    then.policies != now.policies
        && !(rests_on_more(&now.row) && then.decision == Decision::Allow)
        && !((then.was_rehearsed || rests_on_more(&then.row)) && now.decision < then.decision)
}

impl Findings {
    pub fn add(&mut self, batch: &[Past], engine: &Engine, in_force: Option<&Engine>) {
        let requests: Vec<&Request> = batch.iter().map(|past| &past.request).collect();
        let mut baseline = in_force.map(|engine| engine.replay(&requests).into_iter());
        for (Past { request, recorded }, outcome) in batch.iter().zip(engine.replay(&requests)) {
            let baseline = baseline.as_mut().and_then(Iterator::next);
            let title = || title_of(request).chars().take(200).collect::<String>();
            let Ok(now) =
                outcome.inspect_err(|cause| self.warnings.skip(format_args!("`{}`: {cause}", title())))
            else {
                continue;
            };
            if now.row == Verdict::NO_ROW {
                self.left_to_harness += 1;
            } else {
                self.tally.add(now.decision, &now.row, &now.needs, title);
            }
            let before = match &baseline {
                Some(baseline) => baseline.as_ref().ok().map(|before| (before.decision, &before.row)),
                None => recorded
                    .as_ref()
                    .filter(|then| is_comparable(then, &now))
                    .map(|then| (then.decision, &then.row)),
            };
            if let Some((before, row)) = before.filter(|(before, _)| *before != now.decision) {
                let row = if now.decision == Decision::Allow { row.clone() } else { now.row };
                let change = Change { before, after: now.decision, row, command: title() };
                self.changed += 1;
                if self.changes.len() < CHANGES_KEPT || self.changes.contains_key(&change) {
                    *self.changes.entry(change).or_default() += 1;
                }
            }
        }
    }

    pub fn report(self, source: &'static str) -> Report {
        let mut changes: Vec<Repeated> =
            self.changes.into_iter().map(|(change, count)| Repeated { count, change }).collect();
        changes.sort_by(|a, b| (b.count, &a.change).cmp(&(a.count, &b.change)));
        Report {
            source,
            needs_rehearsal: self.tally.asks_by(UNREHEARSED),
            totals: self.tally.totals(),
            left_to_harness: self.left_to_harness,
            skipped: self.warnings.count,
            changed: self.changed,
            changes,
        }
    }
}

impl Report {
    pub fn lines(&self, has_policy: bool) -> Vec<String> {
        let mut lines = vec![format!(
            "{} in the {}: {}.",
            count(self.totals.total, "call"),
            self.source,
            self.totals.headline()
        )];
        let counts = [
            (self.needs_rehearsal, "Asks that a rehearsal might have decided, since replay runs nothing"),
            (self.left_to_harness, LEFT_TO_HARNESS),
            (self.skipped, "Skipped"),
        ];
        lines.extend(count_lines(&counts));
        lines.extend(self.totals.cause_lines());
        if has_policy || self.changed > 0 {
            let cause = if has_policy { "That policy changes" } else { "Today's policy and files change" };
            lines.extend([String::new(), format!("{cause} {}.", count(self.changed, "verdict"))]);
        }
        for Repeated { count, change: Change { before, after, row, command } } in
            self.changes.iter().take(CHANGES_SHOWN)
        {
            lines.push(format!(
                "{count:7}  {} -> {}  {} [{row}]",
                before.as_str(),
                after.as_str(),
                undisguised(command, 80)
            ));
        }
        lines.extend((self.changes.len() > CHANGES_SHOWN).then(|| "         --json lists more.".to_owned()));
        lines
    }
}
