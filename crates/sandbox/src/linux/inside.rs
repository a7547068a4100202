//! The twin's first process. It is a fork of a process that may have threads, so it only makes system calls:
//! it neither allocates, locks nor unwinds.

use std::convert::Infallible;
use std::ffi::{CStr, c_char};
use std::io::IoSlice;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{self, CWD, Mode, OFlags};
use rustix::io::{Errno, Result};
use rustix::mount::{self, MountFlags, MountPropagationFlags};
use rustix::net::{self, SendAncillaryBuffer, SendAncillaryMessage};
use rustix::process::{self, Resource, Rlimit, WaitOptions};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::filter::Filter;
use super::landlock;
use super::layout::{FIRST_SLOT, Layout, Step};

/// Where the socket to Sayso is kept. The filter lets it be written to unobserved.
pub const CONTROL: i32 = FIRST_SLOT - 1;
/// The stages that are not steps of the layout, counted down from the largest number.
pub const STAGES: [&str; 7] = [
    "detach from Sayso",
    "make the machine read-only",
    "set up loopback",
    "enter the working folder",
    "drop privileges",
    "apply Landlock",
    "install the seccomp filter",
];
pub const MOVE_REQUEST_BYTES: usize = 2 * 4096;

pub struct Launch<'a> {
    pub layout: &'a Layout,
    pub filter: &'a Filter,
    /// Both end with a null pointer.
    pub arguments: &'a [*const c_char],
    pub environment: &'a [*const c_char],
    pub cwd: &'a CStr,
    pub control: i32,
    pub output: i32,
    pub landlock_version: i64,
    pub disk_bytes: u64,
    pub is_root: bool,
}

/// What failed: a step's position, or `u32::MAX` less a stage's; and why.
type Fault = (u32, Errno);

fn stage<T>(number: u32, result: Result<T>) -> std::result::Result<T, Fault> {
    result.map_err(|error| (u32::MAX - number, error))
}

pub fn checked(result: i64) -> Result<i64> {
    if result < 0 {
        Err(Errno::from_raw_os_error(std::io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO)))
    } else {
        Ok(result)
    }
}

fn borrowed(fd: i32) -> BorrowedFd<'static> {
    // SAFETY: only called for descriptors that this process opened at fixed numbers and has not closed.
    unsafe { BorrowedFd::borrow_raw(fd) }
}

fn exit(code: i32) -> ! {
    // SAFETY: ends the process without running the parent's destructors.
    unsafe { libc::_exit(code) }
}

fn copy_to(fd: i32, number: i32) -> Result<()> {
    // SAFETY: replaces a descriptor that nothing in this process owns.
    checked(unsafe { libc::dup2(fd, number) }.into()).map(drop)
}

fn close_range(first: i32, last: u32, flags: u32) -> Result<()> {
    // SAFETY: nothing in the range is used afterwards.
    checked(unsafe { libc::syscall(libc::SYS_close_range, first, last, flags) }).map(drop)
}

/// Gives 0 in the child.
pub fn fork(flags: i32) -> Result<i64> {
    // SAFETY: with no new stack this is a fork, and every child keeps to system calls until it execs or exits.
    checked(unsafe { libc::syscall(libc::SYS_clone, (flags | libc::SIGCHLD) as libc::c_ulong, 0, 0, 0, 0) })
}

pub fn run(launch: &Launch<'_>) -> ! {
    let Err((what, error)) = set_up_and_serve(launch);
    let message = (u64::from(what) << 32 | error.raw_os_error() as u64).to_le_bytes();
    rustix::io::write(borrowed(CONTROL), &message).ok();
    exit(125)
}

