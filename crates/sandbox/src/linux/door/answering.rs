//! Has each of a confined process's stopped calls reviewed, and answers it.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::thread::Scope;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{self, Pid, PidfdFlags, PidfdGetfdFlags};

use super::file_calls;
use super::socket_calls::Sockets;
use crate::linux::calls::{self, Call};
use crate::linux::listener::{Answer, Listener, Stopped};
use crate::linux::procfs;
use crate::{Deed, Refused, Warden};

/// Asks the warden about a deed of the stopped process.
pub type Review<'a> = &'a dyn Fn(Deed<'_>) -> Result<(), Refused>;
pub type Outcome = Result<Reply, Stop>;

pub enum Reply {
    Now(Answer),
    /// Makes a connection for the caller. That can take long, and other calls must not wait for it.
    Later(Box<dyn FnOnce() -> Answer + Send>),
}

/// Why a call does not go ahead.
pub enum Stop {
    Refused(Refused),
    Unseen(io::Error),
}

impl From<Refused> for Stop {
    fn from(refused: Refused) -> Self {
        Self::Refused(refused)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Unseen(error)
    }
}

impl From<rustix::io::Errno> for Stop {
    fn from(error: rustix::io::Errno) -> Self {
        Self::Unseen(error.into())
    }
}

pub struct Answerer<'a> {
    pub root: &'a OwnedFd,
    pub warden: &'a dyn Warden,
    pub sockets: Sockets<'a>,
}

impl Answerer<'_> {
    /// `is_awaited` says whether anyone still waits for the command, and so reads the keeper's errors.
    pub fn answer_call<'scope>(
        &mut self,
        listener: &'scope Listener,
        is_awaited: bool,
        scope: &'scope Scope<'scope, '_>,
    ) {
        let Some(call) = listener.receive() else { return };
        let (warden, thread) = (self.warden, call.thread);
        let review: Review<'_> =
            &|deed| warden.review(deed, &|| procfs::link_of(thread, "exe").unwrap_or_default());
        let beyond =
            |what: &str, is_routine| review(Deed::Beyond { what, is_routine }).err().unwrap_or_default();
        let outcome = match calls::of(&call) {
            Some(kind @ (Call::Reach(_) | Call::Bind | Call::Listen)) => {
                self.sockets.review(&call, kind, review)
            }
            Some(Call::Socket) => Err(beyond("open a socket of that kind", true).into()),
            Some(Call::Signal(number)) => review_signal(&call, number, review).map(Reply::Now),
            Some(Call::Privileged(power)) => Err(beyond(power, false).into()),
            Some(kind) => file_calls::review(&call, kind, self.root, review).map(Reply::Now),
            None if call.number == libc::SYS_ioctl => Err(beyond("type into the terminal", false).into()),
            None => Err(beyond("run a program built for another architecture", false).into()),
        };
        let answer = match outcome {
            Ok(Reply::Now(answer)) => answer,
            Ok(Reply::Later(dial)) => {
                scope.spawn(move || listener.answer(&call, dial()));
                return;
            }
            Err(Stop::Refused(refused)) => refuse(&call, refused, is_awaited),
            // The kernel would refuse a bad address or descriptor too, but going on could let a race change it.
            Err(Stop::Unseen(error)) => match error.raw_os_error() {
                Some(libc::ENOENT) => Answer::Fail(libc::EBADF),
                Some(libc::EPERM | libc::EACCES) | None => {
                    refuse(&call, beyond("hide its calls from Sayso", false), is_awaited)
                }
                Some(code) => Answer::Fail(code),
            },
        };
        listener.answer(&call, answer);
    }
}

fn refuse(call: &Stopped, refused: Refused, is_awaited: bool) -> Answer {
    if let Some(line) = refused.line.map(|line| line + "\n") {
        match is_awaited {
            true => io::stderr().write_all(line.as_bytes()),
            // The process's own reader is told instead.
            false => descriptor_of(call, 2).and_then(|stream| File::from(stream).write_all(line.as_bytes())),
        }
        .ok();
    }
    let empty = refused.reads_as_empty.then(|| memfd_create("hidden", MemfdFlags::CLOEXEC).ok()).flatten();
    let error = match call.number {
        libc::SYS_kill => libc::EPERM,
        _ if refused.is_missing => libc::ENOENT,
        _ => libc::EACCES,
    };
    empty.map_or(Answer::Fail(error), Answer::Give)
}

fn review_signal(call: &Stopped, number: usize, review: Review<'_>) -> Result<Answer, Stop> {
    let target = (call.argument(0) as i32).unsigned_abs();
    let parent = procfs::parent_of(target);
    let mut ancestors = std::iter::successors(parent, |process| procfs::parent_of(*process));
    let is_anothers = parent.is_some() && !ancestors.any(|above| above == std::process::id());
    let is_probe = call.argument(number) == 0;
    if is_anothers {
        // The kernel answers a probe; the review only explains that answer.
        review(Deed::Signal { is_probe }).or_else(|refused| if is_probe { Ok(()) } else { Err(refused) })?;
    }
    Ok(Answer::Continue)
}

/// A copy of one of a stopped caller's descriptors.
pub fn descriptor_of(call: &Stopped, number: i32) -> io::Result<OwnedFd> {
    let process = procfs::process_of(call.thread)
        .and_then(|process| Pid::from_raw(process as i32))
        .ok_or(rustix::io::Errno::SRCH)?;
    Ok(process::pidfd_getfd(
        process::pidfd_open(process, PidfdFlags::empty())?,
        number,
        PidfdGetfdFlags::empty(),
    )?)
}
