//! A look inside a loop, for the learner. Nothing here changes anything.

use setpoint_api::{Key, Object, Time};

use super::{ControlLoop, Expected, InFlight, Profile, QueueMetrics, QueuedKey, WatchEvent};
use crate::faults::ActiveFault;
use crate::journal::{Cause, Record};
use crate::scripted::ScriptedController;
use crate::store::Store;

#[derive(Clone, Copy)]
pub struct Inside<'a> {
    pub(crate) control_loop: &'a ControlLoop,
    pub(crate) now: Time,
}

impl<'a> Inside<'a> {
    pub fn profile(self) -> &'a Profile {
        self.control_loop.profile()
    }

    pub fn is_running(self) -> bool {
        self.control_loop.is_running()
    }

    /// Whether it cannot reach the API server.
    pub fn is_cut_off(self) -> bool {
        self.control_loop.desk.is_cut_off
    }

    /// The command that switched it off, while it is off.
    pub fn switched_off_by(self) -> Option<&'a Cause> {
        self.control_loop.switched_off_by.as_ref()
    }

    pub fn is_standing_by(self) -> bool {
        self.is_running() && self.control_loop.is_standing_by
    }

    pub fn script(self) -> Option<&'a ScriptedController> {
        self.control_loop.controller()
    }

    /// When it comes back, if it is down for a restart.
    pub fn restarts_at(self) -> Option<Time> {
        self.control_loop.restart.as_ref().map(|(at, _)| *at)
    }

    pub fn faults(self) -> &'a [ActiveFault] {
        self.control_loop.desk.faults.all()
    }

    /// What the controller believes. A kubelet's holds other nodes' pods too, which it never
    /// reads: [`watched`](Self::watched) leaves them out.
    pub fn cache(self) -> &'a Store {
        &self.control_loop.cache
    }

    /// The objects that this controller watches, in its cache or in the API server's store.
    pub fn watched(self, store: &'a Store) -> impl Iterator<Item = &'a Object> {
        self.profile().watch.objects_in(store)
    }

    /// Each with the time that it will arrive. In order within a kind, not across kinds.
    pub fn watch_events(self) -> impl Iterator<Item = (Time, &'a WatchEvent)> {
        self.control_loop.watches.in_flight(&self.control_loop.desk.faults)
    }

    /// The first few to arrive, of any kind.
    pub fn next_watch_events(self, count: usize) -> Vec<(Time, &'a WatchEvent)> {
        self.control_loop.watches.next_few(count, &self.control_loop.desk.faults)
    }

    pub fn requests(self) -> impl Iterator<Item = InFlight> {
        self.control_loop.desk.client.in_flight(self.now)
    }

    pub fn queue(self) -> impl Iterator<Item = QueuedKey<'a>> {
        self.control_loop.desk.queue.contents()
    }

    pub fn metrics(self) -> &'a QueueMetrics {
        &self.control_loop.desk.queue.metrics
    }

    /// The reconciles that occupy its workers now.
    pub fn running(self) -> impl Iterator<Item = &'a Record> {
        self.control_loop.workers.iter().map(|worker| &worker.record)
    }

    /// What it has asked for and not yet seen, by owner.
    pub fn expectations(self) -> impl Iterator<Item = (&'a Key, &'a Expected)> {
        self.control_loop.desk.expectations.all_outstanding(self.now)
    }

    /// What it has waited for in vain. The wait is over, but its end wakes no reconcile.
    pub fn expired_expectations(self) -> impl Iterator<Item = (&'a Key, &'a Expected)> {
        let desk = &self.control_loop.desk;
        desk.expectations.all_expired(self.now).filter(|(key, _)| desk.postponed.contains_key(*key))
    }
}
