//! What Sayso knows of each agent harness: how it describes a tool call, what it takes for an answer, and where
//! its hooks are set. Each has a module that implements [`Harness`].

mod answer;
pub mod claude_code;
mod codex;
mod copilot;
mod cursor;
mod event;
mod gemini;
mod hooks;
mod opencode;
mod own_rule;
mod payload;
mod processes;
mod settings;
pub mod skills;
mod tools;

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use answer::Answer;
pub use event::{Call, Event, Message, Rewrite};
pub use hooks::{Change, Hooks, Mode, Status};
pub use own_rule::{Deeds, OwnRule};
pub use payload::{EventError, Payload};
pub use settings::SettingsError;
pub use tools::patch;

use self::skills::{Shelf, SkillHabits};

/// The hook's own deadline, which is shorter than the time that `sayso install` gives the harness.
pub const HOOK_SECONDS: u32 = 25;

pub const CLAUDE_CODE: &dyn Harness = &claude_code::ClaudeCode;
pub const CODEX: &dyn Harness = &codex::Codex;

pub const ALL: [&dyn Harness; 6] =
    [CLAUDE_CODE, CODEX, &gemini::Gemini, &opencode::OpenCode, &cursor::Cursor, &copilot::Copilot];

pub fn named(name: &str) -> Option<&'static dyn Harness> {
    ALL.into_iter().find(|harness| harness.name() == name)
}

/// One agent harness. `project` is always the folder whose own settings apply.
pub trait Harness: Sync {
    /// As the verbs spell it.
    fn name(&self) -> &'static str;

    /// As its makers spell it.
    fn title(&self) -> &'static str;

    /// The name of the program that starts it.
    fn program(&self) -> &'static str {
        self.name()
    }

    /// Where it keeps the user's settings.
    fn folder(&self, home: &Path) -> PathBuf;

    fn hooks(&self) -> &dyn Hooks;

    /// The file that `sayso install` changes.
    fn user_file(&self, home: &Path) -> PathBuf;

    /// The other files that may hold the hook.
    fn project_files(&self, project: &Path) -> Vec<PathBuf>;

    /// Why it would not run the hook in `file`, and how to mend that.
    fn switched_off(
        &self,
        _file: &Path,
        _home: &Path,
        _project: &Path,
    ) -> Result<Option<String>, SettingsError> {
        Ok(None)
    }

    /// What else a person should know after an installation.
    fn remark(&self) -> Option<&'static str> {
        None
    }

    /// The harness that really sent `payload`, if that is another one which loads this one's settings.
    fn guest(&self, _payload: &Payload) -> Option<&'static dyn Harness> {
        None
    }

    fn read(&self, payload: Payload, home: &Path) -> Result<Event, EventError>;

    /// The one JSON object to print, if any.
    fn render(&self, answer: Answer) -> Option<Value>;

    /// Whether its agent can type into a running command with no call of the hook.
    fn types_unseen(&self) -> bool {
        false
    }

    /// Why none of its commands is rewritten to go through the door.
    fn bars_rewrites(&self, _home: &Path, _project: &Path) -> Option<String> {
        None
    }

    /// The strictest of its own rules that stops a command. It would test them only on the rewritten one.
    fn own_rule(
        &self,
        _deeds: &Deeds<'_>,
        _home: &Path,
        _project: &Path,
    ) -> Result<Option<OwnRule>, SettingsError> {
        Ok(None)
    }

    fn skills(&self) -> SkillHabits;

    /// Where it finds skills besides its usual places.
    fn other_shelves(&self, _home: &Path) -> Vec<Shelf> {
        Vec::new()
    }

    /// Whether it has settings here, or its program is on the `PATH`.
    fn is_present(&self, home: &Path) -> bool {
        let search_path = env::var_os("PATH").unwrap_or_default();
        self.folder(home).is_dir()
            || env::split_paths(&search_path).any(|folder| folder.join(self.program()).is_file())
    }
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// For a harness that runs commands in the user's shell if that is zsh, and otherwise in bash.
fn users_zsh() -> Option<String> {
    env::var("SHELL").ok().filter(|shell| shell.ends_with("zsh"))
}
