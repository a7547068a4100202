//! `sayso questions`.

pub mod advise;
pub mod answer;

use std::process::ExitCode;

use anyhow::Result;
use sayso_engine::questions::card::{Card, answer_line};

use sayso_engine::questions::{Action, Question};

use super::output::Output;

fn how_to_answer((question, action): &(Question, Action)) -> String {
    match action.form() {
        Some(form) => sayso_process::Form(form).command(&question.id),
        None => answer_line(&question.id, &action.verdict.choices),
    }
}

pub fn list(output: Output) -> Result<ExitCode> {
    let open = super::engine()?.open_questions()?;
    let cards: Vec<Card<'_>> = open.iter().map(Card::new).collect();
    let lines = cards.iter().zip(&open).flat_map(|(card, asked)| {
        let answer = format!("  Answer:    {}", how_to_answer(asked));
        card.lines().into_iter().chain([answer, String::new()])
    });
    output.print(&cards, lines.chain(open.is_empty().then(|| "No question is open.".to_owned())))?;
    Ok(ExitCode::SUCCESS)
}
