//! A confined process's calls on files, as deeds. A call that would fail anyway is none.

use std::fs;
use std::os::fd::OwnedFd;

use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags};
use sayso_core::path;

use super::answering::{Review, Stop};
use super::child::DEVICES;
use crate::linux::calls::{Call, Flags, Made, Opening, PathAt};
use crate::linux::listener::{Answer, Stopped};
use crate::linux::paths::{self, Resolved};
use crate::linux::procfs;
use crate::{Deed, Refused};

struct Files<'a> {
    call: &'a Stopped,
    root: &'a OwnedFd,
}

pub fn review(call: &Stopped, kind: Call, root: &OwnedFd, review: Review<'_>) -> Result<Answer, Stop> {
    let files = Files { call, root };
    let existing =
        |at, follows| Ok::<_, Stop>(files.resolve(at, follows)?.filter(|file| file.kind.is_some()));
    match kind {
        Call::Open { path, flags } => return files.open(path, flags, review),
        Call::Make(at, what) => {
            if let Some(made) = files.resolve(at, false)?.filter(is_new) {
                review(match what {
                    Made::Folder => Deed::MakeFolder(&made.path),
                    Made::Link => Deed::Link(&made.path),
                    Made::Special => Deed::Make(&made.path),
                })?;
            }
        }
        // Git tries to remove each folder above a ref that it deletes, until one is not empty.
        Call::Remove(at) => existing(at, false)?
            .filter(|file| !is_full_folder(file))
            .map_or(Ok(()), |file| review(Deed::Remove(&file.path)))?,
        Call::Look(at) => {
            let spelled = paths::spelled(call, at)?;
            let is_covered = !spelled.is_empty()
                && rustix::fs::lstat(&spelled).is_ok()
                && paths::open(root, &spelled, OFlags::NOFOLLOW).is_err();
            if let Some(file) = is_covered.then(|| files.resolve_spelled(&spelled, false)).flatten() {
                review(Deed::Look(&file.path))?;
            }
        }
        // With no path, the call is about a file that is already open.
        Call::Alter { path, .. } if call.argument(path.path) == 0 => {}
        Call::Alter { path, follows } => {
            if let Some(file) = existing(path, follows)? {
                review(if call.number == libc::SYS_truncate {
                    Deed::Write(&file.path)
                } else {
                    Deed::Alter(&file.path)
                })?;
            }
        }
        Call::Rename { from, to, .. } | Call::Link { from, to } => {
            let keeps = matches!(kind, Call::Link { .. });
            if let (Some(from), Some(to)) = (existing(from, keeps)?, files.resolve(to, false)?) {
                review(Deed::Rename { from: &from.path, to: &to.path, keeps })?;
                if let Call::Rename { flags: Some(flags), .. } = kind
                    && call.argument(flags) & u64::from(libc::RENAME_EXCHANGE) != 0
                {
                    review(Deed::Rename { from: &to.path, to: &from.path, keeps })?;
                }
            }
        }
        Call::Execute { path: at, arguments } => {
            if let Some(file) = existing(at, true)?.filter(|file| file.kind == Some(FileType::RegularFile)) {
                let program = path::absolute("/", &paths::spelled(call, at)?);
                review(Deed::Run {
                    program: &program,
                    file: &file.path,
                    arguments: &call.program_arguments(arguments)?,
                })?;
            }
        }
        _ => {}
    }
    Ok(Answer::Continue)
}

/// Whether a file could be made there. Without its folder, the caller must hear of that.
fn is_new(file: &Resolved) -> bool {
    file.kind.is_none() && path::parent(&file.path).is_some_and(|folder| fs::symlink_metadata(folder).is_ok())
}

fn is_full_folder(file: &Resolved) -> bool {
    file.kind == Some(FileType::Directory)
        && fs::read_dir(&file.path).is_ok_and(|mut names| names.next().is_some())
}

