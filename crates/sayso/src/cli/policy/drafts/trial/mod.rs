//! Tries each draft on the policy in force. Nothing is run or rehearsed.

mod allow;
mod stop;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use sayso_core::policy::{Policy, Row, Sheet, pattern_fault};
use sayso_core::text::printable;
use sayso_core::{Decision, Verdict};
use sayso_engine::Workspace;
use sayso_ledger::mask;
use sayso_rules::{Draft, Outcome};

use super::{Desk, Entry, table};
use crate::cli::policy::check::{as_if_trusted, decide, shows};

const MAX_BECAUSE: usize = 300;
const MAX_ID: usize = 48;
const MAX_EXAMPLES: usize = 3;

struct Trial<'a> {
    desk: &'a Desk,
    workspace: Workspace,
    policy: Policy,
}

/// Leaves only drafts that are valid, new and hold as their rules do, each with an id and the examples that pass.
pub fn try_all(desk: &Desk, entries: &mut [Entry]) -> Result<()> {
    let mut workspace = desk.engine.workspace(&desk.workspace.top, &[])?;
    as_if_trusted(&desk.engine, &mut workspace)?;
    let trial = Trial { desk, policy: desk.engine.policy(&workspace)?, workspace };
    name_and_check(&trial, entries)?;
    drop_repeated_and_unheld(&trial, entries)?;
    keep_passing_examples(&trial, entries)
}

/// Gives each draft its id and reason, and drops those that no policy file could hold.
fn name_and_check(trial: &Trial<'_>, entries: &mut [Entry]) -> Result<()> {
    let mut ids = HashSet::from_iter(trial.policy.rows().map(|row| row.id.clone()));
    for entry in entries.iter_mut() {
        let (place, text) = (entry.place(), entry.rule.text.clone());
        revise(entry, |draft, _| {
            let because = draft.row.because.take().unwrap_or_else(|| format!("From {place}: {text}"));
            draft.row.because = Some(printable(&mask(&because), MAX_BECAUSE));
            draft.row.id = new_id(&draft.row, &mut ids);
            Ok(fault(&draft.row).map(Outcome::Unheld))
        })?;
    }
    Ok(())
}

/// Drops the drafts that repeat a row, or that would not do what their rule does.
fn drop_repeated_and_unheld(trial: &Trial<'_>, entries: &mut [Entry]) -> Result<()> {
    let stops = allow::stops(&trial.policy, entries);
    let mut known = HashMap::new();
    for sheet in &trial.policy.own {
        known.extend(
            sheet
                .rows
                .iter()
                .map(|row| (meaning(row, sheet.name.as_ref()), format!("the row `{}` says so", row.id))),
        );
    }
    for entry in entries.iter_mut() {
        let place = entry.place();
        revise(entry, |draft, file| {
            let repeated = |draft: &Draft, known: &HashMap<_, String>| {
                known.get(&meaning(&draft.row, file)).cloned().map(Outcome::Held)
            };
            let outcome = match (repeated(draft, &known), draft.row.decision) {
                (None, Decision::Allow) => trial.allow(draft, file, &stops)?,
                (None, _) => trial.stop(draft, file)?,
                (held, _) => held,
            };
            let outcome = outcome.or_else(|| repeated(draft, &known));
            if outcome.is_none() {
                known.insert(meaning(&draft.row, file), format!("the draft from {place} says so"));
            }
            Ok(outcome)
        })?;
    }
    Ok(())
}

/// An example must pass `sayso policy check` whether its row is confirmed alone or with the others.
fn keep_passing_examples(trial: &Trial<'_>, entries: &mut [Entry]) -> Result<()> {
    let together =
        trial.with(entries.iter().filter_map(|entry| Some((&entry.draft()?.row, entry.policy.as_path()))));
    for entry in entries.iter_mut() {
        revise(entry, |draft, file| {
            let alone = trial.with([(&draft.row, file)]);
            for example in std::mem::take(&mut draft.row.examples) {
                let passes =
                    |policy| trial.decide(&example, policy).map(|verdict| shows(&draft.row, &verdict));
                if draft.row.examples.len() < MAX_EXAMPLES && passes(&alone)? && passes(&together)? {
                    draft.row.examples.push(example);
                }
            }
            Ok(None)
        })?;
    }
    Ok(())
}

