//! Routes a connection from its source to a pod, or to the place where it is lost.
//!
//! A connection to a Service can end at any of its backends. [`DataPlane::route`] finds the
//! choices, and [`Route::follow`] takes one. `curl` draws one choice, and steady traffic counts how
//! often it draws each.

use std::rc::Rc;

use setpoint_api::Key;

use super::{Backend, DataPlane, PortRules, ServiceRules};
use crate::network::{HttpResponse, RequestFailure};
use crate::node::{Machine, Sandbox};

pub const LOOPBACK: &str = "127.0.0.1";

#[derive(Clone, Copy)]
pub struct Connection<'a> {
    pub source: Source<'a>,
    pub target: Target<'a>,
    pub payload: Payload<'a>,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// A client that is in no pod: the terminal, or the sender of steady traffic.
    Outside,
    Pod(&'a Sandbox),
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Localhost {
        port: i64,
    },
    Address {
        ip: &'a str,
        port: i64,
        is_node: bool,
    },
    /// The first port of a Service, at whichever address it has.
    Service(&'a Key),
}

/// What the client sends once it is connected.
#[derive(Clone, Copy)]
pub enum Payload<'a> {
    Nothing,
    Http {
        path: &'a str,
    },
    /// A request in the application's own protocol, whichever that is.
    Native,
}

/// The equally likely ways in which a connection can go.
pub struct Route<'a> {
    data_plane: &'a DataPlane,
    connection: Connection<'a>,
    next_hop: NextHop<'a>,
}

enum NextHop<'a> {
    Pod(&'a Sandbox, i64),
    Backends(&'a Key, &'a [Rc<Backend>]),
    Nowhere(Loss<'a>),
}

/// Where one connection went.
pub struct Delivery<'a> {
    /// The Service whose rules the connection followed, and the backend that they chose.
    pub via: Option<(&'a Key, &'a Backend)>,
    pub arrival: Result<PodConnection<'a>, Loss<'a>>,
}

/// A connection that reached a pod.
pub struct PodConnection<'a> {
    pub sandbox: &'a Sandbox,
    pub port: i64,
    pub response: Result<HttpResponse, RequestFailure>,
}

/// Why a connection reached no pod.
#[derive(Clone, Copy)]
pub enum Loss<'a> {
    /// Neither a pod nor a rule has the address.
    NoRule,
    NoNodePort,
    /// The Service has the address, but not the port.
    NoServicePort(&'a Key, &'a ServiceRules),
    NoEndpoints(&'a Key),
    /// No pod has the backend's address.
    PodGone,
    /// The backend's address is on this machine, which has no power.
    NodeOff(&'a Machine),
}

impl DataPlane {
    pub(super) fn route<'a>(&'a self, connection: Connection<'a>) -> Route<'a> {
        let next_hop = match (connection.target, connection.source) {
            (Target::Localhost { port }, Source::Pod(sandbox)) => NextHop::Pod(sandbox, port),
            // The terminal's localhost is a node, as it is with a cluster on a laptop.
            (Target::Localhost { port }, Source::Outside) => self.match_rules(LOOPBACK, port, true),
            (Target::Address { ip, port, is_node }, _) => {
                match self.node_hosting(ip).and_then(|node| node.sandbox_at(ip)) {
                    Some(sandbox) => NextHop::Pod(sandbox, port),
                    None => self.match_rules(ip, port, is_node),
                }
            }
            (Target::Service(service), _) => match self.rules.get(service) {
                Some(rules) => NextHop::to_backends(service, rules.first_backends()),
                None => NextHop::Nowhere(Loss::NoRule),
            },
        };
        Route { data_plane: self, connection, next_hop }
    }

    /// Finds the rule for a TCP connection. Services may share an external address, and that
    /// address may be a node's.
    fn match_rules(&self, ip: &str, port: i64, is_node: bool) -> NextHop<'_> {
        let mut loss = None;
        for (service, rules) in self.rules.iter() {
            let has_address = rules.has_address(ip);
            let matches = |rule: &&PortRules| {
                (has_address && rule.port() == port) || (is_node && rule.node_port() == Some(port))
            };
            if (has_address || is_node)
                && let Some(rule) = rules.tcp_ports().find(matches)
            {
                return NextHop::to_backends(service, &rule.backends);
            }
            if has_address {
                loss.get_or_insert(Loss::NoServicePort(service, rules));
            }
        }
        NextHop::Nowhere(loss.unwrap_or(if is_node { Loss::NoNodePort } else { Loss::NoRule }))
    }

    /// The proxy does not check that a backend exists.
    fn sandbox_behind(&self, backend: &Backend) -> Result<&Sandbox, Loss<'_>> {
        match self.node_hosting(&backend.ip) {
            Some(node) if !node.is_powered => Err(Loss::NodeOff(&node.machine)),
            node => node.and_then(|node| node.sandbox_at(&backend.ip)).ok_or(Loss::PodGone),
        }
    }
}

impl<'a> NextHop<'a> {
    fn to_backends(service: &'a Key, backends: &'a [Rc<Backend>]) -> NextHop<'a> {
        match backends {
            [] => NextHop::Nowhere(Loss::NoEndpoints(service)),
            _ => NextHop::Backends(service, backends),
        }
    }
}

impl<'a> Route<'a> {
    /// The number of ways, which is at least one.
    pub fn choices(&self) -> usize {
        match self.next_hop {
            NextHop::Backends(_, backends) => backends.len(),
            NextHop::Pod(..) | NextHop::Nowhere(_) => 1,
        }
    }

    /// Takes one of the ways, which are numbered from zero.
    pub fn follow(&self, choice: usize) -> Delivery<'a> {
        match self.next_hop {
            NextHop::Nowhere(loss) => Delivery { via: None, arrival: Err(loss) },
            NextHop::Pod(sandbox, port) => {
                Delivery { via: None, arrival: Ok(self.arrive(sandbox, port)) }
            }
            NextHop::Backends(service, backends) => {
                let backend = &*backends[choice % backends.len()];
                let sandbox = self.data_plane.sandbox_behind(backend);
                let arrival = sandbox.map(|sandbox| self.arrive(sandbox, backend.port));
                Delivery { via: Some((service, backend)), arrival }
            }
        }
    }

    /// Every connection enters its pod here.
    fn arrive(&self, sandbox: &'a Sandbox, port: i64) -> PodConnection<'a> {
        let response = match self.connection.payload {
            Payload::Nothing => sandbox.get(port, None),
            Payload::Http { path } => sandbox.get(port, Some(path)),
            Payload::Native => sandbox.call(port).map(|()| HttpResponse::default()),
        };
        PodConnection { sandbox, port, response }
    }
}
