//! Where a request's body ends. The server must not find another end, or the rest would be a new request.

use std::io::{self, BufRead, BufWriter, Read, Write};

use httparse::Status;

use crate::head::{RequestHead, invalid};

const LINE_BYTES: u64 = 8 * 1024;

#[derive(Clone, Copy)]
pub enum Body {
    Sized(u64),
    Chunked,
}

impl Body {
    pub fn of(head: &RequestHead) -> io::Result<Self> {
        let (lengths, codings) =
            (head.headers.values("content-length"), head.headers.values("transfer-encoding"));
        match (lengths.as_slice(), codings.as_slice()) {
            ([], []) => Ok(Self::Sized(0)),
            ([length], []) => {
                let length = length.parse().ok().filter(|_| !length.starts_with('+'));
                length.map(Self::Sized).ok_or_else(|| invalid("Content-Length is not a number"))
            }
            ([], [coding]) if coding == "chunked" && head.minor_version == 1 => Ok(Self::Chunked),
            ([], _) => Err(invalid("the only Transfer-Encoding supported is chunked, in HTTP/1.1")),
            _ => Err(invalid("Content-Length is repeated, or comes with Transfer-Encoding")),
        }
    }

    /// Copies the body and not a byte more.
    pub fn copy(self, from: &mut impl BufRead, mut to: impl Write) -> io::Result<()> {
        match self {
            Self::Sized(length) => copy_exactly(length, from, &mut to),
            Self::Chunked => copy_chunks(from, &mut BufWriter::new(to)),
        }
    }
}

/// The framing is written anew, without the extensions and trailers that parsers disagree on.
fn copy_chunks(from: &mut impl BufRead, to: &mut impl Write) -> io::Result<()> {
    loop {
        let line = read_line(from)?;
        let size = match httparse::parse_chunk_size(&line) {
            Ok(Status::Complete((_, size))) if line.first().is_some_and(u8::is_ascii_hexdigit) => size,
            _ => return Err(invalid("a chunk's size is malformed")),
        };
        write!(to, "{size:x}\r\n")?;
        copy_exactly(size, from, to)?;
        while read_line(from)? != b"\r\n" {
            if size > 0 {
                return Err(invalid("a chunk is longer than its size"));
            }
        }
        to.write_all(b"\r\n")?;
        to.flush()?;
        if size == 0 {
            return Ok(());
        }
    }
}

fn copy_exactly(length: u64, from: &mut impl Read, to: &mut impl Write) -> io::Result<()> {
    let copied = io::copy(&mut from.take(length), to)?;
    if copied == length { Ok(()) } else { Err(invalid("the body ends early")) }
}

fn read_line(from: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    from.take(LINE_BYTES).read_until(b'\n', &mut line)?;
    if line.ends_with(b"\r\n") { Ok(line) } else { Err(invalid("a chunk's line does not end in CRLF")) }
}
