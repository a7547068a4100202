//! Cursor, from its documentation. It does not always enforce an ask, so it is never given one.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use sayso_core::Request;
use serde_json::{Value, json};

use crate::hooks::{Closing, Layout};
use crate::payload::{absolute, unknown_event};
use crate::skills::SkillHabits;
use crate::tools::{self, Renames};
use crate::{Answer, Call, Event, EventError, Harness, Hooks, Payload, skills};

const LAYOUT: Layout = Layout {
    harness: "cursor",
    every_tool: None,
    // Only the second names an MCP tool's server.
    before: &["preToolUse", "beforeMCPExecution"],
    after: &["postToolUse", "postToolUseFailure"],
    message: "beforeSubmitPrompt",
    expansion: None,
    session_start: None,
    session_end: "sessionEnd",
    command_key: "command",
    timeout_key: "timeout",
    units_per_second: 1,
    closing: Closing::FailClosed,
    takes_comments: true,
};
const PATH: &[&str] = &["file_path", "path"];
const LARGEST_COMPARED: u64 = 8 << 20;

pub(crate) struct Cursor;

impl Harness for Cursor {
    fn name(&self) -> &'static str {
        LAYOUT.harness
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn program(&self) -> &'static str {
        "cursor-agent"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        home.join(".cursor")
    }

    fn hooks(&self) -> &dyn Hooks {
        &LAYOUT
    }

    fn user_file(&self, home: &Path) -> PathBuf {
        self.folder(home).join("hooks.json")
    }

    fn skills(&self) -> SkillHabits {
        SkillHabits {
            places: &[".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"],
            loads_by_reading: true,
            runs_inline: false,
        }
    }

    fn project_files(&self, project: &Path) -> Vec<PathBuf> {
        vec![project.join(".cursor/hooks.json")]
    }

    fn read(&self, mut payload: Payload, _: &Path) -> Result<Event, EventError> {
        let session =
            payload.optional("conversation_id")?.or(payload.optional("session_id")?).map(str::to_owned);
        let session = session.as_deref();
        let id = payload.call_id(session, "tool_use_id")?;
        let name = payload.required("hook_event_name")?.to_owned();
        let mut request = match name.to_ascii_lowercase().as_str() {
            "pretooluse" => {
                let input = payload.take_encoded("tool_input")?;
                tool(payload.required("tool_name")?, input, &folder(&payload)?)?
            }
            "beforemcpexecution" => {
                let input = payload.take_encoded("tool_input")?;
                let server = payload.optional("mcp_server_name")?.unwrap_or("unknown");
                tools::mcp(server, payload.required("tool_name")?, input, &folder(&payload)?)
            }
            "beforeshellexecution" => tools::command(&payload, &folder(&payload)?, None)?,
            "beforereadfile" => tools::renamed("Read", &payload, &[("file_path", PATH)], &folder(&payload)?)?,
            "posttooluse" | "posttoolusefailure" => return Ok(Event::finished_unasked(id)),
            "beforesubmitprompt" | "userpromptsubmit" => {
                let cwd = folder(&payload).unwrap_or_else(|_| "/".to_owned());
                return Ok(Event::message(
                    session,
                    cwd,
                    skills::mentions(payload.optional("prompt")?.unwrap_or_default(), '/'),
                ));
            }
            "sessionend" => return Ok(Event::session_ended(session)),
            _ => return unknown_event(&name),
        };
        request.workspace = payload.texts("workspace_roots").into_iter().map(str::to_owned).collect();
        request.shell = crate::users_zsh();
        Ok(Call::unattended(request, session, id).into())
    }

    /// Silence can block, and an allow skips none of Cursor's own prompts.
    fn render(&self, answer: Answer) -> Option<Value> {
        Some(match answer.objection() {
            Some(reason) => json!({ "permission": "deny", "user_message": reason, "agent_message": reason }),
            None => json!({ "permission": "allow" }),
        })
    }

    fn bars_rewrites(&self, _: &Path, _: &Path) -> Option<String> {
        Some("a rewrite would hide them from Cursor's own rules".to_owned())
    }
}

/// Cursor may leave `cwd` empty.
fn folder(payload: &Payload) -> Result<String, EventError> {
    let named = payload.optional("cwd")?.filter(|cwd| !cwd.is_empty());
    absolute(named.or(payload.texts("workspace_roots").first().copied()).ok_or(EventError::Missing("cwd"))?)
}

fn tool(name: &str, input: Payload, cwd: &str) -> Result<Request, EventError> {
    let renamed = |tool, renames: Renames<'_>| tools::renamed(tool, &input, renames, cwd);
    let (file, content) = (("file_path", PATH), &["content", "contents", "new_string"][..]);
    match name {
        "Shell" | "Bash" => {
            tools::command(&input, cwd, input.optional("working_directory")?.or(input.optional("cwd")?))
        }
        "Read" | "Delete" => renamed(name, &[file]),
        "Write" | "Edit" | "StrReplace" => {
            let mut request = renamed("Write", &[file, ("content", content)])?;
            if input.has("old_string") || keeps_most(&request) {
                "Edit".clone_into(&mut request.tool);
            }
            Ok(request)
        }
        "Grep" => renamed(name, &[("path", PATH), ("pattern", &["pattern"]), ("glob", &["glob"])]),
        "Glob" => renamed(
            name,
            &[("path", &["path", "target_directory"]), ("pattern", &["pattern", "glob_pattern"])],
        ),
        _ => Ok(Request::tool(name, input.0, cwd)),
    }
}

/// Cursor reports an edit as a write of the whole new file. It is an edit if half of the old lines remain.
fn keeps_most(write: &Request) -> bool {
    let field = |name: &str| write.input.as_ref()?.get(name)?.as_str();
    let Some((file, content)) = field("file_path").zip(field("content")) else { return false };
    let file = Path::new(&write.cwd).join(file);
    let is_small = fs::metadata(&file).is_ok_and(|found| found.is_file() && found.len() <= LARGEST_COMPARED);
    let old = is_small.then(|| fs::read_to_string(&file).ok()).flatten().unwrap_or_default();
    let [old, new] = [old.as_str(), content]
        .map(|text| text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<HashSet<_>>());
    !old.is_empty() && old.intersection(&new).count() * 2 >= old.len()
}
