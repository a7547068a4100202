//! The variables that Sayso sets or takes away when it starts a command, in the twin and at the door.

use sayso_core::policy::Policy;

/// Variables that spare a skill writes which nobody meant. Python's byte code would even change its hash.
pub const UNDER_SKILLS: [(&str, &str); 2] = [("PYTHONDONTWRITEBYTECODE", "1"), ("GIT_OPTIONAL_LOCKS", "0")];

pub fn settings_under(policy: &Policy) -> impl Iterator<Item = (&'static str, &'static str)> {
    UNDER_SKILLS.into_iter().filter(|_| policy.has_skills())
}

/// Npm looks for its own updates on every run, which would pass for a host that the command needs.
pub const NO_UPDATE_CHECK: (&str, &str) = ("npm_config_update_notifier", "false");

pub fn names_proxy(variable: &str) -> bool {
    variable.to_uppercase().ends_with("_PROXY")
}
