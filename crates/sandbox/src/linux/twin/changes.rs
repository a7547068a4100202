//! Compares what the layers took with the real files. It runs once nothing in the twin is alive, and follows no link.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::layout::Layout;
use crate::linux::procfs;
use crate::{Change, ChangeKind};

/// How a folder in a layer relates to the real one.
#[derive(Clone, Copy, PartialEq)]
enum Beneath {
    /// The real one shows through.
    Merged,
    /// The real one was removed, and this one made in its place.
    Replaced,
    Nothing,
}

/// The changes, and apart from them the files that only have a new time.
pub fn of(layout: &Layout, stage: &OwnedFd) -> io::Result<(Vec<Change>, Vec<Change>)> {
    let mut changes = Vec::new();
    for layer in &layout.layers {
        let upper = Path::new(&procfs::path_to(stage)).join(&layer.upper);
        let mut open = Vec::new();
        compare(&upper, Path::new(&layer.folder), Beneath::Merged, &mut changes, &mut open)?;
        while let Some((folder, real, beneath)) = open.pop() {
            let names = names_in(&folder)?;
            let rebuilt = layer.rebuilt_from.as_ref().filter(|_| folder == upper);
            let is_rebuilt =
                |name: &OsString| rebuilt.is_some_and(|rebuilt| rebuilt.iter().any(|known| **known == *name));
            if beneath == Beneath::Replaced || rebuilt.is_some() {
                let gone = names_in(&real)?
                    .into_iter()
                    .filter(|name| !names.contains(name) && (rebuilt.is_none() || is_rebuilt(name)));
                changes.extend(gone.map(|name| change(&real.join(name), ChangeKind::Deleted, None)));
            }
            for name in names.iter().filter(|name| !is_rebuilt(name) || real.join(name).is_symlink()) {
                compare(&folder.join(name), &real.join(name), beneath, &mut changes, &mut open)?;
            }
        }
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(changes.into_iter().partition(|change| change.kind != ChangeKind::Touched))
}

fn names_in(folder: &Path) -> io::Result<BTreeSet<OsString>> {
    fs::read_dir(folder)?.map(|item| Ok(item?.file_name())).collect()
}

fn change(real: &Path, kind: ChangeKind, content: Option<PathBuf>) -> Change {
    Change {
        path: real.to_string_lossy().into_owned(),
        kind,
        content,
        mode: 0,
        modified: std::time::UNIX_EPOCH,
        link: None,
    }
}

fn compare(
    twin: &Path,
    real: &Path,
    above: Beneath,
    changes: &mut Vec<Change>,
    open: &mut Vec<(PathBuf, PathBuf, Beneath)>,
) -> io::Result<()> {
    let after = fs::symlink_metadata(twin)?;
    let before = fs::symlink_metadata(real).ok().filter(|_| above != Beneath::Nothing);
    if real.to_str().is_none() {
        return Err(io::Error::other("a changed file's name is not UTF-8"));
    }
    let needed = if after.is_dir() { 0o500 } else { 0o400 };
    if (after.is_dir() || after.is_file()) && after.mode() & needed != needed {
        fs::set_permissions(twin, Permissions::from_mode(after.mode() | needed))?;
    }
    // The overlay marks a deletion with a device numbered 0.
    let is_whiteout = after.file_type().is_char_device() && after.rdev() == 0;
    let same_kind = before.as_ref().filter(|before| before.file_type() == after.file_type() && !is_whiteout);
    if before.is_some() && same_kind.is_none() {
        changes.push(change(real, ChangeKind::Deleted, None));
    }
    let content = after.is_file().then(|| twin.to_owned());
    let kind = match same_kind {
        _ if is_whiteout => None,
        None => Some(if after.is_dir() { ChangeKind::CreatedFolder } else { ChangeKind::Created }),
        Some(before) if !has_same_content(real, before, twin, &after)? => Some(ChangeKind::Changed),
        Some(before) if before.mode() != after.mode() => Some(ChangeKind::Remoded),
        Some(before) => {
            (after.is_file() && before.modified()? != after.modified()?).then_some(ChangeKind::Touched)
        }
    };
    let (modified, link) = (after.modified()?, fs::read_link(twin).ok());
    changes.extend(kind.map(|kind| Change {
        mode: after.mode() & 0o7777,
        modified,
        link,
        ..change(real, kind, content)
    }));
    if after.is_dir() {
        let is_opaque = above == Beneath::Replaced
            || rustix::fs::lgetxattr(twin, "user.overlay.opaque", &mut [0_u8; 1]).is_ok();
        let beneath = match (same_kind, is_opaque) {
            (None, _) => Beneath::Nothing,
            (Some(_), true) => Beneath::Replaced,
            (Some(_), false) => Beneath::Merged,
        };
        open.push((twin.to_owned(), real.to_owned(), beneath));
    }
    Ok(())
}

/// Opening a file to write copies it into the layer, even if nothing is written.
fn has_same_content(real: &Path, before: &Metadata, twin: &Path, after: &Metadata) -> io::Result<bool> {
    if after.is_symlink() {
        return Ok(fs::read_link(real)? == fs::read_link(twin)?);
    }
    if !after.is_file() || before.len() != after.len() {
        return Ok(!after.is_file());
    }
    let (mut old, mut new) = (BufReader::new(File::open(real)?), BufReader::new(File::open(twin)?));
    loop {
        let (old_bytes, new_bytes) = (old.fill_buf()?, new.fill_buf()?);
        let length = old_bytes.len().min(new_bytes.len());
        if length == 0 || old_bytes.get(..length) != new_bytes.get(..length) {
            return Ok(old_bytes.is_empty() && new_bytes.is_empty());
        }
        old.consume(length);
        new.consume(length);
    }
}
