//! What each condition finds. Of a claim and the diff the worse counts, and what neither gives never passes.

use jiff::Timestamp;
use sayso_core::change::Finding;
use sayso_migrations::Records;
use serde::Serialize;
use serde_json::{Value, json};

use crate::protected::is_protected;
use crate::record::{Ci, Record, stated};
use crate::settings::Settings;
use crate::shown::Shown;

/// Words that people write for nothing.
const NOTHING: [&str; 9] = ["todo", "unknown", "none", "null", "n/a", "no", "false", "-", "tbd"];

pub struct Case<'a> {
    pub record: &'a Record,
    pub shown: Option<&'a Shown>,
    pub settings: &'a Settings,
    pub at: Timestamp,
}

pub struct Measure {
    /// Null where it is missing.
    pub value: Value,
    pub is_met: bool,
    pub details: Vec<String>,
}

fn measure(value: impl Serialize, is_met: bool, details: impl IntoIterator<Item = String>) -> Measure {
    Measure { value: json!(value), is_met, details: details.into_iter().collect() }
}

fn at_most(value: Option<u64>, most: u64, details: impl IntoIterator<Item = String>) -> Measure {
    measure(value, value.is_some_and(|value| value <= most), details)
}

fn told<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<String> {
    findings.into_iter().map(|Finding { path, what }| format!("{path} {what}")).collect()
}

