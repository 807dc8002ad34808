//! Which addresses a repository may make the server call.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// The hosts that may have an address that is not public.
#[derive(Clone, Debug, Default)]
pub struct PrivateHosts(Vec<String>);

impl PrivateHosts {
    /// Names or addresses between commas; `*` is every host.
    pub fn parse(list: &str) -> Self {
        Self(list.split(',').map(normal).collect())
    }

    pub fn include(&self, host: &str) -> bool {
        self.0.iter().any(|own| own == "*" || *own == normal(host))
    }

    /// The first of a host's addresses that forbids calling it.
    pub fn objection(&self, host: &str, addresses: &[IpAddr]) -> Option<IpAddr> {
        let private = addresses.iter().copied().find(|&own| !is_public(own));
        private.filter(|_| !self.include(host))
    }
}

fn normal(host: &str) -> String {
    host.trim_matches([' ', '[', ']', '.']).to_ascii_lowercase()
}

pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_reserved = matches!(
        address.octets(),
        // This network, carrier NAT, protocol assignments, benchmarks, multicast and above.
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..]
    );
    !(is_reserved
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let carried = |high: u16, low: u16| Ipv4Addr::from(u32::from(high) << 16 | u32::from(low));
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses lead to the IPv4 address that they carry.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => is_public_v4(carried(high, low)),
        // Protocol assignments, Teredo among them, and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] => false,
        [first, ..] => (0x2000..0x3fff).contains(&first),
    }
}
