//! The faults that bear on a card.

use setpoint_api::kinds::{DEPLOYMENT, REPLICA_SET};

use super::{View, Workload};

/// At most this many pods that are held unready are listed.
pub(super) const MAX_HELD_PODS: usize = 8;

impl View {
    /// A few words on each fault of the controllers that manage the workload.
    pub fn faults_on_workload(&self, workload: &Workload) -> Vec<String> {
        let pod_owner_kind = if workload.kind == DEPLOYMENT { REPLICA_SET } else { &workload.kind };
        // A scripted controller may have replaced the built-in one.
        let first =
            workload.loops.first().map_or(pod_owner_kind, |control_loop| &control_loop.controller);
        let faults = self.faults_on(&[pod_owner_kind, &workload.kind, first]);
        // The card already names the kind.
        let its_own = format!("{} controller", workload.kind);
        faults.iter().map(|fault| fault.replace(&its_own, "Controller")).collect()
    }

    /// A few words on each fault of the controllers that every Service depends on.
    pub fn faults_on_services(&self) -> Vec<String> {
        self.faults_on(&["endpointslice", "proxy"])
    }

    fn faults_on(&self, controllers: &[&str]) -> Vec<String> {
        let is_named =
            |name: &String| controllers.iter().any(|wanted| wanted.eq_ignore_ascii_case(name));
        let faults = self.faults.iter().filter(|fault| fault.controllers.iter().any(is_named));
        faults.map(|fault| format!("{}: {}", fault.victim, fault.badge)).collect()
    }
}
