//! Every peer is a listener of the test's own on loopback, and no name reaches a real resolver.
#![cfg(test)]

mod addresses;
mod plain;
mod tunnel;
mod upstream;

use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::{Proxy, Reach, Refusal, Rules};

const ESTABLISHED: &str = "HTTP/1.1 200 Connection established\r\n\r\n";

/// A proxy, its rules, and the one listener that stands for a server or an upstream.
struct World {
    proxy: Proxy,
    listener: TcpListener,
    port: u16,
    refusals: Mutex<Vec<Refusal>>,
}

impl Rules for World {
    fn reach(&self, host: &str, port: u16) -> Option<Reach> {
        match host {
            "ok.example" | "gone.example" => Some(Reach::Private),
            "public.example" | "upstream-only.invalid" => Some(Reach::Public),
            "localhost" if port == self.port => Some(Reach::Public),
            _ => None,
        }
    }

    fn refused(&self, refusal: Refusal) -> String {
        self.refusals.lock().unwrap().push(refusal);
        "sayso: no".into()
    }

    fn own_server(&self, port: u16) -> Option<TcpStream> {
        (port == Self::OWN_PORT).then(|| TcpStream::connect(self.listener.local_addr().unwrap()).unwrap())
    }
}

impl World {
    const OWN_PORT: u16 = 3;

    /// In `variables` and in requests, `PORT` is the listener's.
    fn new(variables: &[(&str, &str)]) -> Arc<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let port = listener.local_addr().unwrap().port();
        let mut proxy = Proxy::new(&|name| {
            let (_, value) = variables.iter().find(|(other, _)| *other == name)?;
            Some(value.replace("PORT", &port.to_string()))
        });
        proxy.dialler.resolve = resolve;
        Arc::new(Self { proxy, listener, port, refusals: Mutex::default() })
    }

    fn fill(&self, text: &str) -> String {
        text.replace("PORT", &self.port.to_string())
    }

    fn request(self: &Arc<Self>, request: &str) -> TcpStream {
        let ((mut client, served), world) = (pair(), self.clone());
        thread::spawn(move || world.proxy.serve(served, &*world));
        client.write_all(self.fill(request).as_bytes()).unwrap();
        client
    }

    fn tunnel(self: &Arc<Self>, host: &'static str) -> TcpStream {
        let ((client, served), world) = (pair(), self.clone());
        thread::spawn(move || world.proxy.tunnel(served, host, world.port, &*world));
        client
    }

    fn accept(&self) -> TcpStream {
        patient(self.listener.accept().unwrap().0)
    }

    fn was_dialled(&self) -> bool {
        self.listener.set_nonblocking(true).unwrap();
        self.listener.accept().is_ok()
    }

    fn refusals(&self) -> Vec<Refusal> {
        self.refusals.lock().unwrap().clone()
    }

    fn failure(&self) -> String {
        let [Refusal::Unreachable { cause, .. }] = &self.refusals()[..] else {
            panic!("{:?}", self.refusals())
        };
        cause.clone()
    }
}

fn resolve(name: &str) -> io::Result<Vec<IpAddr>> {
    match name {
        "ok.example" | "public.example" => Ok(vec![Ipv4Addr::LOCALHOST.into()]),
        "gone.example" => Err(io::Error::other("no such name")),
        _ => panic!("{name} must not be resolved"),
    }
}

fn pair() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let near = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (patient(near), listener.accept().unwrap().0)
}

/// A broken proxy should fail a test and not hang it.
fn patient(stream: TcpStream) -> TcpStream {
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream
}

fn send(mut stream: &TcpStream, bytes: impl AsRef<[u8]>) {
    stream.write_all(bytes.as_ref()).unwrap();
}

#[track_caller]
fn assert_receives(mut stream: &TcpStream, expected: impl AsRef<[u8]>) {
    let mut received = vec![0; expected.as_ref().len()];
    stream.read_exact(&mut received).unwrap();
    assert_eq!(received.escape_ascii().to_string(), expected.as_ref().escape_ascii().to_string());
}

fn rest(stream: &TcpStream) -> String {
    io::read_to_string(stream).unwrap()
}

fn finish(stream: &TcpStream) {
    stream.shutdown(Shutdown::Write).unwrap();
}
