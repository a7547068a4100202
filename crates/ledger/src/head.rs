//! The signed record of where the ledger ends. Its file is also the ledger's lock.

use std::fs::{File, TryLockError};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::Signer;
use crate::error::{InFile, LedgerError, check_version, if_present};
use crate::folder::{Folder, create_private, private_file};
use crate::seal::{self, Purpose};

/// The record is padded to one disk sector and replaced by one write, so a kill cannot tear it.
const RECORD_BYTES: usize = 512;
const LOCK_WAIT: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
pub(crate) struct Head {
    pub v: u32,
    /// The last entry's number, or 0.
    pub seq: u64,
    /// The next entry's `prev`.
    pub hash: String,
    /// The segment being written, and its length in bytes.
    pub segment: u64,
    pub end: u64,
}

impl Head {
    /// `None` unless `signer` wrote the record.
    pub fn parse(record: &[u8], signer: &Signer, folder: &Folder) -> Result<Option<Self>, LedgerError> {
        #[derive(Deserialize)]
        struct Versioned {
            v: u32,
        }
        let record = record.trim_ascii_end();
        if seal::check(record, Purpose::Head, signer).is_none() {
            return Ok(None);
        }
        let file = folder.head();
        check_version(serde_json::from_slice::<Versioned>(record).in_file(&file)?.v, &file)?;
        serde_json::from_slice(record).in_file(&file)
    }
}

/// The head's file, locked until dropped. The kernel frees the lock of a process that dies.
pub(crate) struct HeadFile {
    file: File,
    path: PathBuf,
}

impl HeadFile {
    pub fn lock_to_write(folder: &Folder) -> Result<Self, LedgerError> {
        let path = folder.head();
        let file = match if_present(private_file().open(&path)).in_file(&path)? {
            Some(file) => file,
            None => {
                create_private(&folder.0).in_file(&folder.0)?;
                private_file().open(&path).in_file(&path)?
            }
        };
        Self { file, path }.wait_for(File::try_lock)
    }

    pub fn lock_to_read(folder: &Folder) -> Result<Option<Self>, LedgerError> {
        let path = folder.head();
        let file = if_present(File::open(&path)).in_file(&path)?;
        file.map(|file| Self { file, path }.wait_for(File::try_lock_shared)).transpose()
    }

    /// Polls, because a blocking lock has no time limit.
    fn wait_for(self, try_lock: fn(&File) -> Result<(), TryLockError>) -> Result<Self, LedgerError> {
        let started = Instant::now();
        let mut pause = Duration::from_micros(50);
        loop {
            match try_lock(&self.file) {
                Ok(()) => return Ok(self),
                Err(TryLockError::Error(cause)) => return Err(cause).in_file(&self.path),
                Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_WAIT => thread::sleep(pause),
                Err(TryLockError::WouldBlock) => {
                    return Err(LedgerError::Locked { file: self.path, seconds: LOCK_WAIT.as_secs() });
                }
            }
            pause = (pause * 2).min(Duration::from_millis(2));
        }
    }

    pub fn read(&self) -> Result<Vec<u8>, LedgerError> {
        let mut record = vec![0; RECORD_BYTES];
        let length = self.file.read_at(&mut record, 0).in_file(&self.path)?;
        record.truncate(length);
        Ok(record)
    }

    pub fn write(&self, head: &Head, signer: &Signer) -> Result<(), LedgerError> {
        let (mut record, _) = seal::seal(head, Purpose::Head, signer).in_file(&self.path)?;
        record.resize(RECORD_BYTES - 1, b' ');
        record.push(b'\n');
        self.file.write_all_at(&record, 0).in_file(&self.path)
    }
}
