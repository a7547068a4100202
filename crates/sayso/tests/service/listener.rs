//! Stands for a webhook, a model or a dishonest service.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

pub struct Listener {
    pub url: String,
    pub bodies: Receiver<String>,
}

impl Listener {
    /// Records each body, and then gives the status and text that `reply` has for the path and the body.
    pub fn start(mut reply: impl FnMut(&str, &str) -> (u16, String) + Send + 'static) -> Self {
        let (listener, (record, bodies)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let url = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (mut reader, mut body) = (BufReader::new(&stream), String::new());
                let head = Vec::from_iter(
                    (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()),
                );
                let length = head
                    .iter()
                    .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
                reader.take(length.unwrap_or(0)).read_to_string(&mut body).ok();
                record.send(body.clone()).ok();
                let (status, text) =
                    reply(head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or(""), &body);
                write!(
                    &stream,
                    "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{text}",
                    text.len()
                )
                .ok();
            }
        });
        Self { url, bodies }
    }
}
