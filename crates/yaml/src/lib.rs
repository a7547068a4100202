//! YAML 1.2 by the core schema, as a tree that knows its lines and keeps its repeated keys, so that a reader can report
//! every fault at once.

mod parse;

pub use parse::parse;
use serde_json::{Number, Value};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub line: usize,
    pub message: String,
}

#[derive(Clone)]
pub struct Node {
    /// From 1.
    pub line: usize,
    shape: Shape,
}

#[derive(Clone)]
enum Shape {
    /// Only one that is plain can be anything but a string.
    Scalar {
        text: String,
        is_plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone)]
pub struct Entry {
    pub key: String,
    pub line: usize,
    pub value: Node,
}

impl Node {
    /// A scalar as it is written, whatever its type.
    pub fn spelling(&self) -> Option<&str> {
        match &self.shape {
            Shape::Scalar { text, .. } if !self.is_null() => Some(text),
            _ => None,
        }
    }

    fn plain(&self) -> Option<&str> {
        match &self.shape {
            Shape::Scalar { text, is_plain: true } => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.plain(), Some("" | "~" | "null" | "Null" | "NULL"))
    }

    pub fn boolean(&self) -> Option<bool> {
        match self.plain()? {
            "true" | "True" | "TRUE" => Some(true),
            "false" | "False" | "FALSE" => Some(false),
            _ => None,
        }
    }

    /// `None` too for infinity and NaN, which JSON lacks.
    pub fn number(&self) -> Option<Number> {
        let text = self.plain()?;
        let in_base = |prefix, base| {
            let digits = text.strip_prefix(prefix).filter(|digits| !digits.starts_with('+'))?;
            u64::from_str_radix(digits, base).ok()
        };
        let whole = in_base("0x", 16).or_else(|| in_base("0o", 8)).or_else(|| text.parse().ok());
        let whole = whole.map(Number::from).or_else(|| text.parse::<i64>().ok().map(Number::from));
        whole.or_else(|| Number::from_f64(text.parse().ok()?))
    }

    pub fn text(&self) -> Option<&str> {
        let is_unreal =
            |text: &str| [".inf", ".nan"].contains(&&*text.trim_start_matches(['+', '-']).to_lowercase());
        let is_other =
            self.boolean().is_some() || self.number().is_some() || self.plain().is_some_and(is_unreal);
        self.spelling().filter(|_| !is_other)
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Shape::List(items) = &self.shape { Some(items) } else { None }
    }

    pub fn entries(&self) -> Option<&[Entry]> {
        if let Shape::Map(entries) = &self.shape { Some(entries) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        Some(&self.entries()?.iter().find(|entry| entry.key == key)?.value)
    }

    pub fn json(&self) -> Value {
        match &self.shape {
            Shape::List(items) => items.iter().map(Self::json).collect(),
            Shape::Map(entries) => {
                entries.iter().map(|entry| (entry.key.clone(), entry.value.json())).collect()
            }
            Shape::Scalar { .. } => {
                let typed = self.boolean().map(Value::from).or_else(|| self.number().map(Value::from));
                typed.unwrap_or_else(|| self.text().into())
            }
        }
    }
}
