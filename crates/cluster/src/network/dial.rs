//! One request, followed from a name to the pod that answers it, or to the reason why none does.

use setpoint_api::kinds::NODE;
use setpoint_api::{Key, Text};

use super::dns::{self, Record, Unresolved};
use super::{Failure, Network, slices_of};
use crate::draw::Draw;
use crate::node::{Page, Sandbox};
use crate::store::Store;

#[derive(Clone, Debug)]
pub struct Dial {
    pub host: String,
    /// `None` only looks the host up.
    pub port: Option<i64>,
    /// `None` only connects.
    pub path: Option<String>,
}

pub struct Caller<'a> {
    pub namespace: &'a str,
    /// `None` for the terminal.
    pub pod: Option<&'a Sandbox>,
    pub draw: Draw,
}

#[derive(Debug)]
pub struct Answer {
    /// The host's full name and addresses, if it has any.
    pub name: String,
    pub addresses: Vec<Text>,
    /// The pod's address and port, if the request came that far.
    pub reached: Option<(Text, i64)>,
    pub result: Result<Page, Trouble>,
    /// What happened, for the learner.
    pub story: String,
}

/// All that a client can tell of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Unresolved,
    Refused,
    /// The connection is never made.
    Unreachable,
    /// The connection is made, and nothing comes.
    Silent,
    Closed,
}

impl Dial {
    pub fn is_local(&self) -> bool {
        matches!(self.host.as_str(), "localhost" | "127.0.0.1" | "0.0.0.0")
    }
}

impl Network<'_> {
    pub fn dial(&self, dial: &Dial, caller: &Caller, store: &Store) -> Answer {
        let only =
            |address: &str| Record { name: dial.host.clone(), addresses: vec![address.into()] };
        let found = if dial.is_local() {
            Ok(only("127.0.0.1"))
        } else {
            dns::resolve(&dial.host, caller.namespace, store)
        };
        let mut answer = Answer {
            name: dial.host.clone(),
            addresses: Vec::new(),
            reached: None,
            result: Err(Trouble::Unresolved),
            story: String::new(),
        };
        let no_internet =
            format!("`{}` is on the internet, and nothing leaves the simulation", dial.host);
        match found {
            Ok(record) => {
                let address = record.addresses
                    [caller.draw.below(record.addresses.len() as u64) as usize]
                    .clone();
                (answer.name, answer.addresses, answer.result) =
                    (record.name, record.addresses, Ok(Page::default()));
                answer.story = match dial.port {
                    Some(port) => self.route(&address, port, dial, caller, store, &mut answer),
                    None => String::new(),
                };
            }
            // So that a pod which only fetches a file can get on.
            Err(Unresolved::Internet) if caller.pod.is_some() => {
                let body = format!(
                    "This page stands in for {}, as Setpoint has no internet.\n",
                    dial.host
                );
                answer.addresses = vec!["192.0.2.1".into()];
                answer.result = Ok(Page { status: 200, body, ..Page::default() });
                answer.story = format!("{no_internet}: a stand-in answered.");
            }
            Err(Unresolved::Internet) => answer.story = no_internet + ".",
            Err(Unresolved::Unknown(why)) => answer.story = why,
        }
        answer
    }

    /// Fills in the answer, and gives its story.
    fn route(
        &self,
        address: &str,
        port: i64,
        dial: &Dial,
        caller: &Caller,
        store: &Store,
        answer: &mut Answer,
    ) -> String {
        let own = caller.pod.filter(|_| dial.is_local());
        if let Some(sandbox) = own.or_else(|| self.sandbox_at(address)) {
            return visit(sandbox, port, dial, answer);
        }
        // The terminal's localhost is a node, as it is with a cluster on a laptop.
        let is_node =
            dial.is_local() || store.list(NODE).any(|node| dns::node_address(node) == address);
        let found = self.proxy().and_then(|proxy| proxy.find(address, is_node, port));
        let (trouble, story) = match found {
            None if is_node => (Trouble::Refused, format!("No Service has the node port {port}.")),
            None => (
                Trouble::Unreachable,
                format!("No pod has the address {address}, and the proxy has no rule for it."),
            ),
            Some((service, Err(ports))) => {
                let ports = Vec::from_iter(ports.iter().map(i64::to_string)).join(", ");
                let others = match ports.as_str() {
                    "" => "It has no other either, and only TCP is simulated".into(),
                    ports => format!("It has: {ports}"),
                };
                (
                    Trouble::Unreachable,
                    format!("Service `{}` has no TCP port {port}. {others}.", service.name),
                )
            }
            Some((service, Ok([]))) => (Trouble::Refused, without_endpoints(service, store)),
            Some((service, Ok(backends))) => {
                let backend =
                    &backends[caller.draw.word("backend").below(backends.len() as u64) as usize];
                let sent = format!(
                    "Service `{}` sent the request to {}:{}.",
                    service.name, backend.ip, backend.port
                );
                match self.sandbox_at(&backend.ip) {
                    Some(sandbox) => {
                        return format!("{sent} {}", visit(sandbox, backend.port, dial, answer));
                    }
                    None => (Trouble::Unreachable, format!("{sent} No pod has that address now.")),
                }
            }
        };
        answer.result = Err(trouble);
        story
    }
}

fn visit(sandbox: &Sandbox, port: i64, dial: &Dial, answer: &mut Answer) -> String {
    let result = sandbox.get(port, dial.path.as_deref());
    let refused = |why: &str| (Some(Trouble::Refused), format!("refused it: {why}"));
    let (trouble, how) = match &result {
        Ok(page) if page.status >= 400 => (None, format!("answered with status {}", page.status)),
        Ok(_) => (None, "answered".into()),
        Err(Failure::AppHung) => {
            (Some(Trouble::Silent), "accepted it, but its application hangs".into())
        }
        Err(Failure::NotHttp) => {
            (Some(Trouble::Closed), "accepted it, but does not speak HTTP".into())
        }
        Err(Failure::AppStarting) => refused("its application is still starting"),
        Err(Failure::ContainerStopped) => refused("its container is not running, or is stopping"),
        Err(_) => {
            match Vec::from_iter(sandbox.listening_ports().iter().map(i64::to_string)).join(", ") {
                ports if ports.is_empty() => refused("nothing in it listens on any port"),
                ports => refused(&format!("it listens on {ports}, not on {port}")),
            }
        }
    };
    answer.reached = Some((sandbox.ip().clone(), port));
    answer.result = result.map_err(|_| trouble.unwrap_or(Trouble::Refused));
    format!("Pod `{}` {how}.", sandbox.pod().name())
}

fn without_endpoints(key: &Key, store: &Store) -> String {
    let slices = store.get(key).into_iter().flat_map(|service| slices_of(service, store));
    let endpoints: Vec<_> = slices.flat_map(|slice| slice["endpoints"].items()).collect();
    let why = match () {
        _ if key.name == "kubernetes" => "reaching the API server from a pod is not simulated",
        _ if endpoints.is_empty() => "its EndpointSlices list no pod",
        _ if endpoints.iter().any(|it| it["conditions"]["ready"].is_true()) => {
            "no ready pod has a port by its targetPort's name, or the proxy has yet to hear of one"
        }
        _ => "none of its pods is ready",
    };
    format!("Service `{}` has no endpoint for this port: {why}.", key.name)
}
