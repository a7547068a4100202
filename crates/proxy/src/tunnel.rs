//! A tunnel whose TLS name is checked: one address may serve many names, not all of them allowed.

use std::io::{BufReader, Read};
use std::net::{Shutdown, TcpStream};

use crate::Rules;
use crate::hello::{Opening, read_opening};
use crate::relay::{both_ways, pump};
use crate::target::Target;

pub fn carry(mut from_client: BufReader<&TcpStream>, server: &TcpStream, target: &Target, rules: &dyn Rules) {
    let client = *from_client.get_ref();
    let send = || {
        let mut seen = Vec::new();
        let opening =
            if target.is_local() { Opening::Nameless } else { read_opening(&mut from_client, &mut seen) };
        let named = match opening {
            Opening::Named(name) if !target.is_named(&name) => name,
            Opening::Unreadable => "(unreadable)".to_owned(),
            Opening::Named(_) | Opening::Nameless => {
                // What came in one packet should leave in one.
                seen.extend(from_client.buffer());
                return pump(seen.as_slice().chain(client), server);
            }
        };
        rules.refused(target.other_name(&named));
        for socket in [client, server] {
            _ = socket.shutdown(Shutdown::Both);
        }
    };
    // The server is heard from the start, since in some protocols it speaks first.
    both_ways([client, server], send, || pump(server, client));
}
