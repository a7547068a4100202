//! Reading and rewriting a settings file that belongs to the person.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value};

/// Why a settings file was left as it is.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// The system refused.
    #[error("{}: {cause}", file.display())]
    Io { file: PathBuf, cause: io::Error },
    /// The file is not JSON, or its `hooks` are not in Claude Code's shape.
    #[error("{}:{}: {cause}; mend the file and try again", file.display(), cause.line())]
    Invalid { file: PathBuf, cause: serde_json::Error },
    /// The program cannot be named in a hook.
    #[error("{} cannot be installed as the hook: {cause}", program.display())]
    Program { program: PathBuf, cause: &'static str },
}

pub(super) struct Settings {
    pub values: Map<String, Value>,
    file: PathBuf,
    /// As read, for its indentation and line endings.
    text: String,
}

impl Settings {
    /// An absent or blank file holds no settings.
    pub fn read(file: &Path) -> Result<Self, SettingsError> {
        let text = match fs::read_to_string(file) {
            Ok(text) => text,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
            Err(cause) => return Err(SettingsError::Io { file: file.to_owned(), cause }),
        };
        let json = Some(without_bom(&text)).filter(|json| !json.trim().is_empty()).unwrap_or("{}");
        let values = serde_json::from_str::<Shape>(json)
            .and_then(|_| serde_json::from_str(json))
            .map_err(|cause| SettingsError::Invalid { file: file.to_owned(), cause })?;
        Ok(Self { values, file: file.to_owned(), text })
    }

    pub fn write(&self) -> Result<(), SettingsError> {
        self.render()
            .and_then(|text| replace(&link_target(&self.file), &text))
            .map_err(|cause| SettingsError::Io { file: self.file.clone(), cause })
    }

    fn render(&self) -> io::Result<String> {
        let indent = self.text.lines().find_map(|line| {
            line.strip_suffix(line.trim_start_matches([' ', '\t'])).filter(|indent| !indent.is_empty())
        });
        let formatter = PrettyFormatter::with_indent(indent.unwrap_or("  ").as_bytes());
        let mut json = Vec::new();
        self.values.serialize(&mut Serializer::with_formatter(&mut json, formatter))?;
        let text = String::from_utf8_lossy(&json) + "\n";
        Ok(if self.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into_owned() })
    }
}

pub(super) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The file behind any links, even one that does not exist yet. Reading has already refused a loop.
fn link_target(file: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(file.to_owned()), follow).take(64).last().unwrap_or_default()
}

/// Claude Code rereads its settings while it runs, so it must never see half a file.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(file) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}

/// The part of the file that Sayso edits. It is parsed only for errors that carry a line.
/// Each `flatten` stops serde from taking an array for the object.
#[derive(Deserialize)]
#[serde(expecting = "an object of settings")]
struct Shape {
    #[serde(default, rename = "hooks")]
    _hooks: Events,
    #[serde(flatten)]
    _rest: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "`hooks` to be an object with a list for each event")]
struct Events {
    #[serde(default, rename = "PreToolUse")]
    _before: Vec<Group>,
    #[serde(default, rename = "PostToolUse")]
    _after: Vec<Group>,
    #[serde(default, rename = "PostToolUseFailure")]
    _after_failure: Vec<Group>,
    #[serde(flatten)]
    _rest: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `matcher` and a list of `hooks`")]
struct Group {
    #[serde(rename = "matcher")]
    _matcher: Option<String>,
    #[serde(rename = "hooks")]
    _hooks: Vec<Map<String, Value>>,
    #[serde(flatten)]
    _rest: Map<String, Value>,
}
