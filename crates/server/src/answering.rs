//! A person's answer to a question that was asked on this machine, with all that its subject needs done.

use anyhow::Result;
use sayso_core::Choice;
use sayso_engine::Engine;
use sayso_engine::questions::{Action, Given, Origin, Question, Rejection};

pub fn answer(
    engine: &Engine,
    asked: &(Question, Action),
    choice: Choice,
    note: Option<&str>,
    given: Given,
) -> Result<Result<(), Rejection>> {
    match asked.0.subject == sayso_journal::SUBJECT && Origin::of(&asked.0.origin) == Origin::Here {
        true => sayso_journal::answer(engine, asked, choice, note, given),
        false => Ok(engine.answer(asked, choice, note, given)?),
    }
}
