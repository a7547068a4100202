//! Answers to questions that came through the service. Each gets one, which is kept in the database.

use jiff::Timestamp;
use sayso_core::Choice;
use sayso_store::{Database, Question, Rule, State};
use serde_json::Value;

use super::answering::Answered;
use super::{Action, Origin, Rejection, Reply};
use crate::EngineError;

/// How many of the newest open questions an answer's rows can close.
const CLOSED_AMONG: u32 = 200;

/// `record` puts the answer in a ledger. If it fails, the question stays open.
pub fn answer_elsewhere(
    database: &Database,
    asked @ (question, action): &(Question, Action),
    reply: Reply<'_>,
    record: impl FnOnce(Value) -> Result<(), EngineError>,
) -> Result<Result<(), Rejection>, EngineError> {
    let Answered { question: answered, answer, rows, session_end, entry } = match reply.to(asked) {
        Ok(answered) => answered,
        Err(rejection) => return Ok(Err(rejection)),
    };
    database.transaction(|| {
        if !database.replace(question, &answered)? {
            return Ok(Err(Rejection::Raced));
        }
        // A machine fetches its answers, and keeps its own rows.
        if let (Origin::Agent(caller), false) = (Origin::of(&question.origin), rows.is_empty()) {
            let session = (answer.choice == Choice::Session).then(|| question.session.clone());
            for row in rows {
                database.learn(&Rule {
                    question: question.id.clone(),
                    row,
                    project: question.project.clone(),
                    until: if session.is_some() { session_end } else { Timestamp::MAX },
                    session: session.clone(),
                    place: format!("{caller} in {}", action.workspace),
                    by: answer.by.clone(),
                })?;
            }
            close_covered(database, &question.project)?;
        }
        record(entry).map(Ok)
    })
}

fn close_covered(database: &Database, project: &str) -> Result<(), EngineError> {
    for question in
        database.open_questions(CLOSED_AMONG)?.iter().filter(|question| question.project == project)
    {
        let needs = Action::of(question)?.map(|action| action.verdict.needs).unwrap_or_default();
        let rules = database.rules_for(project, &question.session)?;
        if !needs.is_empty() && needs.iter().all(|row| rules.iter().any(|rule| rule.row == *row)) {
            database.replace(question, &Question { state: State::Closed, ..question.clone() })?;
        }
    }
    Ok(())
}
