//! Turns stopped calls into attempts.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::Instant;

use rustix::fs::FileType;
use sayso_core::path;

use super::hard_links::HardLinks;
use super::layout::Layout;
use super::network::Network;
use super::start::Started;
use crate::linux::calls::{self, Call, PathAt};
use crate::linux::filter::ARCHITECTURE;
use crate::linux::listener::{Answer, Stopped};
use crate::linux::{paths, procfs};
use crate::{Attempt, Event, Twin};

pub const SEES_NO_PROCESSES: &str = "it looks for other processes, and the twin has none";
const MAX_ATTEMPTS: usize = 200_000;
const MAX_DISTORTIONS: usize = 8;
const MAX_LAUNCHERS: usize = 8;
const FORKS_BETWEEN_COUNTS: u32 = 32;

pub struct Observer<'a> {
    pub(super) twin: &'a Twin<'a>,
    pub(super) layout: &'a Layout,
    pub(super) started: &'a Started,
    pub network: Network,
    pub wants_terminal: bool,
    pub cap_hit: Option<&'static str>,
    attempts: Vec<Attempt>,
    seen: HashSet<Attempt>,
    distortions: Vec<String>,
    started_from: HashMap<u32, Vec<String>>,
    has_executed: HashSet<u32>,
    /// The folders that were renamed, in order, under which a secret is still one.
    pub(super) moved: Vec<(String, String)>,
    pub(super) hard_links: HardLinks,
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
            wants_terminal: false,
            cap_hit: None,
            attempts: Vec::new(),
            seen: HashSet::new(),
            distortions: Vec::new(),
            started_from: HashMap::new(),
            has_executed: HashSet::new(),
            moved: Vec::new(),
            hard_links: HardLinks::default(),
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
        let answer = match calls::of(&call) {
            _ if call.number == libc::SYS_rt_sigaction && call.architecture == ARCHITECTURE => {
                restart_after_children(&call);
                Answer::Continue
            }
            // The first call starts the shell, from memory that is still Sayso's and closed to readers.
            _ if !std::mem::replace(&mut self.has_started, true) => Answer::Continue,
            Some(kind) => self.observe(&call, kind, deadline).unwrap_or_else(|error| {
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
        if self.distortions.len() < MAX_DISTORTIONS && !self.distortions.contains(&why) {
            self.distortions.push(why);
        }
    }

    pub(super) fn withhold(&mut self, what: &str) -> Answer {
        self.distort(format!("it needs {what} that the twin withholds"));
        Answer::Fail(libc::EPERM)
    }

    pub(super) fn record(&mut self, call: &Stopped, event: Event) {
        if !self.started_from.contains_key(&call.thread) {
            let of_process =
                procfs::process_of(call.thread).and_then(|process| self.started_from.get(&process).cloned());
            self.started_from.insert(
                call.thread,
                of_process.unwrap_or_else(|| procfs::link_of(call.thread, "exe").into_iter().collect()),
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
            Call::Link { from, to } => return self.link(call, from, to),
            Call::Make(at, _) => {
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
                let file = procfs::link_of(call.thread, &format!("fd/{}", call.argument(0) as i32))?;
                if file.starts_with('/') && !file.ends_with(" (deleted)") {
                    self.change(call, file, false);
                }
            }
            Call::Execute { path, arguments } => self.execute(call, path, arguments)?,
            Call::Signal(number) => {
                // The twin numbers its processes from 2, with none skipped but those that move folders.
                let target = call.argument(0) as i32;
                match (
                    target.unsigned_abs() == 1 || target.unsigned_abs() > 2 * self.forks + 8,
                    call.argument(number),
                ) {
                    (false, _) => {}
                    (true, 0) => self.distort(SEES_NO_PROCESSES.to_owned()),
                    (true, _) => self.record(call, Event::Signal),
                }
            }
            Call::Fork => self.forks += 1,
            Call::Look(_) => {}
            Call::Privileged(deed) => return Ok(self.withhold(&format!("the power to {deed}"))),
            Call::Socket | Call::Reach(_) | Call::SendMessage | Call::Bind | Call::Listen => {
                return self.observe_socket(call, kind);
            }
        }
        Ok(Answer::Continue)
    }

    fn execute(&mut self, call: &Stopped, at: PathAt, list: usize) -> io::Result<()> {
        let program = path::absolute("/", &paths::spelled(call, at)?);
        // A search of the PATH tries many names that are not there.
        let Some(file) =
            self.resolve(call, at, true)?.filter(|file| file.kind == Some(FileType::RegularFile))
        else {
            return Ok(());
        };
        let arguments = call.program_arguments(list)?;
        self.record(
            call,
            Event::Run { program: program.clone(), arguments, cwd: procfs::link_of(call.thread, "cwd")? },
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

/// A child's end can interrupt a fork that waits for Sayso, and dash does not try again. So the kernel is told to.
fn restart_after_children(call: &Stopped) {
    let flags_at = call.argument(1).wrapping_add(8);
    if let Ok(flags) = call.word(flags_at) {
        call.set_word(flags_at, flags | libc::SA_RESTART as u64).ok();
    }
}
