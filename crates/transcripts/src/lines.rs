//! Lines, in bounded memory.

use std::io::{self, BufRead, Read};

/// How much of a line is kept.
pub const MAX_LINE_BYTES: usize = 16 << 20;

pub struct Lines<R> {
    reader: R,
    buffer: Vec<u8>,
    /// The number of the line that was read last.
    pub number: usize,
}

pub struct Line<'a> {
    /// Without a byte order mark or blanks around it.
    pub bytes: &'a [u8],
    pub is_cut: bool,
    pub is_first: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::new(), number: 0 }
    }

    pub fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        self.buffer.clear();
        self.number += 1;
        let length =
            self.reader.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.buffer)?;
        let is_cut = length > MAX_LINE_BYTES && !self.buffer.ends_with(b"\n");
        if is_cut {
            self.reader.skip_until(b'\n')?;
        }
        let bytes = self.buffer.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.buffer).trim_ascii();
        Ok((length > 0).then_some(Line { bytes, is_cut, is_first: self.number == 1 }))
    }
}
