//! Carrying bytes between two sockets.

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::thread;

const BUFFER_BYTES: usize = 64 * 1024;

/// Copies both ways until both end, and passes half-closes on.
pub fn relay(a: TcpStream, b: TcpStream) {
    both_ways([&a, &b], || pump(&a, &b), || pump(&b, &a));
}

/// Runs the two directions between `sockets` side by side. Neither runs if there is no thread to be had.
pub fn both_ways(sockets: [&TcpStream; 2], there: impl FnOnce() + Send, back: impl FnOnce()) {
    for socket in sockets {
        // The two ends have already chosen when to send.
        _ = socket.set_nodelay(true);
    }
    thread::scope(|scope| {
        if thread::Builder::new().spawn_scoped(scope, there).is_ok() {
            back();
        }
    });
}

/// Copies one way until it ends.
pub fn pump(mut from: impl Read, mut to: &TcpStream) {
    let mut buffer = vec![0; BUFFER_BYTES];
    let ended = loop {
        match from.read(&mut buffer) {
            Ok(0) => break Shutdown::Write,
            Ok(count) => {
                // What `to` said before it went is still the other direction's to deliver.
                if to.write_all(buffer.get(..count).unwrap_or_default()).is_err() {
                    return;
                }
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            // Nobody is left to hear the other direction, so wake it.
            Err(_) => break Shutdown::Both,
        }
    };
    _ = to.shutdown(ended);
}
