//! The keeper's side of starting the command: with namespaces if it can, and otherwise with Landlock alone.

use std::io;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::os::fd::OwnedFd;

use rustix::process::{self, Pid};

use super::child::{self, Child};
use crate::linux::listener::Listener;
use crate::linux::system;
use crate::{Confinement, Powers};

/// Where the proxy listens in the command's own network: below the ports that the kernel hands out, and no tool's usual one.
pub const PROXY_PORT: u16 = 31280;
pub const READY: u8 = 0;

pub struct Launched {
    pub command: Pid,
    /// A byte on it starts the command.
    pub control: OwnedFd,
    pub root: OwnedFd,
    pub network: Option<OwnNetwork>,
    pub listener: Option<Listener>,
    /// The proxy's socket, where the command shares the machine's network.
    pub proxy: Option<TcpListener>,
    pub powers: Powers,
}

pub struct OwnNetwork {
    pub resolver: UdpSocket,
    /// The user namespace, then the network namespace.
    pub namespaces: [OwnedFd; 2],
}

pub fn launch(confinement: &Confinement<'_>) -> io::Result<Launched> {
    start(confinement, None).or_else(|cause| {
        let mut launched = start(confinement, Some(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?))?;
        launched.powers.no_namespaces = Some(cause.to_string());
        Ok(launched)
    })
}

/// Sets up a command that is never started.
pub fn try_out() -> Powers {
    let nothing = Confinement {
        command: &[],
        cwd: "/",
        environment: &[],
        paths: &[],
        links: &[],
        reports_looks: false,
        limits_programs: false,
        sockets: &[],
        ports: &[],
        may_signal_others: false,
        memory_bytes: None,
        processes: None,
        shell_state: None,
    };
    launch(&nothing).map_or_else(
        |_| Powers::default(),
        |Launched { command, control, powers, .. }| {
            drop(control);
            system::reap(command);
            powers
        },
    )
}

fn start(confinement: &Confinement<'_>, proxy: Option<TcpListener>) -> io::Result<Launched> {
    let (control, inner_control) = system::socket_pair()?;
    let child = Child {
        confinement,
        has_namespaces: proxy.is_none(),
        is_root: process::geteuid().is_root(),
        proxy_port: proxy
            .as_ref()
            .map_or(Ok(PROXY_PORT), |proxy| proxy.local_addr().map(|address| address.port()))?,
    };
    let namespaces = libc::CLONE_NEWUSER | libc::CLONE_NEWNS | libc::CLONE_NEWIPC | libc::CLONE_NEWNET;
    let forked = system::fork(if child.has_namespaces { namespaces } else { 0 });
    let cause = |error| match error {
        rustix::io::Errno::NOSPC => io::Error::other("the sysctl user.max_user_namespaces allows no more"),
        error => io::Error::other(format!("cannot create them: {error}")),
    };
    let Some(command) = forked.map_err(cause)? else {
        drop(control);
        child::run(&child, &inner_control)
    };
    drop(inner_control);
    let handed = || {
        if child.has_namespaces {
            system::map_ids(command, child.is_root)
                .map_err(|error| io::Error::other(format!("cannot map user ids: {error}")))?;
            system::send(&control, &[READY], &[])?;
        }
        match system::receive(&control)? {
            (message, descriptors) if message == [READY] => Ok(descriptors.into_iter()),
            (message, _) => Err(io::Error::other(String::from_utf8_lossy(&message))),
        }
    };
    let mut descriptors = match handed() {
        Ok(descriptors) => descriptors,
        Err(error) => {
            drop(control);
            system::reap(command);
            return Err(error);
        }
    };
    let mut next =
        || descriptors.next().ok_or_else(|| io::Error::other("the command's process sent too little"));
    let root = next()?;
    let network = match child.has_namespaces {
        true => Some(OwnNetwork { resolver: next()?.into(), namespaces: [next()?, next()?] }),
        false => None,
    };
    let listener = next().ok().map(Listener::new);
    let powers = Powers { watches: listener.is_some(), ..super::powers(false) };
    Ok(Launched { command, control, root, network, listener, proxy, powers })
}
