//! The narrowest rows that would turn an ask into an allow.

use std::collections::HashSet;

use crate::effect::{Effect, Op};
use crate::judge::{Judge, Judged, Ruling};
use crate::{path, wildcard};

/// More rows than a person would read are not offered.
const MAX_ROWS: usize = 20;

/// Each row as `allow OP TARGET`. Empty unless adding all of them gives an allow.
pub fn needs(judged: &[Judged<'_>], judge: &Judge<'_>) -> Vec<String> {
    let (mut rows, mut seen) = (Vec::new(), HashSet::new());
    for judged in judged {
        let (effect, stops) = (&judged.effect, judged.stops());
        for ruling in stops.clone() {
            // A secret's own row opens its place too.
            let covered =
                |other: &Ruling<'_>| other.guard && other.op == ruling.op && other.subject == ruling.subject;
            if !ruling.guard && ruling.gives_way && stops.clone().any(covered) {
                continue;
            }
            let Some(pattern) = pattern(effect, ruling, judge).filter(|_| ruling.gives_way) else {
                return Vec::new();
            };
            let row = format!("allow {} {pattern}", ruling.op.as_str());
            if seen.insert(row.clone()) {
                rows.push(row);
            }
            if rows.len() > MAX_ROWS {
                return Vec::new();
            }
        }
    }
    rows
}

/// The effect and the pattern of `allow OP TARGET`.
pub fn split(row: &str) -> Option<(Op, &str)> {
    let (name, pattern) = row.strip_prefix("allow ")?.split_once(' ')?;
    Some((Op::ALL.into_iter().find(|op| op.as_str() == name)?, pattern))
}

/// The command that learns `row` for project runners only, in backticks.
pub fn line_for_runners(row: &str) -> String {
    format!("`sayso policy learned add --runners-only {}`", crate::text::single_quoted(row))
}

/// Whether a row names inline code, which is learned for an agent session at most.
pub fn is_inline(row: &str) -> bool {
    row.starts_with("allow run ") && row.contains("inline@")
}

/// The narrowest sensible pattern for what a ruling stops.
pub fn pattern(effect: &Effect, ruling: &Ruling<'_>, judge: &Judge<'_>) -> Option<String> {
    let (subject, places) = (ruling.subject.as_str(), judge.places);
    if subject.contains(char::is_control) || subject.ends_with(' ') || subject.contains('{') {
        return None;
    }
    let (path, is_folder) = match ruling.op {
        // A row for one removal would open all that the folder guards, for good.
        _ if ruling.guard && effect.op == Op::Delete && effect.folder => return None,
        Op::Read | Op::Write if ruling.guard => (subject, false),
        Op::Read if effect.scope.is_some() => (effect.scope.as_deref()?, true),
        Op::Read | Op::Write if effect.folder => (subject, true),
        Op::Read | Op::Write => match path::parent(subject) {
            Some(parent) if !path::is_within(&places.home, parent) => (parent, true),
            _ => (subject, false),
        },
        Op::Delete => match effect.scope.as_deref() {
            Some(scope) => (scope, true),
            None => (subject, effect.folder),
        },
        // The whole environment holds every secret, so no row is offered for it.
        Op::Env if subject == "*" => return None,
        Op::Connect | Op::Listen => return Some(subject.to_owned()),
        _ => return Some(wildcard::escape(subject)),
    };
    // A row that names a secret opens it, and this read showed none.
    let names_secret = |path: &str| ruling.op == Op::Read && !ruling.guard && judge.is_secret(path);
    let (path, is_folder) = if names_secret(path) { (subject, effect.folder) } else { (path, is_folder) };
    let too_broad = names_secret(path)
        || places
            .roots
            .iter()
            .chain([&places.home])
            .chain(&places.temporary)
            .any(|place| path::is_within(place, path));
    (!too_broad).then(|| wildcard::escape(&places.show(path)) + if is_folder { "/" } else { "" })
}
