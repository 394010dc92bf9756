//! Follows one request from a host name to the pod that answers it, or to the reason why none does.

use setpoint_api::kinds::NODE;
use setpoint_api::{Key, Text};

use super::dns::{self, DnsError, DnsRecord};
use super::{Network, RequestFailure, slices_of};
use crate::node::{HttpResponse, Sandbox};
use crate::rng::KeyedRng;
use crate::store::Store;

#[derive(Clone, Debug)]
pub struct DialTarget {
    pub host: String,
    /// The port to connect to, or `None` to only resolve the host.
    pub port: Option<i64>,
    /// The HTTP path to request, or `None` to only connect.
    pub path: Option<String>,
}

pub struct Caller<'a> {
    pub namespace: &'a str,
    /// The calling pod, or `None` for the terminal.
    pub pod: Option<&'a Sandbox>,
    pub rng: KeyedRng,
}

#[derive(Debug)]
pub struct DialOutcome {
    /// The host's full name and addresses, if it has any.
    pub name: String,
    pub addresses: Vec<Text>,
    /// The pod's address and port, if the request reached a pod.
    pub reached: Option<(Text, i64)>,
    pub result: Result<HttpResponse, DialError>,
    /// An explanation of what happened, for the learner.
    pub explanation: String,
}

/// A failure, as the client sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DialError {
    Unresolved,
    Refused,
    /// The connection is never made.
    Unreachable,
    /// The connection is made, but no response arrives.
    NoResponse,
    Closed,
}

impl DialTarget {
    pub fn is_local(&self) -> bool {
        matches!(self.host.as_str(), "localhost" | "127.0.0.1" | "0.0.0.0")
    }
}

impl Network<'_> {
    pub fn dial(&self, target: &DialTarget, caller: &Caller, store: &Store) -> DialOutcome {
        let only = |address: &str| DnsRecord {
            name: target.host.clone(),
            addresses: vec![address.into()],
        };
        let found = if target.is_local() {
            Ok(only("127.0.0.1"))
        } else {
            dns::resolve(&target.host, caller.namespace, store)
        };
        let mut outcome = DialOutcome {
            name: target.host.clone(),
            addresses: Vec::new(),
            reached: None,
            result: Err(DialError::Unresolved),
            explanation: String::new(),
        };
        let no_internet =
            format!("`{}` is on the internet, and nothing leaves the simulation", target.host);
        match found {
            Ok(record) => {
                let address = record.addresses
                    [caller.rng.below(record.addresses.len() as u64) as usize]
                    .clone();
                outcome.name = record.name;
                outcome.addresses = record.addresses;
                outcome.result = Ok(HttpResponse::default());
                outcome.explanation = match target.port {
                    Some(port) => self.route(&address, port, target, caller, store, &mut outcome),
                    None => String::new(),
                };
            }
            // A pod gets a placeholder page, so that one which only downloads a file can continue.
            Err(DnsError::Internet) if caller.pod.is_some() => {
                let body = format!(
                    "This page stands in for {}, as Setpoint has no internet.\n",
                    target.host
                );
                outcome.addresses = vec!["192.0.2.1".into()];
                outcome.result = Ok(HttpResponse { status: 200, body, ..HttpResponse::default() });
                outcome.explanation = format!("{no_internet}: a stand-in answered.");
            }
            Err(DnsError::Internet) => outcome.explanation = no_internet + ".",
            Err(DnsError::Unknown(why)) => outcome.explanation = why,
        }
        outcome
    }

    /// Routes a connection to a resolved address. Fills in `outcome`, and returns the explanation.
    fn route(
        &self,
        address: &str,
        port: i64,
        target: &DialTarget,
        caller: &Caller,
        store: &Store,
        outcome: &mut DialOutcome,
    ) -> String {
        let own = caller.pod.filter(|_| target.is_local());
        if let Some(sandbox) = own.or_else(|| self.sandbox_at(address)) {
            return connect_to_pod(sandbox, port, target, outcome);
        }
        // The terminal's localhost is a node, as it is with a cluster on a laptop.
        let is_node =
            target.is_local() || store.list(NODE).any(|node| dns::node_address(node) == address);
        let found = self.proxy().and_then(|proxy| proxy.find(address, is_node, port));
        let (error, explanation) = match found {
            None if is_node => {
                (DialError::Refused, format!("No Service has the node port {port}."))
            }
            None => (
                DialError::Unreachable,
                format!("No pod has the address {address}, and the proxy has no rule for it."),
            ),
            Some((service, Err(ports))) => {
                let ports = Vec::from_iter(ports.iter().map(i64::to_string)).join(", ");
                let others = match ports.as_str() {
                    "" => "It has no other either, and only TCP is simulated".into(),
                    ports => format!("It has: {ports}"),
                };
                (
                    DialError::Unreachable,
                    format!("Service `{}` has no TCP port {port}. {others}.", service.name),
                )
            }
            Some((service, Ok([]))) => (DialError::Refused, explain_no_endpoints(service, store)),
            Some((service, Ok(backends))) => {
                let backend =
                    &backends[caller.rng.word("backend").below(backends.len() as u64) as usize];
                let sent = format!(
                    "Service `{}` sent the request to {}:{}.",
                    service.name, backend.ip, backend.port
                );
                match self.sandbox_at(&backend.ip) {
                    Some(sandbox) => {
                        return format!(
                            "{sent} {}",
                            connect_to_pod(sandbox, backend.port, target, outcome)
                        );
                    }
                    None => {
                        (DialError::Unreachable, format!("{sent} No pod has that address now."))
                    }
                }
            }
        };
        outcome.result = Err(error);
        explanation
    }
}

