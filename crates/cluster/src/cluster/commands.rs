//! What a person can do to a cluster. Each method takes the journal entry of its command, which
//! becomes the cause of everything that follows.

use setpoint_api::kinds::POD;
use setpoint_api::{Key, Object, Server, Status, pod};

use super::Cluster;
use super::connection::ApiConnection;
use crate::journal::{Actor, EntryKind, EntryRef};
use crate::kubelet::PodWorkers;
use crate::node::{Health, Machine};
use crate::runtime::HandlerContext;

impl Cluster {
    pub fn begin_command(&mut self, person: &Actor, text: &str) -> EntryRef {
        self.world.record(person, None, EntryKind::Command(text.into()))
    }

    pub fn client(&mut self, cause: &EntryRef) -> impl Server + use<'_> {
        ApiConnection { cluster: self, cause: cause.clone(), next_routine_write: None }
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
        self.with_kubelet_of(pod, cause, |kubelet, pod, handler| kubelet.crash(pod, handler))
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
        let store = self.world.store(self.store_access);
        self.data_plane.traffic.set(service, per_second, cause, store, &self.world)?;
        self.signal_load_change(cause);
        Ok(())
    }

    /// Lets the kubelet of a pod act on it, and applies the effects.
    pub(super) fn with_kubelet_of<T>(
        &mut self,
        key: &Key,
        cause: &EntryRef,
        callback: impl FnOnce(&mut PodWorkers, &Object, &mut HandlerContext) -> Result<T, String>,
    ) -> Result<T, String> {
        let pod = self.stored().get(key).filter(|object| object.kind() == POD).cloned();
        let pod = pod.ok_or_else(|| Status::not_found("pods", &key.name).message)?;
        let result = pod::node(&pod).and_then(|node| {
            self.with_pod_workers(node, cause, |workers, handler| callback(workers, &pod, handler))
        });
        self.apply_effects();
        result.ok_or_else(|| format!("pod \"{}\" is not on a node yet", key.name))?
    }

    /// Lets a node's kubelet handle something that happens on its machine. Returns `None` if there
    /// is no such machine.
    pub(super) fn with_pod_workers<T>(
        &mut self,
        node: &str,
        cause: &EntryRef,
        callback: impl FnOnce(&mut PodWorkers, &mut HandlerContext) -> T,
    ) -> Option<T> {
        let index = self.kubelet_on(node)?;
        let mut workers = PodWorkers::on(Machine::number_of(node)?, &mut self.data_plane)?;
        let result = callback(&mut workers, &mut self.loops[index].handler(cause, &mut self.world));
        self.reschedule(index);
        Some(result)
    }
}
