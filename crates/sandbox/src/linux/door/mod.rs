//! The door: runs a command for real, under the kernel's rules.
//!
//! Three processes take part. The caller only passes signals on and waits for the exit code. Its child, the keeper,
//! answers the command's calls and carries its connections for as long as any descendant lives, which may be longer
//! than the caller does. The keeper's child becomes the command.

mod answering;
mod bridges;
mod child;
mod file_calls;
mod keeper;
mod launch;
mod mounts;
mod socket_calls;

use std::io;
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags, poll};

use super::{landlock, system};
use crate::{Confinement, Powers, Warden};

const PASSED_SIGNALS: [i32; 7] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2, libc::SIGWINCH];
/// The first byte of the keeper's last message, before the exit code. Any other message is an error.
const ENDED: u8 = 0;

/// What a command would be confined by. Only a trial run can tell whether namespaces and the listener work.
pub fn powers(tries: bool) -> Powers {
    let version = landlock::version();
    let assumed = Powers {
        files: version >= landlock::OLDEST_VERSION,
        no_namespaces: None,
        watches: true,
        ports: version >= landlock::CLOSES_PORTS,
        signals: version >= landlock::HAS_SCOPES,
        sockets: version >= landlock::CLOSES_SOCKETS,
    };
    if !assumed.files {
        return Powers::default();
    }
    if tries { launch::try_out() } else { assumed }
}

/// Runs the command and gives its exit code, or 128 and the signal that ended it. Call it with no other thread at work.
pub fn confine(confinement: &Confinement<'_>, warden: &dyn Warden) -> io::Result<i32> {
    let (line, keepers_line) = system::socket_pair()?;
    let signals = system::watch_signals(&PASSED_SIGNALS)?;
    // SAFETY: the C library's fork leaves its allocator usable, and the child never returns from here.
    if system::checked(unsafe { libc::fork() }.into())? == 0 {
        drop((line, signals));
        let kept = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            keeper::keep(confinement, warden, &keepers_line)
        }));
        if let Ok(Err(error)) = kept {
            system::send(&keepers_line, error.to_string().as_bytes(), &[]).ok();
        }
        system::exit(0);
    }
    drop(keepers_line);
    wait_for_ending(&line, &signals)
}

fn wait_for_ending(line: &OwnedFd, signals: &OwnedFd) -> io::Result<i32> {
    loop {
        let mut sources = [PollFd::new(line, PollFlags::IN), PollFd::new(signals, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut sources, None))?;
        let [has_ended, has_signal] = sources.map(|source| !source.revents().is_empty());
        if has_ended {
            return match system::receive(line)?.0.as_slice() {
                [ENDED, code] => Ok((*code).into()),
                [] => Err(io::Error::other("the process that watched the command was killed")),
                cause => Err(io::Error::other(String::from_utf8_lossy(cause))),
            };
        }
        let mut record = [0_u8; 128];
        if has_signal && rustix::io::read(signals, &mut record).is_ok() {
            let field = |at: usize| {
                record.get(at..).and_then(|rest| rest.first_chunk()).map(|bytes| i32::from_ne_bytes(*bytes))
            };
            // The terminal has already sent its own to the whole process group.
            if let (Some(number), false) = (field(0), field(8) == Some(libc::SI_KERNEL)) {
                system::send(line, &[number as u8], &[]).ok();
            }
        }
    }
}
