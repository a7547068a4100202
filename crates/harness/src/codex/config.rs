//! Codex's `config.toml`.

use std::path::Path;

use toml_edit::{DocumentMut, Item};

use crate::SettingsError;
use crate::settings::{exact_text_of, without_bom};

pub(super) const NAME: &str = "config.toml";
const REQUIREMENTS: &str = "/etc/codex/requirements.toml";

/// The file's text, and its settings.
pub(super) fn read(file: &Path) -> Result<(String, DocumentMut), SettingsError> {
    let text = exact_text_of(file)?;
    let document = without_bom(&text).parse().map_err(|error: toml_edit::TomlError| {
        SettingsError::at(file, without_bom(&text), error.span().unwrap_or_default().start, error.message())
    })?;
    Ok((text, document))
}

/// Which setting keeps Codex from running any of the user's hooks.
pub(super) fn switched_off(user_config: &Path, project: &Path) -> Result<Option<String>, SettingsError> {
    for file in [Path::new(REQUIREMENTS), user_config, &project.join(".codex").join(NAME)] {
        let (_, config) = read(file)?;
        let is_off =
            |name: &&str| config.get("features").and_then(|all| all.get(*name)?.as_bool()) == Some(false);
        let is_managed = config.get("allow_managed_hooks_only").and_then(Item::as_bool) == Some(true);
        let key =
            ["hooks", "codex_hooks"].into_iter().find(is_off).map(|name| format!("features.{name} = false"));
        let managed =
            (is_managed && file == Path::new(REQUIREMENTS)).then(|| "allow_managed_hooks_only".to_owned());
        if let Some(key) = key.or(managed) {
            return Ok(Some(format!("{} sets {key}, so Sayso never runs; remove that key", file.display())));
        }
    }
    Ok(None)
}
