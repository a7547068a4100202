//! `sayso policy show`, and rows as a person reads them.

use anyhow::Result;
use sayso_core::Places;
use sayso_core::policy::{Policy, Row};
use sayso_engine::describe::{layers, policy_json, row_json};
use sayso_engine::door::{Held, Holder, lacks};
use serde_json::{Value, json};

use crate::cli::output::Output;

pub fn show(policy: &Policy, places: &Places, output: Output) -> Result<()> {
    let holder = Holder::new(policy, places);
    let lack = lacks(&holder.powers);
    let held_lines = |row: &Row| {
        let hold = holder.hold(row);
        let word = match hold.held {
            Held::Yes => "held by",
            Held::Partly => "held in part, by",
            Held::No => "not held at the door; it rests on",
        };
        [row_lines(row), vec![format!("      {word}: {}", hold.by.join("; "))]].concat()
    };
    let mut lines = vec![format!("policy {}", policy.hash)];
    lines.extend(lack.iter().map(|lack| format!("At the door, {lack}.")));
    for (layer, sheet) in layers(policy) {
        let limit = match layer {
            "ceiling" => ", which can only narrow",
            "learned" => ", which only lifts the profile's asks",
            _ => "",
        };
        lines.extend([String::new(), format!("{} ({layer}{limit})", sheet.name)]);
        lines.extend(sheet.rows.iter().flat_map(held_lines));
    }
    let lists = serde_json::to_value(&policy.lists)?;
    lines.push(String::new());
    for (name, list) in lists.as_object().into_iter().flatten() {
        lines.push(format!(
            "{name}: {}",
            list.as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
        ));
    }
    let limits = json!(policy.limits);
    lines.extend(
        limits
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, limit)| !limit.is_null())
            .map(|(name, limit)| format!("limits.{name}: {limit}")),
    );
    output.print(&policy_json(policy, &holder), lines)
}

pub fn row_lines(row: &Row) -> Vec<String> {
    let mut lines = vec![format!("  {} [{}]", row.decision.as_str(), row.id)];
    for (key, value) in row_json(row).as_object().into_iter().flatten().skip(2) {
        let text = match value {
            Value::Array(items) => items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("  "),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        lines.push(format!("      {key}: {text}"));
    }
    lines
}
