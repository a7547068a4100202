//! The settings that keep Gemini CLI from running a hook.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::LAYOUT;
use crate::SettingsError;
use crate::hooks::Document;
use crate::settings::values_of;

/// Each of `settings` overrides those before it. `folder` is the user's.
pub(super) fn switched_off(
    hook_file: &Path,
    settings: &[PathBuf],
    folder: &Path,
    project: &Path,
) -> Result<Option<String>, SettingsError> {
    let names = names_of_hook(hook_file)?;
    let (mut off, mut checks_trust) = (None, true);
    for file in settings {
        let values = values_of(file)?;
        let disabled = values.pointer("/hooksConfig/disabled").and_then(Value::as_array);
        if disabled.into_iter().flatten().any(|name| names.contains(name)) {
            return Ok(Some(format!(
                "{} lists the hook in hooksConfig.disabled; take it out",
                file.display()
            )));
        }
        let switch = |pointer| values.pointer(pointer).and_then(Value::as_bool);
        if let Some(is_on) = switch("/hooksConfig/enabled") {
            let cause = "sets hooksConfig.enabled to false, so Sayso never runs; remove that key";
            off = (!is_on).then(|| format!("{} {cause}", file.display()));
        }
        checks_trust = switch("/security/folderTrust/enabled").unwrap_or(checks_trust);
    }
    if off.is_some() || !checks_trust {
        return Ok(off);
    }
    let file =
        crate::folder_in("GEMINI_CLI_TRUSTED_FOLDERS_PATH").unwrap_or(folder.join("trustedFolders.json"));
    let cause = "marks this folder as untrusted, so Gemini CLI runs no hook here; trust it with /permissions";
    Ok(distrusts(&values_of(&file)?, project).then(|| format!("{} {cause}", file.display())))
}

/// What `hooksConfig.disabled` would call Sayso's hook.
fn names_of_hook(file: &Path) -> Result<Vec<Value>, SettingsError> {
    let values = Document::read(file, &LAYOUT)?.values;
    let groups =
        values.get("hooks").and_then(|events| events.get("BeforeTool")?.as_array()).into_iter().flatten();
    let own = groups.flat_map(|group| LAYOUT.hooks_of(group)).filter(|hook| LAYOUT.is_saysos(hook));
    Ok(own.filter_map(|hook| hook.get("name").or(hook.get("command")).cloned()).collect())
}

/// The longest rule that covers the folder decides. With none, Gemini CLI asks when it starts.
fn distrusts(rules: &Value, project: &Path) -> bool {
    let covers = |(folder, level): &(&String, &Value)| {
        let folder = Path::new(folder);
        let folder = folder.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(folder);
        project.starts_with(sayso_engine::resolved(folder))
    };
    let deciding =
        rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(folder, _)| folder.len());
    deciding.is_some_and(|(_, level)| level == "DO_NOT_TRUST")
}
