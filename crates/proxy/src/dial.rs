//! From a target to a connection, if the rules allow one.

use std::io;
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

use crate::address::may_dial;
use crate::target::Target;
use crate::upstream::{Upstream, Upstreams};
use crate::{Reach, Refusal, Rules};

const DIAL_TIMEOUT: Duration = Duration::from_secs(10);

/// What a connection will carry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Traffic {
    /// One plain request and its answer.
    Request,
    /// A plain request after which the client may send anything.
    Upgrade,
    /// Anything.
    Tunnel,
}

pub struct Server {
    pub stream: TcpStream,
    /// Set if it is an upstream proxy that will read what is sent, and not the target.
    pub upstream: Option<Upstream>,
}

pub struct Dialler {
    pub upstreams: Upstreams,
    pub resolve: fn(&str) -> io::Result<Vec<IpAddr>>,
}

impl Dialler {
    pub fn open(&self, target: &Target, traffic: Traffic, rules: &dyn Rules) -> Result<Server, Refusal> {
        if let Some(stream) = target.is_local().then(|| rules.own_server(target.port)).flatten() {
            return Ok(Server { stream, upstream: None });
        }
        let Some(reach) = rules.reach(&target.host, target.port) else {
            return Err(Refusal::Unlisted { host: target.host.clone(), port: target.port });
        };
        let blame_upstream = |cause| target.unreachable(format!("the upstream proxy failed: {cause}"));
        match self.upstreams.choose(target, traffic != Traffic::Tunnel).map_err(blame_upstream)? {
            Some(upstream) => self.through(upstream, target, traffic).map_err(blame_upstream),
            None => Ok(Server { stream: self.direct(target, reach)?, upstream: None }),
        }
    }

    fn direct(&self, target: &Target, reach: Reach) -> Result<TcpStream, Refusal> {
        let addresses = self.addresses(target).map_err(|cause| target.unreachable(cause))?;
        let (allowed, refused): (Vec<_>, Vec<_>) =
            addresses.into_iter().partition(|address| may_dial(&target.host, *address, reach));
        if let ([], &[address, ..]) = (allowed.as_slice(), refused.as_slice()) {
            return Err(Refusal::Private { host: target.host.clone(), port: target.port, address });
        }
        dial(&allowed, target.port).map_err(|cause| target.unreachable(cause))
    }

    fn through(&self, upstream: Upstream, target: &Target, traffic: Traffic) -> io::Result<Server> {
        let stream = dial(&self.addresses(&upstream.at)?, upstream.at.port)?;
        if traffic == Traffic::Request {
            return Ok(Server { stream, upstream: Some(upstream) });
        }
        // An upgrade is tunnelled too, or the upstream might read what follows it as new requests.
        upstream.open_tunnel(&stream, target)?;
        Ok(Server { stream, upstream: None })
    }

    fn addresses(&self, target: &Target) -> io::Result<Vec<IpAddr>> {
        target.known_addresses().map_or_else(|| (self.resolve)(&target.host), Ok)
    }
}

pub fn system_resolver(name: &str) -> io::Result<Vec<IpAddr>> {
    Ok((name, 0).to_socket_addrs()?.map(|socket| socket.ip()).collect())
}

fn dial(addresses: &[IpAddr], port: u16) -> io::Result<TcpStream> {
    // The first failure says most: later addresses are often of a family that this machine lacks.
    let mut first_failure = None;
    for address in addresses {
        match TcpStream::connect_timeout(&SocketAddr::new(*address, port), DIAL_TIMEOUT) {
            Ok(stream) => return Ok(stream),
            Err(failure) => _ = first_failure.get_or_insert(failure),
        }
    }
    Err(first_failure.unwrap_or_else(|| io::Error::other("the name has no address")))
}
