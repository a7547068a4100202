//! GitHub Copilot CLI, from its documentation. The Copilot app loads the same hooks and runs a call on an ask,
//! so it is never given one.

use std::path::{Path, PathBuf};

use sayso_core::{Decision, Request};
use serde_json::{Value, json};

use crate::hooks::{Closing, Layout};
use crate::payload::unknown_event;
use crate::settings::first_that_disables_hooks;
use crate::skills::SkillHabits;
use crate::tools::{self, Renames, with_targets};
use crate::{Answer, Call, Event, EventError, Harness, Hooks, Payload, SettingsError, skills};

const LAYOUT: Layout = Layout {
    harness: "copilot",
    every_tool: None,
    before: &["preToolUse"],
    after: &["postToolUse", "postToolUseFailure"],
    message: "userPromptSubmitted",
    expansion: None,
    session_start: None,
    session_end: "sessionEnd",
    command_key: "bash",
    timeout_key: "timeoutSec",
    units_per_second: 1,
    closing: Closing::Always,
    takes_comments: true,
};
const FILE: (&str, &[&str]) = ("file_path", &["path", "file_path"]);
const PATCH_START: &str = "*** Begin Patch";
/// What answers a prompt such as `[y/N]`, and starts no program.
const REPLIES: [&str; 6] = ["", "y", "n", "yes", "no", "q"];
const KEYS: [&str; 5] = ["{up}", "{down}", "{left}", "{right}", "{backspace}"];

pub(crate) struct Copilot;

impl Harness for Copilot {
    fn name(&self) -> &'static str {
        LAYOUT.harness
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        crate::folder_in("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot"))
    }

    fn hooks(&self) -> &dyn Hooks {
        &LAYOUT
    }

    fn user_file(&self, home: &Path) -> PathBuf {
        self.folder(home).join("hooks/sayso.json")
    }

    fn skills(&self) -> SkillHabits {
        SkillHabits {
            places: &[".github/skills", ".claude/skills", ".agents/skills"],
            loads_by_reading: false,
            runs_inline: false,
        }
    }

    fn project_files(&self, project: &Path) -> Vec<PathBuf> {
        vec![project.join(".github/hooks/sayso.json")]
    }

    fn switched_off(
        &self,
        file: &Path,
        home: &Path,
        project: &Path,
    ) -> Result<Option<String>, SettingsError> {
        let own = ["settings.json", "config.json"].map(|name| self.folder(home).join(name));
        let in_project =
            ["settings.json", "settings.local.json"].map(|name| project.join(".github/copilot").join(name));
        first_that_disables_hooks([file.to_owned()].into_iter().chain(own).chain(in_project))
    }

    /// Under Claude Code's event names the fields are in snake case. Its own form names no event.
    fn read(&self, mut payload: Payload, _: &Path) -> Result<Event, EventError> {
        let named = payload.optional("hook_event_name")?.map(str::to_owned);
        let [session, tool, input] = match payload.has("toolName") || payload.has("sessionId") {
            true => ["sessionId", "toolName", "toolArgs"],
            false => ["session_id", "tool_name", "tool_input"],
        };
        let session = payload.optional(session)?.map(str::to_owned);
        let session = session.as_deref();
        let id = tools::made_up_id(session, &payload.0.get(input).map(Value::to_string).unwrap_or_default());
        let name = named.as_deref().unwrap_or_else(|| event_of(&payload));
        match name.to_ascii_lowercase().as_str() {
            "pretooluse" => {
                let (tool, cwd) = (payload.required(tool)?.to_owned(), payload.cwd()?);
                let bare_patch = payload.0.get(input).and_then(Value::as_str).filter(|text| is_patch(text));
                let request = match bare_patch {
                    Some(patch) => tools::patch(patch, &cwd),
                    None => request(&tool, payload.take_encoded(input)?, &cwd)?,
                };
                Ok(Call::unattended(request, session, id).into())
            }
            "posttooluse" | "posttoolusefailure" => Ok(Event::finished_unasked(id)),
            "userpromptsubmitted" | "userpromptsubmit" => Ok(Event::message(
                session,
                payload.cwd()?,
                skills::mentions(payload.optional("prompt")?.unwrap_or_default(), '/'),
            )),
            "sessionend" => Ok(Event::session_ended(session)),
            _ => unknown_event(name),
        }
    }

    fn render(&self, answer: Answer) -> Option<Value> {
        let (decision, reason) = match answer.objection() {
            Some(reason) => (Decision::Deny, reason.to_owned()),
            None => answer.opinion?,
        };
        Some(json!({ "permissionDecision": decision, "permissionDecisionReason": reason }))
    }

    fn bars_rewrites(&self, _: &Path, _: &Path) -> Option<String> {
        Some("a rewrite would hide them from Copilot's own rules".to_owned())
    }
}

