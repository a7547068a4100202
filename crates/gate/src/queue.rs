//! Reads change records: one JSON object, an array of them, or one a line.

use sayso_core::text::printable;
use sayso_ledger::mask;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Record;
use crate::record::stated;

const MAX_ID: usize = 200;

/// One record's text.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    line: usize,
    text: &'a str,
}

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {error}")]
pub struct Fault {
    pub id: Option<String>,
    pub line: usize,
    pub error: String,
}

pub fn entries(text: &str) -> Vec<Entry<'_>> {
    let is_record = |line: &str| line.starts_with('{') && line.trim_end().ends_with('}');
    let values: serde_json::Result<Vec<&RawValue>> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text),
        false => serde_json::Deserializer::from_str(text).into_iter().collect(),
    };
    let Ok(values) = values else {
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        // Where no line is a record, it is one broken document, whose fault is told once.
        let has_lines = !text.trim_start().starts_with('[') && text.lines().any(is_record);
        return if has_lines {
            lines.map(|(line, text)| Entry { line, text }).collect()
        } else {
            vec![Entry { line: 1, text }]
        };
    };
    let (mut line, mut counted) = (1, 0);
    let placed = values.into_iter().map(|value| {
        let start = value.get().as_ptr().addr() - text.as_ptr().addr();
        line +=
            text.get(std::mem::replace(&mut counted, start)..start).unwrap_or_default().matches('\n').count();
        Entry { line, text: value.get() }
    });
    placed.collect()
}

impl Entry<'_> {
    pub fn record(self) -> Result<Record, Fault> {
        // A derived reader would take an array for an object's fields.
        let is_object = self.text.trim_start().starts_with('{');
        match serde_json::from_str::<Record>(self.text).ok().filter(|_| is_object) {
            Some(record) if stated(&record.id).is_some_and(|id| id.len() <= MAX_ID) => Ok(record),
            Some(_) => Err(self.fault(format_args!("`id` must be a text of 1 to {MAX_ID} bytes"))),
            None => Err(self.explained(is_object)),
        }
    }

    pub fn fault(self, error: impl std::fmt::Display) -> Fault {
        let id = serde_json::from_str::<Value>(self.text)
            .ok()
            .and_then(|value| Some(printable(&mask(value.get("id")?.as_str()?), MAX_ID)));
        Fault { id, line: self.line, error: printable(&mask(&error.to_string()), 600) }
    }

    fn explained(self, is_object: bool) -> Fault {
        let (field, error) = match serde_json::from_str::<&RawValue>(self.text) {
            Err(error) => ("it is not JSON".to_owned(), error),
            Ok(_) => match serde_path_to_error::deserialize::<_, Record>(
                &mut serde_json::Deserializer::from_str(self.text),
            ) {
                Err(error) if is_object => (format!("`{}`", error.path()), error.into_inner()),
                _ => return self.fault("a change record is a JSON object"),
            },
        };
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        let is_named = cause.starts_with("unknown field") || cause.starts_with("duplicate field");
        let fault = if is_named { self.fault(cause) } else { self.fault(format_args!("{field}: {cause}")) };
        Fault { line: self.line + error.line().saturating_sub(1), ..fault }
    }
}
