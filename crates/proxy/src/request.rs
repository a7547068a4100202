//! What a proxy client asks for, and the request that is sent on in its place.

use std::io::{self, BufRead};

use crate::body::Body;
use crate::head::{self, RequestHead, invalid};
use crate::target::{HTTP_PORT, Target, printable, split_port};
use crate::upstream::Upstream;

pub enum Request {
    Connect(Target),
    Plain(Plain),
}

impl Request {
    pub fn read(client: &mut impl BufRead) -> io::Result<Self> {
        let head = head::read_request(client)?;
        if head.method == "CONNECT" {
            return target(&head.target, None).map(Self::Connect);
        }
        Plain::new(head).map(Self::Plain)
    }
}

/// A request for an `http://` URL.
pub struct Plain {
    pub target: Target,
    pub body: Body,
    pub upgrades: bool,
    /// A `Host` header that names another host than the URL does.
    pub other_name: Option<String>,
    /// The value of the `Host` header to send.
    host: String,
    path: String,
    head: RequestHead,
}

impl Plain {
    fn new(mut head: RequestHead) -> io::Result<Self> {
        let (authority, path) = split_url(&head.target)?;
        let target = target(authority, Some(HTTP_PORT))?;
        let mut hosts = head.headers.values("host");
        if hosts.len() > 1 {
            return Err(invalid("Host is repeated"));
        }
        let named = hosts.pop().unwrap_or_else(|| authority.to_owned());
        let is_same = named.eq_ignore_ascii_case(authority)
            || target.is_named(split_port(&named).map_or(&named, |(host, _)| host));
        let host = match target.port {
            // A local server may tell `app.localhost` from `127.0.0.1`.
            _ if target.is_local() => named.clone(),
            HTTP_PORT => target.host.clone(),
            _ => target.to_string(),
        };

        // Java offers h2c on every request. A server may ignore the offer, and it would cost a tunnel.
        let is_wanted = |protocol: &String| target.is_local() || !protocol.contains("h2c");
        let upgrades = head.headers.values("upgrade").iter().any(is_wanted)
            && head.headers.values("connection").iter().any(|options| options.contains("upgrade"));
        head.headers.remove(&["host"]);
        if !upgrades {
            head.headers.remove(&["upgrade", "http2-settings"]);
            head.headers.close_connection();
        }
        let other_name = (!is_same).then_some(named);
        Ok(Self { body: Body::of(&head)?, target, upgrades, other_name, host, path, head })
    }

    /// The head to send: in origin form to a server, in absolute form to an upstream proxy.
    pub fn render(&self, upstream: Option<&Upstream>) -> Vec<u8> {
        let Self { host, path, head: RequestHead { method, minor_version, headers, .. }, .. } = self;
        let (origin, authorization) = upstream
            .map(|upstream| (format!("http://{host}"), upstream.authorization.as_str()))
            .unwrap_or_default();
        headers.render(&format!(
            "{method} {origin}{path} HTTP/1.{minor_version}\r\nHost: {host}\r\n{authorization}"
        ))
    }
}

/// The authority and the path. The path stays as it is spelled, since requests may be signed.
fn split_url(url: &str) -> io::Result<(&str, String)> {
    let Some((_, rest)) = url.split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("http"))
    else {
        return Err(invalid("a proxy takes a whole http:// URL, or CONNECT for anything else"));
    };
    let rest = rest.split_once('#').map_or(rest, |(before, _)| before);
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    Ok((authority, format!("/{}", path.strip_prefix('/').unwrap_or(path))))
}

fn target(authority: &str, default_port: Option<u16>) -> io::Result<Target> {
    if authority.contains('@') {
        return Err(invalid("credentials belong in an Authorization header, not before the host"));
    }
    Target::parse(authority, default_port)
        .ok_or_else(|| invalid(format!("`{}` is not a host and a port", printable(authority))))
}
