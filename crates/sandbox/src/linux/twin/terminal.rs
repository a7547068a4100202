//! A terminal that stands in for Sayso's own.

use std::io;
use std::os::fd::OwnedFd;

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, OptionalActions, OutputModes};

/// Gives Sayso's end and the twin's. It has the real one's size, and passes bytes unchanged.
pub fn open() -> io::Result<(OwnedFd, OwnedFd)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let outer = pty::openpt(flags)?;
    pty::unlockpt(&outer)?;
    let inner = pty::ioctl_tiocgptpeer(&outer, flags)?;
    let mut modes = termios::tcgetattr(&inner)?;
    modes.output_modes -= OutputModes::OPOST;
    modes.local_modes -= LocalModes::ECHO;
    termios::tcsetattr(&inner, OptionalActions::Now, &modes)?;
    termios::tcgetwinsize(io::stdout()).and_then(|size| termios::tcsetwinsize(&inner, size)).ok();
    Ok((outer, inner))
}
