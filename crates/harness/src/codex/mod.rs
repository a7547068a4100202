//! Codex. Its hooks look like Claude Code's, but it runs the command on any answer that it does not expect.

mod config;
mod rules;
mod sandbox;
mod trust;

use std::fs;
use std::path::{Path, PathBuf};

use sayso_core::{Decision, Request};
use serde_json::{Value, json};

use crate::hooks::Layout;
use crate::payload::unknown_event;
use crate::skills::{Shelf, SkillHabits};
use crate::{
    Answer, CLAUDE_CODE, Call, Deeds, Event, EventError, Harness, Hooks, OwnRule, Payload, Rewrite,
    SettingsError, claude_code, skills, tools,
};

const LAYOUT: Layout = Layout {
    harness: "codex",
    after: &["PostToolUse"],
    expansion: None,
    session_start: Some("SessionStart"),
    ..claude_code::LAYOUT
};

pub(crate) struct Codex;

impl Harness for Codex {
    fn name(&self) -> &'static str {
        LAYOUT.harness
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        // Codex resolves this path, and a hook's trust is recorded under the result.
        let named = crate::folder_in("CODEX_HOME").map(|folder| fs::canonicalize(&folder).unwrap_or(folder));
        named.unwrap_or_else(|| home.join(".codex"))
    }

    fn hooks(&self) -> &dyn Hooks {
        &trust::TrustedHooks
    }

    fn user_file(&self, home: &Path) -> PathBuf {
        self.folder(home).join("hooks.json")
    }

    fn skills(&self) -> SkillHabits {
        SkillHabits {
            places: &[".agents/skills", ".codex/skills"],
            loads_by_reading: true,
            runs_inline: false,
        }
    }

    fn other_shelves(&self, home: &Path) -> Vec<Shelf> {
        vec![Shelf::plain("/etc/codex/skills"), Shelf::plain(self.folder(home).join("plugins"))]
    }

    fn project_files(&self, project: &Path) -> Vec<PathBuf> {
        vec![project.join(".codex/hooks.json")]
    }

    fn switched_off(
        &self,
        file: &Path,
        home: &Path,
        project: &Path,
    ) -> Result<Option<String>, SettingsError> {
        let user_config = self.folder(home).join(config::NAME);
        match config::switched_off(&user_config, project)? {
            None => trust::why_skipped(file, &user_config),
            cause => Ok(cause),
        }
    }

    fn remark(&self) -> Option<&'static str> {
        Some("It is marked as trusted in Codex's config.toml, since Codex would otherwise skip it.")
    }

    fn read(&self, payload: Payload, _: &Path) -> Result<Event, EventError> {
        let session = payload.optional("session_id")?;
        match payload.required("hook_event_name")? {
            "PreToolUse" => call(payload).map(Event::from),
            "PostToolUse" => Ok(Event::finished_unasked(payload.call_id(session, "tool_use_id")?)),
            // A call's `cwd` is wherever the agent asked to run it, so only this event shows the workspace.
            "SessionStart" => Ok(Event::SessionBegan {
                session: payload.required("session_id")?.to_owned(),
                cwd: payload.cwd()?,
            }),
            "UserPromptSubmit" => Ok(Event::message(
                session,
                payload.cwd()?,
                skills::mentions(payload.optional("prompt")?.unwrap_or_default(), '$'),
            )),
            "SessionEnd" => Ok(Event::session_ended(session)),
            name => unknown_event(name),
        }
    }

    /// Codex takes a deny with a reason, or an allow with a rewrite, and no other key.
    fn render(&self, answer: Answer) -> Option<Value> {
        let Some(reason) = answer.objection() else {
            let output = json!({
                "hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": answer.input?,
            });
            return Some(json!({ "hookSpecificOutput": output }));
        };
        CLAUDE_CODE.render(Answer { opinion: Some((Decision::Deny, reason.to_owned())), ..Answer::default() })
    }

    fn types_unseen(&self) -> bool {
        true
    }

    fn bars_rewrites(&self, home: &Path, project: &Path) -> Option<String> {
        rules::first_unread(&self.folder(home), project)
    }

    fn own_rule(
        &self,
        deeds: &Deeds<'_>,
        home: &Path,
        project: &Path,
    ) -> Result<Option<OwnRule>, SettingsError> {
        rules::strictest(deeds, &self.folder(home), project)
    }
}

fn call(mut payload: Payload) -> Result<Call, EventError> {
    if payload.is_set("tool_target_is_remote") {
        return Err(EventError::Unclear("the call is for another machine, whose files Sayso cannot see"));
    }
    let (input, cwd) = (payload.take("tool_input")?, payload.cwd()?);
    let (request, rewrite) = match payload.required("tool_name")? {
        "Bash" => {
            let mut request = tools::command(&input, &cwd, None)?;
            request.shell = crate::users_zsh();
            let has_door =
                payload.optional("transcript_path")?.is_some_and(|file| sandbox::is_off(file.as_ref()));
            (request, has_door.then(Rewrite::default))
        }
        "apply_patch" => (tools::patch(input.required("command")?, &cwd), None),
        "view_image" => (tools::renamed("Read", &input, &[("file_path", &["path"])], &cwd)?, None),
        tool => (Request::tool(tool, input.0, cwd), None),
    };
    let session = payload.optional("session_id")?;
    Ok(Call { rewrite, ..Call::unattended(request, session, payload.call_id(session, "tool_use_id")?) })
}
