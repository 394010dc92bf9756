//! A read-only view of a control loop's internals, for showing to the learner.

use setpoint_api::store::Store;
use setpoint_api::{Key, Object, Time};

use super::Cluster;
use crate::dataplane::DataPlane;
use crate::journal::{ActiveFault, EntryRef, ReconcileRecord};
use crate::runtime::{
    ControlLoop, ControllerConfig, InFlightRequest, PendingExpectations, Process, QueueMetrics,
    QueuedKey, ScriptLog,
};
use crate::scripted::ScriptProgram;
use crate::world::WatchEvent;

#[derive(Clone, Copy)]
pub struct ControlLoopInspector<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) control_loop: &'a ControlLoop<DataPlane>,
}

/// One copy of a learner's controller.
#[derive(Clone, Copy)]
pub struct ScriptInspector<'a> {
    pub program: &'a ScriptProgram,
    pub log: &'a ScriptLog,
}

impl<'a> ControlLoopInspector<'a> {
    pub fn config(self) -> &'a ControllerConfig {
        self.control_loop.config()
    }

    pub fn is_running(self) -> bool {
        self.control_loop.is_running()
    }

    /// Whether the controller is unable to reach the API server.
    pub fn is_cut_off(self) -> bool {
        self.control_loop.context().is_cut_off
    }

    /// The command that switched the controller off, if it is off.
    pub fn switched_off_by(self) -> Option<&'a EntryRef> {
        self.control_loop.switched_off_by.as_ref()
    }

    pub fn is_standing_by(self) -> bool {
        self.is_running() && self.control_loop.is_standing_by
    }

    pub fn script(self) -> Option<ScriptInspector<'a>> {
        let config = Some(self.config()).filter(|config| config.process == Process::Script)?;
        let program = self.cluster.scripts.get(config.base_name())?;
        Some(ScriptInspector { program, log: &self.control_loop.context().log })
    }

    /// When the controller starts again, if it has crashed.
    pub fn restarts_at(self) -> Option<Time> {
        self.control_loop.restarts_at()
    }

    pub fn faults(self) -> &'a [ActiveFault] {
        self.control_loop.context().faults.all()
    }

    /// The controller's cache. A kubelet's cache also holds other nodes' pods, which it never reads
    /// and which [`watched`](Self::watched) leaves out.
    pub fn cache(self) -> &'a Store {
        self.control_loop.cache()
    }

    /// The objects that this controller watches, in its cache or in the API server's store.
    pub fn watched(self, store: &'a Store) -> impl Iterator<Item = &'a Object> {
        self.config().watch.objects_in(store)
    }

    /// The watch events in flight, each with its arrival time. They are ordered within a kind, but
    /// not across kinds.
    pub fn watch_events(self) -> impl Iterator<Item = (Time, &'a WatchEvent)> {
        self.control_loop.informer().in_flight(&self.control_loop.context().faults)
    }

    /// The next `count` watch events to arrive, of any kind.
    pub fn next_watch_events(self, count: usize) -> Vec<(Time, &'a WatchEvent)> {
        self.control_loop.informer().next_events(count, &self.control_loop.context().faults)
    }

    pub fn requests(self) -> impl Iterator<Item = InFlightRequest> {
        self.control_loop.context().client.in_flight(self.cluster.now())
    }

    pub fn queue(self) -> impl Iterator<Item = QueuedKey<'a>> {
        self.control_loop.context().queue.contents()
    }

    pub fn metrics(self) -> &'a QueueMetrics {
        &self.control_loop.context().queue.metrics
    }

    /// The reconciles that the workers are running now.
    pub fn running(self) -> impl Iterator<Item = &'a ReconcileRecord> {
        self.control_loop.reconciles()
    }

    /// The creations and deletions that are requested but not yet observed, by owner.
    pub fn expectations(self) -> impl Iterator<Item = (&'a Key, &'a PendingExpectations)> {
        self.control_loop.context().expectations.all_outstanding(self.cluster.now())
    }

    /// The expired expectations that a postponed reconcile was waiting on. Expiry does not trigger
    /// a reconcile.
    pub fn expired_expectations(self) -> impl Iterator<Item = (&'a Key, &'a PendingExpectations)> {
        let context = self.control_loop.context();
        context
            .expectations
            .all_expired(self.cluster.now())
            .filter(|(key, _)| context.postponed.contains_key(*key))
    }
}
