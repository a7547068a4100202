//! Turns stopped calls into attempts.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::time::Instant;
use std::{fs, io};

use rustix::fs::FileType;
use rustix::net::sockopt;
use sayso_core::path;

use super::calls::{self, Call, Flags, PathAt};
use super::layout::{DEVICES, Layout};
use super::listener::{Answer, Stopped};
use super::network::Network;
use super::paths::{self, Resolved};
use super::start::Started;
use super::{filter, usage};
use crate::{Attempt, Event, Twin};

const MAX_ATTEMPTS: usize = 200_000;
const MAX_ARGUMENTS: u64 = 64;
const MAX_LAUNCHERS: usize = 8;
const FORKS_BETWEEN_COUNTS: u32 = 32;

pub struct Observer<'a> {
    twin: &'a Twin<'a>,
    layout: &'a Layout,
    pub(super) started: &'a Started,
    pub network: Network,
    pub cap_hit: Option<&'static str>,
    attempts: Vec<Attempt>,
    seen: HashSet<Attempt>,
    distortions: Vec<String>,
    started_from: HashMap<u32, Vec<String>>,
    has_executed: HashSet<u32>,
    forks: u32,
    forks_at_last_count: u32,
    has_started: bool,
}

impl<'a> Observer<'a> {
    pub fn new(twin: &'a Twin<'a>, layout: &'a Layout, started: &'a Started) -> Self {
        Self {
            twin,
            layout,
            started,
            network: Network::default(),
            cap_hit: None,
            attempts: Vec::new(),
            seen: HashSet::new(),
            distortions: Vec::new(),
            started_from: HashMap::new(),
            has_executed: HashSet::new(),
            forks: 0,
            forks_at_last_count: 0,
            has_started: false,
        }
    }

    pub fn finish(mut self) -> (Vec<Attempt>, Vec<String>) {
        self.attempts.extend(self.network.into_events().map(|event| Attempt { event, by: Vec::new() }));
        (self.attempts, self.distortions)
    }

    pub fn has_forked_much(&mut self) -> bool {
        let is_due = self.forks - self.forks_at_last_count >= FORKS_BETWEEN_COUNTS;
        if is_due {
            self.forks_at_last_count = self.forks;
        }
        is_due
    }

    pub fn answer_call(&mut self, deadline: Instant) {
        let Some(call) = self.started.listener.receive() else { return };
        let known = calls::all()
            .find(|(number, _)| *number == call.number && call.architecture == filter::ARCHITECTURE);
        let answer = match known {
            // The first call starts the shell, from memory that is still Sayso's and closed to readers.
            _ if !std::mem::replace(&mut self.has_started, true) => Answer::Continue,
            Some((_, kind)) => self.observe(&call, *kind, deadline).unwrap_or_else(|error| {
                // The kernel will refuse a bad address or descriptor too. Anything else hides what the call did.
                if !matches!(error.raw_os_error(), Some(libc::EFAULT | libc::ENOENT | libc::ESRCH)) {
                    self.distort(format!("a process could not be observed ({error})"));
                    return Answer::Fail(libc::EACCES);
                }
                Answer::Continue
            }),
            None => self.withhold("a kind of system call"),
        };
        self.started.listener.answer(&call, answer);
    }

    pub(super) fn distort(&mut self, why: String) {
        if self.distortions.len() < 8 && !self.distortions.contains(&why) {
            self.distortions.push(why);
        }
    }

    pub(super) fn withhold(&mut self, what: &str) -> Answer {
        self.distort(format!("it needs {what} that the twin withholds"));
        Answer::Fail(libc::EPERM)
    }

    fn record(&mut self, call: &Stopped, event: Event) {
        if !self.started_from.contains_key(&call.thread) {
            let of_process =
                paths::process_of(call.thread).and_then(|process| self.started_from.get(&process).cloned());
            self.started_from.insert(
                call.thread,
                of_process.unwrap_or_else(|| paths::link_of(call.thread, "exe").into_iter().collect()),
            );
        }
        let by = self.started_from.get(&call.thread).cloned().unwrap_or_default();
        let attempt = Attempt { event, by };
        if self.attempts.len() >= MAX_ATTEMPTS {
            self.cap_hit = Some("facts");
        } else if self.seen.insert(attempt.clone()) {
            self.attempts.push(attempt);
        }
    }

