//! What a person is shown of a work item.

use sayso_engine::questions::{Matter, Section};
use sayso_ledger::mask;

use super::form::Form;
use crate::SUBJECT;
use crate::data::{self, RawValue, data};
use crate::document::step::{Kind, Step};
use crate::run::{Flow, Item};

/// The labels of the sections that are about the work item, and not the run.
pub const ITEM_SECTIONS: [&str; 3] = ["From earlier tries", "Escalation", "To complete it"];

/// A line for each value, with its path. Numbers keep their digits.
pub fn flattened(raw: &RawValue) -> Vec<String> {
    lines_at("", raw)
}

fn lines_at(path: &str, raw: &RawValue) -> Vec<String> {
    let joined = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    match (data::members(raw), data::items(raw)) {
        // A record's own empty parts say nothing, but an empty value does.
        _ if matches!(raw.get(), "[]" | "{}") && !["", "history", "evidence", "output"].contains(&path) => {
            vec![format!("{path}: {raw}")]
        }
        (Some(members), _) => {
            members.into_iter().flat_map(|(key, value)| lines_at(&joined(&key), value)).collect()
        }
        (_, Some(items)) => (1..)
            .zip(items)
            .flat_map(|(number, item)| lines_at(&joined(&format!("{number}")), item))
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

pub fn matter(flow: &Flow<'_>, step: &Step, item: &Item, snapshot: &str, is_overdue: bool) -> Matter {
    let (run, place) = (&flow.run, flow.run.places.get(&step.id));
    let [earlier, escalated, needed] = ITEM_SECTIONS;
    let mut sections = vec![
        section("About the process", vec![flow.document.body.trim().to_owned()]),
        section("Inputs", flattened(&run.inputs)),
    ];
    let recorded = |step: &Step| {
        Some(section(&format!("Step {}", step.id), flattened(&run.places.get(&step.id)?.data(&|_| None)?)))
    };
    sections.extend(flow.document.steps.iter().filter_map(recorded));
    sections.extend(
        place.and_then(|place| place.handoff()).map(|handoff| section(earlier, flattened(&data(handoff)))),
    );
    sections
        .extend(item.escalation.as_ref().map(|escalation| section(escalated, flattened(&data(escalation)))));
    sections.push(section(needed, form_in_words(step)));
    sections.retain(|section| !section.lines.is_empty());

    let kind = match item.escalation {
        Some(_) => "ESCALATION",
        None if step.is(Kind::Approve) => "APPROVAL",
        None => "TASK",
    };
    let reasons = [Some(kind), is_overdue.then_some("OVERDUE"), run.is_test().then_some("TEST_RUN")];
    let due = place
        .and_then(|place| place.due)
        .map(|due| format!(", due {:.19}Z", String::from(due)))
        .unwrap_or_default();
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
        form: Some(Form::written(&run.id, step, item, snapshot)),
        ..Matter::default()
    }
}
