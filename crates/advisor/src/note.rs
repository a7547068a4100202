//! A model's words on a verdict, read from a reply that is often untidy and may be hostile.

use sayso_core::text::printable;
use sayso_ledger::mask;
use serde::{Deserialize, Serialize};
use serde_json::{Deserializer, Value};

use crate::error::AdvisorError;

const MAX_CHARS: usize = 600;
/// Each try may read the whole reply.
const MAX_BRACES_TRIED: usize = 16;

/// What a model said about a verdict. It stands beside the facts, and decides nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// The model's name as configured, never as its server gives it.
    pub model: String,
    /// One masked line of at most 600 characters, with no control characters.
    pub text: String,
    /// The model says that the facts contradict the agent's intent. `false` vouches for nothing.
    pub contradicts_intent: bool,
    /// The version of the standards that it read by, where there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standards: Option<u32>,
}

impl Note {
    pub(crate) fn read(model: &str, reply: &str, has_intent: bool) -> Result<Self, AdvisorError> {
        let unfenced = reply.lines().filter(|line| !is_fence(line)).collect::<Vec<_>>().join("\n");
        let (text, contradicts) = match answer_in(reply) {
            Some(answer) => answer,
            None if is_prose(&unfenced) => in_prose(&unfenced),
            None => return Err(AdvisorError::Reply("is not the note that was asked for")),
        };
        let text = tidy(&text);
        if !text.contains(char::is_alphabetic) {
            return Err(AdvisorError::Reply("has no words"));
        }
        Ok(Self {
            model: model.to_owned(),
            text,
            contradicts_intent: has_intent && contradicts,
            standards: None,
        })
    }
}

/// The value under `name`, in any letter case, in the first JSON object that has one, whatever stands around that.
pub fn field_in(reply: &str, name: &str) -> Option<Value> {
    reply.match_indices('{').take(MAX_BRACES_TRIED).find_map(|(at, _)| {
        let object = Deserializer::from_str(reply.get(at..)?).into_iter::<Value>().next()?.ok()?;
        Some(object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.clone())
    })
}

fn answer_in(reply: &str) -> Option<(String, bool)> {
    Some((
        field_in(reply, "plain")?.as_str()?.to_owned(),
        field_in(reply, "contradicts").as_ref().is_some_and(is_yes),
    ))
}

/// Small models write the two fields as lines.
fn in_prose(reply: &str) -> (String, bool) {
    let (text, flag) = reply.rsplit_once("contradicts:").unwrap_or((reply, ""));
    (
        text.trim_start().trim_start_matches("plain:").to_owned(),
        is_yes(&flag.trim().trim_end_matches('.').into()),
    )
}

fn is_yes(value: &Value) -> bool {
    let is_word = |word: &str| matches!(word.trim().to_lowercase().as_str(), "true" | "yes");
    *value == true || value.as_str().is_some_and(is_word)
}

fn is_fence(line: &str) -> bool {
    line.trim().strip_prefix("```").is_some_and(|language| language.chars().all(char::is_alphanumeric))
}

/// A model that ignores the format still gives words. Broken JSON, or a tool call written out, does not.
fn is_prose(reply: &str) -> bool {
    !reply.trim_start().starts_with(['{', '[', '<']) && !reply.contains("\"plain\"")
}

fn tidy(text: &str) -> String {
    // Some secrets are known by the lines that they stand on, and others only once those are joined.
    let joined = mask(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let line = printable(&mask(&joined), MAX_CHARS);
    if line.chars().count() <= MAX_CHARS {
        line
    } else {
        line.chars().take(MAX_CHARS - 1).chain(['…']).collect()
    }
}
