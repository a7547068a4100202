//! A confined process's `connect`, `bind` and `listen`.
//!
//! Where the kernel would hold a connection anyway, the call goes on. Where it would not, the keeper connects the
//! caller's socket itself, to the address that it checked, so that no race can change it.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::OwnedFd;
use std::time::{Duration, SystemTime};

use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrAny, SocketAddrUnix, SocketType, sockopt};

use super::answering::{Outcome, Reply, Review, descriptor_of};
use super::bridges::Bridges;
use super::launch::{Launched, PROXY_PORT};
use crate::linux::address::{self, Address, has_real_server, is_local};
use crate::linux::calls::Call;
use crate::linux::listener::{Answer, Stopped};
use crate::linux::resolver::Names;
use crate::linux::{paths, procfs};
use crate::{Deed, Route, Warden};

/// File times come from a coarser clock.
const CLOCK_SLACK: Duration = Duration::from_millis(20);
/// From here up, the kernel picks ports.
const PICKED_PORTS: u16 = 32768;

const GO_ON: Outcome = Ok(Reply::Now(Answer::Continue));

pub struct Sockets<'a> {
    launched: &'a Launched,
    bridges: &'a Bridges<'a>,
    warden: &'a dyn Warden,
    pub looked_up: Names,
    own_sockets: HashSet<String>,
    began: SystemTime,
}

fn answer_of(result: rustix::io::Result<()>) -> Answer {
    result.map_or_else(|error| Answer::Fail(error.raw_os_error()), |()| Answer::Succeed)
}

/// An IPv6 socket takes an IPv4 address only in its mapped form.
fn spelled_for(socket: &OwnedFd, address: SocketAddr) -> SocketAddr {
    match (address.ip(), sockopt::socket_domain(socket)) {
        (IpAddr::V4(host), Ok(AddressFamily::INET6)) => {
            SocketAddr::new(host.to_ipv6_mapped().into(), address.port())
        }
        _ => address,
    }
}

fn is_stream(socket: &OwnedFd) -> bool {
    sockopt::socket_type(socket) == Ok(SocketType::STREAM)
}

impl<'a> Sockets<'a> {
    pub fn new(launched: &'a Launched, bridges: &'a Bridges<'a>, warden: &'a dyn Warden) -> Self {
        Self {
            launched,
            bridges,
            warden,
            looked_up: Names::default(),
            own_sockets: HashSet::new(),
            began: SystemTime::now(),
        }
    }

    fn has_own_network(&self) -> bool {
        self.launched.network.is_some()
    }

    pub fn review(&mut self, call: &Stopped, kind: Call, review: Review<'_>) -> Outcome {
        let socket = descriptor_of(call, call.argument(0) as i32)?;
        if matches!(kind, Call::Listen) {
            return Ok(Reply::Now(self.listen(&socket, call.argument(1) as i32)?));
        }
        match (kind, address::read(call, &self.launched.root, call.argument(1), call.argument(2))?) {
            (Call::Bind, Some(Address::Internet(address))) => Ok(Reply::Now(self.bind(&socket, address))),
            (Call::Bind, Some(Address::Unix(name))) => {
                if name.starts_with('/') && !name.starts_with("/dev/shm/") {
                    review(Deed::Make(&name))?;
                }
                self.own_sockets.insert(name);
                GO_ON
            }
            (Call::Bind, None) => GO_ON,
            (_, Some(Address::Internet(address))) => self.reach_host(socket, address, review),
            (_, Some(Address::Unix(name))) => self.reach_socket(socket, &name, review),
            (_, None) if sockopt::socket_domain(&socket) == Ok(AddressFamily::NETLINK) => GO_ON,
            (_, None) => Ok(Reply::Now(answer_of(net::connect_unspec(&socket)))),
        }
    }

    fn connect(&self, socket: OwnedFd, address: SocketAddrAny, named: Option<OwnedFd>) -> Outcome {
        if self.has_own_network() && self.launched.powers.sockets {
            return GO_ON;
        }
        Ok(Reply::Later(Box::new(move || {
            let _open_until_connected = named;
            answer_of(net::connect(&socket, &address))
        })))
    }

