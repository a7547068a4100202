//! The seccomp listener: a stopped call, its caller's memory, and the answer.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

const PAGE: u64 = 4096;
const MAX_ARGUMENTS: u64 = 64;
const SET_FLAGS: u64 = 0x4008_2104;
const SYNC_WAKE_UP: u64 = 1;

pub struct Listener(OwnedFd);

pub struct Stopped {
    id: u64,
    /// The calling thread, as Sayso's namespace numbers it.
    pub thread: u32,
    pub number: i64,
    pub architecture: u32,
    arguments: [u64; 6],
}

pub enum Answer {
    Continue,
    /// The call's work is done already.
    Succeed,
    Fail(i32),
    /// The call gives this descriptor.
    Give(OwnedFd),
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Listener {
    pub fn new(descriptor: OwnedFd) -> Self {
        // SAFETY: takes a number, not memory. Kernels that lack the flag only switch between the two sides more slowly.
        unsafe { libc::ioctl(descriptor.as_raw_fd(), SET_FLAGS as _, SYNC_WAKE_UP) };
        Self(descriptor)
    }

    /// `None` if the caller has died meanwhile.
    pub fn receive(&self) -> Option<Stopped> {
        // SAFETY: the kernel asks for a zeroed `seccomp_notif`, and writes no more than that.
        let (result, call) = unsafe {
            let mut call: libc::seccomp_notif = std::mem::zeroed();
            (libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call), call)
        };
        (result == 0).then_some(Stopped {
            id: call.id,
            thread: call.pid,
            number: call.data.nr.into(),
            architecture: call.data.arch,
            arguments: call.data.args,
        })
    }

    /// An answer to a caller that has died is dropped.
    pub fn answer(&self, call: &Stopped, answer: Answer) {
        let (error, flags) = match answer {
            Answer::Continue => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Succeed => (0, 0),
            Answer::Fail(error) => (-error, 0),
            Answer::Give(descriptor) => {
                let flags = libc::SECCOMP_ADDFD_FLAG_SEND as u32;
                let gift = libc::seccomp_notif_addfd {
                    id: call.id,
                    flags,
                    srcfd: descriptor.as_raw_fd() as u32,
                    newfd: 0,
                    newfd_flags: if rustix::io::fcntl_getfd(&descriptor).is_ok_and(|flags| flags.is_empty()) {
                        0
                    } else {
                        libc::O_CLOEXEC as u32
                    },
                };
                // SAFETY: the kernel only reads the structure.
                if unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &gift) } >= 0 {
                    return;
                }
                (-libc::EMFILE, 0)
            }
        };
        let response = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: the kernel only reads the structure.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }
}

impl Stopped {
    pub fn argument(&self, position: usize) -> u64 {
        self.arguments.get(position).copied().unwrap_or_default()
    }

    /// Up to `length` bytes of the caller's memory.
    pub fn bytes(&self, address: u64, length: usize) -> std::io::Result<Vec<u8>> {
        let mut bytes = vec![0_u8; length];
        let local = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let remote = libc::iovec { iov_base: address as *mut libc::c_void, iov_len: length };
        // SAFETY: the kernel writes at most `length` bytes into the buffer, and checks the remote address itself.
        let count = unsafe { libc::process_vm_readv(self.thread as i32, &local, 1, &remote, 1, 0) };
        bytes.truncate(usize::try_from(count).map_err(|_| std::io::Error::last_os_error())?);
        Ok(bytes)
    }

    pub fn word(&self, address: u64) -> std::io::Result<u64> {
        Ok(u64::from_ne_bytes(self.bytes(address, 8)?.try_into().unwrap_or_default()))
    }

    pub fn set_word(&self, address: u64, word: u64) -> rustix::io::Result<()> {
        let mut bytes = word.to_ne_bytes();
        let local = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
        let remote = libc::iovec { iov_base: address as *mut libc::c_void, iov_len: bytes.len() };
        // SAFETY: the kernel only reads the buffer, and checks the remote address itself.
        super::system::checked(unsafe {
            libc::process_vm_writev(self.thread as i32, &local, 1, &remote, 1, 0)
        } as i64)
        .map(drop)
    }

    /// The first arguments for a program that is started, without its name.
    pub fn program_arguments(&self, list: usize) -> std::io::Result<Vec<String>> {
        let mut arguments = Vec::new();
        for position in (1..MAX_ARGUMENTS).take_while(|_| self.argument(list) != 0) {
            match self.word(self.argument(list).wrapping_add(8 * position)) {
                Ok(0) | Err(_) => break,
                Ok(address) => arguments.push(String::from_utf8_lossy(&self.text(address)?).into_owned()),
            }
        }
        Ok(arguments)
    }

    /// A C string, cut at the length of the longest path.
    pub fn text(&self, address: u64) -> std::io::Result<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < PAGE as usize {
            // The next page may not be mapped.
            let from = address.wrapping_add(text.len() as u64);
            let piece = self.bytes(from, (PAGE - from % PAGE).min(256) as usize)?;
            text.extend(piece.iter().take_while(|byte| **byte != 0));
            if piece.contains(&0) || piece.is_empty() {
                break;
            }
        }
        Ok(text)
    }
}
