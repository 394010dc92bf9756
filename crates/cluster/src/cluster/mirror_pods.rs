//! Restores the controller manager's mirror pods after someone else has written them, as their
//! kubelet would.

use setpoint_api::kinds::NODE;
use setpoint_api::{Key, Object};

use super::Cluster;
use crate::node::Machine;
use crate::users::kubelet_actor;

const MIRROR_POD_NOTICE: &str = "That pod only mirrors a static pod. Its kubelet has made it \
    again, and the process never stopped. `sim manager kill` kills the leader.";

impl Cluster {
    /// Reacts to the undispatched writes to a mirror pod or to its node.
    pub(super) fn restore_mirror_pods(&mut self) {
        let is_relevant = |object: &Object| {
            (object.kind() == NODE && object.name() == Machine::CONTROL_PLANE)
                || self.manager.replica_index_of(object.key()).is_some()
        };
        let mut writes = self.world.pending_watch_events.iter();
        let Some(event) = writes.find(|event| is_relevant(event.change.object())) else { return };
        let cause = event.write.clone();
        let kubelet = kubelet_actor(Machine::CONTROL_PLANE);
        let node = Key::new(NODE, "", Machine::CONTROL_PLANE);
        let can_connect = !self.has_outage(Machine::CONTROL_PLANE) && !self.is_server_down();
        if can_connect && self.world.get(&kubelet, &cause, &node).is_some() {
            self.manager.sync_mirror_pods(&cause, &mut self.world);
        }
    }

    /// Returns a notice if this object was a mirror pod, and another has taken its place.
    pub(super) fn mirror_pod_notice(&self, written: &Object) -> Option<String> {
        self.manager.replica_index_of(written.key())?;
        let current = self.stored().get(written.key())?;
        (current.uid() != written.uid()).then(|| MIRROR_POD_NOTICE.into())
    }
}
