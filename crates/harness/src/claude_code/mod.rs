//! Claude Code's hooks, the settings that install them, and its own permission rules.

mod event;
mod folders;
mod managed;
mod plugins;
mod rules;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

pub use event::{call, event_alone, request};
pub use folders::added_folders;
pub use rules::{RuleFlags, RuleSources};

use crate::hooks::{Closing, Layout};
pub use crate::processes::ancestor_arguments;
use crate::settings::first_that_disables_hooks;
use crate::skills::{Shelf, SkillHabits};
use crate::{Answer, Deeds, Event, EventError, Harness, Hooks, OwnRule, Payload, SettingsError};

pub(crate) const LAYOUT: Layout = Layout {
    harness: "claude-code",
    every_tool: Some("*"),
    before: &["PreToolUse"],
    after: &["PostToolUse", "PostToolUseFailure"],
    message: "UserPromptSubmit",
    expansion: Some("UserPromptExpansion"),
    session_start: None,
    session_end: "SessionEnd",
    command_key: "command",
    timeout_key: "timeout",
    units_per_second: 1,
    closing: Closing::OnFailure,
    takes_comments: false,
};

/// Holds the administrator's settings and skills.
const MANAGED_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };

pub(crate) struct ClaudeCode;

impl Harness for ClaudeCode {
    fn name(&self) -> &'static str {
        LAYOUT.harness
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn program(&self) -> &'static str {
        "claude"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        crate::folder_in("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
    }

    fn hooks(&self) -> &dyn Hooks {
        &LAYOUT
    }

    fn user_file(&self, home: &Path) -> PathBuf {
        self.folder(home).join("settings.json")
    }

    fn skills(&self) -> SkillHabits {
        SkillHabits { places: &[".claude/skills"], loads_by_reading: false, runs_inline: true }
    }

    fn other_shelves(&self, home: &Path) -> Vec<Shelf> {
        plugins::shelves(&self.folder(home))
    }

    fn project_files(&self, project: &Path) -> Vec<PathBuf> {
        vec![project.join(".claude/settings.json"), project.join(".claude/settings.local.json")]
    }

    fn switched_off(&self, _: &Path, home: &Path, project: &Path) -> Result<Option<String>, SettingsError> {
        let own =
            first_that_disables_hooks([self.user_file(home)].into_iter().chain(self.project_files(project)))?;
        Ok(managed::switched_off(Path::new(MANAGED_FOLDER), &self.folder(home))?.or(own))
    }

    fn guest(&self, payload: &Payload) -> Option<&'static dyn Harness> {
        let is_own = payload.has("transcript_path") || payload.has("permission_mode");
        match () {
            () if payload.has("cursor_version") => Some(&crate::cursor::Cursor),
            () if payload.has("timestamp") && !is_own => Some(&crate::copilot::Copilot),
            () => None,
        }
    }

    fn read(&self, payload: Payload, home: &Path) -> Result<Event, EventError> {
        event::read(payload, home, &self.folder(home))
    }

    fn render(&self, answer: Answer) -> Option<Value> {
        if answer.is_for_prompt {
            return answer.objection().map(|reason| json!({ "decision": "block", "reason": reason }));
        }
        let mut output = Map::new();
        if let Some((decision, reason)) = answer.opinion {
            output.insert("permissionDecision".into(), decision.as_str().into());
            output.insert("permissionDecisionReason".into(), reason.into());
        }
        output.extend(answer.input.map(|input| ("updatedInput".into(), input.into())));
        (!output.is_empty()).then(|| {
            output.shift_insert(0, "hookEventName".into(), "PreToolUse".into());
            json!({ "hookSpecificOutput": output })
        })
    }

    fn own_rule(
        &self,
        deeds: &Deeds<'_>,
        home: &Path,
        project: &Path,
    ) -> Result<Option<OwnRule>, SettingsError> {
        rules::own_rule(home, &self.folder(home), project, deeds)
    }
}
