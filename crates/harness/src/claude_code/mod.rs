//! Claude Code's `PreToolUse` hook, and the settings that install it.

mod answer;
mod event;
mod folders;
mod install;
mod settings;

pub use answer::answer;
pub use event::{Event, EventError, read_event};
pub use folders::added_folders;
pub use install::{Change, Status, install, status, uninstall};
pub use settings::SettingsError;

/// The hook event that Sayso answers.
const EVENT: &str = "PreToolUse";
