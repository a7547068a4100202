//! The listeners that join the command's network to the machine's. Each is opened when it is first needed.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope};
use std::time::Duration;

use rustix::net::{self, AddressFamily, SocketFlags, SocketType};

use super::launch::{Launched, PROXY_PORT};
use crate::linux::address::has_real_server;
use crate::linux::{resolver, system};
use crate::{Carrier, Route};

/// A test suite can open any number of servers on ports that the kernel picks, and nobody browses to those.
const MAX_PICKED: usize = 16;
const MAX_ENTRANCES: usize = 512;

pub struct Bridges<'a> {
    launched: &'a Launched,
    carrier: &'a dyn Carrier,
    state: Mutex<State>,
    has_closed: Condvar,
}

#[derive(Default)]
struct State {
    entrances: Vec<Arc<Entrance>>,
    /// Where the command's own server on each port is reached.
    servers: HashMap<u16, SocketAddr>,
    picked: usize,
    connections: usize,
}

pub struct Entrance {
    listener: TcpListener,
    /// `None` leads in, to the command's server on the same port.
    route: Option<Route>,
    address: SocketAddr,
}

impl AsFd for Entrance {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }
}

/// Where a client reaches a server that is bound to `address`.
fn reachable(address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => (Ipv4Addr::LOCALHOST, address.port()).into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => (Ipv6Addr::LOCALHOST, address.port()).into(),
        _ => address,
    }
}

impl<'a> Bridges<'a> {
    pub fn new(launched: &'a Launched, carrier: &'a dyn Carrier, ports: &[u16]) -> io::Result<Self> {
        let bridges = Self { launched, carrier, state: Mutex::default(), has_closed: Condvar::new() };
        match &launched.proxy {
            Some(proxy) => {
                bridges.state().servers.insert(proxy.local_addr()?.port(), proxy.local_addr()?);
                bridges.open(proxy.try_clone()?, Some(Route::Proxy))?;
            }
            // No call will say when these are wanted.
            None if launched.listener.is_none() => {
                bridges.lead_out((Ipv4Addr::LOCALHOST, PROXY_PORT).into(), Route::Proxy)?;
                for port in ports.iter().filter(|port| has_real_server(**port)) {
                    bridges.lead_out(
                        (Ipv4Addr::LOCALHOST, *port).into(),
                        Route::Host("localhost".to_owned(), *port),
                    )?;
                }
            }
            None => {}
        }
        Ok(bridges)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn entrances(&self) -> Vec<Arc<Entrance>> {
        self.state().entrances.clone()
    }

    pub fn is_own(&self, port: u16) -> bool {
        self.state().servers.contains_key(&port)
    }

    fn open(&self, listener: TcpListener, route: Option<Route>) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        let (address, mut state) = (listener.local_addr()?, self.state());
        if state.entrances.len() >= MAX_ENTRANCES {
            return Err(rustix::io::Errno::MFILE.into());
        }
        state.entrances.push(Arc::new(Entrance { listener, route, address }));
        Ok(())
    }

    /// Listens at `address` in the command's network.
    pub fn lead_out(&self, address: SocketAddr, route: Route) -> io::Result<()> {
        let address = reachable(address);
        if self
            .state()
            .entrances
            .iter()
            .any(|entrance| entrance.address == address && entrance.route.is_some())
        {
            return Ok(());
        }
        if let (IpAddr::V4(host), Some(network), false) =
            (address.ip(), &self.launched.network, address.ip().is_loopback())
        {
            resolver::add_address(&network.resolver, &format!("lo:{:x}", host.to_bits()), host)?;
        }
        let socket = self.socket_inside(address)?;
        net::bind(&socket, &address).and_then(|()| net::listen(&socket, 1024))?;
        self.open(socket.into(), Some(route))
    }

    /// Notes a server of the command's, and lets the machine reach it at `outside`.
    pub fn lead_in(&self, inside: SocketAddr, outside: Option<SocketAddr>, is_picked: bool) {
        let mut state = self.state();
        state.servers.insert(inside.port(), reachable(inside));
        state.picked += usize::from(is_picked);
        let Some(outside) = outside.filter(|_| !is_picked || state.picked <= MAX_PICKED) else { return };
        drop(state);
        // A browser tries either loopback address for `localhost`. Binding fails where this was done before.
        let usual =
            [(Ipv4Addr::LOCALHOST, inside.port()).into(), (Ipv6Addr::LOCALHOST, inside.port()).into()];
        for address in [outside].into_iter().chain(usual) {
            TcpListener::bind(address).and_then(|listener| self.open(listener, None)).ok();
        }
    }

    /// Only a process with one thread can enter the namespaces, so a short-lived fork makes the socket.
    fn socket_inside(&self, address: SocketAddr) -> io::Result<OwnedFd> {
        let family = if address.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
        let make = || net::socket_with(family, SocketType::STREAM, SocketFlags::CLOEXEC, None);
        let Some(network) = &self.launched.network else { return Ok(make()?) };
        let (line, inner_line) = system::socket_pair()?;
        if system::fork(0)?.is_none() {
            let entered = network
                .namespaces
                .iter()
                .try_for_each(|namespace| rustix::thread::move_into_link_name_space(namespace.as_fd(), None));
            let socket = entered.and_then(|()| make());
            system::send(&inner_line, &[0], socket.as_ref().map(AsFd::as_fd).ok().as_slice()).ok();
            system::exit(0);
        }
        drop(inner_line);
        system::receive(&line)?.1.pop().ok_or_else(|| rustix::io::Errno::NETUNREACH.into())
    }

    fn own_server(&self, port: u16) -> Option<TcpStream> {
        let address = *self.state().servers.get(&port)?;
        let socket = self.socket_inside(address).ok()?;
        net::connect(&socket, &address).ok().map(|()| socket.into())
    }

    /// Gives each waiting connection a thread.
    pub fn accept<'scope>(&'scope self, entrance: &Arc<Entrance>, scope: &'scope Scope<'scope, '_>) {
        while let Ok((client, _)) = entrance.listener.accept() {
            let entrance = Arc::clone(entrance);
            let carry = move || {
                match &entrance.route {
                    Some(route) => self.carrier.carry(client, route, &|port| self.own_server(port)),
                    None => self
                        .own_server(entrance.address.port())
                        .map_or((), |server| sayso_proxy::relay(client, server)),
                }
                self.state().connections -= 1;
                self.has_closed.notify_all();
            };
            let mut state = self.state();
            state.connections += usize::from(thread::Builder::new().spawn_scoped(scope, carry).is_ok());
        }
    }

    /// Waits a while for what the command sent last.
    pub fn drain<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>, patience: Duration) {
        self.entrances().iter().for_each(|entrance| self.accept(entrance, scope));
        drop(self.has_closed.wait_timeout_while(self.state(), patience, |state| state.connections > 0));
    }
}
