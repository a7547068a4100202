//! What a skill's folder holds, and the hash of it.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sayso_core::{hash, path};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::SkillError;

const MAX_ENTRIES: usize = 10_000;
const MAX_BYTES: u64 = 128 << 20;
/// It differs from clone to clone.
const REPOSITORY: &str = ".git";
/// The coarsest clock that a file system keeps. A younger file could change again and keep its times.
const SETTLES_IN: Duration = Duration::from_secs(2);

pub struct Listing {
    folder: PathBuf,
    /// Files and links, by the bytes of their paths.
    entries: Vec<(String, Metadata)>,
    taken: SystemTime,
}

impl Listing {
    /// Opens no file. `folder` has its links resolved.
    pub fn of(folder: &Path) -> Result<Self, SkillError> {
        let (taken, mut entries, mut bytes) = (SystemTime::now(), Vec::new(), 0_u64);
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        for (seen, entry) in
            walk.filter_entry(|entry| entry.depth() > 1 || entry.file_name() != REPOSITORY).enumerate()
        {
            let entry = entry.map_err(|error| SkillError::new(folder, error))?;
            let refuse = |problem: &str| SkillError::new(entry.path(), problem);
            let found = entry.metadata().map_err(|error| SkillError::new(folder, error))?;
            bytes = bytes.saturating_add(if found.is_file() { found.len() } else { 0 });
            match () {
                () if seen >= MAX_ENTRIES => {
                    return Err(SkillError::new(
                        folder,
                        "it is too large: a skill holds at most 10,000 files and folders",
                    ));
                }
                () if bytes > MAX_BYTES => {
                    return Err(SkillError::new(folder, "it is too large: a skill holds at most 128 MiB"));
                }
                () if found.is_dir() => continue,
                () if found.is_symlink() && !stays_inside(entry.path(), folder) => {
                    return Err(refuse(
                        "this link is absolute or leaves the skill's folder; put a copy in its place",
                    ));
                }
                () if !found.is_file() && !found.is_symlink() => {
                    return Err(refuse("it is neither a file, a folder nor a link"));
                }
                () => {}
            }
            let name = entry.path().strip_prefix(folder).ok().and_then(Path::to_str);
            entries.push((name.ok_or_else(|| refuse("its name is not UTF-8"))?.to_owned(), found));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Self { folder: folder.to_owned(), entries, taken })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Paths from the folder.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn holds(&self, name: &str) -> bool {
        self.entries.binary_search_by(|(own, _)| own.as_str().cmp(name)).is_ok()
    }

    /// A value that any change alters, since no program can set a file's time of change. `None` while a file is too young to tell.
    pub fn stamp(&self) -> Option<String> {
        let mut stamp = Sha256::new();
        for (name, found) in &self.entries {
            let changed = UNIX_EPOCH + Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32);
            self.taken.duration_since(changed).ok().filter(|age| *age > SETTLES_IN)?;
            stamp.update(format!("{changed:?} {} {} {} {name}\0", found.ino(), found.len(), found.mode()));
        }
        Some(hex::encode(stamp.finalize()))
    }

    pub fn hash(&self) -> Result<String, SkillError> {
        let mut lines = String::new();
        for (name, found) in &self.entries {
            let file = self.folder.join(name);
            let (kind, digest) = match found.is_symlink() {
                true => {
                    ("link", fs::read_link(&file).and_then(|target| digest(target.as_os_str().as_bytes())))
                }
                false => (
                    if found.mode() & 0o100 == 0 { "file" } else { "exec" },
                    File::open(&file).and_then(|file| digest(file.take(found.len() + 1))),
                ),
            };
            lines += &format!("{kind} {} {name}\0", digest.map_err(|error| SkillError::new(&file, error))?);
        }
        Ok(hash::of_bytes(lines.as_bytes()))
    }
}

fn digest(content: impl Read) -> io::Result<String> {
    let (mut content, mut digest) = (BufReader::with_capacity(1 << 16, content), Sha256::new());
    loop {
        let bytes = content.fill_buf()?;
        let length = bytes.len();
        if length == 0 {
            return Ok(hex::encode(digest.finalize()));
        }
        digest.update(bytes);
        content.consume(length);
    }
}

/// Both as it is spelled, so that it holds wherever the folder is put, and as it resolves through other links.
fn stays_inside(link: &Path, folder: &Path) -> bool {
    let Some((parent, target)) = link.parent().zip(fs::read_link(link).ok()) else { return false };
    let is_hashed = |file: &Path| file.starts_with(folder) && !file.starts_with(folder.join(REPOSITORY));
    let depth = parent.strip_prefix(folder).map_or(0, |inside| inside.iter().count());
    let spelled = path::absolute(&parent.to_string_lossy(), &target.to_string_lossy());
    let followed = parent.join(&target);
    target.is_relative()
        && target.iter().take_while(|name| *name == "..").count() <= depth
        && is_hashed(spelled.as_ref())
        && followed
            .ancestors()
            .find_map(|known| known.canonicalize().ok())
            .is_some_and(|real| is_hashed(&real))
}