fn connect_to_pod(
    sandbox: &Sandbox,
    port: i64,
    target: &DialTarget,
    outcome: &mut DialOutcome,
) -> String {
    let result = sandbox.get(port, target.path.as_deref());
    let refused = |why: &str| (Some(DialError::Refused), format!("refused it: {why}"));
    let (error, how) = match &result {
        Ok(page) if page.status >= 400 => (None, format!("answered with status {}", page.status)),
        Ok(_) => (None, "answered".into()),
        Err(RequestFailure::AppHung) => {
            (Some(DialError::NoResponse), "accepted it, but its application hangs".into())
        }
        Err(RequestFailure::NotHttp) => {
            (Some(DialError::Closed), "accepted it, but does not speak HTTP".into())
        }
        Err(RequestFailure::AppStarting) => refused("its application is still starting"),
        Err(RequestFailure::ContainerStopped) => {
            refused("its container is not running, or is stopping")
        }
        Err(_) => {
            match Vec::from_iter(sandbox.listening_ports().iter().map(i64::to_string)).join(", ") {
                ports if ports.is_empty() => refused("nothing in it listens on any port"),
                ports => refused(&format!("it listens on {ports}, not on {port}")),
            }
        }
    };
    outcome.reached = Some((sandbox.ip().clone(), port));
    outcome.result = result.map_err(|_| error.unwrap_or(DialError::Refused));
    format!("Pod `{}` {how}.", sandbox.pod().name())
}

fn explain_no_endpoints(key: &Key, store: &Store) -> String {
    let slices = store.get(key).into_iter().flat_map(|service| slices_of(service, store));
    let endpoints: Vec<_> = slices.flat_map(|slice| slice["endpoints"].items()).collect();
    let why = match () {
        _ if key.name == "kubernetes" => "reaching the API server from a pod is not simulated",
        _ if endpoints.is_empty() => "its EndpointSlices list no pod",
        _ if endpoints.iter().any(|endpoint| endpoint["conditions"]["ready"].is_true()) => {
            "no ready pod has a port by its targetPort's name, or the proxy has yet to hear of one"
        }
        _ => "none of its pods is ready",
    };
    format!("Service `{}` has no endpoint for this port: {why}.", key.name)
}
