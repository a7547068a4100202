//! The two ways in: as an HTTP proxy, and as a stand-in for the host.

use std::io::{self, BufRead, BufReader};
use std::net::TcpStream;

use crate::dial::{Dialler, Traffic, system_resolver};
use crate::request::{Plain, Request};
use crate::target::{Target, printable};
use crate::upstream::Upstreams;
use crate::{Refusal, Rules, plain, reply, tunnel};

/// Connects clients to the hosts that the rules allow. Each call returns when its connection has ended.
pub struct Proxy {
    pub(crate) dialler: Dialler,
}

impl Proxy {
    /// Takes the upstream from `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy`, or their capitals.
    pub fn new(variable: &dyn Fn(&str) -> Option<String>) -> Self {
        Self { dialler: Dialler { upstreams: Upstreams::new(variable), resolve: system_resolver } }
    }

    /// Serves an HTTP proxy client: a `CONNECT`, or one request for an `http://` URL.
    pub fn serve(&self, client: TcpStream, rules: &dyn Rules) {
        // An error here means that the client has gone, so there is nobody to tell.
        _ = self.try_serve(&client, rules);
    }

    /// Serves a client that believes it is talking to `host` itself. A refusal closes the connection.
    pub fn tunnel(&self, client: TcpStream, host: &str, port: u16, rules: &dyn Rules) {
        let Some(target) = Target::new(host, port) else {
            let cause = "it is neither a name nor an address".to_owned();
            rules.refused(Refusal::Unreachable { host: printable(host), port, cause });
            return;
        };
        match self.dialler.open(&target, Traffic::Tunnel, rules) {
            Ok(server) => tunnel::carry(BufReader::new(&client), &server.stream, &target, rules),
            Err(refusal) => _ = rules.refused(refusal),
        }
    }

    fn try_serve(&self, client: &TcpStream, rules: &dyn Rules) -> io::Result<()> {
        let mut from_client = BufReader::new(client);
        if from_client.fill_buf()?.is_empty() {
            return Ok(());
        }
        match Request::read(&mut from_client) {
            Ok(Request::Connect(target)) => self.connect(from_client, &target, rules),
            Ok(Request::Plain(request)) => self.forward(from_client, &request, rules),
            Err(cause) => reply::malformed(client, &cause),
        }
    }

    fn connect(&self, client: BufReader<&TcpStream>, target: &Target, rules: &dyn Rules) -> io::Result<()> {
        let server = match self.dialler.open(target, Traffic::Tunnel, rules) {
            Ok(server) => server,
            Err(refusal) => return reply::refused(client.get_ref(), refusal, rules),
        };
        reply::established(client.get_ref())?;
        tunnel::carry(client, &server.stream, target, rules);
        Ok(())
    }

    fn forward(&self, client: BufReader<&TcpStream>, request: &Plain, rules: &dyn Rules) -> io::Result<()> {
        let traffic = if request.upgrades { Traffic::Upgrade } else { Traffic::Request };
        let server = match &request.other_name {
            Some(named) => Err(request.target.other_name(named)),
            None => self.dialler.open(&request.target, traffic, rules),
        };
        match server {
            Ok(server) => plain::exchange(client, &server, request, rules),
            Err(refusal) => reply::refused(client.get_ref(), refusal, rules)?,
        }
        Ok(())
    }
}
