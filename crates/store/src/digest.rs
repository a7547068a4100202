//! An entry on its way into the service's ledger, and what is drawn from it for searching and counting.

use jiff::Timestamp;
use sayso_core::{Verdict, hash};
use sayso_ledger::{Entry, is_entry_of};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::Question;

/// The caller of what the service's own machine does. No token has this name.
pub const LOCAL: &str = "local";

const SEARCHED: [&str; 10] = [
    "/verdict/id",
    "/id",
    "/request/command",
    "/request/cwd",
    "/request/intent",
    "/request/session",
    "/verdict/audit",
    "/verdict/summary",
    "/verdict/row",
    "/refused",
];
/// These are parts of keys, which PostgreSQL limits.
const MAX_KEY: usize = 400;
const MAX_SEARCHED: usize = 2000;
const MAX_ROWS: usize = 20;

pub struct NewEntry {
    pub(crate) kind: String,
    pub(crate) body: Box<RawValue>,
    pub(crate) who: String,
    /// The hash of the line that it copies from another ledger.
    pub(crate) copy_of: Option<String>,
    pub(crate) at: Timestamp,
    pub(crate) words: String,
    /// A verdict's decision and row.
    pub(crate) verdict: Option<(String, String)>,
    /// Each skill's name and hash, whether it went outside its rows, and the rows that it lacked.
    pub(crate) skills: Vec<(String, String, bool, Vec<String>)>,
    /// Rows that a person added, and the person.
    pub(crate) additions: Vec<(String, String)>,
    /// What a verdict asks, which is stored with it or not at all.
    pub question: Option<Box<Question>>,
}

fn text<'v>(body: &'v Value, pointer: &str) -> &'v str {
    body.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn start(text: &str, length: usize) -> String {
    text.chars().take(length).collect()
}

fn rows(body: &Value, fields: &[&str]) -> Vec<String> {
    let rows =
        fields.iter().filter_map(|field| body.get(field)?.as_array()).flatten().filter_map(Value::as_str);
    rows.filter(|row| row.len() <= MAX_KEY).take(MAX_ROWS).map(str::to_owned).collect()
}

impl NewEntry {
    /// `body` is masked already. It gets `who` as its `caller`.
    pub fn new(kind: &str, mut body: Value, who: &str) -> serde_json::Result<Self> {
        body.as_object_mut().map(|fields| fields.insert("caller".to_owned(), who.into()));
        Ok(Self::drawn(kind, &body, to_raw_value(&body)?, who, Timestamp::now()))
    }

    /// A line of the ledger of the machine with `public_key`. One whose signature fails is kept as text, and counts for nothing.
    pub fn copied(line: &str, public_key: &str, who: &str) -> serde_json::Result<Self> {
        let entry = serde_json::from_str::<Entry>(line).ok().filter(|_| is_entry_of(public_key, line));
        let copied = match entry {
            Some(Entry { kind, body, at, .. }) => {
                let whole = RawValue::from_string(format!(
                    r#"{{"caller":{},"machine":{},"entry":{line}}}"#,
                    json!(who),
                    json!(public_key)
                ))?;
                let mut copy = Self { kind: "copy".to_owned(), ..Self::drawn(&kind, &body, whole, who, at) };
                // An answer that was given at the service was counted there.
                copy.additions.retain(|_| text(&body, "/at") != "service");
                copy
            }
            None => Self::new("damaged-copy", json!({ "machine": public_key, "text": line }), who)?,
        };
        Ok(Self { copy_of: Some(Self::copy_name(public_key, &hash::of_bytes(line.as_bytes()))), ..copied })
    }

    /// What a copy is known by, from the hash of its line. With the key in it, nobody can take another's place.
    pub fn copy_name(public_key: &str, line_hash: &str) -> String {
        hash::of_bytes(format!("{public_key} {line_hash}").as_bytes())
    }

    fn drawn(kind: &str, body: &Value, whole: Box<RawValue>, who: &str, at: Timestamp) -> Self {
        let (decision, row) = (text(body, "/verdict/decision"), text(body, "/verdict/row"));
        let is_counted = ["allow", "ask", "deny"].contains(&decision) && row != Verdict::NO_ROW;
        let words = match kind {
            "verdict" | "refusal" => SEARCHED.map(|field| start(text(body, field), MAX_SEARCHED)).join(" "),
            _ => start(&body.to_string(), MAX_SEARCHED),
        };
        let skill = |skill: &Value| {
            let [name, hash] = ["/name", "/hash"].map(|field| start(text(skill, field), 100));
            (
                name,
                hash,
                skill.get("outside") == Some(&Value::Bool(true)),
                rows(skill, &["wanted", "left_out"]),
            )
        };
        let added = match kind {
            "answer" if text(body, "/answer") == "add_row" => rows(body, &["rows"]),
            "learned" => rows(body, &["added"]),
            _ => Vec::new(),
        };
        Self {
            kind: start(kind, 100),
            body: whole,
            who: who.to_owned(),
            copy_of: None,
            at,
            words: format!("{} {who} {words}", start(kind, 100)).to_lowercase(),
            verdict: is_counted.then(|| (decision.to_owned(), start(row, MAX_KEY))),
            skills: body
                .get("skills")
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .take(MAX_ROWS)
                .map(skill)
                .collect(),
            question: None,
            additions: added.into_iter().map(|row| (row, who.to_owned())).collect(),
        }
    }
}
