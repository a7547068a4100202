//! The pattern of a `Read` or `Edit` rule: an anchor, then a gitignore pattern.

use sayso_core::{Decision, Op, wildcard};

use super::Anchors;
use crate::draft::{Draft, Outcome};

pub fn outcome(decision: Decision, edits: bool, pattern: &str, anchors: Anchors<'_>) -> Outcome {
    if pattern.starts_with('!') {
        return Outcome::unheld("it is an exception to another rule; give that rule's row an `except`");
    }
    let path = row_pattern(pattern, decision, anchors);
    let mut draft = Draft::new(decision).covering_path(if edits { Op::Write } else { Op::Read }, &path);
    // What may not be read may not be edited either.
    if decision == Decision::Deny && !edits {
        draft = draft.covering(Op::Write, [&path]);
    }
    // A row covers all beneath what it matches.
    if decision == Decision::Allow
        && pattern.rsplit('/').next().is_some_and(|last| last != "**" && wildcard::is_pattern(last))
    {
        draft.row.except.push(format!("{path}/*"));
    }
    draft.into()
}

fn row_pattern(pattern: &str, decision: Decision, anchors: Anchors<'_>) -> String {
    let mut names = Vec::from_iter(pattern.split('/').filter(|name| !matches!(*name, "" | ".")));
    names.dedup_by(|one, other| *one == "**" && *other == "**");
    let is_one_name = matches!(names.as_slice(), [name] | [name, "**"] if !matches!(*name, "**" | ".."));
    let is_floating = match decision {
        Decision::Allow => !pattern.trim_end_matches('/').contains('/'),
        _ => is_one_name,
    };
    names.pop_if(|last| *last == "**");
    let start = match names.first() {
        _ if pattern.starts_with("//") => "",
        _ if pattern.starts_with('/') => anchors.root,
        Some(&"~") => names.remove(0),
        _ if is_floating && is_one_name => "./**",
        _ => ".",
    };
    match (start, names.join("/")) {
        ("", rest) => format!("/{rest}"),
        (_, rest) if rest.is_empty() => start.to_owned(),
        (".", rest) if !rest.starts_with(['*', '~', '$']) => rest,
        (_, rest) => format!("{start}/{rest}"),
    }
}
