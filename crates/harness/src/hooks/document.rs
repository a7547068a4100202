//! A JSON settings file, written back in the style that it was read in.

use std::io;
use std::path::Path;

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value};

use super::comments::{comments, edited, without_comments};
use super::{Layout, shape};
use crate::SettingsError;
use crate::settings::{exact_text_of, replace, with_endings_of, without_bom};

pub(crate) struct Document<'a> {
    pub values: Map<String, Value>,
    pub as_read: Map<String, Value>,
    file: &'a Path,
    text: String,
}

impl<'a> Document<'a> {
    /// An absent or blank file holds no settings.
    pub fn read(file: &'a Path, layout: &Layout) -> Result<Self, SettingsError> {
        let text = without_bom(&exact_text_of(file)?).to_owned();
        if let Some(comment) = comments(&text).first().filter(|_| !layout.takes_comments) {
            return Err(SettingsError::at(
                file,
                &text,
                comment.start,
                "this file must be JSON with no comments",
            ));
        }
        let json = without_comments(&text);
        let json = if json.trim().is_empty() { "{}" } else { &json };
        let values: Map<String, Value> = shape::check(json, layout)
            .and_then(|()| serde_json::from_str(json))
            .map_err(|cause| SettingsError::json(file, &cause))?;
        Ok(Self { as_read: values.clone(), values, file, text })
    }

    /// Does nothing if the values are as they were read.
    pub fn write(&self) -> Result<(), SettingsError> {
        if self.values == self.as_read {
            return Ok(());
        }
        let text = match comments(&self.text).is_empty() {
            true => self.printed().map_err(SettingsError::io(self.file))?,
            false => self.with_comments()?,
        };
        replace(self.file, &with_endings_of(&self.text, text))
    }

    fn printed(&self) -> io::Result<String> {
        let indent = self.text.lines().find_map(|line| {
            line.strip_suffix(line.trim_start_matches([' ', '\t'])).filter(|indent| !indent.is_empty())
        });
        let formatter = PrettyFormatter::with_indent(indent.unwrap_or("  ").as_bytes());
        let mut json = Vec::new();
        self.values.serialize(&mut Serializer::with_formatter(&mut json, formatter))?;
        Ok(String::from_utf8_lossy(&json).into_owned() + "\n")
    }

    fn with_comments(&self) -> Result<String, SettingsError> {
        let text = edited(&self.text, &self.as_read, &self.values).unwrap_or_default();
        let mut kept = comments(&text).into_iter().map(|comment| text.get(comment)).peekable();
        let lost = comments(&self.text)
            .into_iter()
            .find(|old| kept.next_if_eq(&self.text.get(old.clone())).is_none());
        match lost {
            Some(comment) => {
                let cause = "this comment would be lost with the hook that it stands by";
                Err(SettingsError::at(self.file, &self.text, comment.start, cause))
            }
            None => Ok(text),
        }
    }
}
