//! The proxy's own answers to an HTTP client.

use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use crate::{Refusal, Rules};

const LINGER: Duration = Duration::from_secs(2);

pub fn established(mut client: &TcpStream) -> io::Result<()> {
    client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")
}

pub fn refused(client: &TcpStream, refusal: Refusal, rules: &dyn Rules) -> io::Result<()> {
    let is_failure = matches!(refusal, Refusal::Unreachable { .. });
    last(client, if is_failure { "502 Bad Gateway" } else { "403 Forbidden" }, &rules.refused(refusal))
}

pub fn malformed(client: &TcpStream, cause: &io::Error) -> io::Result<()> {
    last(client, "400 Bad Request", &format!("sayso: the proxy cannot read this request: {cause}"))
}

fn last(mut client: &TcpStream, status: &str, line: &str) -> io::Result<()> {
    let body = format!("{}\n", line.trim_end());
    let headers = "Content-Type: text/plain; charset=utf-8\r\nConnection: close";
    let answer = format!("HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    client.write_all(answer.as_bytes())?;
    client.shutdown(Shutdown::Write)?;
    // Closing on unread bytes resets the connection, and a client still sending would miss the answer.
    client.set_read_timeout(Some(LINGER))?;
    io::copy(&mut client, &mut io::sink()).map(drop)
}
