//! The one item that a reviewer gets.

use sayso_core::text::count;
use sayso_engine::questions::card::advice_in_words;
use sayso_engine::questions::{Matter, Section};
use serde_json::Value;

use crate::gate::{Gate, Proposal};
use crate::record::{Record, stated};
use crate::ruling::{Checked, Outcome, Ruling, name, safe};
use crate::{SUBJECT, reading};

impl Checked {
    fn in_words(&self) -> String {
        format!("{} is {}", self.row.field, self.shown_value())
    }
}

impl Proposal {
    pub(crate) fn title(&self, ruling: &Ruling) -> String {
        let Record { repo, pull_request, environment, .. } = &self.record;
        let commit = ruling
            .covers
            .get("commit")
            .filter(|commit| !commit.starts_with(&ruling.id))
            .map(|commit| format!("@{commit:.12}"));
        let parts = [
            Some(ruling.id.clone()),
            repo.clone(),
            self.range.as_ref().map(|range| range.names.join("..")),
            pull_request.as_ref().map(ToString::to_string),
            commit,
            environment.clone(),
        ];
        safe(&Vec::from_iter(parts.iter().filter_map(stated)).join("  "))
    }

    /// What it changes: by its diff if there is one, and else as its proposer says.
    pub(crate) fn summary(&self) -> Option<String> {
        let Some(shown) = &self.shown else { return stated(&self.record.diff_summary).map(safe) };
        let diff = &shown.diff;
        let locks = if diff.lock_lines > 0 {
            format!(", and {} in lock files", diff.lock_lines)
        } else {
            String::new()
        };
        let binaries = if diff.binaries > 0 { format!(" ({} binary)", diff.binaries) } else { String::new() };
        Some(format!(
            "{}{binaries}, {}{locks}",
            count(diff.files.len(), "file"),
            count(diff.lines as usize, "line")
        ))
    }

    pub(crate) fn intent(&self) -> Option<String> {
        stated(&self.record.stated_intent).map(safe)
    }
}

impl Ruling {
    pub(crate) fn stops(&self) -> impl Iterator<Item = &Checked> {
        self.conditions.iter().filter(|checked| checked.stops())
    }

    /// The gravest thing that stops it, as a question.
    pub(crate) fn to_decide(&self) -> String {
        let ask = |checked: &Checked| {
            format!(
                "{}. {}",
                checked
                    .details
                    .first()
                    .filter(|_| !checked.value.is_null())
                    .cloned()
                    .unwrap_or_else(|| checked.in_words()),
                checked.row.question.1
            )
        };
        self.stops().min_by_key(|checked| checked.row.question.0).map(ask).unwrap_or_default()
    }

    /// What follows now, in a sentence.
    fn next_step(&self) -> String {
        let said = |field: &str| self.answer.as_ref()?.get(field)?.as_str();
        match (self.outcome, self.question.as_deref(), said("choice").zip(said("by"))) {
            (Outcome::Applied, ..) => {
                "It may be applied unattended. Checking has applied nothing.".to_owned()
            }
            (Outcome::Refused, ..) => "No approval can apply it.".to_owned(),
            (_, Some(id), Some(("once", by))) => format!("{by} has approved it: sayso gate apply {id}"),
            (_, _, Some((_, by))) => format!(
                "{by} has refused it{}",
                said("note").map_or(".".to_owned(), |note| format!(": {note}"))
            ),
            _ if self.proposer_fixable => {
                "It goes back to its proposer, and nobody has to decide anything.".to_owned()
            }
            (_, Some(id), None) => format!("A person decides: sayso gate approve {id}"),
            _ => "A person decides.".to_owned(),
        }
    }
}

impl Gate {
    pub(crate) fn matter(&self, proposal: &Proposal, ruling: &Ruling, source: Value) -> Matter {
        let mending = ruling.stops().flat_map(|checked| {
            let details = checked.details.iter().map(|detail| format!("  {detail}"));
            [format!("{}, needs {}", checked.in_words(), checked.needs)].into_iter().chain(details)
        });
        let label =
            if proposal.shown.is_some() { "Changes" } else { "No diff was given. Its proposer's summary" };
        let sections =
            [(label, Vec::from_iter(proposal.summary())), ("Would run unattended if", mending.collect())];
        let diff = proposal.shown.as_ref().map(|shown| {
            shown.diff.masked().to_owned()
                + if shown.diff.is_cut { "@@ the rest is left out @@\n" } else { "" }
        });
        Matter {
            subject: SUBJECT.to_owned(),
            title: proposal.title(ruling),
            reasons: ruling.reason_names(),
            sections: sections
                .into_iter()
                .filter(|(_, lines)| !lines.is_empty())
                .map(|(label, lines)| Section::new(label, lines))
                .collect(),
            decide: ruling.to_decide(),
            diff,
            for_model: reading::projection(proposal),
            covers: ruling.covers.clone(),
            hours: self.settings.seal_hours,
            revisions: proposal
                .range
                .iter()
                .flat_map(|range| {
                    range.names.clone().into_iter().zip([range.base.clone(), range.head.clone()])
                })
                .collect(),
            source,
            form: None,
        }
    }

    /// Every condition, and then the item, as a terminal shows them.
    pub fn lines(&self, proposal: &Proposal, ruling: &Ruling) -> Vec<String> {
        let row = |checked: &Checked| {
            let mark = checked.mark("FAIL");
            format!(
                "{mark:4}  {:22} {:24} needs {}",
                name(checked.code),
                checked.shown_value(),
                checked.needs
            )
        };
        let mut lines = Vec::from_iter(ruling.conditions.iter().map(row).chain([String::new()]));
        let mut item = self.matter(proposal, ruling, Value::Null).lines(proposal.intent().as_deref(), None);
        let decide = item.pop().filter(|_| ruling.needs_a_person());
        item.retain(|line| !line.is_empty());
        lines.extend(
            item.into_iter()
                .chain(ruling.advice.iter().map(|advice| format!("Model:  {}", advice_in_words(advice))))
                .chain(decide),
        );
        lines.extend([String::new(), format!("{}. {}", ruling.outcome.as_str(), ruling.next_step())]);
        lines
    }
}
