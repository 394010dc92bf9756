//! The trait that every controller implements, and its configuration.

use setpoint_api::kinds::{CONFIG_MAP, EVENT, NODE, PERSISTENT_VOLUME_CLAIM, POD, SECRET, SERVICE};
use setpoint_api::{Key, Object, Text, pod};

use super::{Halt, HandlerContext, Reconcile, RetryPolicy};
use crate::store::{Change, Store};

/// A controller's logic. Its fields are its in-memory state, and should be cheap to clone because
/// each reconcile reads a snapshot of them.
pub trait Controller: Clone + 'static {
    fn config(&self) -> ControllerConfig;

    /// Returns false if no change to this object could give the controller work. This saves a
    /// controller that watches every kind from taking a step for each write.
    fn predicate(&self, _object: &Object, _cache: &Store) -> bool {
        true
    }

    /// Turns a watch event into keys for the work queue. The cache already shows the change.
    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext);

    /// Called once after a start, when `on_change` has seen every object that exists.
    fn on_synced(&mut self, _handler: &mut HandlerContext) {}

    /// Whether `on_signal` should be called for this signal.
    fn wants(&self, _signal: Signal) -> bool {
        false
    }

    fn on_signal(&mut self, _signal: Signal, _handler: &mut HandlerContext) {}

    /// Moves the cluster towards the desired state of `key`, using only the current state.
    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt>;

    /// Called when the process ends. Drop any in-memory state here.
    fn on_stop(&mut self) {}
}

/// A change that no watch event reports. A real controller would find it by polling, which an idle
/// cluster does not simulate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signal<'a> {
    /// The traffic that reaches some pods may have changed, and with it their metrics.
    Load,
    /// This node has stopped or resumed renewing its Lease.
    Heartbeat(&'a str),
}

/// A controller's names, watches and tuning.
#[derive(Clone)]
pub struct ControllerConfig {
    /// The name used in commands: `replicaset`.
    pub name: Text,
    /// The name used in sentences: `ReplicaSet controller`.
    pub title: Text,
    /// The source component of its Events: `replicaset-controller`.
    pub event_source: Text,
    pub process: Process,
    pub watch: WatchScope,
    pub workers: usize,
    pub requests_per_second: u32,
    pub request_burst: u32,
    pub retry_policy: RetryPolicy,
    pub uses_expectations: bool,
}

/// The program that a controller runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Process {
    ControllerManager,
    /// A controller manager that has lost the Lease, but has not yet exited.
    DeposedManager,
    CloudControllerManager,
    Provisioner,
    Scheduler,
    Kubelet,
    Proxy,
    /// One copy of a learner's controller.
    Script,
}

/// The objects that a controller watches.
#[derive(Clone)]
pub enum WatchScope {
    Kinds(Vec<Text>),
    /// Every kind except Event.
    Everything,
    /// One node, the pods bound to it, and what pods can refer to.
    Node(Text),
}

impl ControllerConfig {
    /// The default configuration of a controller in kube-controller-manager.
    pub fn new(name: &str, title: &str, kinds: &[&str]) -> ControllerConfig {
        ControllerConfig {
            name: name.into(),
            title: title.into(),
            event_source: format!("{name}-controller").into(),
            process: Process::ControllerManager,
            watch: WatchScope::Kinds(kinds.iter().copied().map(Text::from).collect()),
            workers: 5,
            requests_per_second: 20,
            request_burst: 30,
            retry_policy: RetryPolicy::DEFAULT,
            uses_expectations: false,
        }
    }

    /// The node, if this is a kubelet's configuration.
    pub fn node(&self) -> Option<&Text> {
        match &self.watch {
            WatchScope::Node(node) => Some(node),
            _ => None,
        }
    }
}

impl WatchScope {
    pub fn covers_kind(&self, kind: &str) -> bool {
        match self {
            WatchScope::Kinds(kinds) => kinds.iter().any(|watched| watched == kind),
            WatchScope::Everything => kind != EVENT,
            WatchScope::Node(_) => {
                [POD, NODE, CONFIG_MAP, SECRET, SERVICE, PERSISTENT_VOLUME_CLAIM].contains(&kind)
            }
        }
    }

    pub fn objects_in<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = &'a Object> {
        let kinds = store.kinds().filter(|kind| self.covers_kind(kind));
        kinds.flat_map(|kind| store.list(kind)).filter(|object| self.covers(object))
    }

    pub fn covers(&self, object: &Object) -> bool {
        match (self, object.kind()) {
            (WatchScope::Node(node), POD) => {
                pod::node(object) == Some(node) && !pod::is_mirror(object)
            }
            (WatchScope::Node(node), NODE) => object.name() == node,
            (_, kind) => self.covers_kind(kind),
        }
    }
}
