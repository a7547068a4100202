//! The keeper: watches the command and all that it starts, until none of them is left.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::thread::{self, Scope};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{self, Pid, PidfdFlags, PidfdGetfdFlags, Signal, WaitOptions};

use super::bridges::Bridges;
use super::launch::{self, Launched, READY};
use super::socket_calls::Sockets;
use super::{ENDED, PASSED_SIGNALS, Review, file_calls};
use crate::linux::calls::{self, Call};
use crate::linux::listener::{Answer, Listener, Stopped};
use crate::linux::{paths, system};
use crate::{Confinement, Deed, Refused, Warden};

/// How long the last bytes of a connection may take, once the command has gone.
const LAST_BYTES: Duration = Duration::from_millis(200);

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

struct Keeper<'a> {
    launched: &'a Launched,
    warden: &'a dyn Warden,
    bridges: &'a Bridges<'a>,
    sockets: Sockets<'a>,
    /// The line to the caller, while it waits.
    line: Option<&'a OwnedFd>,
    is_killing: bool,
}

pub fn keep(confinement: &Confinement<'_>, warden: &dyn Warden, line: &OwnedFd) -> io::Result<()> {
    // SAFETY: only resets a disposition. A caller that ignores this signal would leave no exit code to collect.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };

    // Orphans come here, and only an ancestor may read their calls.
    process::set_child_subreaper(Some(process::getpid()))?;
    let children =
        system::watch_signals(&[PASSED_SIGNALS.as_slice(), &[libc::SIGCHLD, libc::SIGTTOU]].concat())?;
    let launched = launch::launch(confinement)?;
    let bridges = Bridges::new(&launched, warden.carrier(), confinement.ports)?;
    warden.begin(&launched.powers);
    // A signal for the command's process group, or the terminal's closing, must not end the watch.
    process::setsid().ok();
    system::send(&launched.control, &[READY], &[])?;
    let_go_of(&[0, 1])?;
    close_inherited();
    let sockets = Sockets::new(&launched, &bridges, warden);
    let mut keeper = Keeper {
        launched: &launched,
        warden,
        bridges: &bridges,
        sockets,
        line: Some(line),
        is_killing: false,
    };
    thread::scope(|scope| {
        keeper.watch(&children, scope);
        bridges.drain(scope, LAST_BYTES);
        system::exit(0)
    })
}

/// A reader of the command's output must see its end when the command's processes have gone.
fn let_go_of(streams: &[i32]) -> io::Result<()> {
    let null = File::options().read(true).write(true).open("/dev/null")?;
    Ok(streams.iter().try_for_each(|stream| system::copy_to(null.as_raw_fd(), *stream))?)
}

/// Sayso's own descriptors all close on exec, so the others are its caller's, who may be waiting for them to close.
fn close_inherited() {
    for number in 3..system::CONTROL {
        if rustix::io::fcntl_getfd(system::borrowed(number)).is_ok_and(|flags| flags.is_empty()) {
            system::close_range(number, number as u32, 0).ok();
        }
    }
}

/// A copy of one of a stopped caller's descriptors.
pub fn descriptor_of(call: &Stopped, number: i32) -> io::Result<OwnedFd> {
    let process = paths::process_of(call.thread)
        .and_then(|process| Pid::from_raw(process as i32))
        .ok_or(rustix::io::Errno::SRCH)?;
    Ok(process::pidfd_getfd(
        process::pidfd_open(process, PidfdFlags::empty())?,
        number,
        PidfdGetfdFlags::empty(),
    )?)
}

