//! Runs Claude Code headless against a scripted model.

use std::path::{Path, PathBuf};

use crate::model::{Call, Model, Told};
use crate::scratch::{Scratch, succeed};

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
    let model = Model::start(calls);
    // The limit only ends a hang.
    let mut command = scratch.command("timeout");
    command.args(["--foreground", "--verbose", "--signal=KILL", "5m"]);
    // Claude Code refuses to bypass permissions for root.
    command.args(["unshare", "--map-user=65534", "--map-group=65534"]);
    command.arg(program()).args(["--print", "go"]).args(permissions.flags());
    command.env("CLAUDE_CODE_TMPDIR", &scratch.temporary).envs([
        ("ANTHROPIC_BASE_URL", model.url.as_str()),
        ("ANTHROPIC_API_KEY", "dummy"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("DISABLE_AUTOUPDATER", "1"),
        ("DISABLE_TELEMETRY", "1"),
    ]);
    let printed = succeed(&mut command);
    model.told().try_into().unwrap_or_else(|told| panic!("the session ended early: {told:#?}\n{printed}"))
}

/// The pinned copy, never one from `PATH`.
fn program() -> PathBuf {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let program = repository.join("target/harnesses/claude-code/node_modules/.bin/claude");
    assert!(
        program.is_file(),
        "Claude Code is not at {}. Run `scripts/test`, which installs it.",
        program.display()
    );
    program
}
