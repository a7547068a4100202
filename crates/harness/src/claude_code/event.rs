//! What Claude Code writes to a hook's standard input.

use std::cell::LazyCell;
use std::env;
use std::path::Path;

use sayso_core::Request;
use sayso_engine::resolved;
use serde_json::{Map, Value};

use super::{LAYOUT, added_folders};
use crate::payload::unknown_event;
use crate::{Call, Event, EventError, Message, Payload, Rewrite, tools};

/// Programs that Claude Code's shell defines as functions, and the variable that names the file which they start.
const SHELL_FUNCTIONS: (&[&str], &str) = (&["grep", "find", "rg"], "CLAUDE_CODE_EXECPATH");

const NOTIFICATION: &str = "<task-notification>";

type Fields = Map<String, Value>;

pub(super) fn read(payload: Payload, home: &Path, config_dir: &Path) -> Result<Event, EventError> {
    let mut event = event_alone(payload)?;
    if let Event::Call(call) | Event::Expansion { call, .. } = &mut event {
        (call.request.workspace, call.request.shell) = (workspace(home, config_dir), shell());
    }
    Ok(event)
}

/// What the payload says, with nothing from this machine's settings or variables.
pub fn event_alone(payload: Payload) -> Result<Event, EventError> {
    let is_any = |names: &[&str], name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    match payload.required("hook_event_name")? {
        name if is_any(LAYOUT.before, name) => Ok(call(payload)?.into()),
        // Neither event follows a call that was refused.
        name if is_any(LAYOUT.after, name) => Ok(payload
            .optional("tool_use_id")?
            .map_or(Event::Other, |call| Event::Finished { call: call.to_owned(), has_run: true })),
        // A background task's end arrives as a message too, and a skill can start one.
        "UserPromptSubmit"
            if payload
                .optional("prompt")?
                .is_some_and(|prompt| prompt.trim_start().starts_with(NOTIFICATION)) =>
        {
            Ok(Event::Other)
        }
        "UserPromptSubmit" => Ok(Event::Message(Message {
            session: payload.required("session_id")?.to_owned(),
            id: payload.optional("prompt_id")?.map(str::to_owned),
            cwd: payload.cwd()?,
            mentions: Vec::new(),
        })),
        "UserPromptExpansion" => {
            let call = expansion(&payload)?;
            Ok(Event::Expansion {
                call: call.into(),
                message: payload.optional("prompt_id")?.map(str::to_owned),
            })
        }
        "SessionEnd" => Ok(Event::session_ended(payload.optional("session_id")?)),
        name => unknown_event(name),
    }
}

/// The request for a call of `tool`, and the input if the request does not hold it.
pub fn request(tool: &str, input: Fields, cwd: String) -> Result<(Request, Fields), EventError> {
    let input = Payload(input);
    if !(tool == "Bash" || tool == "Monitor" && input.optional("command")?.is_some()) {
        return Ok((Request::tool(tool, input.0, cwd), Fields::new()));
    }
    let mut request = tools::command(&input, &cwd, None)?;
    tool.clone_into(&mut request.tool);
    Ok((request, input.0))
}

/// The tool call in an event before or after it.
pub fn call(mut payload: Payload) -> Result<Call, EventError> {
    let input = payload.take("tool_input")?;
    let wants_unconfined = input.is_set("dangerouslyDisableSandbox");
    let (mut request, input) = request(payload.required("tool_name")?, input.0, payload.cwd()?)?;
    let rewrite = Rewrite { input, has_shell: true, wants_unconfined, functions: SHELL_FUNCTIONS };
    let rewrite = request.command.is_some().then_some(rewrite);
    request.session = payload.optional("session_id")?.map(str::to_owned);

    Ok(Call {
        request,
        id: payload.optional("tool_use_id")?.map(str::to_owned),
        is_planning: payload.optional("permission_mode")? == Some("plan"),
        rewrite,
    })
}

/// As the call with which the agent would load the same skill. The event can only be blocked, not put to a person.
fn expansion(payload: &Payload) -> Result<Call, EventError> {
    let request = tools::renamed(
        "Skill",
        payload,
        &[("skill", &["command_name"]), ("args", &["command_args"])],
        &payload.cwd()?,
    )?;

    Ok(Call::unattended(request, payload.optional("session_id")?, None))
}

fn shell() -> Option<String> {
    match env::var("CLAUDE_CODE_SHELL") {
        Ok(shell) => shell.ends_with("zsh").then_some(shell),
        Err(_) => crate::users_zsh(),
    }
}

fn workspace(home: &Path, config_dir: &Path) -> Vec<String> {
    let Some(project) = env::var("CLAUDE_PROJECT_DIR").ok().filter(|folder| folder.starts_with('/')) else {
        return Vec::new();
    };
    let mut folders = added_folders(home, config_dir, Path::new(&project));
    // A repository can commit its "local" settings, so they never open the home folder's hidden ones.
    let hidden = LazyCell::new(|| format!("{}/.", resolved(home)));
    folders.retain(|folder| !resolved(Path::new(folder)).starts_with(&*hidden));
    folders.insert(0, project);
    folders
}
