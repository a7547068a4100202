//! Reading and writing the store's own files.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{At, Result, UndoError, if_present};

pub(crate) fn create_private(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).at(folder)
}

/// Opens a file to write, creating it for its owner alone.
pub(crate) fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.write(true).create(true).mode(0o600);
    options
}

pub(crate) fn remove_file(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path)).map(drop).at(path)
}

pub(crate) fn remove_folder(folder: &Path) -> Result<()> {
    if_present(fs::remove_dir_all(folder)).map(drop).at(folder)
}

/// None if the folder is missing.
pub(crate) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let items = if_present(fs::read_dir(folder)).at(folder)?.into_iter().flatten();
    items.map(|item| Ok(item.at(folder)?.path())).collect()
}

pub(crate) fn append(file: &Path, text: &str) -> io::Result<()> {
    private_file().append(true).open(file)?.write_all(text.as_bytes())
}

/// Replaces a file at once. The draft's name is fixed, so that kills do not pile drafts up.
pub(crate) fn replace(file: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
    let draft = file.with_extension("draft");
    let mut writer = BufWriter::new(private_file().truncate(true).open(&draft).at(file)?);
    fill(&mut writer).and_then(|()| writer.flush()).and_then(|()| fs::rename(&draft, file)).at(file)
}

pub(crate) fn write_json(file: &Path, value: &impl Serialize) -> Result<()> {
    replace(file, |writer| Ok(serde_json::to_writer(writer, value)?))
}

/// Reads the version first, since another version may have other fields.
pub(crate) fn read_json<T: DeserializeOwned>(file: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        v: u32,
    }
    let Some(bytes) = if_present(fs::read(file)).at(file)? else { return Ok(None) };
    let damaged = |cause| UndoError::Damaged { path: file.to_owned(), cause };
    match serde_json::from_slice::<Versioned>(&bytes).map_err(damaged)?.v {
        crate::VERSION => serde_json::from_slice(&bytes).map(Some).map_err(damaged),
        found => Err(UndoError::UnknownVersion { path: file.to_owned(), found }),
    }
}
