//! Checks the part of a settings file that Sayso edits, for errors that carry a line.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

use super::Layout;

pub(super) fn check(json: &str, layout: &Layout) -> Result<(), serde_json::Error> {
    Level { layout, is_top: true }.deserialize(&mut serde_json::Deserializer::from_str(json))
}

/// The whole file, or its `hooks`.
struct Level<'a> {
    layout: &'a Layout,
    is_top: bool,
}

/// The `flatten` stops serde from taking an array for the object.
#[derive(Deserialize)]
#[serde(expecting = "an object with a `matcher` and a list of `hooks`")]
struct Group {
    #[serde(rename = "matcher")]
    _matcher: Option<String>,
    #[serde(rename = "hooks")]
    _hooks: Vec<Map<String, Value>>,
    #[serde(flatten)]
    _rest: Map<String, Value>,
}

impl<'de> DeserializeSeed<'de> for Level<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Level<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.is_top {
            true => "an object of settings",
            false => "`hooks` to be an object with a list for each event",
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut seen = Vec::new();
        while let Some(key) = fields.next_key::<String>()? {
            // Writing the file back would drop one of the two.
            if seen.contains(&key) {
                return Err(A::Error::custom(format_args!("duplicate field `{key}`")));
            }
            let is_event = !self.is_top && self.layout.events().any(|event| event == key);
            match () {
                () if self.is_top && key == "hooks" => {
                    fields.next_value_seed(Self { is_top: false, ..self })?
                }
                () if !is_event => _ = fields.next_value::<IgnoredAny>()?,
                () if self.layout.every_tool.is_some() => drop(fields.next_value::<Vec<Group>>()?),
                () => drop(fields.next_value::<Vec<Map<String, Value>>>()?),
            }
            seen.extend((!self.is_top || key == "hooks").then_some(key));
        }
        Ok(())
    }
}
