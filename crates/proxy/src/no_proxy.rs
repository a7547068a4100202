//! The hosts that the person's `no_proxy` keeps from the upstream proxy.

use ipnet::IpNet;

use crate::target::{Target, literal, split_port};

/// Whether an entry of `list` covers `target`. Names are never resolved for this.
pub fn covers(list: &str, target: &Target) -> bool {
    list.split([',', ' ', '\t']).any(|entry| entry_covers(entry, target))
}

fn entry_covers(entry: &str, target: &Target) -> bool {
    let address = literal(&target.host);
    if let Ok(network) = entry.parse::<IpNet>() {
        return address.is_some_and(|address| network.contains(&address));
    }
    let parts = if literal(entry).is_some() { Some((entry, None)) } else { split_port(entry) };
    let Some((host, _)) = parts.filter(|(_, port)| port.is_none_or(|port| port == target.port)) else {
        return false;
    };
    host == "*" || if address.is_some() { literal(host) == address } else { is_under(&target.host, host) }
}

fn is_under(name: &str, domain: &str) -> bool {
    let domain = domain.trim_start_matches('*').trim_matches('.').to_ascii_lowercase();
    name.strip_suffix(&domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
