//! A listener that stands in for a registry, a service or an upstream proxy. It forwards nothing.

use std::io::{self, Read, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

pub const GREETING: &str = "hello from the mock";
const TLS_HANDSHAKE: u8 = 22;

#[derive(Clone, Default)]
pub struct Mock {
    pub port: u16,
    /// Where its pages are. Without one, every page is the greeting.
    folder: Option<PathBuf>,
    heard: Arc<Mutex<String>>,
}

impl Mock {
    pub fn new() -> Self {
        Self::default().listen()
    }

    pub fn serving(folder: &Path) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }.listen()
    }

    pub fn at(socket: &Path) -> Self {
        let listener = UnixListener::bind(socket).unwrap();
        Self::default().answer_each(move || Ok(listener.accept()?.0))
    }

    /// A line for each connection, and all that was sent on it. It is noted before the answer goes out.
    pub fn heard(&self) -> String {
        self.heard.lock().unwrap().clone()
    }

    pub fn url(&self) -> String {
        format!("http://localhost:{}", self.port)
    }

    fn listen(mut self) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        self.port = listener.local_addr().unwrap().port();
        self.answer_each(move || Ok(listener.accept()?.0))
    }

    fn answer_each<S: Read + Write + Send + 'static>(
        self,
        accept: impl Fn() -> io::Result<S> + Send + 'static,
    ) -> Self {
        let mock = self.clone();
        thread::spawn(move || {
            while let Ok(client) = accept() {
                let mock = mock.clone();
                mock.note(b"(connection)\n");
                thread::spawn(move || mock.answer(client));
            }
        });
        self
    }

    fn note(&self, bytes: &[u8]) {
        self.heard.lock().unwrap().push_str(&String::from_utf8_lossy(bytes));
    }

    fn answer(&self, mut client: impl Read + Write) -> io::Result<()> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            let mut byte = [0];
            client.read_exact(&mut byte)?;
            head.extend(byte);
            if let [TLS_HANDSHAKE, _, _, high, low] = head[..] {
                let mut hello = vec![0; u16::from_be_bytes([high, low]).into()];
                return client.read_exact(&mut hello).map(|()| self.note(&hello));
            }
        }
        self.note(&head);
        let head = String::from_utf8_lossy(&head);
        if head.starts_with("CONNECT ") {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            return self.answer(client);
        }
        let page = head.split(' ').nth(1).unwrap().trim_matches('/');
        let body = self.folder.as_ref().map_or(Ok(GREETING.into()), |folder| fs::read(folder.join(page)));
        let (status, body) = body.map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
        let fields =
            format!("Content-Type: text/html\r\nContent-Length: {}\r\nConnection: close", body.len());
        client.write_all(&[format!("HTTP/1.1 {status}\r\n{fields}\r\n\r\n").as_bytes(), &body].concat())
    }
}
