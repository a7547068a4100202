//! The `permissions` of a Claude Code settings file.

mod path;
mod rule;

use std::collections::BTreeMap;

use sayso_core::Decision;
use serde_json::value::RawValue;

use crate::draft::{Outcome, Rule};

/// What the places in a rule stand for.
#[derive(Debug, Clone, Copy)]
pub struct Anchors<'a> {
    /// The absolute home folder.
    pub home: &'a str,
    /// What a path's one leading slash means in this file, as a row writes it: `.` or `~/.claude`.
    pub root: &'a str,
}

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("it is not a JSON object, so Claude Code ignores it too: {0}")]
    Json(#[from] serde_json::Error),
    #[error("`permissions` on line {0} is not an object")]
    Permissions(usize),
}

type Object<'a> = BTreeMap<String, &'a RawValue>;

/// Every rule of a settings file, in the order of its lines.
pub fn rules(text: &str, anchors: Anchors<'_>) -> Result<Vec<Rule>, SettingsError> {
    let breaks = Vec::from_iter(text.match_indices('\n').map(|(at, _)| text.as_ptr().addr() + at));
    // A raw value is a slice of the text.
    let line_of = |value: &RawValue| breaks.partition_point(|at| *at < value.get().as_ptr().addr()) + 1;
    let unheld = |value, text: &str, why: &str| Rule {
        line: line_of(value),
        text: text.to_owned(),
        outcome: Outcome::unheld(why),
    };
    let mut rules = Vec::new();
    for (key, value) in serde_json::from_str::<Object<'_>>(text)? {
        if key != "permissions" {
            let is_misplaced =
                ["permissions", "allow", "ask", "deny", "allowedtools"].contains(&key.to_lowercase().trim());
            rules
                .extend(is_misplaced.then(|| unheld(value, &key, "rules are read only under `permissions`")));
            continue;
        }
        let lists: Option<Object<'_>> =
            serde_json::from_str(value.get()).map_err(|_| SettingsError::Permissions(line_of(value)))?;
        for (key, list) in lists.into_iter().flatten() {
            let decision =
                [Decision::Allow, Decision::Ask, Decision::Deny].into_iter().find(|one| one.as_str() == key);
            match (decision, serde_json::from_str::<Vec<&RawValue>>(list.get())) {
                (Some(decision), Ok(entries)) => {
                    rules.extend(entries.into_iter().map(|entry| {
                        match serde_json::from_str::<String>(entry.get()) {
                            Ok(rule) => Rule {
                                line: line_of(entry),
                                text: format!("{key} {rule}"),
                                outcome: rule::outcome(decision, &rule, anchors),
                            },
                            Err(_) => unheld(entry, &format!("{key} {}", entry.get()), "it is not a string"),
                        }
                    }));
                }
                (Some(_), Err(_)) => rules.push(unheld(list, &key, "it is not a list of rules")),
                (None, Ok(entries)) if entries.is_empty() => {}
                (None, _) if key == "additionalDirectories" => {
                    rules.push(unheld(
                        list,
                        &key,
                        "folders are not rows; add them with `sayso workspace add`",
                    ));
                }
                (None, _) => rules.push(unheld(list, &key, "only `allow`, `ask` and `deny` hold rules")),
            }
        }
    }
    rules.sort_by_key(|rule| rule.line);
    Ok(rules)
}
