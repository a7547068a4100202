//! Sayso's side of starting the twin.

use std::ffi::{CString, c_char};
use std::net::UdpSocket;
use std::os::fd::{AsRawFd, OwnedFd};
use std::{fs, io};

use rustix::net::sockopt;
use rustix::process::{self, Pid, PidfdFlags, Signal};

use super::inside::{self, Launch};
use super::layout::Layout;
use crate::linux::filter::Filter;
use crate::linux::landlock;
use crate::linux::listener::Listener;
use crate::linux::system;
use crate::{Twin, Unavailable};

const NAMESPACES: i32 =
    libc::CLONE_NEWUSER | libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWIPC | libc::CLONE_NEWNET;
const ALLOW_NAMESPACES: &str = "allow unprivileged user namespaces: on Ubuntu install the .deb or set the sysctl kernel.apparmor_restrict_unprivileged_userns=0, \
    raise user.max_user_namespaces, or start the container with --privileged";
const NEWER_KERNEL: &str = "use Linux 5.19 or later, with landlock in the kernel's `lsm=` list";

pub struct Started {
    pub init: Init,
    pub control: OwnedFd,
    pub listener: Listener,
    pub resolver: UdpSocket,
    pub root: OwnedFd,
    pub stage: OwnedFd,
    /// Landlock cannot close Unix sockets here, so the twin gets none that can connect.
    pub fakes_sockets: bool,
}

/// The twin's first process. When it ends, the kernel has ended all the others.
pub struct Init {
    pid: Option<Pid>,
    pub pidfd: OwnedFd,
}

impl Init {
    /// Gives the exit code, unless it was killed.
    pub fn end(mut self, kills: bool) -> Option<i32> {
        self.reap(kills)
    }

    fn reap(&mut self, kills: bool) -> Option<i32> {
        let pid = self.pid.take()?;
        if kills {
            process::pidfd_send_signal(&self.pidfd, Signal::KILL).ok();
        }
        system::reap(pid)?.exit_status()
    }
}

impl Drop for Init {
    fn drop(&mut self) {
        self.reap(true);
    }
}

pub fn start(twin: &Twin<'_>, layout: &Layout, streams: [OwnedFd; 4]) -> Result<Started, Unavailable> {
    let refused = |what: &str, error: &dyn std::fmt::Display| Unavailable {
        cause: format!("cannot {what}: {error}"),
        fix: ALLOW_NAMESPACES,
    };
    let version = landlock::version().min(if twin.as_on_older_kernel {
        landlock::CLOSES_SOCKETS - 1
    } else {
        i64::MAX
    });
    if version < landlock::OLDEST_VERSION {
        return Err(Unavailable {
            cause: "this kernel lacks Landlock version 2".to_owned(),
            fix: NEWER_KERNEL,
        });
    }
    let fakes_sockets = version < landlock::CLOSES_SOCKETS;
    let texts = |texts: &[String]| {
        texts.iter().map(|text| CString::new(text.as_str())).collect::<Result<Vec<_>, _>>()
    };
    let pointers = |texts: &[CString]| {
        texts.iter().map(|text| text.as_ptr()).chain([std::ptr::null()]).collect::<Vec<*const c_char>>()
    };
    let prepared = || -> io::Result<_> {
        let sockets = system::socket_pair()?;
        sockopt::set_socket_timeout(&sockets.0, sockopt::Timeout::Recv, Some(twin.caps.time))?;
        Ok((texts(twin.command)?, texts(twin.environment)?, CString::new(twin.cwd)?, sockets))
    };
    let (arguments, environment, cwd, (control, inner_control)) =
        prepared().map_err(|error| refused("prepare the twin", &error))?;
    let launch = Launch {
        layout,
        filter: &Filter::for_twin(fakes_sockets),
        arguments: &pointers(&arguments),
        environment: &pointers(&environment),
        cwd: &cwd,
        control: inner_control.as_raw_fd(),
        streams: streams.each_ref().map(AsRawFd::as_raw_fd),
        landlock_version: version,
        disk_bytes: twin.caps.disk_bytes,
        is_root: process::geteuid().is_root(),
    };
    let Some(pid) = system::fork(NAMESPACES).map_err(|error| refused("create namespaces", &error))? else {
        inside::run(&launch)
    };
    drop((inner_control, streams));
    let init = Init {
        pid: Some(pid),
        pidfd: process::pidfd_open(pid, PidfdFlags::empty())
            .map_err(|error| refused("watch the twin", &error))?,
    };
    // If memory runs out between two measurements, the twin goes first.
    fs::write(format!("/proc/{}/oom_score_adj", pid.as_raw_pid()), "1000")
        .and_then(|()| system::map_ids(pid, launch.is_root))
        .and_then(|()| Ok(rustix::io::write(&control, &[0])?))
        .map_err(|error| refused("map user ids", &error))?;

    let (message, descriptors) =
        system::receive(&control).map_err(|error| refused("hear from the twin", &error))?;
    let Ok([listener, resolver, root, stage]) = <[OwnedFd; 4]>::try_from(descriptors) else {
        return Err(match message.split_first_chunk() {
            Some((error, what)) => refused(
                &String::from_utf8_lossy(what),
                &io::Error::from_raw_os_error(i32::from_ne_bytes(*error)),
            ),
            None => refused("start the twin", &"its first process ended"),
        });
    };
    Ok(Started {
        init,
        control,
        listener: Listener::new(listener),
        resolver: resolver.into(),
        root,
        stage,
        fakes_sockets,
    })
}