fn set_up_and_serve(launch: &Launch<'_>) -> std::result::Result<Infallible, Fault> {
    stage(0, detach(launch))?;
    stage(
        1,
        mount::mount_change(c"/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
            .and_then(|()| make_read_only(c"/")),
    )?;
    let usual_mask = process::umask(Mode::empty());
    let mut may_fail = false;
    for (position, step) in launch.layout.steps.iter().enumerate() {
        take(step).or_else(|error| if may_fail { Ok(()) } else { Err((position as u32, error)) })?;
        may_fail = matches!(step, Step::Try);
    }
    process::umask(usual_mask);
    let resolver = stage(2, open_resolver())?;
    stage(3, process::chdir(launch.cwd))?;
    stage(4, drop_privileges(launch))?;
    stage(5, landlock::restrict(launch.landlock_version, &launch.layout.writable))?;
    let children = stage(0, watch_children())?;
    let command = stage(0, fork(0))?;
    if command == 0 {
        stage(6, hand_over(launch, resolver.as_fd()))?;
        execute(launch.arguments, launch.environment);
    }
    drop(resolver);
    stage(0, close_range(FIRST_SLOT, u32::MAX, 0))?;
    serve(command, &children, launch.environment)
}

/// Leaves nothing of Sayso's: no descriptor, no terminal, and no life after its death.
fn detach(launch: &Launch<'_>) -> Result<()> {
    let output = rustix::io::fcntl_dupfd_cloexec(borrowed(launch.output), FIRST_SLOT)?.into_raw_fd();
    copy_to(launch.control, CONTROL)?;
    copy_to(output, 1)?;
    copy_to(output, 2)?;
    close_range(3, CONTROL as u32 - 1, 0)?;
    close_range(FIRST_SLOT, u32::MAX, 0)?;
    process::set_parent_process_death_signal(Some(process::Signal::KILL))?;
    process::setsid()?;
    // Sayso writes the id maps and then sends a byte. If it has died, the read gives none.
    if rustix::io::read(borrowed(CONTROL), &mut [0])? == 1 { Ok(()) } else { Err(Errno::PIPE) }
}

fn make_read_only(at: &CStr) -> Result<()> {
    let attributes: [u64; 4] = [libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID, 0, 0, 0];
    // SAFETY: the array has the layout and the stated size of `struct mount_attr`.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            at.as_ptr(),
            libc::AT_RECURSIVE,
            attributes.as_ptr(),
            32,
        )
    })
    .map(drop)
}

fn take(step: &Step) -> Result<()> {
    match step {
        Step::Open { under, path, slot } => {
            close_range(*slot, *slot as u32, 0)?;
            copy_to(
                fs::openat(under.map_or(CWD, borrowed), path, OFlags::PATH, Mode::empty())?.as_raw_fd(),
                *slot,
            )
        }
        Step::Folder { path, mode } => fs::mkdir(path, Mode::from_raw_mode(*mode)),
        Step::File { path, text, size } => {
            let file =
                fs::open(path, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL, Mode::from_raw_mode(0o644))?;
            rustix::io::write(&file, text.as_bytes())?;
            fs::ftruncate(&file, *size)
        }
        Step::Link { path, target } => fs::symlink(target, path),
        Step::Mount { kind, at, options } => {
            let flags = if *kind == c"proc" {
                MountFlags::RDONLY | MountFlags::NODEV | MountFlags::NOEXEC
            } else {
                MountFlags::empty()
            };
            mount::mount(*kind, at, *kind, flags | MountFlags::NOSUID, options.as_c_str())
        }
        Step::Bind { from, at, read_only } => mount::mount_bind_recursive(from, at)
            .and_then(|()| if *read_only { make_read_only(at) } else { Ok(()) }),
        Step::Try => Ok(()),
    }
}

fn open_resolver() -> Result<OwnedFd> {
    let socket = net::socket_with(
        net::AddressFamily::INET,
        net::SocketType::DGRAM,
        net::SocketFlags::CLOEXEC | net::SocketFlags::NONBLOCK,
        None,
    )?;
    // With no address but loopback's, the C library would not even look a name up.
    let mut address = libc::sockaddr { sa_family: libc::AF_INET as u16, sa_data: [0; 14] };
    address
        .sa_data
        .iter_mut()
        .skip(2)
        .zip([198_u8, 19, 0, 1])
        .for_each(|(field, byte)| *field = byte as c_char);
    let settings = [
        ("lo", libc::SIOCSIFFLAGS, libc::__c_anonymous_ifr_ifru { ifru_flags: libc::IFF_UP as i16 }),
        ("lo:1", libc::SIOCSIFADDR, libc::__c_anonymous_ifr_ifru { ifru_addr: address }),
    ];
    for (name, setting, value) in settings {
        let mut request = libc::ifreq { ifr_name: [0; libc::IFNAMSIZ], ifr_ifru: value };
        request.ifr_name.iter_mut().zip(name.bytes()).for_each(|(letter, byte)| *letter = byte as c_char);
        // SAFETY: the call reads no more than the request.
        checked(unsafe { libc::ioctl(socket.as_raw_fd(), setting as _, &request) }.into())?;
    }
    net::bind(&socket, &std::net::SocketAddrV4::new(std::net::Ipv4Addr::LOCALHOST, 53))?;
    Ok(socket)
}

