//! The process that becomes the command. Its parent has one thread, so it may allocate.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::fs::{self, FileType, OFlags};
use rustix::process::{self, Resource};
use rustix::thread::CapabilitySet;

use super::launch::READY;
use super::mounts;
use crate::linux::filter::Filter;
use crate::linux::landlock::{self, Ruleset};
use crate::linux::resolver;
use crate::linux::system::{self, open_path};
use crate::{Access, Confinement, SHELL_STATE};

/// Harmless to share, or the command's own where it has namespaces.
pub const DEVICES: [&str; 9] = ["null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"];
const PROXY_VARIABLES: [&str; 3] = ["http_proxy", "https_proxy", "all_proxy"];

pub struct Child<'a> {
    pub confinement: &'a Confinement<'a>,
    pub has_namespaces: bool,
    pub is_root: bool,
    pub proxy_port: u16,
}

pub fn run(child: &Child<'_>, control: &OwnedFd) -> ! {
    let Err(error) = set_up(child, control);
    system::send(control, error.to_string().as_bytes(), &[]).ok();
    system::exit(125)
}

/// Names the step that failed.
pub fn step<T>(what: &str, result: Result<T, impl Into<io::Error>>) -> io::Result<T> {
    result.map_err(|error| io::Error::other(format!("cannot {what}: {}", error.into())))
}

fn wait_for_keeper(control: &OwnedFd) -> io::Result<()> {
    if rustix::io::read(control, &mut [0])? == 1 { Ok(()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
}

fn set_up(child: &Child<'_>, control: &OwnedFd) -> io::Result<Infallible> {
    let confinement = child.confinement;
    let sources = mounts::open_sources(confinement.paths);
    let ruleset = step("make Landlock rules", rules(child, &sources))?;
    let mut handed = Vec::new();
    if child.has_namespaces {
        handed.push(step("set up loopback", resolver::open())?);
        for namespace in ["user", "net"] {
            handed.push(step("open a namespace", File::open(format!("/proc/self/ns/{namespace}")))?.into());
        }
        wait_for_keeper(control)?;
        mounts::build(confinement, &sources, &ruleset)?;
    }
    for device in DEVICES {
        if let Ok(device) = open_path(format!("/dev/{device}")) {
            step("allow a device", ruleset.allow(device, landlock::READ | landlock::WRITE))?;
        }
    }
    // `ttyname` looks through the names.
    open_path("/dev").and_then(|devices| ruleset.allow(devices, landlock::READ_FOLDER)).ok();
    handed.insert(0, open_path("/")?);
    step("enter the working folder", process::chdir(confinement.cwd))?;
    step(
        "drop privileges",
        system::drop_powers(
            child.is_root,
            CapabilitySet::SETUID | CapabilitySet::SETGID | CapabilitySet::KILL,
        ),
    )?;
    // A process can have one listener only, and a sandbox around this one may have it.
    match Filter::for_door(true, child.has_namespaces, confinement.reports_looks).install() {
        Ok(listener) => handed.push(listener),
        Err(_) => {
            step(
                "install the seccomp filter",
                Filter::for_door(false, child.has_namespaces, false).install_unwatched(),
            )?;
            let mut ports = confinement.ports.iter().chain([&child.proxy_port]);
            step("allow a port", ports.try_for_each(|port| ruleset.allow_port(*port)))?;
        }
    }
    step("apply Landlock", ruleset.enforce())?;
    system::send(control, &[READY], &handed.iter().map(AsFd::as_fd).collect::<Vec<_>>())?;
    let mut command = command(child)?;
    wait_for_keeper(control)?;
    // From here a failure is the command's, as with a shell that cannot start a program.
    let error = inherit(confinement).map_or_else(Into::into, |()| command.exec());
    writeln!(io::stderr(), "sayso: cannot start {}: {error}", command.get_program().display()).ok();
    system::exit(125)
}

fn rules(child: &Child<'_>, sources: &[Option<OwnedFd>]) -> rustix::io::Result<Ruleset> {
    let confinement = child.confinement;
    let when = |holds: bool, rights: u64| if holds { rights } else { 0 };
    let ruleset = Ruleset::new(
        landlock::version(),
        landlock::READ
            | landlock::WRITE
            | landlock::RESOLVE_UNIX
            | when(confinement.limits_programs, landlock::EXECUTE),
        when(!child.has_namespaces, landlock::CONNECT_TCP),
        landlock::ABSTRACT_SOCKETS | when(!confinement.may_signal_others, landlock::SIGNALS),
    )?;
    for (rule, source) in confinement.paths.iter().zip(sources) {
        let rights = when(rule.access >= Access::Read, landlock::READ | when(rule.runs, landlock::EXECUTE))
            | when(rule.access == Access::Write, landlock::WRITE);
        source.iter().try_for_each(|source| ruleset.allow(source, rights))?;
    }
    for socket in confinement.sockets.iter().filter_map(|socket| mounts::open_source(socket)) {
        ruleset.allow(socket, landlock::RESOLVE_UNIX)?;
    }
    // `/dev/stdout` opens the stream's own file again, wherever that lies. A pipe needs no rule and takes none.
    for stream in (0..3).map(system::borrowed) {
        let is_folder = system::kind_of(stream) == Ok(FileType::Directory);
        let mode = fs::fcntl_getfl(stream).unwrap_or(OFlags::RDONLY) & OFlags::ACCMODE;
        let rights =
            when(mode != OFlags::WRONLY, landlock::READ) | when(mode != OFlags::RDONLY, landlock::WRITE);
        ruleset.allow(stream, when(!is_folder, rights)).ok();
    }
    Ok(ruleset)
}

fn command(child: &Child<'_>) -> io::Result<Command> {
    let (program, arguments) = child.confinement.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env_clear()
        .envs(child.confinement.environment.iter().map(|(name, value)| (name, value)));
    let proxy = format!("http://127.0.0.1:{}", child.proxy_port);
    let settings = PROXY_VARIABLES
        .map(|name| (name, proxy.as_str()))
        .into_iter()
        .chain([("no_proxy", "localhost,127.0.0.1,::1")]);
    for (name, value) in settings {
        command.env(name, value).env(name.to_uppercase(), value);
    }
    Ok(command)
}

/// A descriptor of a folder or a socket would be a way round the rules, so only the streams pass.
fn inherit(confinement: &Confinement<'_>) -> rustix::io::Result<()> {
    match confinement.shell_state {
        Some(file) => system::copy_to(file.as_raw_fd(), SHELL_STATE)?,
        None => system::close_range(SHELL_STATE, SHELL_STATE as u32, libc::CLOSE_RANGE_CLOEXEC)?,
    }
    system::close_all_but_streams(libc::CLOSE_RANGE_CLOEXEC)?;
    system::mask_signals(&[]);
    let limits = [(Resource::Nproc, confinement.processes), (Resource::As, confinement.memory_bytes)];
    limits
        .into_iter()
        .filter_map(|(resource, limit)| Some((resource, limit?)))
        .try_for_each(|(resource, limit)| system::set_limit(resource, limit))
}
