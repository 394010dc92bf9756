//! Kubelet admission: checks that a pod fits the node, and allocates its IP address.

use setpoint_api::kinds::NODE;
use setpoint_api::{Key, Object};

use super::PodWorkers;
use crate::event_recorder::Event;
use crate::node::{Sandbox, SandboxResources};
use crate::resources::Resources;
use crate::runtime::HandlerContext;
use crate::scheduler;

impl PodWorkers<'_> {
    pub(super) fn admit(&mut self, pod: &Object, handler: &mut HandlerContext) {
        let node = handler.cache().get(&Key::new(NODE, "", &self.node.machine.name));
        let ip = match node.and_then(|node| self.rejection(pod, node)) {
            Some(rejection) => Err(rejection),
            None => self
                .node
                .allocate_ip(pod.uid())
                .ok_or_else(|| ("OutOfpods".into(), "Node has no free pod address".into())),
        };
        let resources = SandboxResources::new(
            pod,
            ip.clone().unwrap_or_default(),
            self.node.machine.address().into(),
            handler.rng(),
        );
        let mut sandbox = Sandbox::new(resources, handler.now());
        if let Err((reason, message)) = ip {
            sandbox.reject(&reason, &message);
            handler.emit(Event::warning(pod, &reason, message));
        }
        self.node.sandboxes.insert(pod.uid().clone(), sandbox);
    }

    /// Returns the reason and message if the pod does not fit. A pod with `nodeName` set skips the
    /// scheduler, so the kubelet checks for itself.
    fn rejection(&self, pod: &Object, node: &Object) -> Option<(String, String)> {
        let sandboxes = self.node.sandboxes.values();
        let present = sandboxes.filter(|sandbox| !sandbox.is_orphaned && !sandbox.is_finished());
        let free =
            present.fold(Resources::allocatable_on(node), |free, sandbox| free - sandbox.requests);
        if let Some(resource) = Resources::requested_by(pod).insufficient_in(free).next() {
            return Some((
                format!("OutOf{resource}"),
                format!("Node didn't have enough resource: {resource}"),
            ));
        }
        let message =
            "Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector";
        (!scheduler::matches_node_affinity(pod, node))
            .then(|| ("NodeAffinity".into(), message.into()))
    }
}
