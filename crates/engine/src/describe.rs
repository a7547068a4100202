//! A policy as JSON, with what holds each row.

use sayso_core::policy::{Policy, Row, Sheet};
use serde_json::{Value, json};

use crate::door::{Holder, lacks};

/// Each sheet in force, and the name of its layer.
pub fn layers(policy: &Policy) -> impl Iterator<Item = (&'static str, &Sheet)> {
    let own = policy.own.iter().map(|sheet| ("own", sheet));
    let learned = Some(("learned", policy.learned.sheet())).filter(|(_, sheet)| !sheet.rows.is_empty());
    own.chain(policy.ceilings.iter().map(|sheet| ("ceiling", sheet))).chain(learned)
}

pub fn policy_json(policy: &Policy, holder: &Holder) -> Value {
    let held = |row: &Row| {
        let (mut fields, hold) = (row_json(row), holder.hold(row));
        if let Some(fields) = fields.as_object_mut() {
            fields.extend([("held".to_owned(), json!(hold.held)), ("held_by".to_owned(), json!(hold.by))]);
        }
        fields
    };
    let sheet = |(layer, sheet): (&str, &Sheet)| json!({ "layer": layer, "name": sheet.name, "hash": sheet.hash, "rows": Value::from_iter(sheet.rows.iter().map(held)) });
    json!({
        "hash": policy.hash, "layers": Value::from_iter(layers(policy).map(sheet)), "lists": policy.lists, "limits": policy.limits,
        "door_lacks": lacks(&holder.powers),
    })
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