impl Files<'_> {
    fn resolve(&self, at: PathAt, follows: bool) -> Result<Option<Resolved>, Stop> {
        Ok(self.resolve_spelled(&paths::spelled(self.call, at)?, follows))
    }

    /// `None` for a pipe, a stream or a harmless device. What a cover hides has the kind of the real file.
    fn resolve_spelled(&self, spelled: &str, follows: bool) -> Option<Resolved> {
        let is_device = |file: &str| {
            paths::device_name(file)
                .is_some_and(|name| DEVICES.contains(&name) || name.starts_with("std") || name == "console")
        };
        // A link in the shared memory folder can lead anywhere.
        let mut file = (!spelled.is_empty() && (!is_device(spelled) || spelled.starts_with("/dev/shm/")))
            .then(|| paths::resolve(self.root, spelled, follows))
            .filter(|file| !is_device(&file.path))?;
        file.kind =
            file.kind.or_else(|| Some(FileType::from_raw_mode(rustix::fs::lstat(&file.path).ok()?.st_mode)));
        Some(file)
    }

    fn open(&self, at: PathAt, given: Flags, review: Review<'_>) -> Result<Answer, Stop> {
        let flags = given.of(self.call)?;
        if flags.has(libc::O_PATH) {
            return Ok(Answer::Continue);
        }
        let spelled = paths::spelled(self.call, at)?;
        // Searches along a path miss far more often than they hit.
        let is_absent = !flags.has(libc::O_CREAT)
            && rustix::fs::lstat(&spelled).is_err()
            && paths::open(self.root, &spelled, OFlags::NOFOLLOW)
                .is_err_and(|error| error == rustix::io::Errno::NOENT);
        let file =
            (!is_absent).then(|| self.resolve_spelled(&spelled, !flags.has(libc::O_NOFOLLOW))).flatten();
        let Some(file) = file else { return Ok(Answer::Continue) };
        match self.review_open(&file, flags, review) {
            Err(refused) if refused.is_lent => {
                let mode = if let Flags::Argument(position) = given {
                    self.call.argument(position + 1) as u32 & 0o777
                } else {
                    0o600
                };
                let mode = Mode::from_raw_mode(if flags.has(libc::O_CREAT) { mode } else { 0 });
                let flags = OFlags::from_bits_truncate(flags.0 as u32) | OFlags::NONBLOCK;
                Ok(Answer::Give(rustix::fs::openat2(
                    CWD,
                    &file.path,
                    flags,
                    mode,
                    ResolveFlags::NO_SYMLINKS,
                )?))
            }
            reviewed => Ok(reviewed.map(|()| Answer::Continue)?),
        }
    }

    fn review_open(&self, file: &Resolved, flags: Opening, review: Review<'_>) -> Result<(), Refused> {
        match file.kind {
            None if flags.has(libc::O_CREAT) && is_new(file) => review(Deed::Create(&file.path))?,
            None | Some(FileType::Symlink) => {}
            Some(_) if flags.has(libc::O_CREAT | libc::O_EXCL) => {}
            Some(_) if flags.writes() && self.is_own_stream(&file.path) => {}
            Some(FileType::Directory) if flags.has(libc::O_TMPFILE) => {
                review(Deed::Make(&path::join(&file.path, ".tmp")))?
            }
            Some(FileType::Directory) if file.path == "/dev" => {}
            Some(FileType::Directory) => review(Deed::List(&file.path))?,
            Some(_) => {
                if flags.writes() {
                    review(Deed::Write(&file.path))?;
                }
                if flags.reads() {
                    review(Deed::Read(&file.path))?;
                }
            }
        }
        Ok(())
    }

    /// `/dev/fd/1` names whatever file the output goes to, and the kernel's rules decide that.
    fn is_own_stream(&self, file: &str) -> bool {
        ["fd/1", "fd/2"]
            .iter()
            .any(|stream| procfs::link_of(self.call.thread, stream).is_ok_and(|own| own == file))
    }
}
