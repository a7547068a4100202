//! The two wire formats: where a call goes, what it says, and where its reply keeps the text.

use serde_json::{Value, json};
use url::Url;

use crate::error::AdvisorError;
use crate::key::Key;

const ANTHROPIC_VERSION: &str = "2023-06-01";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    OpenAi,
    Anthropic,
}

impl Protocol {
    pub fn named(kind: &str) -> Option<Self> {
        match kind {
            "openai" => Some(Self::OpenAi),
            "anthropic" => Some(Self::Anthropic),
            _ => None,
        }
    }

    /// People paste a bare host, the base URL that a provider's SDK takes, or the whole endpoint.
    pub fn endpoint(self, mut url: Url) -> Url {
        let path = url.path().trim_end_matches('/');
        let rest = match self {
            Self::OpenAi if path.ends_with("/chat/completions") => "",
            Self::OpenAi if path.is_empty() => "/v1/chat/completions",
            Self::OpenAi => "/chat/completions",
            Self::Anthropic if path.ends_with("/messages") => "",
            Self::Anthropic if path.ends_with("/v1") => "/messages",
            Self::Anthropic => "/v1/messages",
        };
        url.set_path(&format!("{path}{rest}"));
        url
    }

    pub fn headers(self, key: Option<&Key>) -> Vec<(&'static str, String)> {
        let mut headers = vec![("content-type", "application/json".to_owned())];
        match self {
            Self::OpenAi => {
                headers.extend(key.map(|key| ("authorization", format!("Bearer {}", key.reveal()))))
            }
            Self::Anthropic => {
                headers.push(("anthropic-version", ANTHROPIC_VERSION.to_owned()));
                headers.extend(key.map(|key| ("x-api-key", key.reveal().to_owned())));
            }
        }
        headers
    }

    pub fn body(self, model: &str, instructions: &str, text: &str, max_tokens: u32) -> Value {
        let user = json!({ "role": "user", "content": text });
        match self {
            Self::OpenAi => json!({
                "model": model, "max_tokens": max_tokens, "temperature": 0,
                "messages": [{ "role": "system", "content": instructions }, user],
            }),
            Self::Anthropic => json!({
                "model": model, "max_tokens": max_tokens, "temperature": 0,
                "system": instructions, "messages": [user],
            }),
        }
    }

    /// What the model said, without its thinking and its tool calls.
    pub fn text(self, body: &[u8]) -> Result<String, AdvisorError> {
        let reply: Value = serde_json::from_slice(body)
            .map_err(|_| AdvisorError::Reply("is not JSON; check `url` in advisor.toml"))?;
        let content = match self {
            Self::OpenAi => reply.pointer("/choices/0/message").map(|message| message.get("content")),
            Self::Anthropic => reply.get("content").map(Some),
        };
        let said = match content {
            None => return Err(AdvisorError::Reply("holds no message; check `kind` in advisor.toml")),
            Some(Some(Value::String(text))) => text.clone(),
            Some(Some(Value::Array(blocks))) => blocks.iter().filter_map(text_of_block).collect(),
            Some(_) => String::new(),
        };
        match without_asides(&said).trim() {
            "" => Err(AdvisorError::Reply(
                "has no text; use a model that answers without tools or long thought",
            )),
            text => Ok(text.to_owned()),
        }
    }
}

/// A server's own words for a failure, in any of the usual places.
pub fn complaint(body: &[u8]) -> Option<String> {
    let reply: Value = serde_json::from_slice(body).ok()?;
    let places = ["/error/message", "/error", "/message", "/detail"];
    places.iter().find_map(|place| reply.pointer(place)?.as_str()).map(str::to_owned)
}

fn text_of_block(block: &Value) -> Option<&str> {
    block.get("text").filter(|_| block.get("type").is_some_and(|kind| kind == "text"))?.as_str()
}

/// Local servers leave these in the text. A template may open `<think>` itself, and the token limit may
/// leave it open.
fn without_asides(said: &str) -> &str {
    let answer = said.rsplit_once("</think>").map_or(said, |(_, answer)| answer);
    let before = |text, tag| str::split_once(text, tag).map_or(text, |(kept, _)| kept);
    ["<think>", "<tool_call>"].into_iter().fold(answer, before)
}
