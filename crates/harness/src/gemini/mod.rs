//! Gemini CLI. It is never told to ask: with nobody there it would hang, and an ask overrides its own denials.

mod health;
mod rules;
mod tools;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::hooks::{Closing, Layout};
use crate::payload::unknown_event;
use crate::skills::{Shelf, SkillHabits};
use crate::tools::made_up_id;
use crate::{Answer, Call, Event, EventError, Harness, Hooks, Payload, Rewrite, SettingsError};

const LAYOUT: Layout = Layout {
    harness: "gemini",
    every_tool: Some(".*"),
    before: &["BeforeTool"],
    after: &["AfterTool"],
    message: "BeforeAgent",
    expansion: None,
    session_start: None,
    session_end: "SessionEnd",
    command_key: "command",
    timeout_key: "timeout",
    units_per_second: 1000,
    closing: Closing::InShell,
    takes_comments: true,
};
const SYSTEM_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/GeminiCli" } else { "/etc/gemini-cli" };

pub(crate) struct Gemini;

impl Harness for Gemini {
    fn name(&self) -> &'static str {
        LAYOUT.harness
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        crate::folder_in("GEMINI_CLI_HOME").as_deref().unwrap_or(home).join(".gemini")
    }

    fn hooks(&self) -> &dyn Hooks {
        &LAYOUT
    }

    fn user_file(&self, home: &Path) -> PathBuf {
        self.folder(home).join("settings.json")
    }

    fn skills(&self) -> SkillHabits {
        SkillHabits {
            places: &[".gemini/skills", ".agents/skills"],
            loads_by_reading: false,
            runs_inline: false,
        }
    }

    fn other_shelves(&self, home: &Path) -> Vec<Shelf> {
        vec![Shelf::plain(self.folder(home).join("extensions"))]
    }

    fn project_files(&self, project: &Path) -> Vec<PathBuf> {
        vec![project.join(".gemini/settings.json")]
    }

    fn switched_off(
        &self,
        file: &Path,
        home: &Path,
        project: &Path,
    ) -> Result<Option<String>, SettingsError> {
        health::switched_off(file, &self.settings_files(home, project), &self.folder(home), project)
    }

    fn remark(&self) -> Option<&'static str> {
        Some("Gemini CLI runs it only in folders that you trust.")
    }

    fn read(&self, mut payload: Payload, _: &Path) -> Result<Event, EventError> {
        let session = payload.optional("session_id")?.map(str::to_owned);
        let session = session.as_deref();
        match payload.required("hook_event_name")? {
            "BeforeTool" => {
                let (input, root) = (payload.take("tool_input")?, payload.cwd()?);
                let id = made_up_id(session, &tools::subject(&input));
                let rewrite = (payload.required("tool_name")? == tools::SHELL)
                    .then(|| Rewrite { input: input.0.clone(), ..Rewrite::default() });
                let mut request = tools::request(payload, input, &root)?;
                request.workspace = vec![root];
                Ok(Call { rewrite, ..Call::unattended(request, session, id) }.into())
            }
            "AfterTool" => {
                let input = payload.take("tool_input").unwrap_or_default();
                Ok(Event::finished_unasked(made_up_id(session, &tools::subject(&input))))
            }
            "BeforeAgent" => Ok(Event::message(session, payload.cwd()?, Vec::new())),
            "SessionEnd" => Ok(Event::session_ended(session)),
            name => unknown_event(name),
        }
    }

    fn render(&self, answer: Answer) -> Option<Value> {
        match answer.objection() {
            Some(reason) => Some(json!({ "decision": "deny", "reason": reason })),
            None => answer.input.map(|input| json!({ "hookSpecificOutput": { "tool_input": input } })),
        }
    }

    fn bars_rewrites(&self, home: &Path, project: &Path) -> Option<String> {
        let folders = [SYSTEM_FOLDER.into(), self.folder(home), project.join(".gemini")];
        rules::first_for_commands(&self.settings_files(home, project), &folders)
            .unwrap_or_else(|error| Some(error.to_string()))
    }
}

impl Gemini {
    /// Each overrides those before it.
    fn settings_files(&self, home: &Path, project: &Path) -> Vec<PathBuf> {
        let system =
            |variable, name| crate::folder_in(variable).unwrap_or(Path::new(SYSTEM_FOLDER).join(name));
        let mut files =
            vec![system("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "system-defaults.json"), self.user_file(home)];
        files.extend(self.project_files(project));
        files.push(system("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "settings.json"));
        files
    }
}