fn event_of(payload: &Payload) -> &'static str {
    match () {
        () if payload.has("toolResult") || payload.has("error") => "postToolUse",
        () if payload.has("toolName") || payload.has("toolArgs") => "preToolUse",
        () if payload.has("reason") => "sessionEnd",
        () if payload.has("prompt") && !payload.has("source") => "userPromptSubmitted",
        () if ["source", "stopReason"].iter().any(|field| payload.has(field)) => "other",
        () => "preToolUse",
    }
}

fn is_patch(text: &str) -> bool {
    text.contains(PATCH_START) && !text.trim_start().starts_with('{')
}

/// Each tool has its own name, and Claude Code's.
fn request(tool: &str, input: Payload, cwd: &str) -> Result<Request, EventError> {
    let renamed = |tool, renames: Renames<'_>| tools::renamed(tool, &input, renames, cwd);
    let patch = ["input", "patch"].iter().find_map(|field| input.optional(field).ok()?);
    let is_editor = matches!(tool, "str_replace_editor" | "Edit");
    // One editor tool does the work of three, and says which in `command`.
    let verb = input
        .optional("command")
        .ok()
        .flatten()
        .filter(|verb| is_editor && matches!(*verb, "view" | "create"));
    let in_powershell = |mut request: Request| {
        request.shell = Some("powershell".to_owned());
        request
    };
    match verb.unwrap_or(tool) {
        "bash" | "Bash" => tools::command(&input, cwd, None),
        "powershell" => tools::command(&input, cwd, None).map(in_powershell),
        "write_powershell" if let Some(text) = typed(input.required("input")?) => {
            Ok(in_powershell(Request::bash(text, cwd)))
        }
        "write_bash" => Ok(typed(input.required("input")?)
            .map_or_else(|| Request::tool(tool, input.0.clone(), cwd), |text| Request::bash(text, cwd))),
        "view" | "Read" => renamed("Read", &[FILE]),
        "create" | "Write" => renamed("Write", &[FILE, ("content", &["file_text", "content"])]),
        "apply_patch" | "Edit" if let Some(patch) = patch => Ok(tools::patch(patch, cwd)),
        "edit" | "Edit" | "str_replace" | "str_replace_editor" => renamed(
            "Edit",
            &[FILE, ("old_string", &["old_str", "old_string"]), ("new_string", &["new_str", "new_string"])],
        ),
        "grep" | "rg" | "Grep" | "glob" | "Glob" => {
            let name = if tool.eq_ignore_ascii_case("glob") { "Glob" } else { "Grep" };
            let request = renamed(name, &[("pattern", &["pattern"]), ("glob", &["glob"])])?;
            Ok(with_targets(request, "path", &[input.texts("path"), input.texts("paths")].concat()))
        }
        "web_fetch" | "WebFetch" => renamed("WebFetch", &[("url", &["url"])]),
        _ => Ok(Request::tool(tool, input.0, cwd)),
    }
}

/// Text typed into a running program, which may be a shell. `None` for a plain reply.
fn typed(input: &str) -> Option<String> {
    let text = input.replace("{enter}", "\n");
    let reply = KEYS.iter().fold(text.to_lowercase(), |text, key| text.replace(key, ""));
    (!REPLIES.contains(&reply.trim())).then_some(text)
}