impl<'a> Case<'a> {
    fn found(&self, findings: impl Fn(&'a Shown) -> &'a [Finding]) -> Vec<String> {
        told(self.shown.into_iter().flat_map(findings))
    }

    /// A claim, unless `found` says otherwise. With a diff, `usual` needs no claim.
    fn unless(&self, claim: Option<bool>, usual: bool, found: Vec<String>) -> Measure {
        let value = if found.is_empty() { claim.or(self.shown.map(|_| usual)) } else { Some(!usual) };
        measure(value, value == Some(usual), found)
    }
}

pub fn ci_failed(case: &Case<'_>) -> Measure {
    measure(case.record.ci_status, case.record.ci_status != Some(Ci::Failed), [])
}

pub fn ci_status(case: &Case<'_>) -> Measure {
    measure(case.record.ci_status, matches!(case.record.ci_status, Some(Ci::Passed | Ci::Failed)), [])
}

pub fn freeze(case: &Case<'_>) -> Measure {
    let window = case.settings.freezes.iter().find(|freeze| freeze.holds_at(case.at)).map(|freeze| &freeze.0);
    let until = window.and_then(|window| window.until).map(|until| format!("until {:.0}", until.end));
    measure(
        window.map_or("none", |window| window.because.as_deref().unwrap_or("frozen")),
        window.is_none(),
        until,
    )
}

pub fn licences(case: &Case<'_>) -> Measure {
    let claimed = case.record.licences.iter().flatten().map(|licence| (licence, None));
    let found = case
        .shown
        .into_iter()
        .flat_map(|shown| &shown.dependencies.licences)
        .map(|found| (&found.expression, Some(found)));
    let (mut all, mut denied) = (std::collections::BTreeMap::new(), Vec::new());
    for (licence, found) in claimed.chain(found) {
        if *all
            .entry(licence)
            .or_insert_with(|| sayso_dependencies::is_denied(licence, &case.settings.denied_licences))
        {
            denied.push(found.map_or_else(
                || format!("{licence} is stated"),
                |found| format!("{} brings in {} under {licence}", found.path, found.package),
            ));
        }
    }
    measure(Vec::from_iter(all.keys().take(50)), denied.is_empty(), denied)
}

pub fn touches_pii(case: &Case<'_>) -> Measure {
    let found = case.found(|shown| &shown.schema.personal);
    let touches = case.record.touches_pii == Some(true) || !found.is_empty();
    measure(touches, !touches || case.record.is_approved(), found)
}

pub fn secrets(case: &Case<'_>) -> Measure {
    let mut found = case.found(|shown| &shown.diff.secrets);
    let summary = crate::secrets::find("", case.record.diff_summary.as_deref().unwrap_or_default());
    found.extend(summary.first().map(|(_, kind)| format!("the summary holds {kind}")));
    measure(found.len(), found.is_empty(), found)
}

pub fn environment(case: &Case<'_>) -> Measure {
    let name = stated(&case.record.environment);
    measure(
        name,
        name.is_some_and(|name| {
            case.settings.environments.iter().any(|known| known.eq_ignore_ascii_case(name))
        }),
        [],
    )
}

fn something(field: &Option<String>) -> Option<&str> {
    stated(field).filter(|text| !NOTHING.iter().any(|nothing| nothing.eq_ignore_ascii_case(text)))
}

pub fn rollback_ref(case: &Case<'_>) -> Measure {
    let rollback =
        something(&case.record.rollback_ref).or_else(|| Some(case.shown?.schema.rollbacks.first()?));
    measure(rollback, rollback.is_some(), [])
}

pub fn reversible(case: &Case<'_>) -> Measure {
    case.unless(case.record.reversible, true, case.found(|shown| &shown.schema.losses))
}

pub fn open_incident(case: &Case<'_>) -> Measure {
    let incident = stated(&case.record.open_incident).filter(|text| !text.eq_ignore_ascii_case("none"));
    measure(incident.unwrap_or("none"), incident.is_none(), [])
}

pub fn dependency_major_bump(case: &Case<'_>) -> Measure {
    let found = case.shown.into_iter().flat_map(|Shown { dependencies, diff, .. }| {
        [&dependencies.major_bumps, &dependencies.vendored, &dependencies.unread, &diff.sources]
    });
    case.unless(case.record.dependency_major_bump, false, told(found.flatten()))
}

pub fn coverage_delta(case: &Case<'_>) -> Measure {
    let delta = case.record.coverage_delta;
    measure(delta, delta.is_some_and(|delta| delta >= case.settings.min_coverage_delta), [])
}

pub fn review_state(case: &Case<'_>) -> Measure {
    measure(stated(&case.record.review_state), case.record.is_approved(), [])
}

pub fn consumers(case: &Case<'_>) -> Measure {
    let names = case.shown.map_or(&[][..], |shown| &shown.dependencies.consumers);
    let counted = case.shown.filter(|shown| shown.is_whole || !names.is_empty()).map(|_| names.len() as u64);
    let listed = (!names.is_empty()).then(|| format!("it is used by {}", names.join(", ")));
    at_most(case.record.consumers.max(counted), case.settings.max_consumers, listed)
}

pub fn records_affected(case: &Case<'_>) -> Measure {
    let (claim, most) = (case.record.records_affected, case.settings.max_records);
    match case.shown.map(|shown| &shown.schema.records) {
        None => at_most(claim, most, []),
        Some(Records::Exactly(count)) => at_most(claim.max(Some(*count)), most, []),
        Some(Records::Unknown(cause)) => at_most(claim, most, told([cause])),
    }
}

pub fn lines_changed(case: &Case<'_>) -> Measure {
    let (Record { lines_changed: claim, paths, .. }, most) = (case.record, case.settings.max_lines);
    let Some(Shown { diff, .. }) = case.shown else {
        let only_locks = paths.as_ref().is_some_and(|paths| {
            !paths.is_empty() && paths.iter().all(|path| sayso_dependencies::is_lock_file(path))
        });
        return at_most(if only_locks { Some(0) } else { *claim }, most, []);
    };
    // A claim may count the lock files too.
    let lines = diff.lines.max(claim.unwrap_or(0).saturating_sub(diff.lock_lines));
    measure(lines, lines <= most && diff.unseen.is_empty(), told(&diff.unseen))
}

pub fn protected_paths(case: &Case<'_>) -> Measure {
    let paths = case.record.paths.iter().flatten().chain(case.shown.into_iter().flat_map(Shown::paths));
    let protected =
        std::collections::BTreeSet::from_iter(paths.filter(|path| is_protected(path, case.settings)));
    let count = (case.record.paths.is_some() || case.shown.is_some()).then_some(protected.len() as u64);
    at_most(count, 0, protected.into_iter().map(|path| format!("it changes {path}")))
}
