//! What is kept of a command's stream: its start and its end.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};

const HALF: usize = 16 << 10;

#[derive(Default)]
pub struct Kept {
    start: Vec<u8>,
    end: VecDeque<u8>,
    left_out: usize,
}

impl Kept {
    pub fn add(&mut self, bytes: &[u8]) {
        let (start, rest) = bytes.split_at(bytes.len().min(HALF - self.start.len()));
        self.start.extend(start);
        self.end.extend(rest);
        self.left_out += self.end.drain(..self.end.len().saturating_sub(HALF)).len();
    }

    pub async fn read_to_end(&mut self, mut stream: impl AsyncRead + Unpin) {
        let mut piece = Vec::with_capacity(HALF);
        while let Ok(1..) = stream.read_buf(&mut piece).await {
            self.add(&piece);
            piece.clear();
        }
    }

    pub fn into_text(mut self) -> String {
        if self.left_out > 0 {
            self.start.extend(format!("\n[{} bytes are left out]\n", self.left_out).bytes());
        }
        self.start.extend(self.end);
        String::from_utf8_lossy(&self.start).into_owned()
    }
}