    fn reach_host(&mut self, socket: OwnedFd, to: SocketAddr, review: Review<'_>) -> Outcome {
        let port = to.port();
        if !is_stream(&socket) {
            if !is_local(&to) && port != 0 {
                review(Deed::Beyond { what: "send datagrams to another machine", is_routine: true })?;
            }
        } else if !is_local(&to) {
            let host = match (self.looked_up.name_of(to.ip()), to.ip()) {
                (Some(name), _) => name.to_owned(),
                (None, IpAddr::V6(host)) => format!("[{host}]"),
                (None, host) => host.to_string(),
            };
            review(Deed::Connect { host: &host, port })?;
            if self.has_own_network() && self.bridges.lead_out(to, Route::Host(host, port)).is_err() {
                review(Deed::Beyond {
                    what: "reach that address except through its proxy",
                    is_routine: false,
                })?;
            }
        } else if self.has_own_network() && port == PROXY_PORT {
            self.bridges.lead_out(to, Route::Proxy)?;
        } else if !self.bridges.is_own(port) {
            // A client often starts before its server, and then there is nothing to refuse.
            if !has_real_server(port) {
                return Ok(Reply::Now(Answer::Fail(libc::ECONNREFUSED)));
            }
            review(Deed::Connect { host: "localhost", port })?;
            if self.has_own_network() {
                self.bridges.lead_out(to, Route::Host("localhost".to_owned(), port))?;
            }
        }
        let address = spelled_for(&socket, to).into();
        self.connect(socket, address, None)
    }

    fn reach_socket(&self, socket: OwnedFd, name: &str, review: Review<'_>) -> Outcome {
        if let Some(abstract_name) = name.strip_prefix('@') {
            if !self.has_own_network() && !self.own_sockets.contains(name) {
                review(Deed::Socket(name))?;
            }
            return self.connect(
                socket,
                SocketAddrUnix::new_abstract_name(abstract_name.as_bytes())?.into(),
                None,
            );
        }
        let file = paths::open(&self.launched.root, name, OFlags::NOFOLLOW);
        let held = file.as_ref().map_or(name.to_owned(), procfs::path_to);
        let Some(found) = fs::metadata(&held).ok().filter(|_| !address::is_system_socket(name)) else {
            return Ok(Reply::Now(Answer::Fail(libc::ENOENT)));
        };
        // Renaming another's socket onto a name that the command once bound does not make it the command's.
        let is_new = found.created().or_else(|_| found.modified())? + CLOCK_SLACK >= self.began;
        if !(is_new && self.own_sockets.contains(name)) {
            review(Deed::Socket(name))?;
        }
        self.connect(socket, SocketAddrUnix::new(held)?.into(), Some(file?))
    }

    fn bind(&self, socket: &OwnedFd, address: SocketAddr) -> Answer {
        if !self.has_own_network() {
            return answer_of(net::bind(socket, &spelled_for(socket, self.permitted(address))));
        }
        // A dev server must move on to the next port, as it would outside.
        let is_chosen = (1..PICKED_PORTS).contains(&address.port()) && is_stream(socket);
        if is_chosen && !self.bridges.is_own(address.port()) && has_real_server(address.port()) {
            return Answer::Fail(libc::EADDRINUSE);
        }
        Answer::Continue
    }

    /// The address, or loopback in its place where the rows allow no more.
    fn permitted(&self, address: SocketAddr) -> SocketAddr {
        let loopback: IpAddr =
            if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() };
        if address.ip().is_loopback() || self.warden.may_listen(address) {
            address
        } else {
            SocketAddr::new(loopback, address.port())
        }
    }

    fn listen(&self, socket: &OwnedFd, backlog: i32) -> io::Result<Answer> {
        let bound = || {
            Ok::<_, Errno>(
                SocketAddr::try_from(net::getsockname(socket)?)
                    .ok()
                    .map(|address| SocketAddr::new(address.ip().to_canonical(), address.port())),
            )
        };
        let Some(address) = bound()? else { return Ok(Answer::Continue) };
        if address.port() == 0 && !self.has_own_network() {
            net::bind(socket, &self.permitted(address))?;
        }
        // The port is known only afterwards, and the server must not say that it is ready before it can be reached.
        net::listen(socket, backlog)?;
        let address = bound()?.unwrap_or(address);
        let outside = Some(self.permitted(address))
            .filter(|outside| self.has_own_network() && self.warden.may_listen(*outside));
        self.bridges.lead_in(address, outside, address.port() >= PICKED_PORTS);
        Ok(Answer::Succeed)
    }
}
