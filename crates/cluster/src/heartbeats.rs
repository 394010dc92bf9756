//! The renewals of node Leases and leader election Leases.
//!
//! Like traffic, renewals are computed and not simulated, so that an idle cluster has nothing to
//! do. Only their stopping and starting is a change. The latest renewal is written when a request is
//! about to see the Lease, and each one is written while a controller watches Leases.

use std::time::Duration;

use setpoint_api::kinds::LEASE;
use setpoint_api::{Key, Object, OrdMap, Text, Time, Value, list, map};

use crate::journal::Actor;
use crate::ticks::last_tick;

pub const NAMESPACE: &str = "kube-node-lease";
pub const PERIOD: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
pub struct Heartbeats {
    nodes: OrdMap<Text, Heartbeat>,
    /// For each node, the latest renewal that is stored or can no longer be. A kubelet makes each
    /// renewal once, so it does not undo a later write by someone else.
    settled_renewals: OrdMap<Text, Time>,
    /// Each Lease whose leader election is in a steady state, and that has had only renewals since.
    leaders: OrdMap<Key, LeaderHeartbeat>,
}

#[derive(Clone)]
struct LeaderHeartbeat {
    leader: Actor,
    since: Time,
    period: Duration,
}

/// A renewal that has happened, and is not stored yet.
pub struct Renewal {
    pub lease: Value,
    /// Who renewed it, unless it is a node's Lease.
    pub leader: Option<Actor>,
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

    /// Records that `leader` has just written the Lease, and will renew it once in each `period`.
    pub fn start_leader(&mut self, lease: &Object, leader: Actor, period: Duration, now: Time) {
        let heartbeat = LeaderHeartbeat { leader, since: now, period };
        self.leaders.insert(lease.key().clone(), heartbeat);
    }

    pub fn stop_leader(&mut self, lease: &Key) {
        self.leaders.remove(lease);
    }

    /// Whether a leader is renewing this Lease, and nobody else has written it since.
    pub fn is_renewed_by_leader(&self, lease: &Key) -> bool {
        self.leaders.contains_key(lease)
    }

    /// The time of a Lease's latest routine renewal, whether or not that is stored.
    pub fn last_renewal(&self, lease: &Object, now: Time) -> Option<Time> {
        match self.leader_of(lease) {
            Some(heartbeat) => Some(last_tick(heartbeat.since, heartbeat.period, now)),
            None => Some(self.node_of(lease.key())?.last(now)),
        }
    }

    pub fn next_renewal(&self, lease: &Object, now: Time) -> Option<Time> {
        let period = match (self.leader_of(lease), self.node_of(lease.key())) {
            (Some(heartbeat), _) => heartbeat.period,
            (None, Some(Heartbeat::Beating { .. })) => PERIOD,
            (None, _) => return None,
        };
        Some(self.last_renewal(lease, now)? + period)
    }

    /// Returns the Lease's latest renewal, unless it has been stored already.
    pub fn take_renewal(&mut self, lease: &Object, now: Time) -> Option<Renewal> {
        let at = self.last_renewal(lease, now)?;
        let leader = self.leader_of(lease).map(|heartbeat| heartbeat.leader.clone());
        let is_new = leader.is_some() || self.settle_renewals(lease.key(), now);
        if !is_new || lease["spec"]["renewTime"] == micro_time(at) {
            return None;
        }
        let spec = lease["spec"].clone().with("renewTime", micro_time(at));
        Some(Renewal { lease: lease.to_value().with("spec", spec), leader })
    }

    /// Marks the renewals of a node's Lease up to now as dealt with. Returns whether any was not.
    pub fn settle_renewals(&mut self, lease: &Key, now: Time) -> bool {
        let Some(heartbeat) = self.node_of(lease) else { return false };
        let at = heartbeat.last(now);
        let is_new = self.settled_renewals.get(&lease.name).is_none_or(|settled| *settled < at);
        if is_new {
            self.settled_renewals.insert(lease.name.clone(), at);
        }
        is_new
    }

    /// Each node whose kubelet is renewing its Lease, with the time of its latest renewal.
    pub fn beating_nodes(&self, now: Time) -> impl Iterator<Item = (&Text, Time)> {
        self.nodes
            .iter()
            .filter(|(_, heartbeat)| matches!(heartbeat, Heartbeat::Beating { .. }))
            .map(move |(node, heartbeat)| (node, heartbeat.last(now)))
    }

    /// Notes a write that is not a routine renewal. A write to a leader's Lease ends its renewals.
    pub fn on_write(&mut self, object: &Key) {
        if object.kind == LEASE {
            self.stop_leader(object);
        }
    }

    fn leader_of(&self, lease: &Object) -> Option<&LeaderHeartbeat> {
        self.leaders.get(lease.key())
    }

    fn node_of(&self, lease: &Key) -> Option<Heartbeat> {
        self.of(&lease.name).filter(|_| lease.namespace == NAMESPACE)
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
        "spec" => map! { "holderIdentity" => node.name(), "leaseDurationSeconds" => 40, "renewTime" => micro_time(now) },
    }
}

/// Formats a time as a `MicroTime`, which Leases use.
pub fn micro_time(time: Time) -> Value {
    Value::from(time).str().replace('Z', &format!(".{:03}000Z", time.millis() % 1000)).into()
}
