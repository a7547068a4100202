//! System calls that the twin and the door both make. Only `map_ids` and `receive` allocate, and `open_path` for a long `str`.

use std::ffi::CStr;
use std::fs;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

use rustix::fs::{FileType, Mode, OFlags};
use rustix::io::{Errno, Result};
use rustix::mount::{self, MountPropagationFlags};
use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage,
};
use rustix::process::{self, Pid, Resource, Rlimit, WaitOptions, WaitStatus};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

/// Where a child keeps its socket to Sayso. The twin's filter lets it be written to unobserved.
pub const CONTROL: i32 = crate::SHELL_STATE + 1;

pub fn checked(result: i64) -> Result<i64> {
    if result < 0 {
        Err(Errno::from_raw_os_error(std::io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO)))
    } else {
        Ok(result)
    }
}

pub fn borrowed(fd: i32) -> BorrowedFd<'static> {
    // SAFETY: callers name a fixed number, in a fork that has one thread, so nothing closes or reuses it meanwhile.
    unsafe { BorrowedFd::borrow_raw(fd) }
}

pub fn open_path(path: impl rustix::path::Arg) -> Result<OwnedFd> {
    rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
}

pub fn kind_of(file: impl AsFd) -> Result<FileType> {
    Ok(FileType::from_raw_mode(rustix::fs::fstat(file)?.st_mode))
}

pub fn exit(code: i32) -> ! {
    // SAFETY: ends the process without running the parent's destructors.
    unsafe { libc::_exit(code) }
}

pub fn copy_to(fd: i32, number: i32) -> Result<()> {
    // SAFETY: replaces a descriptor that nothing in this process owns.
    checked(unsafe { libc::dup2(fd, number) }.into()).map(drop)
}

pub fn close_range(first: i32, last: u32, flags: u32) -> Result<()> {
    // SAFETY: nothing in the range is used afterwards.
    checked(unsafe { libc::syscall(libc::SYS_close_range, first, last, flags) }).map(drop)
}

/// Leaves the three standard streams and `SHELL_STATE`.
pub fn close_all_but_streams(flags: u32) -> Result<()> {
    close_range(3, crate::SHELL_STATE as u32 - 1, flags)?;
    close_range(CONTROL, u32::MAX, flags)
}

/// Gives `None` in the child.
pub fn fork(flags: i32) -> Result<Option<Pid>> {
    // SAFETY: with no new stack this is a fork, and a child of a process with threads keeps to system calls.
    checked(unsafe { libc::syscall(libc::SYS_clone, (flags | libc::SIGCHLD) as libc::c_ulong, 0, 0, 0, 0) })
        .map(|pid| Pid::from_raw(pid as i32))
}

pub fn reap(child: Pid) -> Option<WaitStatus> {
    Some(rustix::io::retry_on_intr(|| process::waitpid(Some(child), WaitOptions::empty())).ok()??.1)
}

/// The code that a shell would report.
pub fn exit_code(status: WaitStatus) -> Option<i32> {
    status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal))
}

/// Mounts that the person makes later stay out, since they would come in writable.
pub fn make_mounts_private() -> Result<()> {
    mount::mount_change(c"/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
}

/// Makes the mount at `path` read-only with all beneath it. An empty path means `under` itself.
pub fn make_read_only(under: BorrowedFd<'_>, path: &CStr) -> Result<()> {
    let attributes: [u64; 4] = [libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID, 0, 0, 0];
    let flags = libc::AT_RECURSIVE | libc::AT_EMPTY_PATH;
    // SAFETY: the array has the layout of `struct mount_attr`.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            under.as_raw_fd(),
            path.as_ptr(),
            flags,
            attributes.as_ptr(),
            size_of_val(&attributes),
        )
    })
    .map(drop)
}

/// Root keeps its power over files, which the mounts and Landlock bound, and `more`. Nothing can gain any again.
pub fn drop_powers(is_root: bool, more: CapabilitySet) -> Result<()> {
    let of_root = CapabilitySet::CHOWN
        | CapabilitySet::DAC_OVERRIDE
        | CapabilitySet::FOWNER
        | CapabilitySet::NET_BIND_SERVICE;
    let kept = if is_root {
        (of_root | more) & thread::capabilities(None)?.permitted
    } else {
        CapabilitySet::empty()
    };
    thread::set_capabilities(
        None,
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() },
    )?;
    thread::set_no_new_privs(true)
}

pub fn set_limit(resource: Resource, limit: u64) -> Result<()> {
    let limit = Some(limit.min(process::getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    process::setrlimit(resource, Rlimit { current: limit, maximum: limit })
}

/// Blocks these signals and no others.
pub fn mask_signals(signals: &[i32]) -> libc::sigset_t {
    // SAFETY: the set is initialised before use, and the mask is this process's own.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in signals {
            libc::sigaddset(&mut set, *signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
        set
    }
}

pub fn watch_signals(signals: &[i32]) -> Result<OwnedFd> {
    let set = mask_signals(signals);
    // SAFETY: the call gives a new descriptor, which nothing else owns.
    unsafe {
        checked(libc::signalfd(-1, &set, libc::SFD_CLOEXEC).into()).map(|fd| OwnedFd::from_raw_fd(fd as i32))
    }
}

pub fn socket_pair() -> Result<(OwnedFd, OwnedFd)> {
    net::socketpair(net::AddressFamily::UNIX, net::SocketType::SEQPACKET, net::SocketFlags::CLOEXEC, None)
}

pub fn send(socket: impl AsFd, message: &[u8], descriptors: &[BorrowedFd<'_>]) -> Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(5))];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    ancillary.push(SendAncillaryMessage::ScmRights(descriptors));
    net::sendmsg(socket, &[IoSlice::new(message)], &mut ancillary, net::SendFlags::NOSIGNAL).map(drop)
}

/// One message and its descriptors. Both are empty once the other end has closed.
pub fn receive(socket: impl AsFd) -> Result<(Vec<u8>, Vec<OwnedFd>)> {
    let (mut message, mut space) =
        (vec![0; 1024], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(5))]);
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    let received = rustix::io::retry_on_intr(|| {
        net::recvmsg(
            &socket,
            &mut [IoSliceMut::new(&mut message)],
            &mut ancillary,
            net::RecvFlags::CMSG_CLOEXEC,
        )
    })?;
    message.truncate(received.bytes);
    let descriptors = ancillary.drain().flat_map(|message| match message {
        RecvAncillaryMessage::ScmRights(descriptors) => descriptors.collect(),
        _ => Vec::new(),
    });
    Ok((message, descriptors.collect()))
}

/// Everyone keeps their id. Only root may map more than its own, and it must, to change others' files in an overlay.
pub fn map_ids(pid: Pid, is_root: bool) -> io::Result<()> {
    let file = |name: &str| format!("/proc/{}/{name}", pid.as_raw_pid());
    fs::write(file("setgroups"), "deny")?;
    for (name, id) in [("uid_map", process::geteuid().as_raw()), ("gid_map", process::getegid().as_raw())] {
        let range = |line: &str| {
            let [first, _, count] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
            Some(format!("{first} {first} {count}\n"))
        };
        let all = || {
            fs::write(
                file(name),
                fs::read_to_string(format!("/proc/self/{name}"))?
                    .lines()
                    .filter_map(range)
                    .collect::<String>(),
            )
        };
        if !is_root || all().is_err() {
            fs::write(file(name), format!("{id} {id} 1"))?;
        }
    }
    Ok(())
}
