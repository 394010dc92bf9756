//! Taking a pod on: the kubelet's own checks, and an address.

use setpoint_api::kinds::NODE;
use setpoint_api::{Key, Object, Text};

use super::Kubelet;
use crate::apiserver::Event;
use crate::node::Sandbox;
use crate::node::site::Site;
use crate::runtime::Handler;
use crate::scheduler::{self, Resources};

impl Kubelet {
    pub(super) fn admit(&mut self, pod: &Object, handler: &mut Handler) {
        let node = handler.cache().get(&Key::new(NODE, "", self.node()));
        let ip = match node.and_then(|node| self.objection(pod, node)) {
            Some(objection) => Err(objection),
            None => self
                .free_ip()
                .ok_or_else(|| ("OutOfpods".into(), "Node has no free pod address".into())),
        };
        let site = Site::new(
            pod,
            ip.clone().unwrap_or_default(),
            self.machine.address().into(),
            handler.draw(),
        );
        let mut sandbox = Sandbox::new(site, handler.now());
        match ip {
            Ok(ip) => self.uids_by_ip.insert(ip, pod.uid().clone()),
            Err((reason, message)) => {
                sandbox.reject(&reason, &message);
                handler.emit(Event::warning(pod, &reason, message));
            }
        }
        self.sandboxes.insert(pod.uid().clone(), sandbox);
    }

    /// A pod that names its node skips the scheduler, so the kubelet checks for itself.
    fn objection(&self, pod: &Object, node: &Object) -> Option<(String, String)> {
        let present = self
            .uids_by_ip
            .values()
            .filter_map(|uid| self.sandbox(uid))
            .filter(|each| !each.is_forgotten);
        let free = present.fold(Resources::allocatable_on(node), |free, each| free - each.requests);
        if let Some(resource) = Resources::requested_by(pod).lacking_in(free).next() {
            return Some((
                format!("OutOf{resource}"),
                format!("Node didn't have enough resource: {resource}"),
            ));
        }
        let message =
            "Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector";
        (!scheduler::suits(pod, node)).then(|| ("NodeAffinity".into(), message.into()))
    }

    /// Goes round the range, so that a replacement pod does not get the address just freed.
    fn free_ip(&mut self) -> Option<Text> {
        let hosts = (self.last_host + 1..=254).chain(2..=self.last_host);
        let mut ips = hosts.map(|host| (host, self.machine.pod_address(host)));
        let (host, ip) = ips.find(|(_, ip)| !self.uids_by_ip.contains_key(ip))?;
        self.last_host = host;
        Some(ip)
    }
}
