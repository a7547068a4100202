//! `sayso stats`.

use std::collections::HashMap;
use std::process::ExitCode;

use anyhow::Result;
use sayso_core::text::count;
use sayso_core::{Decision, Verdict};
use sayso_engine::title_of;
use sayso_ledger::Ledger;
use serde::Serialize;

use super::Scope;
use super::past::{self, Past, Warnings};
use super::tally::{LEFT_TO_HARNESS, Tally, Totals, count_lines};
use crate::cli::output::Output;

#[derive(Serialize, Default)]
struct Others {
    /// Asks that learned rows now cover. They count as asked, but are no cause.
    since_learned: usize,
    watched: usize,
    /// Calls of tools that no row covers.
    left_to_harness: usize,
    open: usize,
    skipped: usize,
}

#[derive(Serialize)]
struct Stats {
    #[serde(flatten)]
    totals: Totals,
    #[serde(flatten)]
    others: Others,
}

pub fn run(scope: &Scope, output: Output) -> Result<ExitCode> {
    let engine = crate::cli::engine()?;
    let (mut tally, mut others, mut warnings) = (Tally::default(), Others::default(), Warnings::default());
    let mut learned = HashMap::new();
    for past in past::in_ledger(&Ledger::new(&engine.folders.state), scope)? {
        let Ok(Past { request, recorded: Some(verdict) }) = past.inspect_err(|cause| warnings.skip(cause))
        else {
            continue;
        };
        others.watched += usize::from(verdict.was_watched && verdict.row != Verdict::NO_ROW);
        let mut is_learned = || {
            let start = request.workspace.first().unwrap_or(&request.cwd);
            let rows = learned
                .entry(start.clone())
                .or_insert_with(|| engine.learned_around(start).unwrap_or_default());
            verdict.needs.iter().all(|row| rows.contains(row))
        };
        match verdict.decision {
            _ if verdict.row == Verdict::NO_ROW => others.left_to_harness += 1,
            Decision::Ask if !verdict.needs.is_empty() && is_learned() => {
                others.since_learned += 1;
                tally.add_settled_ask();
            }
            decision => tally.add(decision, &verdict.row, &verdict.needs, || title_of(&request)),
        }
    }
    let open = engine.open_questions()?;
    others.open = open
        .iter()
        .filter(|(question, action)| scope.holds(Some(question.asked_at), &action.request.cwd))
        .count();
    others.skipped = warnings.count;
    let totals = tally.totals();
    let counts = [
        (others.since_learned, "Asks that learned rows now cover"),
        (others.open, "Open questions"),
        (others.watched, "Only watched"),
        (others.left_to_harness, LEFT_TO_HARNESS),
    ];
    let mut lines = vec![format!("{}: {}.", count(totals.total, "verdict"), totals.headline())];
    lines.extend(count_lines(&counts));
    lines.extend(totals.cause_lines());
    output.print(&Stats { totals, others }, lines)?;
    Ok(ExitCode::SUCCESS)
}
