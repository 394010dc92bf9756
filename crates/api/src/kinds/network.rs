//! Validation of ports and IP addresses.

use std::net::IpAddr;

use super::field::Field;
use crate::names;

pub(super) const PROTOCOLS: &[&str] = &["SCTP", "TCP", "UDP"];

impl Field<'_> {
    pub(super) fn check_port_number(&self) {
        self.check_range(1, 65_535);
    }

    pub(super) fn check_port_number_or_name(&self) {
        match self.as_str() {
            Some(_) => self.check_format(names::port_name),
            None => self.check_port_number(),
        }
    }

    pub(super) fn check_ip_address(&self) -> Option<IpAddr> {
        let address = self.str().parse().ok();
        if address.is_none() {
            self.invalid("must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)");
        }
        address
    }

    /// Validates and parses an address that traffic may be sent to. Models `ValidateEndpointIP`.
    pub(super) fn check_endpoint_ip(&self) -> Option<IpAddr> {
        let address = self.check_ip_address()?;
        let is_link_local = match address {
            IpAddr::V4(address) => address.is_link_local(),
            IpAddr::V6(address) => address.is_unicast_link_local(),
        };
        if address.is_unspecified() {
            self.invalid(&format!("may not be unspecified ({})", self.str()));
        } else if address.is_loopback() {
            self.invalid("may not be in the loopback range (127.0.0.0/8, ::1/128)");
        } else if is_link_local {
            self.invalid("may not be in the link-local range (169.254.0.0/16, fe80::/10)");
        }
        Some(address)
    }
}