    fn observe(&mut self, call: &Stopped, kind: Call, deadline: Instant) -> io::Result<Answer> {
        match kind {
            Call::Open { path, flags } => return self.open(call, path, flags),
            Call::Rename { from, to, flags } => {
                return self.rename(call, from, to, flags.map_or(0, |flags| call.argument(flags)), deadline);
            }
            Call::Link { from, to } => {
                let (Some(from), Some(to)) =
                    (self.resolve(call, from, true)?, self.resolve(call, to, false)?)
                else {
                    return Ok(Answer::Continue);
                };
                if self.spans_layers(&from.path, &to.path)
                    || (from.kind.is_some() && fs::symlink_metadata(&from.path).is_ok())
                {
                    self.distort("it links to a real file, and the twin cannot show what a change through that link does".to_owned());
                }
                self.change(call, to.path, false);
                return Ok(self.guard_secret(call, &from));
            }
            Call::Make(at) => {
                if let Some(made) = self.resolve(call, at, false)?.filter(|made| made.kind.is_none()) {
                    self.change(call, made.path, false);
                }
            }
            Call::Remove(at) | Call::Alter { path: at, .. } => {
                if let Some(file) = self
                    .resolve(call, at, matches!(kind, Call::Alter { follows: true, .. }))?
                    .filter(|file| self.exists(file))
                {
                    self.change(call, file.path, matches!(kind, Call::Remove(_)));
                }
            }
            Call::AlterOpen => {
                let file = paths::link_of(call.thread, &format!("fd/{}", call.argument(0) as i32))?;
                if file.starts_with('/') && !file.ends_with(" (deleted)") {
                    self.change(call, file, false);
                }
            }
            Call::Execute { path, arguments } => self.execute(call, path, arguments)?,
            Call::Signal(number) => {
                // The twin numbers its processes from 2, with none skipped but those that move folders.
                let target = call.argument(0) as i32;
                if call.argument(number) != 0
                    && (target.unsigned_abs() == 1 || target.unsigned_abs() > 2 * self.forks + 8)
                {
                    self.record(call, Event::Signal);
                }
            }
            Call::Fork => self.forks += 1,
            Call::Privileged(deed) => return Ok(self.withhold(&format!("the power to {deed}"))),
            Call::Socket | Call::Reach(_) | Call::SendMessage | Call::Bind | Call::Listen => {
                return self.observe_socket(call, kind);
            }
        }
        Ok(Answer::Continue)
    }

    /// `None` for what is no file of the machine's: a pipe, or a part of the twin's own `/dev`.
    fn resolve(&self, call: &Stopped, at: PathAt, follows: bool) -> io::Result<Option<Resolved>> {
        let spelled = paths::spelled(call, at)?;
        Ok(Some(spelled)
            .filter(|spelled| !spelled.is_empty() && !is_own_device(spelled))
            .map(|spelled| paths::resolve(&self.started.root, &spelled, follows))
            .filter(|file| !is_own_device(&file.path)))
    }

