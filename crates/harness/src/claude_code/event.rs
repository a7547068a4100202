//! What Claude Code writes to a hook's standard input.

use std::path::Path;

use sayso_core::Request;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{EVENT, FINISH_EVENTS};

/// A tool call that waits for an answer.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// What the agent wants to do.
    pub request: Request,
    /// Whether Claude Code is only planning.
    pub plan_mode: bool,
    /// The call's `tool_use_id`, which [`finished_call`] gives again when it has run.
    pub call: Option<String>,
    /// The whole `tool_input` of a command. Other tools keep theirs in the request.
    pub input: Map<String, Value>,
    /// Whether an answer can put another command in this one's place.
    pub can_rewrite: bool,
}

impl Event {
    /// Whether the agent asks to run the command outside any sandbox.
    pub fn wants_unconfined(&self) -> bool {
        self.input.get("dangerouslyDisableSandbox") == Some(&Value::Bool(true))
    }
}

/// Why the hook's input could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EventError {
    /// Not JSON, or not an object.
    #[error("the hook's input is not a JSON object: {0}")]
    Json(serde_json::Error),
    /// A field that is needed is absent.
    #[error("the hook's input has no `{0}`")]
    Missing(&'static str),
    /// A field holds something else than it should.
    #[error("`{field}` in the hook's input is not {expected}")]
    Invalid { field: &'static str, expected: &'static str },
}

type Fields = Map<String, Value>;

/// Reads a hook's input. `None` for any event but `PreToolUse`. `project_dir` is `CLAUDE_PROJECT_DIR`.
pub fn read_event(json: &[u8], project_dir: Option<&str>) -> Result<Option<Event>, EventError> {
    let mut fields: Fields = serde_json::from_slice(json).map_err(EventError::Json)?;
    // Cursor runs Claude Code's hooks too, and spells the event `preToolUse`.
    if !required(&fields, "hook_event_name")?.eq_ignore_ascii_case(EVENT) {
        return Ok(None);
    }
    let is_cursor = fields.contains_key("cursor_version");
    let input = match fields.swap_remove("tool_input") {
        Some(Value::Object(input)) => input,
        Some(_) => return Err(EventError::Invalid { field: "tool_input", expected: "an object" }),
        None => return Err(EventError::Missing("tool_input")),
    };
    let (tool, cwd) = match required(&fields, "tool_name")? {
        "Shell" if is_cursor => ("Bash", cursor_folder(&fields, optional(&input, "working_directory")?)?),
        tool if is_cursor => (tool, cursor_folder(&fields, None)?),
        tool => (tool, required(&fields, "cwd")?.to_owned()),
    };
    if !Path::new(&cwd).is_absolute() {
        return Err(EventError::Invalid { field: "cwd", expected: "an absolute path" });
    }

    let (mut request, input) = request(tool, input, cwd)?;
    request.session =
        optional(&fields, "session_id")?.or(optional(&fields, "conversation_id")?).map(str::to_owned);
    request.workspace = Vec::from_iter(project_dir.filter(|dir| !dir.is_empty()).map(str::to_owned));
    // Cursor lets an ask through without asking.
    request.can_ask = is_cursor.then_some(false);
    Ok(Some(Event {
        plan_mode: optional(&fields, "permission_mode")? == Some("plan"),
        call: optional(&fields, "tool_use_id")?.map(str::to_owned),
        can_rewrite: request.command.is_some() && !is_cursor,
        input,
        request,
    }))
}

/// The `tool_use_id` of the call whose end a hook's input reports. `None` for any other input.
pub fn finished_call(json: &[u8]) -> Option<String> {
    // The tool's output is skipped: it may be large, or cut in the middle of a character.
    #[derive(Deserialize)]
    struct Finished {
        hook_event_name: String,
        tool_use_id: String,
    }
    let event: Finished = serde_json::from_slice(json).ok()?;
    let is_finish = FINISH_EVENTS.iter().any(|name| name.eq_ignore_ascii_case(&event.hook_event_name));
    is_finish.then_some(event.tool_use_id)
}

/// The request, and the input if the request does not hold it.
pub fn request(tool: &str, input: Fields, cwd: String) -> Result<(Request, Fields), EventError> {
    let command = match tool {
        "Bash" => Some(required(&input, "command")?),
        "Monitor" => optional(&input, "command")?,
        _ => None,
    };
    let Some(command) = command else { return Ok((Request::tool(tool, input, cwd), Fields::new())) };
    let mut request = Request::bash(command, cwd);
    request.tool = tool.to_owned();
    // Intent never changes a verdict, so a malformed one is dropped and not refused.
    request.intent = input.get("description").and_then(Value::as_str).map(str::to_owned);
    Ok((request, input))
}

/// Cursor may leave `cwd` empty, and a shell call may name a folder of its own.
fn cursor_folder(fields: &Fields, working_directory: Option<&str>) -> Result<String, EventError> {
    let first_root = || fields.get("workspace_roots")?.get(0)?.as_str();
    let base = optional(fields, "cwd")?.filter(|cwd| !cwd.is_empty()).or_else(first_root).unwrap_or_default();
    Ok(match working_directory {
        None | Some("") => base.to_owned(),
        Some(folder) => Path::new(base).join(folder).to_string_lossy().into_owned(),
    })
}

fn required<'a>(fields: &'a Fields, field: &'static str) -> Result<&'a str, EventError> {
    optional(fields, field)?.ok_or(EventError::Missing(field))
}

fn optional<'a>(fields: &'a Fields, field: &'static str) -> Result<Option<&'a str>, EventError> {
    match fields.get(field) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => Ok(Some(text)),
        Some(_) => Err(EventError::Invalid { field, expected: "a string" }),
    }
}
