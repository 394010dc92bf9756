//! The Lease renewals that need a step of their own: all of them while a controller watches Leases,
//! and the one at which a kubelet finds that its Lease is gone.

use setpoint_api::kinds::{LEASE, NAMESPACE, NODE};
use setpoint_api::store::Change;
use setpoint_api::{Key, Object, Request, Time};

use super::Cluster;
use super::event_queue::StepOwner;
use crate::heartbeats;
use crate::runtime::{ControllerConfig, WatchScope};
use crate::users::kubelet_actor;

impl Cluster {
    pub(super) fn step_renewals(&mut self) {
        self.renewal_at = None;
        self.recreate_node_leases();
        if self.are_leases_watched() {
            self.write_all_renewals();
        }
        self.dispatch_watch_events();
        self.reschedule_renewals();
    }

    /// Stores the latest renewal of every Lease. Call it before a script lists Leases.
    pub(super) fn write_all_renewals(&mut self) {
        if !self.is_server_down() {
            self.world.write_renewals(&Request::list(LEASE, None));
            self.dispatch_watch_events();
        }
    }

    pub(super) fn reschedule_renewals(&mut self) {
        let now = self.now();
        // A step that is due stays, because the search finds only later renewals.
        let due = self.renewal_at.filter(|at| *at == now);
        self.renewal_at = if self.is_server_down() { None } else { due.or(self.next_renewal()) };
        self.event_queue.set(StepOwner::Renewals, self.renewal_at);
    }

    fn next_renewal(&self) -> Option<Time> {
        let recreations = self.nodes_without_lease().map(|(_, last)| last + heartbeats::PERIOD);
        let watched = self.are_leases_watched().then(|| Request::list(LEASE, None));
        recreations.chain(watched.and_then(|list| self.world.next_routine_write(&list))).min()
    }

    fn are_leases_watched(&self) -> bool {
        let mut loops = self.loops.iter();
        loops.any(|other| other.switched_off_by.is_none() && watches_leases(other.config()))
    }

    /// Each Node whose kubelet could create its missing Lease, with the time of its latest renewal.
    /// As upstream, a kubelet creates none while there is no Node to own it.
    fn nodes_without_lease(&self) -> impl Iterator<Item = (&Object, Time)> {
        let store = self.stored();
        let namespace = store.get(&Key::new(NAMESPACE, "", heartbeats::NAMESPACE));
        let is_open = namespace.is_some_and(|namespace| !namespace.is_deleting());
        self.world
            .heartbeats
            .beating_nodes(self.now())
            .filter(move |(node, _)| is_open && store.get(&lease_key(node)).is_none())
            .filter_map(|(node, last)| Some((store.get(&Key::new(NODE, "", node))?, last)))
    }

    fn recreate_node_leases(&mut self) {
        let now = self.now();
        let due = self.nodes_without_lease().filter(|(_, last)| *last == now);
        for node in Vec::from_iter(due.map(|(node, _)| node.clone())) {
            let journal = &self.world.journal;
            let removal = journal.history(&lease_key(node.name())).and_then(|it| it.entries.last());
            let registration = journal.history(node.key()).and_then(|it| it.creation.as_ref());
            let Some(cause) = removal.or(registration).cloned() else { continue };
            let kubelet = kubelet_actor(node.name());
            let Some(node) = self.world.get(&kubelet, &cause, node.key()) else { continue };
            let because = Some("it found none to renew".into());
            let creation = Request::create(heartbeats::lease(&node, now));
            self.world.request(&kubelet, &cause, because, creation);
        }
    }
}

/// A controller that watches every kind does not count, since it ignores renewals.
pub(super) fn watches_leases(config: &ControllerConfig) -> bool {
    matches!(config.watch, WatchScope::Kinds(_)) && config.watch.covers_kind(LEASE)
}

/// Whether a write may let a kubelet create its missing Lease.
pub(super) fn may_allow_node_lease(change: &Change) -> bool {
    matches!(change, Change::Added(object) if [NODE, NAMESPACE].contains(&object.kind()))
}

fn lease_key(node: &str) -> Key {
    Key::new(LEASE, heartbeats::NAMESPACE, node)
}