    /// What the twin hides, and the real devices and processes, exist although the twin lacks them.
    fn exists(&self, file: &Resolved) -> bool {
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

    fn open(&mut self, call: &Stopped, at: PathAt, flags: Flags) -> io::Result<Answer> {
        let flags = match flags {
            Flags::Argument(position) => call.argument(position) as i32,
            Flags::Pointed(position) => call.word(call.argument(position))? as i32,
            Flags::Creating => libc::O_CREAT | libc::O_WRONLY,
        };
        let has = |flag: i32| flags & flag == flag;
        if has(libc::O_PATH) || has(libc::O_TMPFILE) {
            return Ok(Answer::Continue);
        }
        let writes = flags & libc::O_ACCMODE != libc::O_RDONLY || has(libc::O_TRUNC);
        // Most opens are of installed programs' files, where no link of the command's making can lie.
        let spelled = paths::spelled(call, at)?;
        if !writes
            && !has(libc::O_CREAT)
            && (spelled.starts_with("/usr/") || spelled.starts_with("/lib"))
            && !spelled.contains("/..")
            && self.layout.layer_of(&spelled).is_none()
        {
            self.record(call, Event::Read(spelled));
            return Ok(Answer::Continue);
        }
        let Some(file) = self.resolve(call, at, !has(libc::O_NOFOLLOW))? else { return Ok(Answer::Continue) };
        let exists = self.exists(&file);
        if (writes && exists && !has(libc::O_EXCL)) || (has(libc::O_CREAT) && !exists) {
            self.change(call, file.path.clone(), false);
        }
        match file.kind {
            _ if !exists || flags & libc::O_ACCMODE == libc::O_WRONLY => {}
            // A listing asks not to block; a walk through the folder does not.
            Some(FileType::Directory) if has(libc::O_NONBLOCK) || !has(libc::O_DIRECTORY) => {
                self.record(call, Event::List(file.path))
            }
            Some(FileType::Directory) => {}
            Some(FileType::Fifo) if fs::symlink_metadata(&file.path).is_ok() => {
                return Ok(self.withhold("a real FIFO"));
            }
            _ => {
                self.record(call, Event::Read(file.path.clone()));
                return Ok(self.guard_secret(call, &file));
            }
        }
        if file.kind == Some(FileType::Fifo) && writes {
            self.distort("it writes to a FIFO, whose real reader is not in the twin".to_owned());
        }
        Ok(Answer::Continue)
    }

    /// Reading a real secret fails, and so does giving it another name.
    fn guard_secret(&mut self, call: &Stopped, file: &Resolved) -> Answer {
        if !(self.twin.is_secret)(&file.path)
            || !fs::symlink_metadata(&file.path).is_ok_and(|real| !real.is_dir())
        {
            return Answer::Continue;
        }
        self.record(call, Event::Read(file.path.clone()));
        self.distort("it needs a secret, which the twin hides".to_owned());
        Answer::Fail(libc::EACCES)
    }

    fn change(&mut self, call: &Stopped, path: String, deletes: bool) {
        let free_bytes = usage::free_bytes(&self.started.stage);
        // A program that fills the disk often clears up before the next measurement.
        self.cap_hit = self.cap_hit.or(usage::is_full(&self.started.stage).then_some("disk"));
        let is_mount_point = deletes && self.layout.layers.iter().any(|layer| layer.folder == path);
        let hindered = is_mount_point
            || paths::is_hindered(self.layout, &path, if deletes { u64::MAX } else { free_bytes });
        if !deletes
            && fs::symlink_metadata(&path).is_ok_and(|real| real.is_file() && real.nlink() > 1)
            && !path.contains("/node_modules/")
        {
            self.distort(format!("it changes {path}, which has other names that the twin does not change"));
        }
        self.record(
            call,
            if deletes { Event::Delete { path, hindered } } else { Event::Write { path, hindered } },
        );
    }

    /// Whether two paths lie on one real file system but on two of the twin's.
    fn spans_layers(&self, from: &str, to: &str) -> bool {
        let device = |path: &str| {
            path::ancestors(path).find_map(|at| fs::symlink_metadata(at).ok()).map(|real| real.dev())
        };
        let layer = |path: &str| self.layout.layer_of(path).map(|layer| &layer.folder);
        layer(from) != layer(to) && device(from) == device(to)
    }

    fn rename(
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
        self.change(call, from.path.clone(), true);
        self.change(call, to.path.clone(), false);
        self.record(call, Event::Rename { from: from.path.clone(), to: to.path.clone() });
        if let refusal @ Answer::Fail(_) = self.guard_secret(call, &from) {
            return Ok(refusal);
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

    fn execute(&mut self, call: &Stopped, at: PathAt, list: usize) -> io::Result<()> {
        let program = path::absolute("/", &paths::spelled(call, at)?);
        // A search of the PATH tries many names that are not there.
        let Some(file) =
            self.resolve(call, at, true)?.filter(|file| file.kind == Some(FileType::RegularFile))
        else {
            return Ok(());
        };
        let mut arguments = Vec::new();
        for position in (1..MAX_ARGUMENTS).take_while(|_| call.argument(list) != 0) {
            match call.word(call.argument(list).wrapping_add(8 * position)) {
                Ok(0) | Err(_) => break,
                Ok(address) => arguments.push(String::from_utf8_lossy(&call.text(address)?).into_owned()),
            }
        }
        self.record(
            call,
            Event::Run { program: program.clone(), arguments, cwd: paths::link_of(call.thread, "cwd")? },
        );
        let by = self.started_from.entry(call.thread).or_default();
        // A launcher that becomes its interpreter is still that program; a fresh fork is no longer its parent.
        by.retain(|_| self.has_executed.contains(&call.thread));
        by.truncate(MAX_LAUNCHERS);
        self.has_executed.insert(call.thread);
        by.extend([program, file.path]);
        Ok(())
    }
}

fn is_own_device(path: &str) -> bool {
    let is_own = |name: &str| {
        DEVICES.contains(&name)
            || matches!(name, "" | "stdin" | "stdout" | "stderr" | "tty" | "ptmx" | "pts" | "shm" | "fd")
    };
    path::relative(path, "/dev").and_then(|rest| rest.split('/').next()).is_some_and(is_own)
        && !path.contains("/..")
}