/// Root keeps only its power over files, which the mounts and Landlock bound.
fn drop_privileges(launch: &Launch<'_>) -> Result<()> {
    copy_to(
        fs::open(c"/dev/null", OFlags::RDONLY, Mode::empty())
            .and_then(|null| rustix::io::fcntl_dupfd_cloexec(null, 3))?
            .as_raw_fd(),
        0,
    )?;
    let kept = if launch.is_root {
        CapabilitySet::CHOWN
            | CapabilitySet::DAC_OVERRIDE
            | CapabilitySet::FOWNER
            | CapabilitySet::NET_BIND_SERVICE
    } else {
        CapabilitySet::empty()
    };
    thread::set_capabilities(
        None,
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() },
    )?;
    thread::set_no_new_privs(true)?;
    for (resource, limit) in [(Resource::Core, 0), (Resource::Fsize, launch.disk_bytes + 4096)] {
        let limit = Some(limit.min(process::getrlimit(resource).maximum.unwrap_or(u64::MAX)));
        process::setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
    }
    // This process still holds a copy of Sayso's memory, with its key and its environment.
    process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable)
}

fn mask_signals(signals: &[i32]) -> libc::sigset_t {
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

fn watch_children() -> Result<OwnedFd> {
    let set = mask_signals(&[libc::SIGCHLD]);
    // SAFETY: the call gives a new descriptor, which nothing else owns.
    unsafe {
        checked(libc::signalfd(-1, &set, libc::SFD_CLOEXEC).into()).map(|fd| OwnedFd::from_raw_fd(fd as i32))
    }
}

/// Sends Sayso what it watches the twin through. From here on, calls wait for its answer.
fn hand_over(launch: &Launch<'_>, resolver: BorrowedFd<'_>) -> Result<()> {
    let root = fs::open(c"/", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let listener = launch.filter.install()?;
    let descriptors = [listener.as_fd(), resolver, root.as_fd(), borrowed(launch.layout.stage_slot())];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    ancillary.push(SendAncillaryMessage::ScmRights(&descriptors));
    net::sendmsg(borrowed(CONTROL), &[IoSlice::new(&[0])], &mut ancillary, net::SendFlags::empty()).map(drop)
}

fn execute(arguments: &[*const c_char], environment: &[*const c_char]) -> ! {
    mask_signals(&[]);
    if let (Ok(()), Some(program)) = (close_range(3, u32::MAX, 0), arguments.first()) {
        // SAFETY: both lists hold pointers to C strings and end with a null one.
        unsafe {
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::execve(*program, arguments.as_ptr(), environment.as_ptr());
        }
    }
    exit(127)
}

/// Reaps every descendant, detached ones too, and moves folders for Sayso. Exits as the command did.
fn serve(command: i64, children: &OwnedFd, environment: &[*const c_char]) -> ! {
    let (control, mut code, mut mover) = (borrowed(CONTROL), 0, 0);
    loop {
        let mut sources = [PollFd::new(children, PollFlags::IN), PollFd::new(&control, PollFlags::IN)];
        poll(&mut sources, None).ok();
        let [has_ended, has_request] = sources.map(|source| !source.revents().is_empty());
        if has_request {
            mover = start_move(environment);
        }
        if has_ended {
            rustix::io::read(children, &mut [0; 128]).ok();
        }
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if i64::from(pid.as_raw_pid()) == command => {
                    code = status
                        .exit_status()
                        .or(status.terminating_signal().map(|signal| 128 + signal))
                        .unwrap_or(0);
                }
                Ok(Some((pid, status))) if i64::from(pid.as_raw_pid()) == mover => {
                    rustix::io::write(control, &[u8::from(status.exit_status() == Some(0))]).ok();
                }
                Ok(Some(_)) => {}
                Ok(None) => break,
                Err(_) => exit(code),
            }
        }
    }
}

/// The overlay refuses to rename a real folder. `mv` copies it instead, and from in here can reach nothing real.
fn start_move(environment: &[*const c_char]) -> i64 {
    let mut request = [0_u8; MOVE_REQUEST_BYTES + 2];
    if request
        .get_mut(..MOVE_REQUEST_BYTES)
        .is_none_or(|room| rustix::io::read(borrowed(CONTROL), room).unwrap_or(0) == 0)
    {
        exit(125);
    }
    let mut paths = request.split(|byte| *byte == 0).map(|path| path.as_ptr().cast());
    let (from, to) = (paths.next().unwrap_or(std::ptr::null()), paths.next().unwrap_or(std::ptr::null()));
    match fork(0) {
        Ok(0) => {
            copy_to(0, 2).ok();
            execute(
                &[c"/usr/bin/env".as_ptr(), c"mv".as_ptr(), c"-fT".as_ptr(), from, to, std::ptr::null()],
                environment,
            )
        }
        Ok(pid) => pid,
        Err(_) => exit(125),
    }
}