impl<'a> Keeper<'a> {
    fn watch<'scope>(&mut self, children: &OwnedFd, scope: &'scope Scope<'scope, 'a>) {
        let mut listener = self.launched.listener.as_ref();
        loop {
            let resolver = self.launched.network.as_ref().map(|network| &network.resolver);
            let fixed = [
                listener.map(AsFd::as_fd),
                resolver.map(AsFd::as_fd),
                self.line.map(AsFd::as_fd),
                Some(children.as_fd()),
            ];
            let entrances = self.bridges.entrances();
            // The children's descriptor stands in for those that are absent.
            let all = fixed
                .iter()
                .map(|source| source.unwrap_or(children.as_fd()))
                .chain(entrances.iter().map(|entrance| entrance.as_fd()));
            let mut sources: Vec<PollFd<'_>> =
                all.map(|source: BorrowedFd<'_>| PollFd::from_borrowed_fd(source, PollFlags::IN)).collect();
            poll(&mut sources, None).ok();
            let mut events = sources.iter().map(PollFd::revents);
            let [calls, queries, caller, ended] =
                fixed.map(|source| events.next().filter(|_| source.is_some()).unwrap_or(PollFlags::empty()));
            for (entrance, _) in entrances.iter().zip(events).filter(|(_, events)| !events.is_empty()) {
                self.bridges.accept(entrance, scope);
            }
            match listener {
                Some(listener) if calls.contains(PollFlags::IN) => self.answer_call(listener, scope),
                _ => listener = listener.filter(|_| calls.is_empty()),
            }
            if let Some(resolver) = resolver.filter(|_| !queries.is_empty()) {
                self.sockets.looked_up.answer_query(resolver);
            }
            if !caller.is_empty() {
                self.pass_signal();
            }
            if !ended.is_empty() && rustix::io::read(children, &mut [0; 1024]).is_ok() && !self.reap(scope) {
                return;
            }
            // Each death makes more of them the keeper's own children.
            if self.is_killing {
                kill_children();
            }
        }
    }

    /// A caller that was killed outright takes the command with it, and all that it started.
    fn pass_signal(&mut self) {
        let mut number = [libc::SIGKILL as u8];
        if self.line.is_some_and(|line| rustix::io::read(line, &mut number) != Ok(1)) {
            (self.line, self.is_killing) = (None, true);
        }
        let [number] = number;
        Signal::from_named_raw(number.into())
            .map(|signal| process::kill_process(self.launched.command, signal));
    }

    /// Says whether any process is left.
    fn reap<'scope>(&mut self, scope: &'scope Scope<'scope, 'a>) -> bool {
        let mut code = None;
        let are_any_left = loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.launched.command => {
                    code = status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal));
                }
                Ok(Some(_)) => {}
                waited => break waited.is_ok(),
            }
        };
        if let Some(code) = code {
            self.bridges.drain(scope, if are_any_left { Duration::ZERO } else { LAST_BYTES });
            self.warden.end(code);
            let_go_of(&[2]).ok();
            self.line.take().map(|line| system::send(line, &[ENDED, code as u8], &[]));
        }
        are_any_left
    }

    fn answer_call<'scope>(&mut self, listener: &'a Listener, scope: &'scope Scope<'scope, 'a>) {
        let Some(call) = listener.receive() else { return };
        let (warden, thread) = (self.warden, call.thread);
        let review: Review<'_> =
            &|deed| warden.review(deed, &|| paths::link_of(thread, "exe").unwrap_or_default());
        let beyond =
            |what: &str, is_routine| review(Deed::Beyond { what, is_routine }).err().unwrap_or_default();
        let outcome = match calls::of(&call) {
            Some(kind @ (Call::Reach(_) | Call::Bind | Call::Listen)) => {
                match self.sockets.review(&call, kind, review) {
                    Ok(Err(dial)) => {
                        // A connection can take long, and other calls must not wait for it.
                        scope.spawn(move || listener.answer(&call, dial()));
                        return;
                    }
                    Ok(Ok(answer)) => Ok(answer),
                    Err(stop) => Err(stop),
                }
            }
            Some(Call::Socket) => Err(beyond("open a socket of that kind", true).into()),
            Some(Call::Signal(number)) => review_signal(&call, number, review),
            Some(Call::Privileged(power)) => Err(beyond(power, false).into()),
            Some(kind) => file_calls::review(&call, kind, &self.launched.root, review),
            None if call.number == libc::SYS_ioctl => Err(beyond("type into the terminal", false).into()),
            None => Err(beyond("run a program built for another architecture", false).into()),
        };
        let answer = match outcome {
            Ok(answer) => answer,
            Err(Stop::Refused(refused)) => self.refuse(&call, refused),
            // The kernel would refuse a bad address or descriptor too, but going on could let a race change it.
            Err(Stop::Unseen(error)) => match error.raw_os_error() {
                Some(libc::ENOENT) => Answer::Fail(libc::EBADF),
                Some(libc::EPERM | libc::EACCES) | None => {
                    self.refuse(&call, beyond("hide its calls from Sayso", false))
                }
                Some(code) => Answer::Fail(code),
            },
        };
        listener.answer(&call, answer);
    }

    fn refuse(&self, call: &Stopped, refused: Refused) -> Answer {
        if let Some(line) = refused.line.map(|line| line + "\n") {
            match self.line {
                Some(_) => io::stderr().write_all(line.as_bytes()),
                // Nobody waits for the command any more, so the process's own reader is told.
                None => {
                    descriptor_of(call, 2).and_then(|stream| File::from(stream).write_all(line.as_bytes()))
                }
            }
            .ok();
        }
        let empty = refused
            .reads_as_empty
            .then(|| rustix::fs::memfd_create("hidden", rustix::fs::MemfdFlags::CLOEXEC).ok())
            .flatten();
        let error = match call.number {
            libc::SYS_kill => libc::EPERM,
            _ if refused.is_missing => libc::ENOENT,
            _ => libc::EACCES,
        };
        empty.map_or(Answer::Fail(error), Answer::Give)
    }
}

fn parent_of(process: &u32) -> Option<u32> {
    let status = fs::read(format!("/proc/{process}/status")).ok()?;
    String::from_utf8_lossy(&status).lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())
}

fn kill_children() {
    let processes = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    for child in processes
        .filter(|process| parent_of(process) == Some(std::process::id()))
        .filter_map(|child| Pid::from_raw(child as i32))
    {
        process::kill_process(child, Signal::KILL).ok();
    }
}

fn review_signal(call: &Stopped, number: usize, review: Review<'_>) -> Result<Answer, Stop> {
    let target = (call.argument(0) as i32).unsigned_abs();
    let is_anothers = parent_of(&target).is_some()
        && !std::iter::successors(parent_of(&target), parent_of).any(|above| above == std::process::id());
    let is_probe = call.argument(number) == 0;
    if is_anothers {
        // The kernel answers a probe; the review only explains that answer.
        review(Deed::Signal { is_probe }).or_else(|refused| if is_probe { Ok(()) } else { Err(refused) })?;
    }
    Ok(Answer::Continue)
}
