//! The head of an HTTP message: its first line and its headers.

use std::io::{self, BufRead, ErrorKind, Read};

use httparse::{EMPTY_HEADER, Header, ParserConfig};

const HEAD_BYTES: u64 = 64 * 1024;

pub struct RequestHead {
    pub method: String,
    pub target: String,
    pub minor_version: u8,
    pub headers: Headers,
}

pub struct ResponseHead {
    pub status: u16,
    pub first_line: String,
    pub headers: Headers,
}

pub struct Headers(Vec<(String, Vec<u8>)>);

impl Headers {
    fn new(parsed: &[Header<'_>]) -> Self {
        Self(parsed.iter().map(|header| (header.name.to_owned(), header.value.to_owned())).collect())
    }

    /// Every value of `name`, in lower case.
    pub fn values(&self, name: &str) -> Vec<String> {
        let named = self.0.iter().filter(|(other, _)| other.eq_ignore_ascii_case(name));
        named.map(|(_, value)| String::from_utf8_lossy(value).to_ascii_lowercase()).collect()
    }

    pub fn remove(&mut self, names: &[&str]) {
        self.0.retain(|(name, _)| !names.iter().any(|other| other.eq_ignore_ascii_case(name)));
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(&[name]);
        self.0.push((name.to_owned(), value.into()));
    }

    /// Tells the other side that no second message follows.
    pub fn close_connection(&mut self) {
        self.remove(&["keep-alive"]);
        self.set("Connection", "close");
    }

    /// A whole head: `opening`, then all headers but those meant for a proxy.
    pub fn render(&self, opening: &str) -> Vec<u8> {
        let mut head = Vec::from(opening);
        for (name, value) in &self.0 {
            if !name.to_ascii_lowercase().starts_with("proxy-") {
                head.extend([name.as_bytes(), b": ", value, b"\r\n"].concat());
            }
        }
        head.extend(b"\r\n");
        head
    }
}

pub fn read_request(reader: &mut impl BufRead) -> io::Result<RequestHead> {
    let mut bytes = Vec::new();
    let mut reader = reader.take(HEAD_BYTES);
    // Another protocol may never send a blank line, so the first bytes are judged as they come.
    let start = httparse::Request::new(&mut []).parse(reader.fill_buf()?);
    if let Some(cause) = start.err().filter(|cause| *cause != httparse::Error::TooManyHeaders) {
        return Err(invalid(format!("it is not HTTP/1: {cause}")));
    }
    let mut headers = vec![EMPTY_HEADER; read_lines(&mut reader, &mut bytes)?];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&bytes).map_err(|cause| invalid(format!("it is not HTTP/1: {cause}")))?;
    Ok(RequestHead {
        method: request.method.unwrap_or_default().to_owned(),
        target: request.path.unwrap_or_default().to_owned(),
        minor_version: request.version.unwrap_or_default(),
        headers: Headers::new(request.headers),
    })
}

pub fn read_response(reader: &mut impl BufRead) -> io::Result<ResponseHead> {
    let mut bytes = Vec::new();
    let mut headers = vec![EMPTY_HEADER; read_lines(&mut reader.take(HEAD_BYTES), &mut bytes)?];
    let mut response = httparse::Response::new(&mut headers);
    ParserConfig::default()
        .allow_spaces_after_header_name_in_responses(true)
        .allow_obsolete_multiline_headers_in_responses(true)
        .parse_response(&mut response, &bytes)
        .map_err(|cause| invalid(format!("the answer is not HTTP/1: {cause}")))?;
    let (minor_version, status) = response.version.zip(response.code).unwrap_or_default();
    let first_line = format!("HTTP/1.{minor_version} {status} {}\r\n", response.reason.unwrap_or_default());
    Ok(ResponseHead { status, first_line, headers: Headers::new(response.headers) })
}

pub fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.into())
}

/// Reads up to the blank line that ends a head, and counts the lines before it.
fn read_lines(reader: &mut io::Take<impl BufRead>, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let mut lines = 0;
    loop {
        let start = bytes.len();
        reader.read_until(b'\n', bytes)?;
        match bytes.get(start..).unwrap_or_default() {
            b"\r\n" | b"\n" if lines > 0 => return Ok(lines),
            b"\r\n" | b"\n" => {}
            [.., b'\n'] => lines += 1,
            _ if reader.limit() == 0 => return Err(invalid("the head is larger than 64 KiB")),
            _ => return Err(invalid("the connection closed before the end of the head")),
        }
    }
}
