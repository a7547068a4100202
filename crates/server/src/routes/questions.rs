//! The inbox.

use axum::http::StatusCode;
use sayso_core::Choice;
use sayso_engine::Engine;
use sayso_engine::questions::card::Card;
use sayso_engine::questions::{self, Action, Given, MAX_NOTE, Origin, Question, Rejection, with_action};
use sayso_process::Form;
use sayso_store::Role;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Call, Reply, parsed};
use crate::answering;
use crate::problem::Problem;

const LISTED: u32 = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Said {
    #[serde(alias = "choice")]
    answer: String,
    note: Option<String>,
    /// Of what the person saw.
    facts_hash: Option<String>,
}

fn described(asked @ (question, _): &(Question, Action)) -> Value {
    let card = Card::new(asked);
    let mut described = json!(card);
    if let Some(fields) = described.as_object_mut() {
        let more = [
            ("state", json!(question.state.as_str())),
            ("answer", json!(question.answer)),
            ("shown", card.shown()),
        ];
        fields.extend(more.map(|(name, value)| (name.to_owned(), value)));
    }
    described
}

pub fn list(call: &Call) -> Result<Reply, Problem> {
    let token = &call.caller.token;
    let open = call.service.records.pool.read(|database| {
        let mut open = database.open_questions_for(&database.assignees(&token.name, token.role)?, LISTED)?;
        // Other people's steps fill only the room that is left.
        if token.role == Role::Operator && open.len() < LISTED as usize {
            let mut others = database.open_questions(LISTED)?;
            others.retain(|other| {
                other.subject == sayso_process::SUBJECT && !open.iter().any(|own| own.id == other.id)
            });
            open.extend(others.into_iter().rev().take(LISTED as usize - open.len()));
            open.sort_by_key(|question| question.asked_at);
        }
        Ok(open)
    })?;
    let asked = open
        .into_iter()
        .filter_map(|question| with_action(question).transpose())
        .collect::<Result<Vec<_>, _>>()?;
    Reply::json(&Value::from_iter(asked.iter().map(described)))
}

fn find(call: &Call) -> Result<(Question, Action), Problem> {
    let token = &call.caller.token;
    let question = call.service.records.pool.read(|database| database.question(&call.id))?;
    let is_visible = |question: &Question| {
        token.role >= Role::Person || Origin::of(&question.origin).caller() == Some(&token.name)
    };
    let asked = question.filter(is_visible).map(with_action).transpose()?.flatten();
    asked.ok_or_else(|| Problem::not_found(format!("there is no question `{}`", call.id)))
}

pub fn show(call: &Call) -> Result<Reply, Problem> {
    Reply::json(&described(&find(call)?))
}

pub fn answer(call: &Call) -> Result<Reply, Problem> {
    let Said { answer, note, facts_hash } = parsed(&call.body)?;
    let choice = Choice::named(&answer)
        .ok_or_else(|| Problem::bad_request("`answer` is not once, session, add_row or refuse"))?;
    if note.as_ref().is_some_and(|note| note.chars().count() > MAX_NOTE) {
        return Err(Problem::bad_request(format!("the note is over {MAX_NOTE} characters")));
    }
    let (asked, records, by) = (find(call)?, &call.service.records, &call.caller.token.name);
    let taken = match (Origin::of(&asked.0.origin), &call.service.local) {
        _ if facts_hash.is_some_and(|seen| seen != asked.1.verdict.facts_hash) => Err(Rejection::Stale),
        _ if let Some(form) = asked.1.form() => decide_step(call, Form(form), choice, note.as_deref())?,
        (Origin::Here, Some(folders)) => {
            let mut engine = Engine::new(folders.clone());
            engine.person = Some(by.clone());
            answering::answer(&engine, &asked, choice, note.as_deref(), Given::Service)
                .map_err(|error| Problem::internal(format!("{error:#}")))?
        }
        (Origin::Here, None) => Err(Rejection::NotOffered(choice, "it was asked under another state folder")),
        _ => {
            let (database, reply) = (
                records.pool.writer()?,
                questions::Reply { choice, note: note.as_deref(), by: by.clone(), given: Given::Service },
            );
            questions::answer_elsewhere(&database, &asked, reply, |entry| {
                records.note(&database, "answer", entry, by)
            })?
        }
    };
    taken.map_err(|rejection| {
        let (status, code) = match rejection {
            Rejection::Stale => (StatusCode::CONFLICT, "stale"),
            Rejection::NotOffered(..) => (StatusCode::BAD_REQUEST, "not_offered"),
            Rejection::Answered(_) | Rejection::Over | Rejection::Raced => (StatusCode::CONFLICT, "answered"),
        };
        Problem::new(status, code, format!("the question takes no such answer: {rejection}"))
    })?;
    show(call)
}

/// Completing a task can wait for a model, so that goes through the tool.
fn decide_step(
    call: &Call,
    form: Form<'_>,
    choice: Choice,
    note: Option<&str>,
) -> Result<Result<(), Rejection>, Problem> {
    let Some(word) = form.decision_for(choice).filter(|word| *word != "completed") else {
        return Ok(Err(Rejection::NotOffered(choice, "it is decided through /v1/process/decide")));
    };
    let (runs, arguments) = (&call.service.runs, form.arguments(word, note)?);
    runs.processes.call(
        &runs.actor(&call.caller.token, &call.headers),
        "decide",
        &sayso_process::data::data(&arguments),
    )?;
    Ok(Ok(()))
}
