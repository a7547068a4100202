//! A row as a policy file writes it.

use sayso_core::policy::Row;
use toml::{Table, Value};

/// The row's keys, in the order that they are written.
pub fn keys(row: &Row) -> Table {
    let mut keys = Table::from_iter([("id".to_owned(), row.id.as_str().into())]);
    for (op, pattern) in &row.patterns {
        if let Value::Array(patterns) = keys.entry(op.as_str()).or_insert(Value::Array(Vec::new())) {
            patterns.push(pattern.as_str().into());
        }
    }
    let mut conditions = Table::try_from(&row.conditions).unwrap_or_default();
    let unset = Table::try_from(Row::default().conditions).unwrap_or_default();
    conditions.retain(|name, value| unset.get(name) != Some(value));
    let others = [
        ("except", (!row.except.is_empty()).then(|| row.except.clone().into())),
        ("where", (!conditions.is_empty()).then_some(Value::Table(conditions))),
        ("guard", row.guard.then_some(true.into())),
        ("because", row.because.clone().map(Value::from)),
        ("examples", (!row.examples.is_empty()).then(|| row.examples.clone().into())),
    ];
    keys.extend(others.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    keys
}

pub fn lines(row: &Row) -> Vec<String> {
    let keys = keys(row).into_iter().map(|(key, value)| format!("{key} = {value}"));
    [format!("[[{}]]", row.decision.as_str())].into_iter().chain(keys).collect()
}
