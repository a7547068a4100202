//! The server name in a TLS ClientHello (RFC 8446, section 4.1.2, and RFC 6066, section 3).
//!
//! The reading is strict, as a hello that a server could read in another way must not pass: every
//! length has to add up, and there is at most one name.

use std::io::Read;

const HELLO_BYTES: usize = 64 * 1024;
const HANDSHAKE: u8 = 22;
const MAJOR_VERSION: u8 = 3;
const CLIENT_HELLO: u8 = 1;
const VERSION_AND_RANDOM_BYTES: usize = 34;
const SERVER_NAME: &[u8] = &[0, 0];
const HOST_NAME: &[u8] = &[0];

/// How a client opens a connection.
#[derive(Debug, PartialEq, Eq)]
pub enum Opening {
    /// With another protocol, or a hello that names no server.
    Nameless,
    Named(String),
    Unreadable,
}

/// Reads no more than it takes to tell, and keeps it in `seen`.
pub fn read_opening(client: &mut impl Read, seen: &mut Vec<u8>) -> Opening {
    // Any kind of record counts, since some servers skip an alert that comes before the hello.
    let is_tls = matches!(read(client, 1, seen), Some([20..=24]))
        && matches!(read(client, 1, seen), Some([MAJOR_VERSION]));
    if !is_tls {
        return Opening::Nameless;
    }
    let start = seen.split_off(0);
    read_hello(&mut start.as_slice().chain(client), seen)
        .and_then(|hello| opening(&hello))
        .unwrap_or(Opening::Unreadable)
}

/// The body of the first handshake message, which may span records.
fn read_hello(client: &mut impl Read, seen: &mut Vec<u8>) -> Option<Vec<u8>> {
    let mut message = Vec::new();
    loop {
        let &[HANDSHAKE, MAJOR_VERSION, _, high, low] = read(client, 5, seen)? else { return None };
        message.extend(read(client, u16::from_be_bytes([high, low]).into(), seen)?);
        let Some((&kind, mut rest)) = message.split_first() else { continue };
        if kind != CLIENT_HELLO {
            return None;
        }
        if let Some(hello) = vector(&mut rest, 3) {
            return rest.is_empty().then(|| hello.to_vec());
        }
    }
}

fn read<'a>(client: &mut impl Read, count: usize, seen: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    let start = seen.len();
    if start + count > HELLO_BYTES {
        return None;
    }
    client.take(count as u64).read_to_end(seen).ok()?;
    seen.get(start..start + count)
}

fn opening(mut hello: &[u8]) -> Option<Opening> {
    hello.split_off(..VERSION_AND_RANDOM_BYTES)?;
    // The session, the cipher suites and the compression methods.
    for width in [1, 2, 1] {
        vector(&mut hello, width)?;
    }
    let mut extensions = if hello.is_empty() { hello } else { last_vector(hello)? };
    let mut name = None;
    while !extensions.is_empty() {
        let (kind, content) = (extensions.split_off(..2)?, vector(&mut extensions, 2)?);
        if kind == SERVER_NAME {
            let only_name = last_vector(last_vector(content)?.strip_prefix(HOST_NAME)?)?;
            if name.replace(only_name).is_some() {
                return None;
            }
        }
    }
    Some(name.map_or(Opening::Nameless, |name| Opening::Named(String::from_utf8_lossy(name).into_owned())))
}

/// Takes a length of `width` bytes, and that many bytes more.
fn vector<'a>(bytes: &mut &'a [u8], width: usize) -> Option<&'a [u8]> {
    let length = bytes.split_off(..width)?.iter().fold(0, |length, byte| length << 8 | usize::from(*byte));
    bytes.split_off(..length)
}

fn last_vector(mut bytes: &[u8]) -> Option<&[u8]> {
    vector(&mut bytes, 2).filter(|_| bytes.is_empty())
}
