//! Runs Claude Code headless against a scripted model.

mod door;
mod messages;
mod scenarios;
mod service;
mod skills;

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::model::{Call, Model, Told};
use crate::scratch::Scratch;

impl Call {
    fn bash(command: &str) -> Self {
        Self::new("Bash", json!({ "command": command }))
    }

    fn background(command: &str) -> Self {
        Self::new("Bash", json!({ "command": command, "run_in_background": true }))
    }

    fn write(file: &Path, content: &str) -> Self {
        Self::new("Write", json!({ "file_path": file, "content": content }))
    }
}

/// What Claude Code would do by itself with a call that changes something.
#[derive(Clone, Copy)]
pub enum Permissions {
    /// Prompt, which is to refuse when headless.
    Default,
    /// Run it, because the person allowed its tool.
    PreAllowed,
    /// Run it, whatever it is.
    Bypassed,
}

impl Permissions {
    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Default => &["--permission-mode", "manual"],
            Self::PreAllowed => &["--permission-mode", "manual", "--allowedTools", "Bash,Write"],
            Self::Bypassed => &["--permission-mode", "bypassPermissions"],
        }
    }
}

/// One session in the project, in which the model makes `calls`. Gives what it was told of each.
pub fn session<const N: usize>(scratch: &Scratch, permissions: Permissions, calls: &[Call; N]) -> [Told; N] {
    let model = Model::start(messages::MESSAGES, calls);
    model.converse(&mut client(scratch, &model, permissions, "go"))
}

fn client(scratch: &Scratch, model: &Model, permissions: Permissions, prompt: &str) -> Command {
    let mut command = scratch.client("claude-code", "claude");
    command.args(["--print", prompt]).args(permissions.flags());
    command.env("CLAUDE_CODE_TMPDIR", &scratch.temporary).envs([
        ("ANTHROPIC_BASE_URL", model.url.as_str()),
        ("ANTHROPIC_API_KEY", "dummy"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("DISABLE_AUTOUPDATER", "1"),
        ("DISABLE_TELEMETRY", "1"),
    ]);
    command
}
