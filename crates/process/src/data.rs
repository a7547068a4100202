//! JSON that is kept as text, since a number in a run's data must keep every digit.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserializer, Serialize, Serializer};
use serde_json::Value;
pub use serde_json::value::RawValue;

pub type Data = Box<RawValue>;

const DEEPEST: usize = 32;

#[derive(Default)]
pub struct Object(pub Vec<(String, Data)>);

#[macro_export]
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::data::Object(vec![$(($key.to_owned(), $crate::data::data(&$value))),*])
    };
}

/// Only a map whose keys are not text could fail, and none is given here.
pub fn data(value: &impl Serialize) -> Data {
    serde_json::value::to_raw_value(value).unwrap_or_default()
}

impl Object {
    /// Leaves the member out if there is no value.
    pub fn and(mut self, key: &str, value: Option<impl Serialize>) -> Self {
        self.0.extend(value.map(|value| (key.to_owned(), data(&value))));
        self
    }

    pub fn followed_by(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// In their order. `None` unless it is an object.
pub fn members(raw: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    serde_json::Deserializer::from_str(raw.get()).deserialize_map(Members).ok()
}

pub fn member<'a>(raw: &'a RawValue, key: &str) -> Option<&'a RawValue> {
    Some(members(raw)?.into_iter().find(|(name, _)| name == key)?.1)
}

pub fn items(raw: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(raw.get()).ok()
}

pub fn text(raw: &RawValue) -> Option<String> {
    serde_json::from_str(raw.get()).ok()
}

pub fn is_number(raw: &RawValue) -> bool {
    raw.get().starts_with(|char: char| char == '-' || char.is_ascii_digit())
}

/// Without spacing. It is an error if two readers could differ on it.
pub fn compact(raw: &RawValue) -> Result<Data, String> {
    RawValue::from_string(rewritten(raw, false, 0)?).map_err(|error| error.to_string())
}

/// The same for two values that differ only in the order of keys and in spelling.
pub fn canonical(raw: &RawValue) -> String {
    rewritten(raw, true, 0).unwrap_or_else(|_| raw.get().to_owned())
}

fn rewritten(raw: &RawValue, is_canonical: bool, depth: usize) -> Result<String, String> {
    if depth > DEEPEST {
        return Err(format!("it is nested over {DEEPEST} deep"));
    }
    let inner = |raw| rewritten(raw, is_canonical, depth + 1);
    if let Some(mut members) = members(raw) {
        let mut seen = std::collections::HashSet::new();
        if let Some((key, _)) = members.iter().find(|(key, _)| !seen.insert(key)) {
            return Err(format!("the key `{key:.100}` is repeated"));
        }
        if is_canonical {
            members.sort_by(|a, b| a.0.cmp(&b.0));
        }
        let written =
            members.into_iter().map(|(key, value)| Ok(format!("{}:{}", Value::from(key), inner(value)?)));
        return Ok(format!("{{{}}}", written.collect::<Result<Vec<_>, String>>()?.join(",")));
    }
    if let Some(items) = items(raw) {
        return Ok(format!("[{}]", items.into_iter().map(inner).collect::<Result<Vec<_>, _>>()?.join(",")));
    }
    match serde_json::from_str::<Value>(raw.get()).map_err(|error| error.to_string())? {
        Value::Number(_) if is_canonical => Ok(scientific(raw.get())),
        Value::Number(_) => Ok(raw.get().to_owned()),
        other => Ok(other.to_string()),
    }
}

fn scientific(number: &str) -> String {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{}{fraction}", whole.trim_start_matches('-'));
    let kept = digits.trim_end_matches('0');
    let shift = (digits.len() - kept.len()) as i64 - fraction.len() as i64;
    match (kept.trim_start_matches('0'), exponent.parse::<i64>()) {
        ("", _) => "0".to_owned(),
        (kept, Ok(exponent)) => format!(
            "{}{kept}e{}",
            if whole.starts_with('-') { "-" } else { "" },
            exponent.saturating_add(shift)
        ),
        (_, Err(_)) => number.to_owned(),
    }
}
