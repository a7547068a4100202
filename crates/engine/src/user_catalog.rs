//! A user's own catalog entries, each read only when its program is named.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use sayso_catalog::{Entry, Source};

use crate::EngineError;

/// Reads the entry in `file`, for the program that the file is named after.
pub fn read_entry(file: &Path) -> Result<Source, EngineError> {
    let text =
        fs::read_to_string(file).map_err(|cause| EngineError::Unreadable { file: file.to_owned(), cause })?;
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    sayso_catalog::read(&name, &text)
        .map_err(|cause| EngineError::Catalog { file: file.to_owned(), cause: cause.into() })
}

pub fn entry_in(folder: &Path, name: &str) -> Result<Option<Entry>, EngineError> {
    if name.is_empty() || name.len() > 200 || name.contains(['/', '\0']) {
        return Ok(None);
    }
    match read_entry(&folder.join(format!("{name}.toml"))) {
        Err(EngineError::Unreadable { cause, .. }) if cause.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(|source| Some(source.entry)),
    }
}
