//! Codex's own `forbidden` and `prompt` rules, which a rewrite would hide a command from.

use std::path::{Path, PathBuf};

use sayso_core::{Decision, path};
use sayso_rules::codex::{Prefix, Rules};

use crate::settings::{files_in, text_of};
use crate::{Deeds, OwnRule, SettingsError};

const SYSTEM_FOLDER: &str = "/etc/codex";
/// Codex tests a script that it cannot split as the call of a shell.
const SHELLS: [&str; 3] = ["bash", "zsh", "sh"];

fn read(user_folder: &Path, project: &Path) -> Result<Vec<(PathBuf, Rules)>, SettingsError> {
    let in_project =
        project.ancestors().map(|folder| folder.join(".codex")).filter(|folder| folder != user_folder);
    let mut all = Vec::new();
    for folder in [SYSTEM_FOLDER.into(), user_folder.to_owned()].into_iter().chain(in_project) {
        for file in files_in(&folder.join("rules"), "rules")? {
            let rules = sayso_rules::codex::read(&text_of(&file)?);
            all.push((file, rules));
        }
    }
    Ok(all)
}

/// A statement that may hold a rule which Sayso could not apply.
pub(super) fn first_unread(user_folder: &Path, project: &Path) -> Option<String> {
    let describe = |(file, rules): &(PathBuf, Rules)| {
        let unread = rules.unread.first()?;
        Some(format!("{}:{} cannot be read, since {}", file.display(), unread.line, unread.why))
    };
    read(user_folder, project)
        .map_or_else(|error| Some(error.to_string()), |all| all.iter().find_map(describe))
}

pub(super) fn strictest(
    deeds: &Deeds<'_>,
    user_folder: &Path,
    project: &Path,
) -> Result<Option<OwnRule>, SettingsError> {
    let all = read(user_folder, project)?;
    let rules = all.iter().flat_map(|(file, rules)| rules.prefixes.iter().map(move |rule| (file, rule)));
    let stopping = rules.filter(|(_, rule)| rule.decision != Decision::Allow && covers(rule, deeds));
    Ok(stopping.max_by_key(|(_, rule)| rule.decision).map(|(file, rule)| OwnRule {
        decision: rule.decision,
        rule: rule.text.clone(),
        file: file.clone(),
    }))
}

fn covers(rule: &Prefix, deeds: &Deeds<'_>) -> bool {
    let by_name = |words: &[String]| {
        let name = words.iter().take(1).map(|program| path::name(program));
        rule.matches(&Vec::from_iter(name.chain(words.iter().skip(1).map(String::as_str))))
    };
    // A rule for the shell as such meets the rewritten command too, so Codex applies that one itself.
    let as_script = |shell: &&str| rule.pattern.len() > 2 && rule.matches(&[shell, "-lc", deeds.command]);
    deeds.programs.iter().any(|words| rule.matches(words) || by_name(words)) || SHELLS.iter().any(as_script)
}
