//! A host and a port, in the one spelling that the rules see.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Host;

use crate::Refusal;

pub const LOCALHOST: &str = "localhost";
pub const HTTP_PORT: u16 = 80;
const NAME_BYTES: usize = 253;

#[derive(Debug)]
pub struct Target {
    pub host: String,
    pub port: u16,
    /// The address, if one was given in place of a name.
    address: Option<IpAddr>,
}

impl Target {
    /// `None` if `host` is neither a name nor an address.
    pub fn new(host: &str, port: u16) -> Option<Self> {
        // The URL standard reads decimal, hex, octal and short addresses as the C library does.
        let address = match literal(host) {
            Some(address) => address,
            None => match Host::parse(host).ok()? {
                Host::Ipv4(address) => address.into(),
                Host::Ipv6(address) => address.to_canonical(),
                Host::Domain(name) => return Some(Self { host: canonical(&name)?, port, address: None }),
            },
        };
        let host = match address {
            _ if address.is_loopback() || address.is_unspecified() => LOCALHOST.to_owned(),
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => format!("[{address}]"),
        };
        Some(Self { host, port, address: Some(address).filter(|address| !address.is_unspecified()) })
    }

    /// Reads `host:port`, or `host` if there is a default port.
    pub fn parse(authority: &str, default_port: Option<u16>) -> Option<Self> {
        let (host, port) = split_port(authority)?;
        Self::new(host, port.or(default_port)?).filter(|_| literal_is_bracketed(host))
    }

    pub fn is_local(&self) -> bool {
        self.host == LOCALHOST
    }

    /// Whether a server would take `name` for this host. Servers decode nothing, so neither does this.
    pub fn is_named(&self, name: &str) -> bool {
        self.is_local()
            || name.strip_suffix('.').unwrap_or(name).eq_ignore_ascii_case(&self.host)
            || self.address.is_some() && literal(name) == self.address
    }

    /// The addresses that need no resolver.
    pub fn known_addresses(&self) -> Option<Vec<IpAddr>> {
        let loopback = || vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
        self.address.map(|address| vec![address]).or_else(|| self.is_local().then(loopback))
    }

    pub fn other_name(&self, named: &str) -> Refusal {
        Refusal::OtherName { host: self.host.clone(), port: self.port, named: printable(named) }
    }

    pub fn unreachable(&self, cause: impl fmt::Display) -> Refusal {
        Refusal::Unreachable { host: self.host.clone(), port: self.port, cause: cause.to_string() }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

/// The address that `host` spells in the usual way, with or without brackets.
pub fn literal(host: &str) -> Option<IpAddr> {
    let bare = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host);
    Some(bare.parse::<IpAddr>().ok()?.to_canonical())
}

/// `None` if what follows the host is not a port.
pub fn split_port(authority: &str) -> Option<(&str, Option<u16>)> {
    match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
        None => Some((authority, None)),
        Some((host, port)) => Some((host, Some(port.parse().ok().filter(|port| *port != 0)?))),
    }
}

/// A client's text, made fit for one line of a message.
pub fn printable(text: &str) -> String {
    text.chars().take(NAME_BYTES).flat_map(char::escape_default).collect()
}

fn literal_is_bracketed(host: &str) -> bool {
    host.starts_with('[') == host.contains(':')
}

fn canonical(name: &str) -> Option<String> {
    let name = name.strip_suffix('.').unwrap_or(name);
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let canonical = if name.ends_with(".localhost") { LOCALHOST } else { name };
    (name.len() <= NAME_BYTES && name.split('.').all(is_label)).then(|| canonical.to_owned())
}
