//! From a client to a pod: the proxy's rules, and the requests that follow them.

mod proxy;
mod traffic;

use std::fmt;

use setpoint_api::Key;

use crate::node::Kubelet;
use crate::runtime::ControlLoop;
use proxy::Backend;
pub use proxy::Proxy;
pub use traffic::{Flow, Sample, Tally, Traffic};

/// Why a request failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    UnknownService,
    NoEndpoints,
    PodGone,
    ContainerStopped,
    PortClosed(i64),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Failure::UnknownService => f.write_str("timed out: the proxy knows no such Service"),
            Failure::NoEndpoints => f.write_str("refused: the proxy knows no ready endpoint"),
            Failure::PodGone => f.write_str("timed out: the proxy still lists a pod that is gone"),
            Failure::ContainerStopped => {
                f.write_str("refused: the proxy still lists a pod whose container has stopped")
            }
            Failure::PortClosed(port) => {
                write!(f, "refused: nothing in the pod listens on port {port}")
            }
        }
    }
}

/// Where a request ends up, and how.
#[derive(Clone)]
struct Destination {
    pod: Option<Key>,
    failure: Option<Failure>,
}

/// What the proxy believes, beside what is true on the nodes.
pub struct Network<'a> {
    loops: &'a [ControlLoop],
}

impl<'a> Network<'a> {
    pub fn of(loops: &'a [ControlLoop]) -> Network<'a> {
        Network { loops }
    }

    /// The proxy's choices for a Service. It checks none of them.
    fn backends(&self, service: &Key) -> Result<&'a [Backend], Failure> {
        let proxy = self.loops.iter().find_map(ControlLoop::controller::<Proxy>);
        match proxy.and_then(|proxy| proxy.backends(service)) {
            None => Err(Failure::UnknownService),
            Some([]) => Err(Failure::NoEndpoints),
            Some(backends) => Ok(backends),
        }
    }

    fn connect(&self, backend: &Backend) -> Destination {
        let mut kubelets = self.loops.iter().filter_map(ControlLoop::controller::<Kubelet>);
        let Some(sandbox) = kubelets.find_map(|kubelet| kubelet.sandbox_at(&backend.ip)) else {
            return Destination { pod: backend.pod.clone(), failure: Some(Failure::PodGone) };
        };
        let failure = if sandbox.is_serving() {
            Failure::PortClosed(backend.port)
        } else {
            Failure::ContainerStopped
        };
        Destination {
            pod: Some(sandbox.pod().key().clone()),
            failure: (!sandbox.accepts(backend.port)).then_some(failure),
        }
    }
}
