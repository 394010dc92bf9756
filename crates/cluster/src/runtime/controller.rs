//! What a controller must supply.

use std::any::Any;

use dyn_clone::DynClone;
use setpoint_api::kinds::{CONFIG_MAP, EVENT, NODE, PERSISTENT_VOLUME_CLAIM, POD, SECRET, SERVICE};
use setpoint_api::{Key, Object, Text, pod};

use super::{Halt, Handler, Reconcile, Retries};
use crate::store::{Change, Store};

/// Its fields are its memory. They should be cheap to clone, as each reconcile reads a snapshot.
pub trait Controller: Any + DynClone {
    fn profile(&self) -> Profile;

    /// False if no change to this object could give it work. That spares a controller that watches
    /// every kind a turn for each write.
    fn heeds(&self, _object: &Object, _cache: &Store) -> bool {
        true
    }

    /// Turns a watch event into keys for the work queue. The cache already shows the change.
    fn on_change(&mut self, change: &Change, handler: &mut Handler);

    /// It has started, and `on_change` has been shown every object that exists.
    fn on_listed(&mut self, _handler: &mut Handler) {}

    /// An alarm set by [`Handler::set_alarm`] has gone off.
    fn on_alarm(&mut self, _name: &Text, _handler: &mut Handler) {}

    /// Moves the world towards what `key` asks for, judging by the present state alone.
    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt>;

    /// The process has ended. Drop what it held in memory.
    fn forget(&mut self) {}
}

/// How a controller is wired up.
#[derive(Clone)]
pub struct Profile {
    /// As commands take it: `replicaset`.
    pub name: Text,
    /// As sentences give it: `ReplicaSet controller`.
    pub title: Text,
    /// As Events give it: `replicaset-controller`.
    pub event_source: Text,
    pub process: Process,
    pub watch: Watch,
    pub workers: usize,
    pub requests_per_second: u32,
    pub request_burst: u32,
    pub retries: Retries,
    pub keeps_expectations: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Process {
    ControllerManager,
    /// A manager that has lost the Lease, and has yet to give up.
    DeposedManager,
    CloudControllerManager,
    Provisioner,
    Scheduler,
    Kubelet,
    Proxy,
    /// One copy of a learner's controller.
    Script,
}

#[derive(Clone)]
pub enum Watch {
    Kinds(Vec<Text>),
    /// All but Events.
    Everything,
    /// One node, the pods bound to it, and what pods can refer to.
    Node(Text),
}

impl Profile {
    /// A loop in kube-controller-manager, with its usual settings.
    pub fn new(name: &str, title: &str, kinds: &[&str]) -> Profile {
        Profile {
            name: name.into(),
            title: title.into(),
            event_source: format!("{name}-controller").into(),
            process: Process::ControllerManager,
            watch: Watch::Kinds(kinds.iter().copied().map(Text::from).collect()),
            workers: 5,
            requests_per_second: 20,
            request_burst: 30,
            retries: Retries::USUAL,
            keeps_expectations: false,
        }
    }
}

impl Watch {
    pub fn covers_kind(&self, kind: &str) -> bool {
        match self {
            Watch::Kinds(kinds) => kinds.iter().any(|watched| watched == kind),
            Watch::Everything => kind != EVENT,
            Watch::Node(_) => {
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
            (Watch::Node(node), POD) => pod::node(object) == Some(node),
            (Watch::Node(node), NODE) => object.name() == node,
            (_, kind) => self.covers_kind(kind),
        }
    }
}
