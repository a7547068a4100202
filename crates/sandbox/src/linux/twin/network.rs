//! Hosts, ports and sockets. The twin's network is its own loopback, so these are only ever attempts.

use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;
use std::{fs, io};

use rustix::net::{AddressFamily, SocketFlags, SocketType};

use super::observer::Observer;
use crate::Event;
use crate::linux::address::{self, Address, has_real_server, is_bound, is_local};
use crate::linux::calls::Call;
use crate::linux::listener::{Answer, Stopped};
use crate::linux::resolver::Names;

const MAX_REMEMBERED: usize = 1024;

#[derive(Default)]
pub struct Network {
    pub looked_up: Names,
    reached: Vec<Address>,
    listened: Vec<SocketAddr>,
    own_ports: HashSet<u16>,
    own_sockets: HashSet<String>,
    /// What each descriptor number was last bound to.
    bound: HashMap<u64, SocketAddr>,
}

fn remember<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MAX_REMEMBERED && !list.contains(&item) {
        list.push(item);
    }
}

impl Network {
    /// A port is the command's own even if it opened it later, as a client often starts before its server.
    /// But where a real server has that port, the real run would reach it instead.
    fn is_own(&self, port: u16) -> bool {
        port == 53 || (self.own_ports.contains(&port) && !has_real_server(port))
    }

    pub fn into_events(self) -> impl Iterator<Item = Event> {
        let (mut events, mut connected) = (Vec::new(), HashSet::new());
        for address in &self.reached {
            events.push(Event::Connect(match address {
                Address::Unix(name) if self.own_sockets.contains(name) => continue,
                Address::Unix(name) => format!("unix:{name}"),
                Address::Internet(address) if is_local(address) && self.is_own(address.port()) => {
                    continue;
                }
                Address::Internet(address) if is_local(address) => format!("localhost:{}", address.port()),
                Address::Internet(address) => match self.looked_up.name_of(address.ip()) {
                    Some(name) => {
                        connected.insert(name);
                        format!("{name}:{}", address.port())
                    }
                    None => address.to_string(),
                },
            }));
        }
        events.extend(
            self.looked_up
                .names
                .iter()
                .filter(|name| !connected.contains(name.as_str()))
                .cloned()
                .map(Event::Connect),
        );
        events.into_iter().chain(self.listened.into_iter().map(|address| Event::Listen(address.to_string())))
    }
}

impl Observer<'_> {
    pub(super) fn observe_socket(&mut self, call: &Stopped, kind: Call) -> io::Result<Answer> {
        match kind {
            // A connected stream can reach nothing else, but an attempt to still shows its address.
            Call::Socket if call.argument(0) as i32 == libc::AF_UNIX => {
                return Ok(Answer::Give(
                    rustix::net::socketpair(
                        AddressFamily::UNIX,
                        SocketType::STREAM,
                        SocketFlags::CLOEXEC,
                        None,
                    )?
                    .0,
                ));
            }
            Call::Socket => return Ok(self.withhold("a kind of socket")),
            Call::Reach(position) => {
                self.reach(call, call.argument(position), call.argument(position + 1))?
            }
            Call::SendMessage => {
                self.reach(call, call.word(call.argument(1))?, call.word(call.argument(1).wrapping_add(8))?)?
            }
            Call::Bind => match self.address(call, call.argument(1), call.argument(2))? {
                Some(Address::Unix(_)) if self.started.fakes_sockets => {
                    return Ok(self.withhold("a Unix socket"));
                }
                Some(Address::Unix(name)) => _ = self.network.own_sockets.insert(name),
                Some(Address::Internet(address)) => {
                    self.network.bound.insert(call.argument(0), address);
                    if address.port() != 0 {
                        self.network.own_ports.insert(address.port());
                        remember(&mut self.network.listened, address);
                    }
                }
                None => _ = self.network.bound.remove(&call.argument(0)),
            },
            // With port 0 the kernel picks, and only this call tells a server from a client.
            _ => {
                if let Some(address) = self.network.bound.remove(&call.argument(0)) {
                    remember(&mut self.network.listened, address);
                }
            }
        }
        Ok(Answer::Continue)
    }

    fn reach(&mut self, call: &Stopped, pointer: u64, length: u64) -> io::Result<()> {
        let Some(address) = self.address(call, pointer, length)? else { return Ok(()) };
        match &address {
            Address::Unix(name) if address::is_system_socket(name) => {
                return Ok(());
            }
            Address::Unix(name) if name.starts_with('/') && fs::symlink_metadata(name).is_err() => {
                return Ok(());
            }
            Address::Internet(to) if to.port() == 0 && is_local(to) => return Ok(()),
            Address::Internet(to) if is_local(to) && is_bound(call.thread, to.port()) => {
                self.network.own_ports.insert(to.port());
            }
            _ => {}
        }
        remember(&mut self.network.reached, address);
        Ok(())
    }

    fn address(&self, call: &Stopped, pointer: u64, length: u64) -> io::Result<Option<Address>> {
        address::read(call, &self.started.root, pointer, length)
    }
}
