//! Which addresses an allowed name may lead to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::Reach;
use crate::target::{LOCALHOST, literal};

/// Whether `host`, allowed with `reach`, may be dialled at `address`.
///
/// Whoever owns a name chooses its addresses, and could point it at this machine or its network.
pub fn may_dial(host: &str, address: IpAddr, reach: Reach) -> bool {
    let address = address.to_canonical();
    reach == Reach::Private
        || literal(host) == Some(address)
        || host == LOCALHOST && address.is_loopback()
        || match address {
            IpAddr::V4(address) => is_public_v4(address),
            IpAddr::V6(address) => is_public_v6(address),
        }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let reserved = matches!(
        address.octets(),
        [0, ..] // this network
            | [100, 64..=127, ..] // carrier-grade NAT
            | [192, 0, 0, _] // protocol assignments
            | [192, 88, 99, _] // 6to4 relays
            | [198, 18..=19, ..] // benchmarks
            | [224..=255, ..] // multicast, future use and broadcast
    );
    !(reserved
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address inside.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)))
        }
        // Protocol assignments, Teredo among them, and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, 0..=0xfff, ..] => false,
        // No other block is global unicast.
        [first, ..] => matches!(first, 0x2000..=0x3fff),
    }
}
