//! Codex's lines: `{type, payload}`, or in its first releases a bare item.
//!
//! A call is written when the model makes it and again when it completes. Those that a script made, in code
//! mode, are written only when they complete.

mod completed;
mod request;

use std::collections::HashSet;

use serde_json::Value;

use crate::call::{Call, text};
use crate::transcript::Cause;

pub const MARKS: [&str; 7] = [
    r#"_call""#,
    r#""session_meta""#,
    r#""turn_context""#,
    r#""CommandExecution""#,
    r#""FileChange""#,
    r#""McpToolCall""#,
    "<cwd>",
];

#[derive(Default)]
pub struct Session {
    id: Option<String>,
    /// The session that this one was forked from, or else itself.
    family: Option<String>,
    began_in: Option<String>,
    cwd: Option<String>,
    /// The ids of the calls that have not completed.
    made: HashSet<String>,
}

impl Session {
    pub fn read(&mut self, record: &Value) -> Result<Option<Call>, Cause> {
        let payload = record.get("payload").unwrap_or(record);
        let cwd = self.cwd.as_deref().unwrap_or_default();
        let (id, request) = match text(record, "type").unwrap_or_default() {
            "event_msg" => {
                let is_completion = text(payload, "type") == Some("item_completed");
                let Some(item) = payload.get("item").filter(|_| is_completion) else { return Ok(None) };
                let id = text(item, "id");
                if id.is_some_and(|id| self.made.remove(id)) {
                    return Ok(None);
                }
                (id, completed::request(item, cwd)?)
            }
            kind @ ("session_meta" | "turn_context" | "message") => {
                self.follow(kind, payload);
                return Ok(None);
            }
            _ => {
                let id = text(payload, "call_id").or(text(payload, "id"));
                self.made.extend(id.map(str::to_owned));
                (id, request::made(payload, cwd)?)
            }
        };
        let Some(mut request) = request else { return Ok(None) };
        if !request.cwd.starts_with('/') {
            return Err(Cause::Lacks("cwd"));
        }
        request.session.clone_from(&self.id);
        request.workspace = vec![self.began_in.get_or_insert_with(|| request.cwd.clone()).clone()];
        Ok(Some(Call::new(request, record, self.family.as_deref().zip(id))))
    }

    fn follow(&mut self, kind: &str, payload: &Value) {
        // A fork's file holds its own description first, and then its ancestors'.
        if kind == "session_meta" {
            let id = text(payload, "session_id").or(text(payload, "id"));
            self.id = self.id.take().or(id.map(str::to_owned));
            self.family = text(payload, "forked_from_id").or(text(payload, "id")).map(str::to_owned);
        }
        if let Some(cwd) = text(payload, "cwd").or_else(|| told_folder(payload)) {
            self.began_in.get_or_insert_with(|| cwd.to_owned());
            self.cwd = Some(cwd.to_owned());
        }
    }
}

/// The first releases name the folder only in a message to the model.
fn told_folder(message: &Value) -> Option<&str> {
    let context = message.pointer("/content/0/text")?.as_str()?.strip_prefix("<environment_context>")?;
    Some(context.split_once("<cwd>")?.1.split_once("</cwd>")?.0)
}
