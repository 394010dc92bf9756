//! From a client to a pod: the proxy's rules, and the requests that follow them.

mod backends;
mod dial;
mod dns;
mod errand;
mod proxy;
mod service;
mod traffic;

use std::fmt;
use std::rc::Rc;

use setpoint_api::Key;
use setpoint_api::kinds::NODE;

use crate::journal::{Cause, Journal, What};
use crate::node::{Kubelet, Sandbox};
use crate::runtime::ControlLoop;
use backends::Backend;
pub use dial::Caller;
pub use errand::{Errand, Visit};
pub use proxy::Proxy;
pub use service::{cluster_ip, slices_of};
pub use traffic::{Flow, Sample, Tally, Traffic};

/// Why a request failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    UnknownService,
    NoEndpoints,
    PodGone,
    NodeOff,
    ContainerStopped,
    PortClosed(i64),
    AppStarting,
    AppBroken,
    AppHung,
    /// Only an HTTP client meets this.
    NotHttp,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Failure::UnknownService => f.write_str("timed out: the proxy knows no such Service"),
            Failure::NoEndpoints => f.write_str("refused: the proxy knows no ready endpoint"),
            Failure::PodGone => f.write_str("timed out: the proxy still lists a pod that is gone"),
            Failure::NodeOff => {
                f.write_str("timed out: the proxy still lists a pod whose node has no power")
            }
            Failure::ContainerStopped => {
                f.write_str("refused: the proxy still lists a pod whose container has stopped")
            }
            Failure::AppStarting => f.write_str("refused: the application is still starting"),
            Failure::AppBroken => f.write_str("error 500: the application is broken"),
            Failure::AppHung => f.write_str("timed out: the application hangs"),
            Failure::NotHttp => f.write_str("closed: the application does not speak HTTP"),
            Failure::PortClosed(port) => {
                write!(f, "refused: nothing in the pod listens on port {port}")
            }
        }
    }
}

/// Where a request ends up, and how.
#[derive(Clone)]
pub struct Destination {
    pub pod: Option<Key>,
    pub failure: Option<Failure>,
    /// The latest thing that happened to whatever made it fail.
    cause: Option<Cause>,
}

/// What the proxy believes, beside what is true on the nodes.
pub struct Network<'a> {
    loops: &'a [ControlLoop],
    journal: &'a Journal,
}

impl<'a> Network<'a> {
    pub fn of(loops: &'a [ControlLoop], journal: &'a Journal) -> Network<'a> {
        Network { loops, journal }
    }

    /// Each way that a request for the Service could end.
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

    /// The node without power whose pods had addresses like this one.
    fn dark_node_at(&self, ip: &str) -> Option<&'a str> {
        let stopped = self.loops.iter().filter(|each| !each.is_running());
        let network = format!("{}.0/24", ip.rsplit_once('.')?.0);
        stopped
            .filter_map(ControlLoop::controller::<Kubelet>)
            .find(|kubelet| kubelet.machine().pod_network() == network)
            .map(Kubelet::node)
    }

    /// The proxy's choices for a Service. It checks none of them.
    fn backends(&self, service: &Key) -> Result<&'a [Rc<Backend>], Failure> {
        match self.proxy().and_then(|proxy| proxy.backends(service)) {
            None => Err(Failure::UnknownService),
            Some([]) => Err(Failure::NoEndpoints),
            Some(backends) => Ok(backends),
        }
    }

    fn connect(&self, service: &Key, backend: &Backend) -> Destination {
        let Some(sandbox) = self.sandbox_at(&backend.ip) else {
            let pod = backend.pod.clone();
            return match self.dark_node_at(&backend.ip) {
                Some(node) => self.fail(pod, Failure::NodeOff, &Key::new(NODE, "", node)),
                None => self.fail(pod, Failure::PodGone, backend.pod.as_ref().unwrap_or(service)),
            };
        };
        let pod = sandbox.pod().key();
        match sandbox.call(backend.port) {
            Ok(()) => Destination { pod: Some(pod.clone()), failure: None, cause: None },
            Err(closed @ Failure::PortClosed(_)) => self.fail(Some(pod.clone()), closed, service),
            Err(failure) => self.fail(Some(pod.clone()), failure, pod),
        }
    }

    /// Blames the last thing that happened to `culprit` on a node or in the proxy.
    fn fail(&self, pod: Option<Key>, failure: Failure, culprit: &Key) -> Destination {
        let cause = self.journal.story(culprit).and_then(|story| {
            let happening =
                story.entries.iter().rfind(|entry| matches!(entry.what, What::Happening { .. }));
            happening.or(story.birth.as_ref())
        });
        Destination { pod, failure: Some(failure), cause: cause.cloned() }
    }
}
