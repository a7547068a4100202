//! Work items as questions. One shows the run's data as it stands, so it is asked anew whenever that changes.

use jiff::Timestamp;
use sayso_core::Choice;
use sayso_engine::questions::{Matter, Origin, Question, Section};
use sayso_ledger::mask;
use sayso_store::{Answer, Database, Keys, State};
use serde_json::{Value, json};

use super::Call;
use crate::SUBJECT;
use crate::data::{self, RawValue, data};
use crate::document::step::{Kind, Step};
use crate::failure::Failure;
use crate::run::{Asked, Flow, Item};

/// The labels of the sections that are about the work item, and not the run.
pub const ITEM_SECTIONS: [&str; 3] = ["From earlier tries", "Escalation", "To complete it"];

/// A line for each value, with its path. Numbers keep their digits.
pub fn flattened(path: &str, raw: &RawValue) -> Vec<String> {
    let joined = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    match (data::members(raw), data::items(raw)) {
        // A record's own empty parts say nothing, but an empty value does.
        _ if matches!(raw.get(), "[]" | "{}") && !["", "history", "evidence", "output"].contains(&path) => {
            vec![format!("{path}: {raw}")]
        }
        (Some(members), _) => {
            members.into_iter().flat_map(|(key, value)| flattened(&joined(&key), value)).collect()
        }
        (_, Some(items)) => (1..)
            .zip(items)
            .flat_map(|(number, item)| flattened(&joined(&format!("{number}")), item))
            .collect(),
        _ => {
            let text = data::text(raw).unwrap_or_else(|| raw.get().to_owned());
            // Further lines are set in, so that none can pass for another value.
            format!("{path}: {text}")
                .lines()
                .enumerate()
                .map(|(number, line)| format!("{}{line}", if number > 0 { "    " } else { "" }))
                .collect()
        }
    }
}

fn section(label: &str, lines: Vec<String>) -> Section {
    Section::new(label, mask(&lines.join("\n")).lines().map(str::to_owned))
}

fn form_in_words(step: &Step) -> Vec<String> {
    let fields = step.output.all.iter().map(|(name, field)| {
        let kind = if field.one_of.is_empty() {
            field.kind.clone()
        } else {
            format!("one of {}", field.choices_in_words())
        };
        format!("{name}: {kind}{}", if field.is_optional { ", optional" } else { "" })
    });
    let routes = step.routes().into_iter().flatten().map(|route| {
        format!(
            "next {}{}",
            route.to,
            route.when.as_ref().map(|when| format!(", when: {when}")).unwrap_or_default()
        )
    });
    fields.chain(step.evidence.iter().map(|kind| format!("evidence: a {kind}"))).chain(routes).collect()
}

fn matter(flow: &Flow<'_>, step: &Step, item: &Item, snapshot: &str, is_overdue: bool) -> Matter {
    let (run, place) = (&flow.run, flow.run.places.get(&step.id));
    let [earlier, escalated, needed] = ITEM_SECTIONS;
    let mut sections = vec![
        section("About the process", vec![flow.document.body.trim().to_owned()]),
        section("Inputs", flattened("", &run.inputs)),
    ];
    let recorded = |step: &Step| {
        Some(section(
            &format!("Step {}", step.id),
            flattened("", &run.places.get(&step.id)?.data(&|_| None)?),
        ))
    };
    sections.extend(flow.document.steps.iter().filter_map(recorded));
    sections.extend(
        place
            .and_then(|place| place.handoff())
            .map(|handoff| section(earlier, flattened("", &data(handoff)))),
    );
    sections.extend(
        item.escalation.as_ref().map(|escalation| section(escalated, flattened("", &data(escalation)))),
    );
    sections.push(section(needed, form_in_words(step)));
    sections.retain(|section| !section.lines.is_empty());

    let kind = match item.escalation {
        Some(_) => "ESCALATION",
        None if step.is(Kind::Approve) => "APPROVAL",
        None => "TASK",
    };
    let reasons = [Some(kind), is_overdue.then_some("OVERDUE"), (run.mode == "test").then_some("TEST_RUN")];
    let due = place
        .and_then(|place| place.due)
        .map(|due| format!(", due {:.19}Z", String::from(due)))
        .unwrap_or_default();
    let form = json!({
        "runId": run.id, "workItemId": item.id, "snapshot": snapshot, "decisions": item.decisions(step), "output": step.output.authored,
        "evidence": step.evidence, "next": step.routes(),
        "hasCandidate": item.escalation.as_ref().is_some_and(|escalation| escalation.candidate.is_some()),
    });
    Matter {
        subject: SUBJECT.to_owned(),
        title: format!(
            "{}: {}, in run {}, for the {}{due}",
            run.process,
            step.id,
            run.id,
            item.assignee.key()
        ),
        reasons: reasons.into_iter().flatten().map(str::to_owned).collect(),
        sections,
        decide: Vec::from_iter(mask(&step.text).split_whitespace()).join(" "),
        covers: [("snapshot".to_owned(), snapshot.to_owned())].into(),
        form: Some(form),
        ..Matter::default()
    }
}

/// Gives each work item a question that shows the run as it is now.
pub fn ask(database: &Database, flow: &mut Flow<'_>) -> Result<(), Failure> {
    let steps = Vec::from_iter(flow.items().map(|(step, _)| step));
    let snapshot = if steps.is_empty() { String::new() } else { flow.snapshot() };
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
        let action = matter(flow, step, item, &snapshot, is_overdue).into_action(
            id.clone(),
            snapshot.clone(),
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
        database.spare_chores(&id, is_news && flow.run.mode != "test")?;
        let asked = Asked { question: id, snapshot: snapshot.clone(), is_overdue };
        flow.place(step).item.as_mut().map(|item| item.asked.replace(asked));
    }
    Ok(())
}

pub fn close(database: &Database, id: &str, flow: &Flow<'_>, decided: Option<&Call>) -> Result<(), Failure> {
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
    let state = if answer.is_some() || flow.run.ended.is_some() { State::Closed } else { State::Stale };
    Ok(database
        .replace(&open, &Question { state, answer, until: Timestamp::now(), ..open.clone() })
        .map(drop)?)
}

/// The arguments of `decide` for the question with this `form`, bound to the snapshot that it showed.
pub fn decision_on(form: &Value, word: &str, note: Option<&str>) -> Result<crate::data::Object, Failure> {
    let [run, item, snapshot] = ["runId", "workItemId", "snapshot"].map(|key| form.get(key));
    let bound = crate::object! { "runId": run, "workItemId": item, "snapshot": snapshot, "decision": word, "requestId": super::random_id("q")? };
    Ok(bound.and("note", note.filter(|note| !note.is_empty())))
}
