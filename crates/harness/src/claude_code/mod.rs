//! Claude Code's hooks, the settings that install them, and its own permission rules.

mod answer;
mod event;
mod folders;
mod install;
mod rules;
mod settings;

pub use answer::{answer, answer_rewritten};
pub use event::{Event, EventError, finished_call, read_event, request};
pub use folders::added_folders;
pub use install::{Change, Status, install, status, uninstall};
pub use rules::{Deeds, OwnRule, RuleFlags, RuleSources, ancestor_arguments, own_rule};
pub use settings::SettingsError;

/// Programs that Claude Code's shell defines as functions, which start the file that `PROGRAM_VARIABLE` names.
pub const SHELL_FUNCTIONS: [&str; 3] = ["grep", "find", "rg"];
pub const PROGRAM_VARIABLE: &str = "CLAUDE_CODE_EXECPATH";

/// The hook event that Sayso answers.
const EVENT: &str = "PreToolUse";

/// The hook events that tell Sayso that a call has finished.
const FINISH_EVENTS: [&str; 2] = ["PostToolUse", "PostToolUseFailure"];
