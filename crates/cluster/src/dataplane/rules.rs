//! The routing rules that the proxy writes. They live in the kernel, and so outlast the proxy.
//! Requests follow them, however stale they are.

use std::rc::Rc;

use setpoint_api::{Key, OrdMap, Text, Value};

/// The rules of each Service.
pub type ProxyRules = OrdMap<Key, ServiceRules>;

#[derive(Clone, PartialEq, Eq)]
pub struct ServiceRules {
    /// The cluster IP, and any external and load balancer addresses.
    pub addresses: Vec<Text>,
    pub ports: Vec<PortRules>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct PortRules {
    /// The entry of the Service's `ports`.
    pub spec: Value,
    pub backends: Vec<Rc<Backend>>,
}

#[derive(PartialEq, Eq)]
pub struct Backend {
    pub ip: Text,
    pub port: i64,
    pub pod: Option<Key>,
}

impl ServiceRules {
    /// The backends of the first port, which is the one that steady traffic calls.
    pub fn first_backends(&self) -> &[Rc<Backend>] {
        self.ports.first().map_or(&[], |port| &port.backends)
    }

    pub(super) fn has_address(&self, ip: &str) -> bool {
        self.addresses.iter().any(|address| address == ip)
    }

    pub(super) fn tcp_ports(&self) -> impl Iterator<Item = &PortRules> {
        self.ports.iter().filter(|port| port.spec["protocol"] == "TCP")
    }
}

impl PortRules {
    pub(super) fn port(&self) -> i64 {
        self.spec["port"].int()
    }

    pub(super) fn node_port(&self) -> Option<i64> {
        self.spec["nodePort"].as_int()
    }
}
