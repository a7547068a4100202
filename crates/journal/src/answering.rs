//! Commits a person's answer to an escalated decision.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use sayso_core::{Choice, path};
use sayso_engine::Engine;
use sayso_engine::questions::{Action, Given, Question, Rejection, person};
use sayso_ledger::mask;

use crate::block;
use crate::recording::Escalated;
use crate::repository::Repository;

/// The commit comes first, so a question whose answer cannot be committed stays open.
pub fn answer(
    engine: &Engine,
    asked @ (question, action): &(Question, Action),
    choice: Choice,
    note: Option<&str>,
    given: Given,
) -> Result<Result<(), Rejection>> {
    if !action.offers(choice) {
        return Ok(engine.answer(asked, choice, note, given)?);
    }
    // The agent's worktree may be gone by now.
    let main_tree = path::absolute(&question.project, "..");
    let repository = Repository::open(
        engine,
        if Path::new(&action.workspace).is_dir() { &action.workspace } else { &main_tree },
    )?;
    let _turn = repository.take_turn()?;
    if let Some(earlier) = engine.question(&question.id)?.and_then(|(now, _)| now.choice()) {
        return Ok(Err(Rejection::Answered(earlier)));
    }
    // The engine would turn this down, but only after the commit.
    if given == Given::Service && question.until < Timestamp::now() {
        return Ok(Err(Rejection::Over));
    }
    let matter = action.matter.as_ref().context("the question is not about a decision")?;
    let Escalated { mut decision, branch } = serde_json::from_value(matter.source.clone())?;
    decision.status = if choice == Choice::Once { "approved" } else { "refused" }.to_owned();
    decision.answered_by = Some(engine.person.clone().unwrap_or_else(person));
    decision.note = note.filter(|note| !note.is_empty()).map(|note| mask(note).into_owned());
    // It goes where the agent will read it: here if the escalation is here, as after a merge.
    let escalation = matter.covers.get("commit").map_or("", String::as_str);
    let is_here = repository.git.run(&["merge-base", "--is-ancestor", escalation, "HEAD"]).is_ok();
    let branch = branch.filter(|branch| !is_here && repository.git.commit_of(branch).is_some());
    repository.check_is_at_rest(branch.is_some())?;
    repository
        .commit(branch.as_deref().unwrap_or("HEAD"), &block::write(&decision))
        .context("the answer cannot be committed")?;
    Ok(engine.answer(asked, choice, note, given)?)
}
