//! A rule's outcome on one line.

use sayso_rules::{Outcome, Rule};

/// Such as `deny write a, b; except a/c; branch main`.
pub fn outline(rule: &Rule) -> String {
    let Outcome::Draft(draft) = &rule.outcome else { return "unheld".to_owned() };
    let row = &draft.row;
    let mut parts = Vec::from_iter(row.patterns.chunk_by(|one, other| one.0 == other.0).map(|same| {
        let patterns = Vec::from_iter(same.iter().map(|(_, pattern)| pattern.as_str()));
        format!("{} {}", same[0].0.as_str(), patterns.join(", "))
    }));
    parts.extend(row.except.iter().map(|except| format!("except {except}")));
    parts.extend(row.conditions.branch.iter().map(|branch| format!("branch {branch}")));
    parts.extend(row.conditions.append_only.map(|_| "append_only".to_owned()));
    parts.extend(row.conditions.max_bytes.map(|max| format!("max_bytes {max}")));
    parts.extend(row.conditions.max_per_session.map(|max| format!("max_per_session {max}")));
    format!("{} {}", row.decision.as_str(), parts.join("; "))
}
