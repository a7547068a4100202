//! The plugin's file, which is wholly Sayso's.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::hooks::program_text;
use crate::settings::{exact_text_of, replace, without_bom};
use crate::{Change, Hooks, Mode, SettingsError, Status};

const SOURCE: &str = include_str!("plugin.js");
/// Starts the one line that differs between installations.
const INSTALLED: &str = "const SAYSO = ";

pub(super) struct Plugin;

#[derive(Serialize, Deserialize)]
struct Installed {
    program: String,
    watch: bool,
}

impl Installed {
    fn in_text(text: &str) -> Option<Self> {
        let line = text.lines().find_map(|line| line.strip_prefix(INSTALLED))?;
        serde_json::from_str(line.trim_end().trim_end_matches(';')).ok()
    }

    /// JSON is JavaScript, so the path stays text.
    fn plugin(&self) -> String {
        let own = format!("{INSTALLED}{};", serde_json::to_string(self).unwrap_or_default());
        SOURCE
            .lines()
            .flat_map(|line| [if line.starts_with(INSTALLED) { &own } else { line }, "\n"])
            .collect()
    }
}

/// The file's text, unless it is someone else's.
fn read(file: &Path) -> Result<Option<String>, SettingsError> {
    let text = without_bom(&exact_text_of(file)?).replace("\r\n", "\n");
    Ok((text.trim().is_empty() || text.contains(INSTALLED)).then_some(text))
}

pub(super) fn is_altered(file: &Path) -> Result<bool, SettingsError> {
    let text = read(file)?.unwrap_or_default();
    Ok(Installed::in_text(&text).is_none_or(|installed| installed.plugin() != text))
}

impl Hooks for Plugin {
    fn install(&self, file: &Path, program: &Path, mode: Mode) -> Result<Change, SettingsError> {
        let old = read(file)?.ok_or_else(|| {
            SettingsError::at(file, "", 0, "this is not Sayso's plugin, and needs another name")
        })?;
        let new =
            Installed { program: program_text(program)?.to_owned(), watch: mode == Mode::Watch }.plugin();
        if old == new {
            return Ok(Change::Unchanged);
        }
        replace(file, &new)?;
        Ok(if old.contains(INSTALLED) { Change::Updated } else { Change::Added })
    }

    fn uninstall(&self, file: &Path) -> Result<Change, SettingsError> {
        match read(file)?.is_some_and(|text| text.contains(INSTALLED)) {
            true => fs::remove_file(file).map(|()| Change::Removed).map_err(SettingsError::io(file)),
            false => Ok(Change::Unchanged),
        }
    }

    fn status(&self, file: &Path) -> Result<Option<Status>, SettingsError> {
        let text = read(file)?.unwrap_or_default();
        let Some(start) = text.find(INSTALLED) else { return Ok(None) };
        let installed = Installed::in_text(&text).ok_or_else(|| {
            SettingsError::at(file, &text, start, "this line is not as `sayso install` wrote it")
        })?;
        Ok(Some(Status {
            program: installed.program.into(),
            mode: if installed.watch { Mode::Watch } else { Mode::Enforce },
            blocks_on_failure: true,
            covers_every_tool: true,
            sees_endings: true,
        }))
    }
}
