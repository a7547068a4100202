//! The typed fields of inputs and outputs, and the values that they take.

use std::collections::{HashMap, HashSet};

use sayso_yaml::Node;
use serde_json::{Value, json};

use super::reader::{Reader, has};
use crate::data::{self, RawValue};
use crate::time::{Time, is_date};

const TYPES: &str = "string number boolean date datetime list object person";

#[derive(Default)]
pub struct Fields {
    /// As they are written, shorthand included.
    pub authored: Value,
    pub all: Vec<(String, Field)>,
}

#[derive(Default)]
pub struct Field {
    /// Empty if it is unknown.
    pub kind: String,
    pub is_optional: bool,
    pub one_of: Vec<Value>,
    choices: HashSet<String>,
    items: Option<Box<Field>>,
}

pub fn is_text_type(kind: &str) -> bool {
    has("string date datetime person", kind)
}

impl Reader {
    pub fn fields(&mut self, parent: &Node, key: &str) -> Fields {
        let Some(node) = parent.get(key) else { return Fields { authored: json!({}), all: Vec::new() } };
        let entries = self.map(node, &format!("`{key}`")).unwrap_or_default();
        entries
            .iter()
            .filter(|entry| entry.key.is_empty())
            .for_each(|entry| self.fault(entry.line, "a field has no name"));
        Fields {
            authored: node.json(),
            all: entries.iter().map(|entry| (entry.key.clone(), self.field(&entry.value))).collect(),
        }
    }

    fn field(&mut self, node: &Node) -> Field {
        let is_long = node.entries().is_some()
            && self.keys(node, "a field", "type", "description optional one_of items");
        let kind = if is_long { node.get("type") } else { Some(node) }.and_then(|named| {
            let message = format!(
                "unknown type `{}`: the types are {}",
                named.spelling().unwrap_or("…"),
                TYPES.replace(' ', ", ")
            );
            self.or_fault(named.text().filter(|name| has(TYPES, name)), named, message)
        });
        self.value_at(node, "description", "text", |node| node.text().map(drop));
        let mut field = Field {
            kind: kind.unwrap_or_default().to_owned(),
            is_optional: self.flag_at(node, "optional"),
            ..Field::default()
        };
        if let Some(items) = node.get("items") {
            self.require(kind.unwrap_or("list") == "list", items, "only a list has `items`");
            field.items = Some(self.field(items).into());
        }
        for choice in node.get("one_of").map(|listed| self.list(listed, "`one_of`", 1)).unwrap_or_default() {
            // On a list, it is about the elements.
            let about = if field.kind == "list" { field.items.as_deref() } else { Some(&field) };
            let (value, about) = (choice.json(), about.filter(|about| !about.kind.is_empty()));
            let is_scalar = choice.spelling().is_some() && !value.is_null();
            let fits = is_scalar && about.is_none_or(|about| about.is_type_of(&data::data(&value)));
            let expected = about.map_or("string, number or boolean", |about| &about.kind);
            self.require(fits, choice, format!("`one_of` holds {value}, which is no {expected}"));
            let kept = data::canonical(&data::data(&value));
            let written = choice
                .spelling()
                .filter(|_| value.is_number())
                .and_then(|digits| RawValue::from_string(digits.to_owned()).ok());
            let is_exact = written.is_none_or(|written| data::canonical(&written) == kept);
            self.require(
                is_exact,
                choice,
                "this number has more digits than the document's hash keeps; make the field a string",
            );
            field.choices.insert(kept);
            field.one_of.push(value);
        }
        field
    }
}

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Field> {
        Some(&self.all.iter().find(|(known, _)| known == name)?.1)
    }

    /// All that is wrong with the object `given`, which is called `what`.
    pub fn issues(&self, what: &str, given: &RawValue) -> Vec<String> {
        let (members, mut issues) = (data::members(given).unwrap_or_default(), Vec::new());
        let mut left: HashMap<&str, &RawValue> =
            members.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        for (name, field) in &self.all {
            match left.remove(name.as_str()) {
                Some(value) => field.check(&format!("{what}.{name}"), value, &mut issues),
                None if field.is_optional => {}
                None => issues.push(format!("{what}.{name}: missing")),
            }
        }
        let undeclared = members.iter().filter(|(name, _)| left.contains_key(name.as_str()));
        issues.extend(undeclared.map(|(name, _)| format!("{what}.{name:.100}: not declared")));
        issues
    }
}

impl Field {
    pub fn is_text(&self) -> bool {
        is_text_type(&self.kind)
    }

    fn is_type_of(&self, value: &RawValue) -> bool {
        let is_text_that = |holds: fn(&str) -> bool| data::text(value).is_some_and(|text| holds(&text));
        match self.kind.as_str() {
            "string" => value.get().starts_with('"'),
            "number" => data::is_number(value),
            "boolean" => matches!(value.get(), "true" | "false"),
            "date" => is_text_that(is_date),
            "datetime" => is_text_that(|text| Time::parse(text).is_some()),
            "person" => is_text_that(|text| !text.trim().is_empty()),
            "list" => value.get().starts_with('['),
            _ => value.get().starts_with('{'),
        }
    }

    fn check(&self, place: &str, value: &RawValue, issues: &mut Vec<String>) {
        if !self.is_type_of(value) {
            return issues.push(format!("{place}: expected {}", self.kind));
        }
        let Some(elements) = data::items(value) else { return self.check_choice(place, value, issues) };
        for (position, element) in elements.into_iter().enumerate() {
            let (place, before) = (format!("{place}[{position}]"), issues.len());
            match &self.items {
                Some(items) => items.check(&place, element, issues),
                None if element.get() == "null" => issues.push(format!("{place}: expected a value")),
                None => {}
            }
            if issues.len() == before {
                self.check_choice(&place, element, issues);
            }
        }
    }

    fn check_choice(&self, place: &str, value: &RawValue, issues: &mut Vec<String>) {
        if !self.choices.is_empty() && !self.choices.contains(&data::canonical(value)) {
            issues.push(format!("{place}: expected one of {:.300}", self.choices_in_words()));
        }
    }

    pub fn choices_in_words(&self) -> String {
        let shown = |choice: &Value| choice.as_str().map_or_else(|| choice.to_string(), str::to_owned);
        Vec::from_iter(self.one_of.iter().take(50).map(shown)).join(", ")
    }
}
