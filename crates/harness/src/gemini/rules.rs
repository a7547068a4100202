//! Finds Gemini CLI's own rules for particular commands. They are regular expressions in ranked tiers, which
//! Sayso does not evaluate: where there is one, no command is rewritten, and Gemini CLI applies it itself.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::SettingsError;
use crate::settings::{files_in, text_of, values_of};

const FLAGS: [&str; 5] = ["--policy", "--admin-policy", "--adminPolicy", "--allowed-tools", "--allowedTools"];
const POLICY_KEYS: [&str; 3] = ["commandPrefix", "commandRegex", "argsPattern"];
const TOOL_LISTS: [&str; 4] = ["core", "allowed", "exclude", "confirmationRequired"];
const SHELL_RULES: [&str; 2] = ["run_shell_command(", "ShellTool("];

/// `folders` may each hold `policies` and `extensions`.
pub(super) fn first_for_commands(
    settings: &[PathBuf],
    folders: &[PathBuf],
) -> Result<Option<String>, SettingsError> {
    let found =
        |source: &dyn std::fmt::Display| Ok(Some(format!("{source} has rules for particular commands")));
    for file in settings {
        if names_commands(&values_of(file)?) {
            return found(&file.display());
        }
    }
    let extensions = folders.iter().filter_map(|folder| fs::read_dir(folder.join("extensions")).ok());
    let extensions = extensions.flatten().flatten().map(|extension| extension.path());
    for folder in folders.iter().cloned().chain(extensions) {
        for file in files_in(&folder.join("policies"), "toml")?
            .into_iter()
            .chain([folder.join("gemini-extension.json")])
        {
            let text = text_of(&file)?;
            if POLICY_KEYS.iter().chain(&SHELL_RULES).any(|key| text.contains(key)) {
                return found(&file.display());
            }
        }
    }
    let words = crate::processes::above().into_iter().flatten();
    let flag =
        words.filter_map(|word| FLAGS.into_iter().find(|flag| word.split('=').next() == Some(flag))).next();
    flag.map_or(Ok(None), |flag| found(&flag))
}

fn names_commands(settings: &Value) -> bool {
    let list = |pointer: &str| settings.pointer(pointer).and_then(Value::as_array).into_iter().flatten();
    let mut tools =
        TOOL_LISTS.iter().flat_map(|name| list(&format!("/tools/{name}"))).filter_map(Value::as_str);
    tools.any(|tool| SHELL_RULES.iter().any(|start| tool.starts_with(start)))
        || list("/policyPaths").chain(list("/adminPolicyPaths")).next().is_some()
}
