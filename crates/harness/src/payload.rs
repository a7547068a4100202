//! The JSON that a harness writes to a hook's standard input.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::Event;

/// The fields that hold a tool's output, which may be cut in the middle of a character.
const OUTPUTS: [&str; 6] =
    ["tool_response", "tool_output", "tool_result", "toolResult", "error", "error_message"];
/// The names that harnesses give to a call that waits for an answer.
const CALL_EVENTS: [&str; 3] = ["PreToolUse", "BeforeTool", "beforeShellExecution"];

/// Why the hook's input could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EventError {
    /// Not JSON, or not an object.
    #[error("the hook's input is not a JSON object: {0}")]
    Json(serde_json::Error),
    /// A field that is needed is absent.
    #[error("the hook's input has no `{0}`")]
    Missing(&'static str),
    /// A field holds something else than it should.
    #[error("`{field}` in the hook's input is not {expected}")]
    Invalid { field: &'static str, expected: &'static str },
    /// The hook was installed under the wrong name.
    #[error("`{0}` is another harness's event; run `sayso install` to mend the hook")]
    Foreign(String),
    /// Nobody could tell what the call would touch.
    #[error("{0}")]
    Unclear(&'static str),
}

/// An event, or an object inside one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Payload(pub(crate) Map<String, Value>);

impl Payload {
    pub fn parse(json: &[u8]) -> Result<Self, EventError> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let without_outputs = |_| {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_slice(json)?;
            // The field itself stays, since Copilot's events are told apart by it.
            let read = |(name, value): (String, &RawValue)| match OUTPUTS.contains(&name.as_str()) {
                true => Ok((name, Value::Null)),
                false => Ok((name, serde_json::from_str(value.get())?)),
            };
            fields.into_iter().map(read).collect()
        };
        serde_json::from_slice(json).or_else(without_outputs).map(Self).map_err(EventError::Json)
    }

    pub(crate) fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    pub(crate) fn is_set(&self, field: &str) -> bool {
        self.0.get(field) == Some(&Value::Bool(true))
    }

    pub(crate) fn optional(&self, field: &'static str) -> Result<Option<&str>, EventError> {
        match self.0.get(field) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(EventError::Invalid { field, expected: "a string" }),
        }
    }

    pub(crate) fn required(&self, field: &'static str) -> Result<&str, EventError> {
        self.optional(field)?.ok_or(EventError::Missing(field))
    }

    /// The strings in a list, or the one string that stands in its place.
    pub(crate) fn texts(&self, field: &str) -> Vec<&str> {
        match self.0.get(field) {
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            other => Vec::from_iter(other.and_then(Value::as_str)),
        }
    }

    /// Takes out the object in `field`.
    pub(crate) fn take(&mut self, field: &'static str) -> Result<Self, EventError> {
        match self.0.swap_remove(field) {
            Some(Value::Object(fields)) => Ok(Self(fields)),
            Some(_) => Err(EventError::Invalid { field, expected: "an object" }),
            None => Err(EventError::Missing(field)),
        }
    }

    /// As [`Self::take`], where the object may come as JSON inside a string.
    pub(crate) fn take_encoded(&mut self, field: &'static str) -> Result<Self, EventError> {
        match self.0.get(field) {
            Some(Value::String(json)) => serde_json::from_str(json)
                .map(Self)
                .map_err(|_| EventError::Invalid { field, expected: "an object" }),
            _ => self.take(field),
        }
    }

    /// The absolute folder in `cwd`.
    pub(crate) fn cwd(&self) -> Result<String, EventError> {
        absolute(self.required("cwd")?)
    }

    /// A name for the call that no other session's has.
    pub(crate) fn call_id(
        &self,
        session: Option<&str>,
        field: &'static str,
    ) -> Result<Option<String>, EventError> {
        Ok(self.optional(field)?.map(|id| format!("{} {id}", session.unwrap_or_default())))
    }
}

pub(crate) fn absolute(folder: &str) -> Result<String, EventError> {
    match Path::new(folder).is_absolute() {
        true => Ok(folder.to_owned()),
        false => Err(EventError::Invalid { field: "cwd", expected: "an absolute path" }),
    }
}

/// An event that a harness's module does not know. To pass over a call in silence would let it run.
pub(crate) fn unknown_event(name: &str) -> Result<Event, EventError> {
    match CALL_EVENTS.iter().any(|known| known.eq_ignore_ascii_case(name)) {
        true => Err(EventError::Foreign(name.to_owned())),
        false => Ok(Event::Other),
    }
}
