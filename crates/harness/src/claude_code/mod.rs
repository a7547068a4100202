//! Claude Code's hooks, the settings that install them, and its own permission rules.

mod answer;
mod event;
mod folders;
mod install;
mod rules;
mod settings;

pub use answer::{answer, answer_rewritten};
pub use event::{Event, EventError, finished_call, read_event};
pub use folders::added_folders;
pub use install::{Change, Status, install, status, uninstall};
pub use rules::{Deeds, OwnRule, RuleFlags, RuleSources, ancestor_arguments, own_rule};
pub use settings::SettingsError;

/// The hook event that Sayso answers.
const EVENT: &str = "PreToolUse";

/// The hook events that tell Sayso that a call has finished.
const FINISH_EVENTS: [&str; 2] = ["PostToolUse", "PostToolUseFailure"];
