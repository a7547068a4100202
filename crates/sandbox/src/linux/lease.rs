//! Whether another process could be writing to a file.

use std::fs::OpenOptions;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;

use rustix::io::Errno;

use super::system::checked;

const SET_SIGNAL: i32 = 10;

/// The kernel refuses a read lease on a file that is open for writing.
pub fn is_open_for_writing(file: &str) -> bool {
    let Ok(file) = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(file) else {
        return false;
    };
    // SAFETY: both calls take numbers, and the lease ends with the descriptor.
    let leased = unsafe {
        // A writer that comes meanwhile raises a signal, and the usual one would end this process.
        libc::fcntl(file.as_raw_fd(), SET_SIGNAL, libc::SIGURG);
        libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK)
    };
    checked(leased.into()) == Err(Errno::AGAIN)
}
