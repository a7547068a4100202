//! The socket addresses in stopped calls.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::OwnedFd;
use std::{fs, io};

use sayso_core::path;

use super::listener::Stopped;
use super::{paths, procfs};

/// The C library tries these for every lookup and log line, and does without them.
const SYSTEM_SOCKETS: [&str; 5] =
    ["/run/nscd", "/var/run/nscd", "/run/systemd/userdb", "/run/systemd/resolve", "/dev/log"];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Address {
    Internet(SocketAddr),
    /// A resolved path, or `@` and an abstract name.
    Unix(String),
}

pub fn is_local(address: &SocketAddr) -> bool {
    address.ip().is_loopback() || address.ip().is_unspecified()
}

pub fn is_system_socket(name: &str) -> bool {
    SYSTEM_SOCKETS.iter().any(|system| path::is_within(name, system))
}

pub fn read(call: &Stopped, root: &OwnedFd, pointer: u64, length: u64) -> io::Result<Option<Address>> {
    let bytes =
        if pointer == 0 { Vec::new() } else { call.bytes(pointer, (length as u32).min(128) as usize)? };
    let Some((family, rest)) = bytes.split_first_chunk() else { return Ok(None) };
    let internet = |host: Option<IpAddr>| {
        Some(Address::Internet(SocketAddr::new(
            host?.to_canonical(),
            u16::from_be_bytes(*rest.first_chunk()?),
        )))
    };
    Ok(match (i32::from(u16::from_ne_bytes(*family)), rest) {
        (libc::AF_INET, _) => internet(
            rest.get(2..).and_then(|host| host.first_chunk::<4>()).map(|host| Ipv4Addr::from(*host).into()),
        ),
        (libc::AF_INET6, _) => internet(
            rest.get(6..).and_then(|host| host.first_chunk::<16>()).map(|host| Ipv6Addr::from(*host).into()),
        ),
        (libc::AF_UNIX, [0, name @ ..]) => {
            Some(Address::Unix(format!("@{}", String::from_utf8_lossy(name).trim_end_matches('\0'))))
        }
        (libc::AF_UNIX, [_, ..]) => {
            let name = String::from_utf8_lossy(rest.split(|byte| *byte == 0).next().unwrap_or_default());
            let whole = if name.starts_with('/') {
                name.into_owned()
            } else {
                path::join(&procfs::link_of(call.thread, "cwd")?, &name)
            };
            Some(Address::Unix(paths::resolve(root, &whole, true).path))
        }
        _ => None,
    })
}

/// Whether a server listens on this port in the machine's own network.
pub fn has_real_server(port: u16) -> bool {
    is_open(std::process::id(), port, true)
}

/// Whether any socket in a thread's network has this port.
pub fn is_bound(thread: u32, port: u16) -> bool {
    is_open(thread, port, false)
}

fn is_open(thread: u32, port: u16, listens: bool) -> bool {
    let (tables, port) = (["tcp", "tcp6", "udp", "udp6"], format!(":{port:04X}"));
    let holds = |table: String| {
        table
            .lines()
            .filter(|line| !listens || line.contains(" 0A "))
            .any(|line| line.split_whitespace().nth(1).is_some_and(|local| local.ends_with(&port)))
    };
    tables.iter().any(|table| fs::read_to_string(format!("/proc/{thread}/net/{table}")).is_ok_and(holds))
}
