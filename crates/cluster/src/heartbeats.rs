//! The renewals of each node's Lease, and of a leader's.
//!
//! Like traffic, they are arithmetic and not events, so that a cluster at rest has nothing to do.
//! Only their stopping and starting is news. A Lease's `renewTime` is worked out when it is read.

use std::time::Duration;

use setpoint_api::kinds::LEASE;
use setpoint_api::{Key, Object, OrdMap, Text, Time, Value, list, map};

use crate::election::last_renewal;
use crate::ticks::last_tick;

const NAMESPACE: &str = "kube-node-lease";
const PERIOD: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
pub struct Heartbeats {
    nodes: OrdMap<Text, Pulse>,
    /// Each Lease that its leader renews undisturbed, and since when.
    leaders: OrdMap<Key, Time>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pulse {
    Beating { since: Time },
    Stopped { last: Time },
}

impl Heartbeats {
    /// `None` if no kubelet has ever had this name.
    pub fn of(&self, node: &str) -> Option<Pulse> {
        self.nodes.get(node).copied()
    }

    /// Whether that is a change.
    pub fn set(&mut self, node: &str, is_beating: bool, now: Time) -> bool {
        let pulse = match self.of(node) {
            None | Some(Pulse::Stopped { .. }) if is_beating => Pulse::Beating { since: now },
            Some(pulse @ Pulse::Beating { .. }) if !is_beating => {
                Pulse::Stopped { last: pulse.last(now) }
            }
            _ => return false,
        };
        self.nodes.insert(node.into(), pulse);
        true
    }

    pub fn set_routine(&mut self, lease: &Key, since: Option<Time>) {
        match since {
            Some(since) => self.leaders.insert(lease.clone(), since),
            None => _ = self.leaders.remove(lease),
        }
    }

    /// A Lease with its latest renewal. Any other object as it is.
    pub fn renewed(&self, object: &Object, now: Time) -> Object {
        if let Some(since) = self.leaders.get(object.key()) {
            let mut lease = object.to_value();
            lease["spec"]["renewTime"] = precisely(last_renewal(*since, now));
            return Object::new(lease);
        }
        match self
            .of(object.name())
            .filter(|_| (object.kind(), object.namespace()) == (LEASE, NAMESPACE))
        {
            Some(pulse) => {
                Object::new(object.to_value().with("spec", spec(object.name(), pulse.last(now))))
            }
            None => object.clone(),
        }
    }
}

impl Pulse {
    fn last(self, now: Time) -> Time {
        match self {
            Pulse::Beating { since } => last_tick(since, PERIOD, now),
            Pulse::Stopped { last } => last,
        }
    }
}

/// The Lease that a kubelet makes for its node.
pub fn lease(node: &Object, now: Time) -> Value {
    let owner = map! { "apiVersion" => "v1", "kind" => node.kind(), "name" => node.name(), "uid" => node.uid() };
    map! {
        "apiVersion" => "coordination.k8s.io/v1",
        "kind" => LEASE,
        "metadata" => map! { "namespace" => NAMESPACE, "name" => node.name(), "ownerReferences" => list![owner] },
        "spec" => spec(node.name(), now),
    }
}

fn spec(node: &str, renewed: Time) -> Value {
    map! { "holderIdentity" => node, "leaseDurationSeconds" => 40, "renewTime" => precisely(renewed) }
}

/// A Lease gives its times in microseconds.
pub fn precisely(time: Time) -> Value {
    Value::from(time).str().replace('Z', &format!(".{:03}000Z", time.millis() % 1000)).into()
}
