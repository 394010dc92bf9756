//! What a person can do to a cluster. Each act takes the command behind it, which the journal
//! then credits with all that follows.

use setpoint_api::kinds::POD;
use setpoint_api::{ApiError, Key, Object, Server};

use super::Cluster;
use super::connection::Connection;
use crate::journal::{Actor, Cause, What};
use crate::node::{Health, Kubelet};
use crate::runtime::Handler;

impl Cluster {
    pub fn begin_command(&mut self, person: &Actor, text: &str) -> Cause {
        self.world.note(person, None, What::Command(text.into()))
    }

    pub fn client(&mut self, cause: &Cause) -> impl Server + use<'_> {
        Connection { cluster: self, cause: cause.clone() }
    }

    /// Holds a pod unready, as a failing readiness probe would, or lets it go.
    pub fn hold_unready(&mut self, pod: &Key, is_held: bool, cause: &Cause) -> Result<(), String> {
        self.on_node_of(pod, cause, |kubelet, pod, handler| {
            kubelet.hold_unready(pod, is_held, handler)
        })
    }

    /// Makes a pod's first container exit with code 1.
    pub fn crash(&mut self, pod: &Key, cause: &Cause) -> Result<(), String> {
        self.on_node_of(pod, cause, Kubelet::crash)
    }

    /// Changes a pod's application, and leaves its probes to find out.
    pub fn set_health(&mut self, pod: &Key, health: Health, cause: &Cause) -> Result<(), String> {
        self.on_node_of(pod, cause, |kubelet, pod, handler| {
            kubelet.set_health(pod, health, handler)
        })
    }

    /// Has clients call a Service. A rate of 0 stops them.
    pub fn set_traffic(
        &mut self,
        service: &Key,
        per_second: u32,
        cause: &Cause,
    ) -> Result<(), String> {
        self.traffic.set(service, per_second, cause, &self.world)?;
        self.announce_new_load(cause);
        Ok(())
    }

    pub(super) fn on_node_of<T>(
        &mut self,
        key: &Key,
        cause: &Cause,
        act: impl FnOnce(&mut Kubelet, &Object, &mut Handler) -> Result<T, String>,
    ) -> Result<T, String> {
        let pod = self.stored().get(key).filter(|object| object.kind() == POD).cloned();
        let pod = pod.ok_or_else(|| ApiError::not_found("pods", &key.name).message)?;
        let unplaced = || format!("pod \"{}\" is not on a node yet", key.name);
        let index = self.kubelet_of(&pod).ok_or_else(unplaced)?;
        let result = self.loops[index]
            .meddle(cause, &mut self.world, |kubelet, handler| act(kubelet, &pod, handler));
        self.carry_calls(index);
        self.share_volume_files();
        self.reschedule(index);
        result.ok_or_else(unplaced)?
    }
}
