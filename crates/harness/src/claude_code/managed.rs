//! The settings that an administrator gives Claude Code.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::SettingsError;
use crate::settings::{files_in, values_of};

const SWITCHES: [&str; 2] = ["disableAllHooks", "allowManagedHooksOnly"];

pub(super) fn files(managed: &Path, config_dir: &Path) -> Result<Vec<PathBuf>, SettingsError> {
    let mut drop_ins = files_in(&managed.join("managed-settings.d"), "json")?;
    drop_ins.retain(|file| !file.file_name().unwrap_or_default().to_string_lossy().starts_with('.'));
    let fixed = [managed.join("managed-settings.json"), config_dir.join("remote-settings.json")];
    Ok(fixed.into_iter().chain(drop_ins).collect())
}

/// Says which of them keeps a user's hooks from running.
pub(super) fn switched_off(managed: &Path, config_dir: &Path) -> Result<Option<String>, SettingsError> {
    for file in files(managed, config_dir)? {
        let values = values_of(&file)?;
        if let Some(key) = SWITCHES.into_iter().find(|key| values.get(key) == Some(&Value::Bool(true))) {
            return Ok(Some(format!(
                "{} sets {key}, so your hooks never run; ask its administrator",
                file.display()
            )));
        }
    }
    Ok(None)
}
