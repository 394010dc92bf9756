//! What a person can do to a cluster. Each method takes the journal entry of its command, which
//! becomes the cause of everything that follows.

use setpoint_api::kinds::POD;
use setpoint_api::{ApiError, Key, Object, Server};

use super::Cluster;
use super::connection::ApiConnection;
use crate::journal::{Actor, EntryKind, EntryRef};
use crate::node::{Health, Kubelet};
use crate::runtime::HandlerContext;

impl Cluster {
    pub fn begin_command(&mut self, person: &Actor, text: &str) -> EntryRef {
        self.world.record(person, None, EntryKind::Command(text.into()))
    }

    pub fn client(&mut self, cause: &EntryRef) -> impl Server + use<'_> {
        ApiConnection { cluster: self, cause: cause.clone() }
    }

    /// Forces a pod to be unready, as a failing readiness probe would, or releases it.
    pub fn hold_unready(
        &mut self,
        pod: &Key,
        is_held: bool,
        cause: &EntryRef,
    ) -> Result<(), String> {
        self.with_kubelet_of(pod, cause, |kubelet, pod, handler| {
            kubelet.hold_unready(pod, is_held, handler)
        })
    }

    /// Makes a pod's first container exit with code 1.
    pub fn crash(&mut self, pod: &Key, cause: &EntryRef) -> Result<(), String> {
        self.with_kubelet_of(pod, cause, Kubelet::crash)
    }

    /// Changes the health of a pod's application. Its probes detect the change in their own time.
    pub fn set_health(
        &mut self,
        pod: &Key,
        health: Health,
        cause: &EntryRef,
    ) -> Result<(), String> {
        self.with_kubelet_of(pod, cause, |kubelet, pod, handler| {
            kubelet.set_health(pod, health, handler)
        })
    }

    /// Sends steady traffic to a Service. A rate of 0 stops it.
    pub fn set_traffic(
        &mut self,
        service: &Key,
        per_second: u32,
        cause: &EntryRef,
    ) -> Result<(), String> {
        self.traffic.set(service, per_second, cause, &self.world)?;
        self.notify_load_changed(cause);
        Ok(())
    }

    pub(super) fn with_kubelet_of<T>(
        &mut self,
        key: &Key,
        cause: &EntryRef,
        callback: impl FnOnce(&mut Kubelet, &Object, &mut HandlerContext) -> Result<T, String>,
    ) -> Result<T, String> {
        let pod = self.stored().get(key).filter(|object| object.kind() == POD).cloned();
        let pod = pod.ok_or_else(|| ApiError::not_found("pods", &key.name).message)?;
        let unscheduled = || format!("pod \"{}\" is not on a node yet", key.name);
        let index = self.kubelet_of(&pod).ok_or_else(unscheduled)?;
        let result =
            self.loops[index].with_controller(cause, &mut self.world, |kubelet, handler| {
                callback(kubelet, &pod, handler)
            });
        self.deliver_calls(index);
        self.share_volume_files();
        self.reschedule(index);
        result.ok_or_else(unscheduled)?
    }
}
