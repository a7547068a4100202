//! A person's answer, and what follows from it.

use jiff::Timestamp;
use sayso_core::Choice;
use sayso_ledger::{LearnedFile, LearnedRow, Session, mask};
use sayso_store::{Answer, Database, Question, State};
use serde_json::{Value, json};

use super::{
    Action, DEFAULT_SESSION_HOURS, ONCE_HOURS, Origin, SESSION_HOURS, answer_elsewhere, in_hours, person,
};
use crate::learned::in_force;
use crate::{Engine, EngineError};

/// The longest note, in characters.
pub const MAX_NOTE: usize = 1000;

/// Where an answer was given.
#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    /// To `sayso answer`: it waits for the agent's next try.
    Inbox,
    /// To the service's page or API. It waits in the same way.
    Service,
    /// To `sayso run`, which acts on it at once.
    Door,
    /// To a harness's own prompt, and the action has run.
    Harness,
}

impl Given {
    fn waits(self) -> bool {
        matches!(self, Self::Inbox | Self::Service)
    }
}

/// Why an answer is not taken.
#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error("it is stale: what it would do has changed since it was asked. The next try asks anew")]
    Stale,
    #[error("it was answered already, with {}", .0.typed())]
    Answered(Choice),
    #[error("{} is not on offer for it, since {}", .0.typed(), .1)]
    NotOffered(Choice, &'static str),
    #[error("it is no longer open")]
    Over,
    #[error("someone else answered it meanwhile")]
    Raced,
}

/// An answer can be widened or turned round, but a yes is not given twice, and rows are removed by their own verb.
fn may_follow(earlier: Choice, later: Choice) -> bool {
    match earlier {
        Choice::Once | Choice::Refuse => later != earlier,
        Choice::Session => later == Choice::AddRow,
        Choice::AddRow => false,
    }
}

/// What a person says to a question.
pub struct Reply<'a> {
    pub choice: Choice,
    pub note: Option<&'a str>,
    pub by: String,
    pub given: Given,
}

/// What follows from a reply.
pub(super) struct Answered {
    pub question: Question,
    pub answer: Answer,
    pub rows: Vec<String>,
    pub session_end: Timestamp,
    /// For the ledger.
    pub entry: Value,
}

impl Reply<'_> {
    pub(super) fn to(self, (question, action): &(Question, Action)) -> Result<Answered, Rejection> {
        let Self { choice, note, by, given } = self;
        // A seal that was used is over, so turning the answer round must not renew it.
        let is_spent = action.matter.is_some() && question.state == State::Closed;
        let is_final = is_spent || given == Given::Service || Origin::of(&question.origin) != Origin::Here;
        match question.choice() {
            Some(earlier) if is_final || !may_follow(earlier, choice) => {
                return Err(Rejection::Answered(earlier));
            }
            None if is_final && (question.state != State::Open || question.until < Timestamp::now()) => {
                return Err(Rejection::Over);
            }
            _ if action.form().is_some() => {
                return Err(Rejection::NotOffered(choice, "`sayso process decide` answers it"));
            }
            _ if action.offers(choice) => {}
            _ if action.offers(Choice::Session) => {
                return Err(Rejection::NotOffered(choice, "inline code is learned for a session at most"));
            }
            _ if action.matter.is_some() => {
                return Err(Rejection::NotOffered(choice, "it takes once, which approves it, or refuse"));
            }
            _ => return Err(Rejection::NotOffered(choice, "no row would allow it")),
        }
        let note = note.map(|note| mask(note).into_owned()).filter(|note| !note.is_empty());
        let answer = Answer { choice, note, by, at: Timestamp::now(), seal: None };
        let session_end =
            in_hours(if action.request.session.is_some() { SESSION_HOURS } else { DEFAULT_SESSION_HOURS });
        let (state, until) = match (choice, given.waits()) {
            (Choice::Once, true) if let Some(matter) = &action.matter => {
                (State::Holding, in_hours(matter.hours.into()))
            }
            (Choice::Refuse, true) if action.matter.is_some() => (State::Holding, in_hours(SESSION_HOURS)),
            (Choice::Once, true) => (State::Holding, in_hours(ONCE_HOURS)),
            (Choice::Refuse, true) => (State::Holding, session_end),
            _ => (State::Closed, answer.at),
        };
        let rows = if matches!(choice, Choice::Session | Choice::AddRow) {
            action.verdict.needs.clone()
        } else {
            Vec::new()
        };
        let at = match given {
            Given::Harness => "harness",
            Given::Service => "service",
            Given::Inbox | Given::Door => "terminal",
        };
        let entry = json!({
            "id": question.id, "answer": choice, "at": at, "by": answer.by, "note": answer.note, "rows": rows,
            "facts_hash": action.verdict.facts_hash,
        });
        Ok(Answered {
            question: Question { state, until, answer: Some(answer.clone()), ..question.clone() },
            answer,
            rows,
            session_end,
            entry,
        })
    }
}

