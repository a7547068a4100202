//! Calls on files: what they would touch, and the few that Sayso answers itself.

use std::os::unix::fs::MetadataExt;
use std::time::Instant;
use std::{fs, io};

use rustix::fs::{Access, FileType};
use rustix::net::sockopt;
use sayso_core::path;

use super::layout::{DEVICES, Layout};
use super::observer::{Observer, SEES_NO_PROCESSES};
use super::usage;
use crate::Event;
use crate::linux::calls::{Flags, PathAt};
use crate::linux::listener::{Answer, Stopped};
use crate::linux::paths::{self, Resolved};

impl Observer<'_> {
    pub(super) fn resolve(&self, call: &Stopped, at: PathAt, follows: bool) -> io::Result<Option<Resolved>> {
        Ok(self.resolve_spelled(&paths::spelled(call, at)?, follows))
    }

    /// `None` for what is no file of the machine's: a pipe, or a part of the twin's own `/dev`.
    fn resolve_spelled(&self, spelled: &str, follows: bool) -> Option<Resolved> {
        let is_file = !spelled.is_empty() && !is_own_device(spelled);
        is_file
            .then(|| paths::resolve(&self.started.root, spelled, follows))
            .filter(|file| !is_own_device(&file.path))
    }

    /// What the twin hides, and the real devices and processes, exist although the twin lacks them.
    pub(super) fn exists(&self, file: &Resolved) -> bool {
        let is_kept_out = || {
            self.layout
                .read_only
                .iter()
                .map(String::as_str)
                .chain(["/dev", "/proc"])
                .any(|kept| path::is_within(&file.path, kept))
        };
        file.kind.is_some() || (is_kept_out() && fs::symlink_metadata(&file.path).is_ok())
    }

    pub(super) fn open(&mut self, call: &Stopped, at: PathAt, flags: Flags) -> io::Result<Answer> {
        let flags = flags.of(call)?;
        if flags.has(libc::O_PATH) || flags.has(libc::O_TMPFILE) {
            return Ok(Answer::Continue);
        }
        let writes = flags.writes();
        // Most opens are of installed programs' files, where no link of the command's making can lie.
        let spelled = paths::spelled(call, at)?;
        let folded = path::absolute("/", &spelled);
        // Bash looks for a terminal whenever it starts, without waiting for it.
        self.wants_terminal |= folded == "/dev/tty" && !flags.has(libc::O_NONBLOCK);
        let is_installed = |path: &str| path.starts_with("/usr/") || path.starts_with("/lib");
        if !writes
            && !flags.has(libc::O_CREAT)
            && is_installed(&spelled)
            && is_installed(&folded)
            && self.layout.layer_of(&folded).is_none()
        {
            self.record(call, Event::Read(folded));
            return Ok(Answer::Continue);
        }
        let Some(file) = self.resolve_spelled(&spelled, !flags.has(libc::O_NOFOLLOW)) else {
            return Ok(Answer::Continue);
        };
        let exists = self.exists(&file);
        if (writes && exists && !flags.has(libc::O_EXCL)) || (flags.has(libc::O_CREAT) && !exists) {
            self.change(call, file.path.clone(), false);
        }
        if file.path == "/proc" {
            self.distort(SEES_NO_PROCESSES.to_owned());
        }
        let is_real = file.kind == Some(FileType::Fifo) && fs::symlink_metadata(&file.path).is_ok();
        match file.kind {
            _ if !exists || !flags.reads() => {}
            // A listing asks not to block; a walk through the folder does not.
            Some(FileType::Directory) if flags.has(libc::O_NONBLOCK) || !flags.has(libc::O_DIRECTORY) => {
                self.record(call, Event::List(file.path))
            }
            Some(FileType::Directory) => {}
            Some(FileType::Fifo) if is_real => {
                return Ok(self.withhold("a real FIFO"));
            }
            _ => {
                self.record(call, Event::Read(file.path.clone()));
                return Ok(self.guard_secret(call, &file));
            }
        }
        if writes && is_real {
            self.distort("it writes to a FIFO, whose real reader is not in the twin".to_owned());
        }
        Ok(Answer::Continue)
    }

    /// Where a path lay before the folders around it were renamed.
    fn origin_of(&self, path: &str) -> String {
        let before = |path: String, (from, to): &(String, String)| {
            path::relative(&path, to).map_or(path.clone(), |inside| path::join(from, inside))
        };
        self.moved.iter().rev().fold(path.to_owned(), before)
    }

    /// Reading a real secret fails, and so does giving it another name.
    pub(super) fn guard_secret(&mut self, call: &Stopped, file: &Resolved) -> Answer {
        let origin = self.origin_of(&file.path);
        if !(self.twin.is_secret)(&origin) || !fs::symlink_metadata(&origin).is_ok_and(|real| !real.is_dir())
        {
            return Answer::Continue;
        }
        self.record(call, Event::Read(origin));
        Answer::Fail(libc::EACCES)
    }

    pub(super) fn change(&mut self, call: &Stopped, path: String, deletes: bool) {
        let free_bytes = usage::free_bytes(&self.started.stage);
        // A program that fills the disk often clears up before the next measurement.
        self.cap_hit = self.cap_hit.or((free_bytes == 0).then_some("disk"));
        let is_mount_point = deletes && self.layout.layers.iter().any(|layer| layer.folder == path);
        let hindered =
            is_mount_point || is_hindered(self.layout, &path, if deletes { u64::MAX } else { free_bytes });
        if deletes {
            self.hard_links.remove(&self.origin_of(&path));
        } else if self.hard_links.is_shared(&self.origin_of(&path)) && !path.contains("/node_modules/") {
            self.distort(format!("it changes {path}, which has other names that the twin does not change"));
        }
        self.record(
            call,
            if deletes { Event::Delete { path, hindered } } else { Event::Write { path, hindered } },
        );
    }

    pub(super) fn link(&mut self, call: &Stopped, from: PathAt, to: PathAt) -> io::Result<Answer> {
        let (Some(from), Some(to)) = (self.resolve(call, from, true)?, self.resolve(call, to, false)?) else {
            return Ok(Answer::Continue);
        };
        let is_real = from.kind.is_some() && fs::symlink_metadata(&from.path).is_ok();
        // Git never changes an object, and copies one that it cannot link. A compiler reuses its own output this way.
        let is_object = from.path.contains("/.git/objects/");
        let is_built = [&from.path, &to.path].into_iter().all(|file| (self.twin.is_built)(file));
        if !is_object && ((is_real && !is_built) || self.spans_layers(&from.path, &to.path)) {
            self.distort(
                "it links to a real file, and the twin cannot show what a change through that link does"
                    .to_owned(),
            );
        }
        if to.kind.is_none() {
            self.change(call, to.path.clone(), false);
            self.hard_links.arrive(
                &self.origin_of(&to.path),
                !is_object && self.hard_links.is_shared(&self.origin_of(&from.path)),
            );
        }
        Ok(self.guard_secret(call, &from))
    }

    /// Whether two paths lie on one real file system but on two of the twin's.
    fn spans_layers(&self, from: &str, to: &str) -> bool {
        let device = |path: &str| {
            path::ancestors(path).find_map(|at| fs::symlink_metadata(at).ok()).map(|real| real.dev())
        };
        let layer = |path: &str| self.layout.layer_of(path).map(|layer| &layer.folder);
        layer(from) != layer(to) && device(from) == device(to)
    }

    pub(super) fn rename(
        &mut self,
        call: &Stopped,
        from: PathAt,
        to: PathAt,
        flags: u64,
        deadline: Instant,
    ) -> io::Result<Answer> {
        let (Some(from), Some(to)) = (self.resolve(call, from, false)?, self.resolve(call, to, false)?)
        else {
            return Ok(Answer::Continue);
        };
        if !self.exists(&from) || (flags & u64::from(libc::RENAME_NOREPLACE) != 0 && to.kind.is_some()) {
            return Ok(Answer::Continue);
        }
        let was_shared = self.hard_links.is_shared(&self.origin_of(&from.path));
        self.change(call, from.path.clone(), true);
        self.hard_links.remove(&self.origin_of(&to.path));
        self.change(call, to.path.clone(), false);
        self.hard_links.arrive(&self.origin_of(&to.path), was_shared);
        self.record(call, Event::Rename { from: from.path.clone(), to: to.path.clone() });
        if let refusal @ Answer::Fail(_) = self.guard_secret(call, &from) {
            return Ok(refusal);
        }
        if from.kind == Some(FileType::Directory) {
            self.moved.push((from.path.clone(), to.path.clone()));
        }
        let is_real_folder = from.kind == Some(FileType::Directory)
            && fs::symlink_metadata(&from.path).is_ok_and(|real| real.is_dir());
        if !is_real_folder && !self.spans_layers(&from.path, &to.path) {
            return Ok(Answer::Continue);
        }
        if flags & u64::from(libc::RENAME_EXCHANGE) == 0 && self.move_inside(&from.path, &to.path, deadline) {
            return Ok(Answer::Succeed);
        }
        self.distort(format!("the twin could not rename {}", from.path));
        Ok(Answer::Continue)
    }

    fn move_inside(&self, from: &str, to: &str, deadline: Instant) -> bool {
        let (control, mut moved) = (&self.started.control, [0]);
        let time_left = deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        time_left.is_some_and(|left| {
            sockopt::set_socket_timeout(control, sockopt::Timeout::Recv, Some(left)).is_ok()
        }) && rustix::net::send(control, format!("{from}\0{to}").as_bytes(), rustix::net::SendFlags::NOSIGNAL)
            .is_ok()
            && rustix::io::read(control, &mut moved).is_ok()
            && moved == [1]
    }
}

