//! The keeper: watches the command and all that it starts, until none of them is left.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::thread::{self, Scope};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{self, Pid, Signal, WaitOptions};

use super::answering::Answerer;
use super::bridges::Bridges;
use super::launch::{self, Launched, READY};
use super::socket_calls::Sockets;
use super::{ENDED, PASSED_SIGNALS};
use crate::linux::{procfs, system};
use crate::{Confinement, Warden};

/// How long the last bytes of a connection may take, once the command has gone.
const LAST_BYTES: Duration = Duration::from_millis(200);

struct Keeper<'a> {
    launched: &'a Launched,
    warden: &'a dyn Warden,
    bridges: &'a Bridges<'a>,
    answerer: Answerer<'a>,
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
        answerer: Answerer { root: &launched.root, warden, sockets },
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
                Some(listener) if calls.contains(PollFlags::IN) => {
                    self.answerer.answer_call(listener, self.line.is_some(), scope)
                }
                _ => listener = listener.filter(|_| calls.is_empty()),
            }
            if let Some(resolver) = resolver.filter(|_| !queries.is_empty()) {
                self.answerer.sockets.looked_up.answer_query(resolver);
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
                    code = system::exit_code(status);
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
}

fn kill_children() {
    let children =
        procfs::processes("/proc").filter(|process| procfs::parent_of(*process) == Some(std::process::id()));
    for child in children.filter_map(|child| Pid::from_raw(child as i32)) {
        process::kill_process(child, Signal::KILL).ok();
    }
}
