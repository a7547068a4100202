//! Hosts that are reached, and addresses that are listened on.

use sayso_catalog::Role;
use sayso_core::machine::Node;
use sayso_core::{DoubtKind, Effect, Op};
use url::{Host, Url};

use super::Call;
use crate::disk::Look;
use crate::hole;
use crate::shell::Shell;

impl Shell<'_> {
    /// Connects to the usage's host, or to those that replace it, and listens where the last role says.
    pub(super) fn reach_endpoints(&mut self, call: &Call<'_>, uses: &[(Role, &str)]) {
        let of = |wanted: Role| uses.iter().filter(move |(role, _)| *role == wanted).map(|(_, value)| *value);
        let port = of(Role::Port)
            .next_back()
            .and_then(|port| port.parse().ok())
            .or(call.usage.port)
            .or(call.entry.usage.port);
        let in_database = of(Role::Database).filter_map(|value| match value.split_once("host=") {
            Some((_, host)) => host.split([' ', '&']).next(),
            None => (value.contains("://") || hole::has_holes(value)).then_some(value),
        });
        let mut hosts: Vec<&str> = of(Role::Host).chain(in_database).collect();
        if hosts.is_empty() {
            hosts.extend(call.host().filter(|host| !host.is_empty()));
        }
        hosts.into_iter().for_each(|host| self.connect(host, port));

        let is_given = |value: &&str| !call.deeds().iter().any(|deed| deed.value == *value);
        let names_address =
            |value: &&str| !value.chars().all(|char| char.is_ascii_digit() || char == hole::TOKEN);
        let addresses = || of(Role::Listen).filter(names_address);
        match addresses().rfind(is_given).or_else(|| addresses().next()) {
            Some(address) => self.listen(address),
            None if of(Role::Listen).next().is_some() => self.listen("localhost"),
            None => {}
        }
    }

    /// Connects to a URL, `user@host:port`, or a socket's path.
    pub fn connect(&mut self, address: &str, port: Option<u16>) {
        if let Some(file) = address.strip_prefix("file:") {
            let path = Url::parse(address)
                .ok()
                .and_then(|url| url.to_file_path().ok())
                .filter(|_| !hole::has_holes(file));
            return self.read(
                path.as_deref().and_then(|path| path.to_str()).unwrap_or(&hole::ANY.to_string()),
                Look::Content,
            );
        }
        self.has_downloaded = true;
        let socket = address
            .strip_prefix("unix://")
            .or(address.strip_prefix("unix:"))
            .or(address.starts_with('/').then_some(address));
        let effect = match (socket.filter(|socket| !hole::has_holes(socket)), endpoint(address, port)) {
            // PostgreSQL's programs take the folder that holds the socket.
            (Some(folder), _)
                if let (Some(port), Some(Node::Folder)) = (port, self.scene.machine.node(folder)) =>
            {
                Effect::new(Op::Connect, format!("unix:{}/.s.PGSQL.{port}", folder.trim_end_matches('/')))
            }
            (Some(socket), _) => Effect::new(Op::Connect, format!("unix:{socket}")),
            (None, Some((host, port))) => Effect::connect(&host, port),
            (None, None) => {
                let why = format!("reaches a host that cannot be worked out ({})", hole::show(address));
                Effect::new(Op::Connect, "unknown").doubted(DoubtKind::Unresolved, why)
            }
        };
        let is_local = sayso_core::policy::split_port(&effect.target).0 == "localhost";
        self.is_only_local = Some(is_local && self.is_only_local != Some(false));
        self.record(effect);
    }

    pub fn listen(&mut self, address: &str) {
        let host = endpoint(address, None).map_or_else(|| "0.0.0.0".to_owned(), |(host, _)| host);
        self.record(Effect::new(Op::Listen, host));
    }

    pub(super) fn package(&mut self, spec: &str) {
        match spec.split_once("://") {
            Some((before, after)) => {
                let scheme =
                    before.rsplit(|char: char| !char.is_ascii_alphanumeric()).next().unwrap_or(before);
                self.connect(&format!("{scheme}://{after}"), None);
            }
            None if spec.starts_with(['.', '/']) => {
                self.read(spec.split('[').next().unwrap_or(spec), Look::Search)
            }
            None => {}
        }
    }
}

/// The host and port of an address. `None` where programs could disagree about them.
fn endpoint(address: &str, port: Option<u16>) -> Option<(String, u16)> {
    let (scheme, rest) = address.split_once("://").unwrap_or(("", address));
    let authority = rest.split(['/', '?', '#']).next()?;
    let host_and_port = authority.rsplit('@').next()?;
    let is_odd = authority.contains(['\\', '{', ' ', ','])
        || hole::has_holes(scheme)
        || authority.contains(|char| hole::is_hole(char) && char != hole::TOKEN);
    if is_odd || hole::has_holes(host_and_port) {
        return None;
    }
    // A scheme that the URL standard knows would drop its default port.
    let url = Url::parse(&format!("tcp://{host_and_port}")).ok()?;
    let host = match Host::parse(url.host_str()?.trim_end_matches('.')).ok()? {
        Host::Ipv4(address) if address.is_loopback() => "localhost".to_owned(),
        Host::Ipv6(address) if address.is_loopback() => "localhost".to_owned(),
        Host::Domain(name) if name.contains('*') => return None,
        host => host.to_string(),
    };
    let usual = match scheme.to_ascii_lowercase().as_str() {
        "http" | "ws" => Some(80),
        "https" | "wss" => Some(443),
        "ssh" | "sftp" | "scp" => Some(22),
        "ftp" => Some(21),
        "git" => Some(9418),
        _ => None,
    };
    Some((host, url.port().or(usual).or(port).unwrap_or(443)))
}
