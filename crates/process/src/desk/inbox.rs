//! Work items as questions. One shows the run's data as it stands, so it is asked anew whenever that changes.

use jiff::Timestamp;
use sayso_core::Choice;
use sayso_engine::questions::{Origin, Question};
use sayso_ledger::mask;
use sayso_store::{Answer, Database, Keys, State};

use super::Call;
use super::card::matter;
use crate::document::step::Kind;
use crate::failure::Failure;
use crate::run::{Asked, Flow, Run};

/// Gives each work item a question that shows the run as it is now.
pub fn ask(database: &Database, flow: &mut Flow<'_>, snapshot: &str) -> Result<(), Failure> {
    let steps = Vec::from_iter(flow.run.items(flow.document).map(|(step, _)| step));
    for step in steps {
        let (id, is_overdue) = (flow.run.new_id(), flow.place(step).is_overdue);
        let Some(item) = flow.run.places.get(&step.id).and_then(|place| place.item.as_ref()) else {
            continue;
        };
        let is_news = item.asked.as_ref().is_none_or(|asked| asked.is_overdue != is_overdue);
        if !is_news && item.asked.as_ref().is_some_and(|asked| asked.snapshot == snapshot) {
            continue;
        }
        // A task is answered through its form.
        let is_task = step.is(Kind::Task) && item.escalation.is_none();
        let choices: &[Choice] = if is_task { &[] } else { &[Choice::Once, Choice::Refuse] };
        let action = matter(flow, step, item, snapshot, is_overdue).into_action(
            id.clone(),
            snapshot.to_owned(),
            &flow.run.process,
            None,
            choices,
        );
        let keys = Keys { action: item.id.clone(), exact: id.clone(), stops: None };
        database.add_question(&action.question(
            Origin::Agent(&flow.run.started_by),
            flow.run.id.clone(),
            item.assignee.key(),
            keys,
        )?)?;
        database.spare_chores(&id, is_news && !flow.run.is_test())?;
        let asked = Asked { question: id, snapshot: snapshot.to_owned(), is_overdue };
        flow.place(step).item.as_mut().map(|item| item.asked.replace(asked));
    }
    Ok(())
}

pub fn close(database: &Database, id: &str, run: &Run, decided: Option<&Call>) -> Result<(), Failure> {
    let Some(open) = database.question(id)? else { return Ok(()) };
    let answer = decided.filter(|call| call.arguments.work_item_id == open.keys.action).map(
        |Call { arguments, actor, .. }| Answer {
            choice: if matches!(arguments.decision.as_str(), "approved" | "completed") {
                Choice::Once
            } else {
                Choice::Refuse
            },
            note: arguments.note.as_deref().map(|note| mask(note).into_owned()),
            by: actor.name.clone(),
            at: Timestamp::now(),
            seal: None,
        },
    );
    let state = if answer.is_some() || run.ended.is_some() { State::Closed } else { State::Stale };
    Ok(database
        .replace(&open, &Question { state, answer, until: Timestamp::now(), ..open.clone() })
        .map(drop)?)
}
