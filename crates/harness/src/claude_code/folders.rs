//! The folders that a person added to the workspace in Claude Code.

use std::path::Path;

use sayso_core::path;
use serde_json::Value;

use crate::settings::{text_of, without_bom};

/// The absolute folders in `permissions.additionalDirectories` of the user's and the project's local settings.
///
/// The committed `.claude/settings.json` is not read: a repository may not widen its own workspace.
pub fn added_folders(home: &Path, config_dir: &Path, project: &Path) -> Vec<String> {
    let files = [config_dir.join("settings.json"), project.join(".claude/settings.local.json")];
    let mut folders = Vec::new();
    for listed in files.iter().filter_map(|file| listed_in(file)).flatten() {
        let folder = listed.as_str().and_then(|folder| absolute(folder, home, project));
        folders.extend(folder.filter(|folder| !folders.contains(folder)));
    }
    folders
}

fn listed_in(file: &Path) -> Option<Vec<Value>> {
    let text = text_of(file).ok()?;
    if !text.contains("additionalDirectories") {
        return None;
    }
    let settings: Value = serde_json::from_str(without_bom(&text)).ok()?;
    settings.pointer("/permissions/additionalDirectories")?.as_array().cloned()
}

/// Resolves `..` by name alone, without following links.
fn absolute(folder: &str, home: &Path, project: &Path) -> Option<String> {
    let joined = match Path::new(folder).strip_prefix("~") {
        Ok(under_home) => home.join(under_home),
        Err(_) => project.join(folder),
    };
    let joined = joined.to_str().filter(|joined| joined.starts_with('/') && !folder.is_empty())?;
    Some(path::absolute("/", joined))
}
