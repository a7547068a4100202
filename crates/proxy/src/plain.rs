//! One plain HTTP request and its answer. Whatever else the client sends is dropped, unless both upgrade.

use std::io::{self, BufReader, ErrorKind, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::OnceLock;

use crate::dial::Server;
use crate::head::{self, invalid};
use crate::relay::{both_ways, pump};
use crate::request::Plain;
use crate::{Rules, reply};

const SWITCHING_PROTOCOLS: u16 = 101;
const PROXY_AUTHENTICATION_REQUIRED: u16 = 407;

/// The two directions run side by side, since a server may answer before it has the body.
pub fn exchange(from_client: BufReader<&TcpStream>, server: &Server, request: &Plain, rules: &dyn Rules) {
    let client = *from_client.get_ref();
    let exchange = Exchange { client, server, request, bad_body: OnceLock::new(), switched: OnceLock::new() };
    both_ways([client, &server.stream], || exchange.send(from_client), || exchange.answer(rules));
}

struct Exchange<'a> {
    client: &'a TcpStream,
    server: &'a Server,
    request: &'a Plain,
    bad_body: OnceLock<io::Error>,
    /// Whether the server took up an upgrade, once it has answered.
    switched: OnceLock<bool>,
}

impl Exchange<'_> {
    fn send(&self, mut from_client: BufReader<&TcpStream>) {
        let mut server = &self.server.stream;
        let sent = server
            .write_all(&self.request.render(self.server.upstream.as_ref()))
            .and_then(|()| self.request.body.copy(&mut from_client, server));
        match sent {
            Ok(()) if self.request.upgrades && *self.switched.wait() => return pump(from_client, server),
            Err(cause) if cause.kind() == ErrorKind::InvalidData => {
                _ = self.bad_body.set(cause);
                _ = server.shutdown(Shutdown::Both);
            }
            _ => {}
        }
        let dropped = io::copy(&mut from_client, &mut io::sink());
        _ = server.shutdown(if dropped.is_ok() { Shutdown::Write } else { Shutdown::Both });
    }

    fn answer(&self, rules: &dyn Rules) {
        let mut from_server = BufReader::new(&self.server.stream);
        let switched = self.pass_heads(&mut from_server);
        _ = self.switched.set(matches!(switched, Ok(true)));
        match (switched, self.bad_body.get()) {
            (Ok(_), _) => pump(from_server, self.client),
            (Err(_), Some(cause)) => _ = reply::malformed(self.client, cause),
            (Err(cause), None) => {
                _ = reply::refused(self.client, self.request.target.unreachable(cause), rules)
            }
        }
    }

    /// Passes on the interim heads and the final one. True if that one switches protocols.
    fn pass_heads(&self, from_server: &mut BufReader<&TcpStream>) -> io::Result<bool> {
        let mut client = self.client;
        loop {
            let mut head = head::read_response(from_server)?;
            let (switches, is_final) = (head.status == SWITCHING_PROTOCOLS, head.status >= 200);
            if switches && !self.request.upgrades {
                return Err(invalid("it switched protocols unasked"));
            }
            if head.status == PROXY_AUTHENTICATION_REQUIRED && self.server.upstream.is_some() {
                return Err(invalid("the upstream proxy failed: it answered 407"));
            }
            if is_final {
                head.headers.close_connection();
            }
            // A client that has gone is no failure of the server's, and `pump` will find it gone too.
            _ = client.write_all(&head.headers.render(&head.first_line));
            if switches || is_final {
                return Ok(switches);
            }
        }
    }
}
