//! The files in the ledger's folder.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::error::{InFile, LedgerError, if_present};

#[derive(Debug, Clone)]
pub(crate) struct Folder(pub PathBuf);

impl Folder {
    pub fn head(&self) -> PathBuf {
        self.0.join("head.json")
    }

    pub fn torn(&self) -> PathBuf {
        self.0.join("torn.txt")
    }

    pub fn segment(&self, number: u64) -> PathBuf {
        self.0.join(format!("{number:08}.jsonl"))
    }

    /// The numbers of the segments that exist, oldest first.
    pub fn segments(&self) -> Result<Vec<u64>, LedgerError> {
        let mut numbers = Vec::new();
        for item in if_present(fs::read_dir(&self.0)).in_file(&self.0)?.into_iter().flatten() {
            let path = item.in_file(&self.0)?.path();
            let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            numbers.extend(number.filter(|&number| self.segment(number) == path));
        }
        numbers.sort_unstable();
        Ok(numbers)
    }
}

pub(crate) fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Makes the folder, and keeps out everyone else who locks it until the result is dropped.
pub(crate) fn lock_private(folder: &Path) -> Result<File, LedgerError> {
    let lock = create_private(folder).and_then(|()| File::open(folder)).in_file(folder)?;
    lock.lock().map(|()| lock).in_file(folder)
}

/// Opens a file to read and write, creating it for its owner alone.
pub(crate) fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true).create(true).mode(0o600);
    options
}

/// Where a file's last whole line ends, and the bytes after that.
pub(crate) fn unfinished_line(file: &File) -> io::Result<(u64, Vec<u8>)> {
    let length = file.metadata()?.len();
    let mut window = 4096;
    loop {
        let from = length.saturating_sub(window);
        let mut bytes = vec![0; (length - from) as usize];
        file.read_exact_at(&mut bytes, from)?;
        match bytes.iter().rposition(|&byte| byte == b'\n') {
            Some(newline) => return Ok((from + newline as u64 + 1, bytes.split_off(newline + 1))),
            None if from == 0 => return Ok((0, bytes)),
            None => window *= 4,
        }
    }
}
