//! The proxy that the person's own environment names. No message holds its URL, which may hold a password.

use std::io::{self, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::head::{self, invalid};
use crate::no_proxy;
use crate::target::{HTTP_PORT, Target};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);

/// The proxy variables, unparsed until a connection needs one.
pub struct Upstreams {
    http: Option<String>,
    https: Option<String>,
    no_proxy: String,
}

impl Upstreams {
    pub fn new(variable: &dyn Fn(&str) -> Option<String>) -> Self {
        let set = |name: &str| variable(name).filter(|value| !value.trim().is_empty());
        let either_case = |name: &str| set(name).or_else(|| set(&name.to_ascii_uppercase()));
        let or_all = |name| either_case(name).or_else(|| either_case("all_proxy"));
        Self {
            http: or_all("http_proxy"),
            https: or_all("https_proxy"),
            no_proxy: either_case("no_proxy").unwrap_or_default(),
        }
    }

    /// `None` if `target` is dialled directly.
    pub fn choose(&self, target: &Target, is_plain: bool) -> io::Result<Option<Upstream>> {
        let url = if is_plain || target.port == HTTP_PORT { &self.http } else { &self.https };
        let is_direct = target.is_local() || no_proxy::covers(&self.no_proxy, target);
        url.as_deref().filter(|_| !is_direct).map(Upstream::parse).transpose()
    }
}

pub struct Upstream {
    pub at: Target,
    /// A whole header line, or nothing.
    pub authorization: String,
}

impl Upstream {
    fn parse(url: &str) -> io::Result<Self> {
        let (scheme, rest) = url.trim().split_once("://").unwrap_or(("http", url.trim()));
        let malformed = || invalid("its URL is malformed");
        if !scheme.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(malformed());
        }
        if !scheme.eq_ignore_ascii_case("http") {
            return Err(invalid(format!("it is {scheme}://, and only http:// is supported")));
        }
        let url = Url::parse(&format!("http://{rest}")).map_err(|_| malformed())?;
        // Otherwise a slash in a password would make a host of the user's name.
        let host = url.host_str().filter(|_| !url[url::Position::BeforePath..].contains('@'));
        let at = host.and_then(|host| Target::new(host, url.port().unwrap_or(HTTP_PORT)));
        Ok(Self { at: at.ok_or_else(malformed)?, authorization: authorization(&url) })
    }

    /// Has the upstream at the other end of `stream` open a tunnel to `target`.
    pub fn open_tunnel(&self, mut stream: &TcpStream, target: &Target) -> io::Result<()> {
        let request = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{}\r\n", self.authorization);
        stream.write_all(request.as_bytes())?;
        stream.set_read_timeout(Some(ANSWER_TIMEOUT))?;
        // A larger buffer could swallow the greeting of a server that speaks first.
        let mut reader = BufReader::with_capacity(1, stream);
        loop {
            match head::read_response(&mut reader)?.status {
                100..200 => {}
                200..300 => return stream.set_read_timeout(None),
                status => return Err(invalid(format!("it answered {status}"))),
            }
        }
    }
}

fn authorization(url: &Url) -> String {
    if url.username().is_empty() && url.password().is_none() {
        return String::new();
    }
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let encoded = BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&pair)));
    format!("Proxy-Authorization: Basic {encoded}\r\n")
}