/// Lets `work` change an entry's draft, or give the outcome that takes its place.
fn revise(entry: &mut Entry, work: impl FnOnce(&mut Draft, &Path) -> Result<Option<Outcome>>) -> Result<()> {
    if let Outcome::Draft(draft) = &mut entry.rule.outcome
        && let Some(outcome) = work(draft, &entry.policy)?
    {
        entry.rule.outcome = outcome;
    }
    Ok(())
}

/// Why a row cannot go into a policy file.
fn fault(row: &Row) -> Option<String> {
    let texts = row.patterns.iter().map(|(_, pattern)| pattern).chain(&row.except).chain(&row.examples);
    if texts.clone().any(|text| text.contains(char::is_control)) {
        return Some("it holds a control character".to_owned());
    }
    if texts.clone().any(|text| mask(text) != **text) {
        return Some("it holds what looks like a secret, which does not belong in a policy".to_owned());
    }
    row.patterns.iter().find_map(|(op, pattern)| {
        pattern_fault(*op, pattern).map(|(problem, mend)| format!("`{pattern}` {problem}; {mend}"))
    })
}

/// Equal for rows of one file that answer alike for the same effects.
fn meaning(row: &Row, file: &Path) -> String {
    let mut bare =
        Row { id: String::new(), guard: false, because: None, examples: Vec::new(), ..row.clone() };
    bare.patterns.sort();
    format!("{} {}", file.display(), table::lines(&bare).concat())
}

/// Such as `deny-git-push-main`.
fn new_id(row: &Row, taken: &mut HashSet<String>) -> String {
    let (op, pattern) = row.patterns.first().map_or(("", ""), |(op, pattern)| (op.as_str(), pattern));
    let op = if matches!(op, "act" | "run" | "tool") { "" } else { op };
    let parts = [row.decision.as_str(), op, pattern, row.conditions.branch.as_deref().unwrap_or_default()];
    let words = parts.iter().flat_map(|part| part.split(|char: char| !char.is_ascii_alphanumeric()));
    let mut stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-").to_lowercase();
    stem.truncate(MAX_ID);
    let mut ids = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
    ids.find(|id| taken.insert(id.clone())).unwrap_or(stem)
}

impl Trial<'_> {
    fn decide(&self, command: &str, policy: &Policy) -> Result<Verdict> {
        decide(&self.desk.engine, &self.workspace, policy, command)
    }

    /// The policy once each row is in its file.
    fn with<'r>(&self, rows: impl IntoIterator<Item = (&'r Row, &'r Path)>) -> Policy {
        let (mut policy, project) = (self.policy.clone(), self.desk.project_policy());
        for (row, file) in rows {
            let position = |file: &Path| policy.own.iter().position(|sheet| Path::new(&sheet.name) == file);
            if position(file).is_none() {
                let at = position(&project).unwrap_or(policy.own.len());
                policy
                    .own
                    .insert(at, Sheet { name: file.to_string_lossy().into_owned(), ..Sheet::default() });
            }
            let sheets = policy.own.iter_mut().filter(|sheet| Path::new(&sheet.name) == file);
            sheets.for_each(|sheet| sheet.rows.push(row.clone()));
        }
        policy
    }
}

/// A policy in which only `rows` have an opinion.
fn only(rows: Vec<Row>, like: &Policy) -> Policy {
    let ceilings = vec![Sheet { rows, ..Sheet::default() }];
    Policy { lists: like.lists.clone(), ..Policy::new(Vec::new(), Vec::new(), ceilings) }
}

/// Whether a command could not be read only because its program is not installed here.
fn lacks_program(command: &str, verdict: &Verdict) -> bool {
    let program = format!("`{}` ", command.split(' ').next().unwrap_or_default());
    verdict.row == "unreadable" && verdict.facts.unread.iter().any(|why| why.starts_with(&program))
}
