//! A stub name server. Each name gets an address of its own that leads nowhere, so a connection shows its host's name.

use std::net::{IpAddr, Ipv4Addr, UdpSocket};

use super::network::Network;

/// A range that is reserved for tests (RFC 2544).
const FIRST_ADDRESS: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);
const MAX_NAMES: usize = 1024;
const HEADER: usize = 12;
const TYPE_A: [u8; 2] = [0, 1];

impl Network {
    pub(super) fn name_of(&self, address: IpAddr) -> Option<&str> {
        let IpAddr::V4(address) = address else { return None };
        self.names.get(address.to_bits().checked_sub(FIRST_ADDRESS.to_bits())? as usize).map(String::as_str)
    }

    pub fn answer_query(&mut self, socket: &UdpSocket) {
        let mut buffer = [0; 512];
        if let Ok((length, asker)) = socket.recv_from(&mut buffer)
            && let Some(reply) = buffer.get(..length).and_then(|query| self.reply_to(query))
        {
            socket.send_to(&reply, asker).ok();
        }
    }

    fn reply_to(&mut self, query: &[u8]) -> Option<Vec<u8>> {
        let (mut labels, mut rest) = (Vec::new(), query.get(HEADER..)?);
        while let Some((length, after)) = rest.split_first().filter(|(length, _)| **length > 0) {
            let label;
            (label, rest) = after.split_at_checked(usize::from(*length))?;
            labels.push(String::from_utf8_lossy(label).to_lowercase());
        }
        let question = query.get(HEADER..query.len() - rest.len() + 5)?;
        let address = self.address_of(labels.join(".")).filter(|_| rest.get(1..3) == Some(&TYPE_A));
        // A reply with no error, one question, and an answer or none.
        let mut reply =
            [query.get(..2)?, &[0x81, 0x80, 0, 1, 0, u8::from(address.is_some()), 0, 0, 0, 0], question]
                .concat();
        if let Some(address) = address {
            reply.extend(
                [0xc0, HEADER as u8, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4].into_iter().chain(address.octets()),
            );
        }
        Some(reply)
    }

    fn address_of(&mut self, name: String) -> Option<Ipv4Addr> {
        let own_name =
            std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().to_lowercase();
        if name == own_name || name == "localhost" || name.ends_with(".localhost") {
            return Some(Ipv4Addr::LOCALHOST);
        }
        if name.ends_with(".arpa") || self.names.len() >= MAX_NAMES {
            return None;
        }
        let position = self.names.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        });
        Some(Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + position as u32))
    }
}
