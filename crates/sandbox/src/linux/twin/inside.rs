//! The twin's first process. It is a fork of a process that may have threads, so it only makes system calls:
//! it neither allocates, locks nor unwinds.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::io::{Cursor, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{self, CWD, Mode, OFlags};
use rustix::io::{Errno, Result};
use rustix::mount::{self, MountFlags};
use rustix::process::{self, Pid, Resource, WaitOptions};
use rustix::thread::CapabilitySet;

use super::layout::{FIRST_SLOT, Layout, Step};
use crate::SHELL_STATE;
use crate::linux::filter::Filter;
use crate::linux::landlock::{self, Ruleset};
use crate::linux::resolver;
use crate::linux::system::{
    self, CONTROL, borrowed, close_range, copy_to, exit, fork, make_read_only, mask_signals,
};

const MOVE_REQUEST_BYTES: usize = 2 * 4096;

pub struct Launch<'a> {
    pub layout: &'a Layout,
    pub filter: &'a Filter,
    /// Both end with a null pointer.
    pub arguments: &'a [*const c_char],
    pub environment: &'a [*const c_char],
    pub cwd: &'a CStr,
    pub control: i32,
    /// What become the three standard streams and `SHELL_STATE`.
    pub streams: [i32; 4],
    pub landlock_version: i64,
    pub disk_bytes: u64,
    pub is_root: bool,
}

pub fn run(launch: &Launch<'_>) -> ! {
    must("detach from Sayso", detach(launch));
    must(
        "make the machine read-only",
        system::make_mounts_private().and_then(|()| make_read_only(CWD, c"/")),
    );
    let usual_mask = process::umask(Mode::empty());
    let mut may_fail = false;
    for step in &launch.layout.steps {
        let taken = take(step);
        if !may_fail {
            must(step, taken);
        }
        may_fail = matches!(step, Step::Try);
    }
    process::umask(usual_mask);
    let resolver = must("set up loopback", resolver::open());
    must("enter the working folder", process::chdir(launch.cwd));
    must("drop privileges", drop_privileges(launch));
    must("apply Landlock", restrict(launch));
    let children = must("watch the command", system::watch_signals(&[libc::SIGCHLD]));
    let Some(command) = must("start the command", fork(0)) else {
        must("install the seccomp filter", hand_over(launch, resolver.as_fd()));
        execute(launch.arguments, launch.environment)
    };
    drop(resolver);
    must("detach from Sayso", close_range(FIRST_SLOT, u32::MAX, 0));
    serve(command, &children, launch.environment)
}

/// On a failure, sends Sayso the error's number and then `what`, and exits.
fn must<T>(what: impl Display, result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        let mut message = Cursor::new([0; 1024]);
        message.write_all(&error.raw_os_error().to_ne_bytes()).and_then(|()| write!(message, "{what}")).ok();
        let written = message.get_ref().get(..message.position() as usize).unwrap_or_default();
        rustix::io::write(borrowed(CONTROL), written).ok();
        exit(125)
    })
}

/// Leaves nothing of Sayso's: no descriptor, no terminal, and no life after its death.
fn detach(launch: &Launch<'_>) -> Result<()> {
    let spares = launch
        .streams
        .map(|fd| rustix::io::fcntl_dupfd_cloexec(borrowed(fd), FIRST_SLOT).map(IntoRawFd::into_raw_fd));
    copy_to(launch.control, CONTROL)?;
    for (spare, number) in spares.into_iter().zip([0, 1, 2, SHELL_STATE]) {
        copy_to(spare?, number)?;
    }
    close_range(3, SHELL_STATE as u32 - 1, 0)?;
    close_range(FIRST_SLOT, u32::MAX, 0)?;
    process::set_parent_process_death_signal(Some(process::Signal::KILL))?;
    process::setsid()?;
    // Sayso writes the id maps and then sends a byte. If it has died, the read gives none.
    if rustix::io::read(borrowed(CONTROL), &mut [0])? == 1 { Ok(()) } else { Err(Errno::PIPE) }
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
            .and_then(|()| if *read_only { make_read_only(CWD, at) } else { Ok(()) }),
        Step::Try => Ok(()),
    }
}

fn drop_privileges(launch: &Launch<'_>) -> Result<()> {
    system::drop_powers(launch.is_root, CapabilitySet::empty())?;
    system::set_limit(Resource::Core, 0)?;
    system::set_limit(Resource::Fsize, launch.disk_bytes + 4096)?;
    // This process still holds a copy of Sayso's memory, with its key and its environment.
    process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable)
}

/// A read-only mount does not stop a write to a FIFO or a socket. This does, everywhere but in the twin's own folders.
fn restrict(launch: &Launch<'_>) -> Result<()> {
    let rights = landlock::WRITE | landlock::RESOLVE_UNIX;
    let ruleset = Ruleset::new(launch.landlock_version, rights, 0, 0)?;
    for folder in &launch.layout.writable {
        ruleset.allow(system::open_path(folder.as_c_str())?, rights)?;
    }
    // So that `/dev/stdout` opens when it is a terminal.
    for stream in 0..3 {
        ruleset.allow(borrowed(stream), landlock::WRITE).ok();
    }
    ruleset.enforce()
}

/// Sends Sayso what it watches the twin through. From here on, calls wait for its answer.
fn hand_over(launch: &Launch<'_>, resolver: BorrowedFd<'_>) -> Result<()> {
    let root = system::open_path(c"/")?;
    let listener = launch.filter.install()?;
    let descriptors = [listener.as_fd(), resolver, root.as_fd(), borrowed(launch.layout.stage_slot())];
    system::send(borrowed(CONTROL), &[0], &descriptors)
}

fn execute(arguments: &[*const c_char], environment: &[*const c_char]) -> ! {
    mask_signals(&[]);
    if let (Ok(()), Some(program)) = (system::close_all_but_streams(0), arguments.first()) {
        // SAFETY: both lists hold pointers to C strings and end with a null one.
        unsafe {
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::execve(*program, arguments.as_ptr(), environment.as_ptr());
        }
    }
    exit(127)
}

/// Reaps every descendant, detached ones too, and moves folders for Sayso. Exits as the command did.
fn serve(command: Pid, children: &OwnedFd, environment: &[*const c_char]) -> ! {
    let (control, mut code, mut mover) = (borrowed(CONTROL), 0, None);
    loop {
        let mut sources = [PollFd::new(children, PollFlags::IN), PollFd::new(&control, PollFlags::IN)];
        poll(&mut sources, None).ok();
        let [has_ended, has_request] = sources.map(|source| !source.revents().is_empty());
        if has_request {
            mover = Some(start_move(environment));
        }
        if has_ended {
            rustix::io::read(children, &mut [0; 128]).ok();
        }
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == command => {
                    code = system::exit_code(status).unwrap_or(0);
                }
                Ok(Some((pid, status))) if Some(pid) == mover => {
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
fn start_move(environment: &[*const c_char]) -> Pid {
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
        Ok(None) => {
            fs::open(c"/dev/null", OFlags::WRONLY, Mode::empty())
                .and_then(|null| copy_to(null.as_raw_fd(), 2))
                .ok();
            execute(
                &[c"/usr/bin/env".as_ptr(), c"mv".as_ptr(), c"-fT".as_ptr(), from, to, std::ptr::null()],
                environment,
            )
        }
        Ok(Some(pid)) => pid,
        Err(_) => exit(125),
    }
}
