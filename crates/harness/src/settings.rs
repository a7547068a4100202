//! Reading and rewriting files that belong to the person.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

/// Why a settings file was left as it is.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// The system refused.
    #[error("{}: {cause}", file.display())]
    Io { file: PathBuf, cause: io::Error },
    /// The file is not in the form that its harness reads.
    #[error("{}:{line}: {cause}; mend the file and try again", file.display())]
    Invalid { file: PathBuf, line: usize, cause: String },
    /// The program cannot be named in a hook.
    #[error("{} cannot be installed as the hook: {cause}", program.display())]
    Program { program: PathBuf, cause: &'static str },
}

impl SettingsError {
    pub(crate) fn io(file: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { file: file.to_owned(), cause }
    }

    /// A fault at the byte `offset` of `text`.
    pub(crate) fn at(file: &Path, text: &str, offset: usize, cause: &str) -> Self {
        let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        Self::Invalid { file: file.to_owned(), line, cause: cause.to_owned() }
    }

    pub(crate) fn json(file: &Path, cause: &serde_json::Error) -> Self {
        Self::Invalid { file: file.to_owned(), line: cause.line(), cause: cause.to_string() }
    }
}

pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The text of a file that is only consulted. Empty for what is not a file: a pipe or a device would hang the hook.
pub(crate) fn text_of(file: &Path) -> Result<String, SettingsError> {
    let bytes = if file.is_file() { fs::read(file).map_err(SettingsError::io(file))? } else { Vec::new() };
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The text of a file that may be written back. Empty if it is absent.
pub(crate) fn exact_text_of(file: &Path) -> Result<String, SettingsError> {
    match fs::read_to_string(file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => read.map_err(SettingsError::io(file)),
    }
}

/// The settings in a JSON file that is only consulted, and that may have comments.
pub(crate) fn values_of(file: &Path) -> Result<Value, SettingsError> {
    let text = text_of(file)?;
    match crate::hooks::without_comments(without_bom(&text)).trim_end() {
        "" => Ok(Map::new().into()),
        json => serde_json::from_str(json).map_err(|cause| SettingsError::json(file, &cause)),
    }
}

/// Says which of `files` sets `disableAllHooks`.
pub(crate) fn first_that_disables_hooks(
    files: impl IntoIterator<Item = PathBuf>,
) -> Result<Option<String>, SettingsError> {
    for file in files {
        if values_of(&file)?.get("disableAllHooks") == Some(&Value::Bool(true)) {
            return Ok(Some(format!(
                "{} sets disableAllHooks, so Sayso never runs; remove that key",
                file.display()
            )));
        }
    }
    Ok(None)
}

/// The files in `folder` that end in `extension`, in order.
pub(crate) fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, SettingsError> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = match listed {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Vec::new(),
        listed => listed.map_err(SettingsError::io(folder))?,
    };
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort();
    Ok(files)
}

/// `text` with the line endings that `old` has.
pub(crate) fn with_endings_of(old: &str, text: String) -> String {
    if old.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}

/// A harness rereads its settings while it runs, so it must never see half a file.
pub(crate) fn replace(file: &Path, text: &str) -> Result<(), SettingsError> {
    let write = |file: &Path| {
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
    };
    write(&link_target(file)).map_err(SettingsError::io(file))
}

/// The file behind any links, even one that does not exist yet. Reading has already refused a loop.
fn link_target(file: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(file.to_owned()), follow).take(64).last().unwrap_or_default()
}
