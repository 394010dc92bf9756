//! The path from a client to a pod: the proxy's rules, and the requests that follow them.

mod backends;
mod client_command;
mod dial;
mod dns;
mod proxy;
mod service;
mod traffic;

use std::fmt;
use std::rc::Rc;

use setpoint_api::Key;
use setpoint_api::kinds::NODE;

use crate::journal::{EntryKind, EntryRef, Journal};
use crate::node::{Kubelet, Sandbox};
use crate::runtime::ControlLoop;
use backends::Backend;
pub use client_command::{ClientCommand, PendingRequest};
pub use dial::Caller;
pub use proxy::Proxy;
pub use service::{cluster_ip, slices_of};
pub use traffic::{RequestCounts, Traffic, TrafficFlow, TrafficSample};

/// Why a request failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestFailure {
    UnknownService,
    NoEndpoints,
    PodGone,
    NodeOff,
    ContainerStopped,
    PortClosed(i64),
    AppStarting,
    AppBroken,
    AppHung,
    /// The application does not speak HTTP. Only an HTTP client gets this failure.
    NotHttp,
}

impl fmt::Display for RequestFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            RequestFailure::UnknownService => {
                f.write_str("timed out: the proxy knows no such Service")
            }
            RequestFailure::NoEndpoints => {
                f.write_str("refused: the proxy knows no ready endpoint")
            }
            RequestFailure::PodGone => {
                f.write_str("timed out: the proxy still lists a pod that is gone")
            }
            RequestFailure::NodeOff => {
                f.write_str("timed out: the proxy still lists a pod whose node has no power")
            }
            RequestFailure::ContainerStopped => {
                f.write_str("refused: the proxy still lists a pod whose container has stopped")
            }
            RequestFailure::AppStarting => {
                f.write_str("refused: the application is still starting")
            }
            RequestFailure::AppBroken => f.write_str("error 500: the application is broken"),
            RequestFailure::AppHung => f.write_str("timed out: the application hangs"),
            RequestFailure::NotHttp => f.write_str("closed: the application does not speak HTTP"),
            RequestFailure::PortClosed(port) => {
                write!(f, "refused: nothing in the pod listens on port {port}")
            }
        }
    }
}

/// Where a request ends up, and whether it fails there.
#[derive(Clone)]
pub struct Destination {
    pub pod: Option<Key>,
    pub failure: Option<RequestFailure>,
    /// The latest journal entry about the object that made the request fail.
    cause: Option<EntryRef>,
}

/// A view of the network: the proxy's rules, and the pods that are really on the nodes.
pub struct Network<'a> {
    loops: &'a [ControlLoop],
    journal: &'a Journal,
}

impl<'a> Network<'a> {
    pub fn of(loops: &'a [ControlLoop], journal: &'a Journal) -> Network<'a> {
        Network { loops, journal }
    }

    /// Every destination that a request for the Service could have.
    pub fn routes(&self, service: &Key) -> Vec<Destination> {
        match self.backends(service) {
            Ok(backends) => backends.iter().map(|backend| self.connect(service, backend)).collect(),
            Err(failure) => vec![self.fail(None, failure, service)],
        }
    }

    fn proxy(&self) -> Option<&'a Proxy> {
        self.loops.iter().find_map(ControlLoop::controller::<Proxy>)
    }

    fn sandbox_at(&self, ip: &str) -> Option<&'a Sandbox> {
        let mut kubelets = self.loops.iter().filter_map(ControlLoop::controller::<Kubelet>);
        kubelets.find_map(|kubelet| kubelet.sandbox_at(ip))
    }

    /// The powered-off node whose pod CIDR contains this address.
    fn powered_off_node_at(&self, ip: &str) -> Option<&'a str> {
        let stopped = self.loops.iter().filter(|control_loop| !control_loop.is_running());
        let network = format!("{}.0/24", ip.rsplit_once('.')?.0);
        stopped
            .filter_map(ControlLoop::controller::<Kubelet>)
            .find(|kubelet| kubelet.machine().pod_network() == network)
            .map(Kubelet::node)
    }

    /// The proxy's backends for a Service. The proxy does not check that they work.
    fn backends(&self, service: &Key) -> Result<&'a [Rc<Backend>], RequestFailure> {
        match self.proxy().and_then(|proxy| proxy.backends(service)) {
            None => Err(RequestFailure::UnknownService),
            Some([]) => Err(RequestFailure::NoEndpoints),
            Some(backends) => Ok(backends),
        }
    }

    fn connect(&self, service: &Key, backend: &Backend) -> Destination {
        let Some(sandbox) = self.sandbox_at(&backend.ip) else {
            let pod = backend.pod.clone();
            return match self.powered_off_node_at(&backend.ip) {
                Some(node) => self.fail(pod, RequestFailure::NodeOff, &Key::new(NODE, "", node)),
                None => {
                    self.fail(pod, RequestFailure::PodGone, backend.pod.as_ref().unwrap_or(service))
                }
            };
        };
        let pod = sandbox.pod().key();
        match sandbox.call(backend.port) {
            Ok(()) => Destination { pod: Some(pod.clone()), failure: None, cause: None },
            Err(closed @ RequestFailure::PortClosed(_)) => {
                self.fail(Some(pod.clone()), closed, service)
            }
            Err(failure) => self.fail(Some(pod.clone()), failure, pod),
        }
    }

    /// Builds a failed destination. Its cause is the last thing that happened to `culprit` on a
    /// node or in the proxy, or else the creation of `culprit`.
    fn fail(&self, pod: Option<Key>, failure: RequestFailure, culprit: &Key) -> Destination {
        let cause = self.journal.history(culprit).and_then(|history| {
            let note =
                history.entries.iter().rfind(|entry| matches!(entry.kind, EntryKind::Note { .. }));
            note.or(history.creation.as_ref())
        });
        Destination { pod, failure: Some(failure), cause: cause.cloned() }
    }
}
