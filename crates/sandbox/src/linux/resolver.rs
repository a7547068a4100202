//! A stub name server. Each name gets an address of its own that leads nowhere, so a connection shows its host's name.

use std::ffi::c_char;
use std::net::{IpAddr, Ipv4Addr, SocketAddrV4, UdpSocket};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};

use rustix::io::Result;
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};

use super::system::checked;

/// What `/etc/resolv.conf` holds for the command.
pub const SETTINGS: &str = "nameserver 127.0.0.1\n";
/// A range that is reserved for tests (RFC 2544).
const FIRST_ADDRESS: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);
const MAX_NAMES: usize = 1024;
const HEADER: usize = 12;
const TYPE_A: [u8; 2] = [0, 1];

/// The names that were looked up, in the order of the addresses that they were given.
#[derive(Default)]
pub struct Names {
    pub names: Vec<String>,
}

/// Brings up loopback in a new network namespace, and opens the name server's socket there. It does not allocate.
pub fn open() -> Result<OwnedFd> {
    let socket = net::socket_with(
        AddressFamily::INET,
        SocketType::DGRAM,
        SocketFlags::CLOEXEC | SocketFlags::NONBLOCK,
        None,
    )?;
    configure(
        &socket,
        "lo",
        libc::SIOCSIFFLAGS,
        libc::__c_anonymous_ifr_ifru { ifru_flags: libc::IFF_UP as i16 },
    )?;
    // With no address but loopback's, the C library would not even look a name up.
    add_address(&socket, "lo:1", Ipv4Addr::new(198, 19, 0, 1))?;
    net::bind(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, 53))?;
    Ok(socket)
}

/// Makes `address` a local one in the network that `socket` belongs to.
pub fn add_address(socket: impl AsFd, label: &str, address: Ipv4Addr) -> Result<()> {
    let mut encoded = libc::sockaddr { sa_family: libc::AF_INET as u16, sa_data: [0; 14] };
    encoded
        .sa_data
        .iter_mut()
        .skip(2)
        .zip(address.octets())
        .for_each(|(field, byte)| *field = byte as c_char);
    configure(socket, label, libc::SIOCSIFADDR, libc::__c_anonymous_ifr_ifru { ifru_addr: encoded })
}

fn configure(
    socket: impl AsFd,
    name: &str,
    setting: libc::c_ulong,
    value: libc::__c_anonymous_ifr_ifru,
) -> Result<()> {
    let mut request = libc::ifreq { ifr_name: [0; libc::IFNAMSIZ], ifr_ifru: value };
    request.ifr_name.iter_mut().zip(name.bytes()).for_each(|(letter, byte)| *letter = byte as c_char);
    // SAFETY: the call reads no more than the request.
    checked(unsafe { libc::ioctl(socket.as_fd().as_raw_fd(), setting as _, &request) }.into()).map(drop)
}

impl Names {
    pub fn name_of(&self, address: IpAddr) -> Option<&str> {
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
        if name.ends_with(".arpa") {
            return None;
        }
        if self.names.len() < MAX_NAMES && !self.names.contains(&name) {
            self.names.push(name.clone());
        }
        let position = self.names.iter().position(|known| *known == name)?;
        Some(Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + position as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::{FIRST_ADDRESS, MAX_NAMES, Names};

    #[test]
    fn a_full_table_still_answers_for_the_names_in_it() {
        let mut names = Names { names: (0..MAX_NAMES).map(|number| format!("{number}.example")).collect() };
        assert_eq!(names.address_of("0.example".to_owned()), Some(FIRST_ADDRESS));
        assert_eq!(names.address_of("new.example".to_owned()), None);
    }
}