impl Engine {
    /// Whether the facts have changed since the question was asked. If so it is closed.
    pub fn close_if_stale(&self, question: &Question, action: &Action) -> Result<bool, EngineError> {
        let is_stale = match (&action.recheck, &action.matter) {
            _ if question.state == State::Stale => true,
            (Some(recheck), _) => {
                let session = Session::open(&self.folders.state, &question.session, &action.request.cwd)?;
                !recheck.holds(
                    self,
                    &action.request,
                    &self.workspace(&action.workspace, &[])?,
                    Some(&session),
                )?
            }
            (_, Some(matter)) => {
                Origin::of(&question.origin) == Origin::Here && self.has_moved(action, matter)?
            }
            (None, None) => false,
        };
        if is_stale && question.state == State::Open {
            Database::open(&self.folders.state)?
                .replace(question, &Question { state: State::Stale, ..question.clone() })?;
        }
        Ok(is_stale)
    }

    pub fn answer(
        &self,
        asked @ (question, action): &(Question, Action),
        choice: Choice,
        note: Option<&str>,
        given: Given,
    ) -> Result<Result<(), Rejection>, EngineError> {
        let by = self.person.clone().unwrap_or_else(person);
        if Origin::of(&question.origin) != Origin::Here {
            let record = |entry: Value| self.note("answer", &entry).map(drop);
            return answer_elsewhere(
                &Database::open(&self.folders.state)?,
                asked,
                Reply { choice, note, by, given },
                record,
            );
        }
        let mut answered = match (Reply { choice, note, by, given }).to(asked) {
            Ok(answered) => answered,
            Err(rejection) => return Ok(Err(rejection)),
        };
        if given.waits() && self.close_if_stale(question, action)? {
            return Ok(Err(Rejection::Stale));
        }
        if let (Some(matter), Some(answer), Choice::Once) =
            (&action.matter, &mut answered.question.answer, choice)
        {
            answer.seal = Some(self.seal(&question.id, matter, answer)?);
            answered.entry.as_object_mut().map(|fields| fields.insert("seal".to_owned(), json!(answer.seal)));
        }
        let Answered { rows, answer, session_end, .. } = &answered;
        self.note("answer", &answered.entry)?;
        if !rows.is_empty() {
            self.add_rows(question, rows, answer, *session_end)?;
        }
        if !Database::open(&self.folders.state)?.replace(question, &answered.question)? && rows.is_empty() {
            return Ok(Err(Rejection::Raced));
        }
        if rows.is_empty() { Ok(Ok(())) } else { self.close_covered(&question.project).map(Ok) }
    }

    fn add_rows(
        &self,
        question: &Question,
        rows: &[String],
        answer: &Answer,
        session_end: Timestamp,
    ) -> Result<(), EngineError> {
        let is_for_session = answer.choice == Choice::Session;
        let repository = is_for_session.then(|| question.project.clone());
        let learned = |row: &String| {
            let mut learned = LearnedRow::new(row, &answer.by);
            (learned.question, learned.repository) = (Some(question.id.clone()), repository.clone());
            learned.until = is_for_session.then_some(session_end);
            learned
        };
        let file = match is_for_session {
            true => LearnedFile::of_session(&self.folders.state, &question.session),
            false => self.learned_file(&question.project),
        };
        let is_replaced = |old: &LearnedRow| {
            (rows.contains(&old.row) && old.repository == repository)
                || old.until.is_some_and(|until| until < answer.at)
        };
        Ok(file.change(&rows.iter().map(learned).collect::<Vec<_>>(), is_replaced)?)
    }

    /// Closes a project's open questions whose rows have all been added since.
    pub(crate) fn close_covered(&self, repository: &str) -> Result<(), EngineError> {
        let Some(inbox) = Database::open_if_present(&self.folders.state)? else { return Ok(()) };
        let in_project = in_force(&self.learned_file(repository), repository);
        for question in
            inbox.open_questions_from("")?.iter().filter(|question| question.project == repository)
        {
            let needs = Action::of(question)?.map(|action| action.verdict.needs).unwrap_or_default();
            let in_session =
                in_force(&LearnedFile::of_session(&self.folders.state, &question.session), repository);
            if !needs.is_empty()
                && needs.iter().all(|row| in_project.contains(row) || in_session.contains(row))
            {
                inbox.replace(question, &Question { state: State::Closed, ..question.clone() })?;
            }
        }
        Ok(())
    }
}
