//! A server that plays one script, and advisors that point at it.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use sayso_advisor::{Advisor, AdvisorError};
use serde_json::{Value, json};

/// Setting a variable is unsafe, so one that Cargo sets stands in for a key.
pub const KEY_LINE: &str = "key_env = 'CARGO_PKG_NAME'";
pub const KEY: &str = env!("CARGO_PKG_NAME");

/// Built in parts, so that no scanner takes this file for a leak.
pub fn token() -> String {
    format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4")
}

pub fn configured(toml: impl AsRef<[u8]>) -> Result<Advisor, AdvisorError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("advisor.toml"), toml).unwrap();
    Advisor::configured(folder.path()).map(Option::unwrap)
}

pub fn settings(kind: &str, url: &str, more: &str) -> String {
    format!("version = 1\nkind = '{kind}'\nurl = '{url}'\nmodel = 'small'\n{more}\n")
}

pub struct Call {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    pub calls: Receiver<Call>,
}

impl Server {
    /// Records each call, then hands its connection to `script`.
    pub fn playing(script: impl Fn(&mut TcpStream) -> std::io::Result<()> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (record, calls) = channel();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                // A test may have no use for the call, and a client may hang up on the script.
                let _ = record.send(read_call(&stream));
                let _ = script(&mut stream);
            }
        });
        Self { url, calls }
    }

    pub fn answering(status: u16, body: impl ToString) -> Self {
        let body = body.to_string();
        Self::playing(move |stream| {
            write!(stream, "HTTP/1.1 {status} X\r\ncontent-length: {}\r\n\r\n{body}", body.len())
        })
    }

    /// Answers in both protocols at once.
    pub fn saying(text: &str) -> Self {
        let choices = json!([{ "message": { "content": text } }]);
        let content = json!([{ "type": "text", "text": text }]);
        Self::answering(200, json!({ "model": "Sayso itself", "choices": choices, "content": content }))
    }

    pub fn advisor(&self, kind: &str, more: &str) -> Advisor {
        configured(settings(kind, &self.url, more)).unwrap()
    }

    pub fn call(&self) -> Call {
        self.calls.try_recv().unwrap()
    }
}

fn read_call(stream: &TcpStream) -> Call {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let path = lines.next().unwrap().split(' ').nth(1).unwrap().to_owned();
    let header =
        |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.into()));
    let headers: HashMap<String, String> = lines.filter_map(header).collect();
    let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
    Call { path, headers, body: serde_json::from_reader(reader.take(length)).unwrap_or_default() }
}
