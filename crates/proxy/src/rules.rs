//! What the proxy asks of its caller, and what it reports.

use std::net::{IpAddr, TcpStream};

/// What the allowing row lets a name resolve to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Addresses on the internet only.
    Public,
    /// Any address.
    Private,
}

/// Why a client did not get through. Every text in it is one printable line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    /// No row allows the host.
    Unlisted { host: String, port: u16 },
    /// The name is allowed, but none of its addresses is.
    Private { host: String, port: u16, address: IpAddr },
    /// The TLS server name or the `Host` header is not the host, or the TLS hello is `(unreadable)`.
    OtherName { host: String, port: u16, named: String },
    /// The host or the upstream proxy failed.
    Unreachable { host: String, port: u16, cause: String },
}

/// The policy of one confined command.
pub trait Rules: Sync {
    /// Whether the host is allowed, and how far.
    ///
    /// `host` is in lower case with no trailing dot. An IPv6 address is in brackets. `localhost` stands
    /// for `*.localhost` and every loopback or unspecified address.
    fn reach(&self, host: &str, port: u16) -> Option<Reach>;

    /// Reports a refusal before the client hears of it. The line returned is the body of the 403 or 502.
    fn refused(&self, refusal: Refusal) -> String;

    /// The command's own server on this port of `localhost`. It is tried before [`Rules::reach`].
    fn own_server(&self, port: u16) -> Option<TcpStream>;
}
