//! Copying and hashing what files hold.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use sha2::{Digest, Sha256};

use crate::disk::private_file;
use crate::error::{At, Result};
use crate::node::{Shape, set_mode};

/// A folder of file contents, each named by the hash of its real path.
pub(crate) struct Copies(pub PathBuf);

impl Copies {
    pub fn of(&self, path: &Path) -> PathBuf {
        self.0.join(hex::encode(Sha256::digest(path.as_os_str().as_bytes())))
    }

    /// Takes in what `path` held, now at `aside`, which is about to be removed.
    pub fn adopt(&self, path: &Path, aside: &Path) -> Result<()> {
        // A file with another name can still be edited through it, so only a lone one is linked.
        let is_lone = fs::symlink_metadata(aside).at(path)?.nlink() == 1;
        if is_lone && fs::hard_link(aside, self.of(path)).is_ok() {
            return Ok(());
        }
        copy(aside, &self.of(path)).at(path)
    }

    pub fn shape_of(&self, path: &Path) -> Result<Shape> {
        let copy = self.of(path);
        match fingerprint(&copy) {
            // A linked copy has its original's mode.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                set_mode(&copy, 0o600).and_then(|()| fingerprint(&copy)).at(&copy)
            }
            other => other.at(&copy),
        }
    }
}

/// Neither follows a link nor waits on a pipe that took the file's place.
fn open(path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed())
        .open(path)
}

pub(crate) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    io::copy(&mut open(from)?, &mut private_file().create_new(true).open(to)?).map(drop)
}

pub(crate) fn fingerprint(path: &Path) -> io::Result<Shape> {
    let (mut file, mut hasher, mut size) = (open(path)?, Sha256::new(), 0);
    let mut buffer = [0; 32 * 1024];
    loop {
        let count = file.read(&mut buffer)?;
        if count == 0 {
            return Ok(Shape::File { size, sha256: Some(hex::encode(hasher.finalize())) });
        }
        hasher.update(buffer.split_at(count).0);
        size += count as u64;
    }
}
