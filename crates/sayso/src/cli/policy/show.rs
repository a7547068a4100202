//! `sayso policy show`, and rows as a person reads them.

use anyhow::Result;
use sayso_core::Places;
use sayso_core::policy::{Policy, Row};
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
    let held_json = |row: &Row| {
        let (mut fields, hold) = (row_json(row), holder.hold(row));
        if let Some(fields) = fields.as_object_mut() {
            fields.extend([("held".to_owned(), json!(hold.held)), ("held_by".to_owned(), json!(hold.by))]);
        }
        fields
    };
    let layers = policy
        .own
        .iter()
        .map(|sheet| ("own", sheet))
        .chain(policy.ceilings.iter().map(|sheet| ("ceiling", sheet)))
        .chain(Some(("learned", policy.learned.sheet())).filter(|(_, sheet)| !sheet.rows.is_empty()));
    let (mut lines, mut sheets) = (vec![format!("policy {}", policy.hash)], Vec::new());
    lines.extend(lack.iter().map(|lack| format!("At the door, {lack}.")));
    for (layer, sheet) in layers {
        let limit = match layer {
            "ceiling" => ", which can only narrow",
            "learned" => ", which only lifts the profile's asks",
            _ => "",
        };
        lines.extend([String::new(), format!("{} ({layer}{limit})", sheet.name)]);
        lines.extend(sheet.rows.iter().flat_map(held_lines));
        let rows = Value::from_iter(sheet.rows.iter().map(held_json));
        sheets.push(json!({ "layer": layer, "name": sheet.name, "hash": sheet.hash, "rows": rows }));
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
    output.print(&json!({ "hash": policy.hash, "layers": sheets, "lists": lists, "limits": limits, "door_lacks": lack }), lines)
}

/// The row with the keys that a policy file gives it.
pub fn row_json(row: &Row) -> Value {
    let mut fields = serde_json::Map::from_iter([
        ("id".to_owned(), json!(row.id)),
        ("decision".to_owned(), json!(row.decision)),
    ]);
    for group in row.patterns.chunk_by(|a, b| a.0 == b.0) {
        fields.extend(group.first().map(|(op, _)| {
            (op.as_str().to_owned(), Value::from_iter(group.iter().map(|(_, pattern)| pattern.as_str())))
        }));
    }
    let mut conditions = json!(row.conditions).as_object().cloned().unwrap_or_default();
    conditions.retain(|_, value| !value.is_null());
    let optional = [
        ("except", (!row.except.is_empty()).then(|| json!(row.except))),
        ("where", (!conditions.is_empty()).then(|| json!(conditions))),
        ("guard", row.guard.then_some(json!(true))),
        ("private", row.private.then_some(json!(true))),
        ("because", row.because.as_ref().map(|because| json!(because))),
    ];
    fields.extend(optional.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    Value::Object(fields)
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
