//! The renewals of node Leases and leader election Leases.
//!
//! Like traffic, renewals are computed and not simulated, so that an idle cluster has nothing to
//! do. Only their stopping and starting is a change. A Lease's `renewTime` is computed when it is
//! read.

use std::time::Duration;

use setpoint_api::kinds::LEASE;
use setpoint_api::{Key, Object, OrdMap, Text, Time, Value, list, map};

use crate::election::last_renewal;
use crate::ticks::last_tick;

const NAMESPACE: &str = "kube-node-lease";
const PERIOD: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
pub struct Heartbeats {
    nodes: OrdMap<Text, Heartbeat>,
    /// Each Lease whose leader election is in a steady state, and since when.
    leaders: OrdMap<Key, Time>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heartbeat {
    Beating { since: Time },
    Stopped { last: Time },
}

impl Heartbeats {
    /// The node's heartbeat, or `None` if no kubelet has ever had this name.
    pub fn of(&self, node: &str) -> Option<Heartbeat> {
        self.nodes.get(node).copied()
    }

    /// Starts or stops a node's heartbeat. Returns whether that changed anything.
    pub fn set(&mut self, node: &str, is_beating: bool, now: Time) -> bool {
        let heartbeat = match self.of(node) {
            None | Some(Heartbeat::Stopped { .. }) if is_beating => {
                Heartbeat::Beating { since: now }
            }
            Some(heartbeat @ Heartbeat::Beating { .. }) if !is_beating => {
                Heartbeat::Stopped { last: heartbeat.last(now) }
            }
            _ => return false,
        };
        self.nodes.insert(node.into(), heartbeat);
        true
    }

    pub fn set_steady_state(&mut self, lease: &Key, since: Option<Time>) {
        match since {
            Some(since) => self.leaders.insert(lease.clone(), since),
            None => _ = self.leaders.remove(lease),
        }
    }

    /// Returns a Lease with its latest renewal, or any other object unchanged.
    pub fn renewed(&self, object: &Object, now: Time) -> Object {
        if let Some(since) = self.leaders.get(object.key()) {
            let mut lease = object.to_value();
            lease["spec"]["renewTime"] = micro_time(last_renewal(*since, now));
            return Object::new(lease);
        }
        match self
            .of(object.name())
            .filter(|_| (object.kind(), object.namespace()) == (LEASE, NAMESPACE))
        {
            Some(heartbeat) => Object::new(
                object.to_value().with("spec", spec(object.name(), heartbeat.last(now))),
            ),
            None => object.clone(),
        }
    }
}

impl Heartbeat {
    fn last(self, now: Time) -> Time {
        match self {
            Heartbeat::Beating { since } => last_tick(since, PERIOD, now),
            Heartbeat::Stopped { last } => last,
        }
    }
}

/// The Lease that a kubelet creates for its node.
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
    map! { "holderIdentity" => node, "leaseDurationSeconds" => 40, "renewTime" => micro_time(renewed) }
}

/// Formats a time as a `MicroTime`, which Leases use.
pub fn micro_time(time: Time) -> Value {
    Value::from(time).str().replace('Z', &format!(".{:03}000Z", time.millis() % 1000)).into()
}