fn is_own_device(path: &str) -> bool {
    let is_own = |name: &str| {
        DEVICES.contains(&name)
            || matches!(name, "" | "stdin" | "stdout" | "stderr" | "tty" | "ptmx" | "pts" | "shm" | "fd")
    };
    paths::device_name(path).is_some_and(is_own)
}

/// Whether the twin could refuse a change to `path` that the real machine would allow.
fn is_hindered(layout: &Layout, path: &str, free_bytes: u64) -> bool {
    let Some(nearest) = path::ancestors(path).find(|at| fs::symlink_metadata(at).is_ok()) else {
        return true;
    };
    let may_change = |at: &str| rustix::fs::access(at, Access::WRITE_OK).is_ok();
    let is_permitted = may_change(nearest) || (nearest == path && path::parent(path).is_some_and(may_change));
    if !is_permitted {
        return false;
    }
    let Some(layer) = layout.layer_of(path) else { return true };
    let (user, group) = (rustix::process::geteuid(), rustix::process::getegid());
    // The overlay copies a file and the folders above it before a change, and only those of an owner that it can name.
    let is_foreign = |at: &str| {
        fs::symlink_metadata(at).is_ok_and(|found| {
            !user.is_root() && (found.uid(), found.gid()) != (user.as_raw(), group.as_raw())
        })
    };
    layout.read_only.iter().any(|fixed| path::is_within(path, fixed) && path::is_within(fixed, &layer.folder))
        || path::ancestors(nearest).take_while(|at| *at != layer.folder).any(is_foreign)
        || fs::symlink_metadata(path).is_ok_and(|found| found.is_file() && found.len() > free_bytes)
}
