//! JSON, TOML and YAML as one kind of tree, so that each walk is written and compiled once.

use serde_json::Value;

use super::Unread;

pub fn json(text: &str) -> Result<Value, Unread> {
    serde_json::from_str(text).map_err(|error| Unread::Syntax("JSON", error.to_string()))
}

pub fn toml(text: &str) -> Result<Value, Unread> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Unread::Syntax("TOML", format!("{} at line {}", error.message(), before.split('\n').count()))
    })
}

pub fn yaml(text: &str) -> Result<Value, Unread> {
    serde_saphyr::from_str(text).map_err(|error| {
        let message = error.to_string();
        Unread::Syntax(
            "YAML",
            message.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned(),
        )
    })
}

/// What lies under keys joined by dots, or null.
pub fn at<'a>(value: &'a Value, keys: &str) -> &'a Value {
    keys.split('.').try_fold(value, |value, key| value.get(key)).unwrap_or(&Value::Null)
}

pub fn text<'a>(value: &'a Value, keys: &str) -> Option<&'a str> {
    at(value, keys).as_str()
}

pub fn fields(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// A list's items. Anything else but null is a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        other => std::slice::from_ref(other),
    }
}

pub fn unquoted(text: &str) -> &str {
    text.trim().trim_end_matches(',').trim_matches(['"', '\''])
}

/// The strings that open and close on this line, before any comment.
pub fn strings(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut rest = line.get(line.find(['"', '\'', '#'])?..)?.chars();
        let quote = rest.next().filter(|char| *char != '#')?;
        let (string, after) = rest.as_str().split_once(quote)?;
        line = after;
        Some(string)
    })
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether `text` starts as a version or a range does, and not as a word, a path or a command.
pub fn is_range(text: &str) -> bool {
    let rest = text.trim_start_matches(['^', '~', '<', '>', '=', '!', ' ', 'v']);
    rest.starts_with(|c: char| c.is_ascii_digit()) || matches!(text, "*" | "x" | "latest" | "next")
}
