//! Learned rows: those in force, adding and removing them, and those that repeated approvals suggest.

use std::collections::BTreeMap;

use jiff::Timestamp;
use sayso_core::policy::{Learned, LearnedRows, Policy, fixed_paths};
use sayso_core::{Choice, Effect, Judge, needs};
use sayso_ledger::{LearnedFile, LearnedRow};
use sayso_store::Database;
use serde::Serialize;
use serde_json::json;

use crate::decide::session_name;
use crate::questions::{Action, person};
use crate::{Engine, EngineError, Workspace};

/// A row that would have spared a person some approvals.
#[derive(Serialize)]
pub struct Approved {
    pub row: String,
    pub approvals: usize,
    /// The latest action that needed it.
    pub example: String,
}

/// A row that cannot be read allows nothing, and `sayso policy learned` names the cause.
fn holding(file: &LearnedFile, repository: &str) -> impl Iterator<Item = LearnedRow> {
    let now = Timestamp::now();
    file.read().unwrap_or_default().into_iter().flatten().filter(move |row| {
        row.until.is_none_or(|until| until > now)
            && row.repository.as_ref().is_none_or(|own| own == repository)
    })
}

/// The rows that hold for every command.
pub(crate) fn in_force(file: &LearnedFile, repository: &str) -> Vec<String> {
    holding(file, repository).filter(|row| !row.runners_only).map(|row| row.row).collect()
}

impl Engine {
    /// The policy in force, with the rows learned in the project and in the agent `session`.
    pub fn policy_with_answers(
        &self,
        workspace: &Workspace,
        session: Option<&str>,
    ) -> Result<Policy, EngineError> {
        let (state, repository) = (self.folders.state.clone(), workspace.project.repository.clone());
        let session = session_name(session, &workspace.top);
        let (policy, shared) = self.policy_and_shared_rows(workspace)?;
        let learned = Learned::new(move || {
            let session = in_force(&LearnedFile::of_session(&state, &session), &repository);
            let mut rows = LearnedRows { shared, session, ..LearnedRows::default() };
            for learned in holding(&LearnedFile::of_project(&state, &repository), &repository) {
                if learned.runners_only { &mut rows.for_runners } else { &mut rows.project }
                    .push(learned.row);
            }
            rows
        });
        Ok(Policy { learned, ..policy })
    }

    pub fn learned_file(&self, repository: &str) -> LearnedFile {
        LearnedFile::of_project(&self.folders.state, repository)
    }

    /// The rows that the project around `folder` has learned.
    pub fn learned_around(&self, folder: &str) -> Result<Vec<String>, EngineError> {
        let repository = self.workspace(folder, &[])?.project.repository;
        Ok(in_force(&self.learned_file(&repository), &repository))
    }

    /// The id of a row that stops what a learned `row` names, and that does not give way to it.
    pub fn row_that_outranks(&self, folder: &str, row: &str) -> Result<Option<String>, EngineError> {
        let workspace = self.workspace(folder, &[])?;
        let judge = Judge { policy: &self.policy(&workspace)?, places: &workspace.places, branch: &|| None };
        let firm = needs::split(row).and_then(|(op, pattern)| {
            let target =
                if op.is_path() { fixed_paths(pattern, judge.places).pop()? } else { pattern.to_owned() };
            judge
                .judge(Effect::new(op, target))
                .stops()
                .find(|ruling| !ruling.gives_way)
                .map(|ruling| ruling.row)
        });
        Ok(firm.map(str::to_owned))
    }

    /// Adds rows to a project's, in the name of the person at this process.
    pub fn learn(&self, repository: &str, rows: &[String], runners_only: bool) -> Result<(), EngineError> {
        // A service offers what was `added` for its shared profiles, where it would hold for every command.
        let (by, change) = (person(), if runners_only { "added_for_runners" } else { "added" });
        self.note("learned", &json!({ "repository": repository, change: rows, "by": by }))?;
        let mut added: Vec<_> = rows.iter().map(|row| LearnedRow::new(row, &by)).collect();
        added.iter_mut().for_each(|row| row.runners_only = runners_only);
        self.learned_file(repository).change(&added, |old| rows.contains(&old.row))?;
        self.close_covered(repository)
    }

    pub fn unlearn(&self, repository: &str, rows: &[String]) -> Result<(), EngineError> {
        self.learned_file(repository).change(&[], |old| rows.contains(&old.row))?;
        self.note("learned", &json!({ "repository": repository, "removed": rows, "by": person() })).map(drop)
    }

    /// The rows that a project's approvals needed and that it lacks, the most approved first. A refusal starts the count anew.
    pub fn approved_rows(&self, repository: &str) -> Result<Vec<Approved>, EngineError> {
        let Some(inbox) = Database::open_if_present(&self.folders.state)? else { return Ok(Vec::new()) };
        let mut approved = BTreeMap::<String, Approved>::new();
        for question in inbox.answered_in(repository)? {
            let Some(action) = Action::of(&question)?.filter(|action| action.offers(Choice::Session)) else {
                continue;
            };
            for row in action.verdict.needs.iter().filter(|row| !needs::is_inline(row)) {
                let approvals = approved.remove(row).map_or(0, |earlier| earlier.approvals) + 1;
                if matches!(question.choice(), Some(Choice::Once | Choice::Session)) {
                    approved.insert(
                        row.clone(),
                        Approved { row: row.clone(), approvals, example: action.title() },
                    );
                }
            }
        }
        for row in in_force(&self.learned_file(repository), repository) {
            approved.remove(&row);
        }
        let mut approved: Vec<Approved> = approved.into_values().collect();
        approved.sort_by_key(|approved| std::cmp::Reverse(approved.approvals));
        Ok(approved)
    }
}
