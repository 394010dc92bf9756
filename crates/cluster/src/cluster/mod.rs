//! The whole cluster, and its clock.

mod calls;
mod commands;
mod connection;
mod event_queue;
mod faults;
mod manager;
mod mirror_pods;
mod nodes;
mod scripts;
mod work_items;

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{HPA, Kinds, LEASE};
use setpoint_api::{Key, Object, OrdMap, Text, Time, pod};

use crate::controllers::HpaController;
use crate::earliest::EarliestStep;
use crate::journal::{Actor, EntryKind, EntryRef, Journal};
use crate::manager::ControllerManager;
use crate::network::{Destination, Network, Traffic, TrafficFlow};
use crate::node::{Kubelet, Sandbox};
use crate::runtime::{ControlLoop, ControlLoopInspector, Process};
use crate::scripted::ScriptElection;
use crate::store::Store;
use crate::world::World;
use crate::{bootstrap, metrics};

use event_queue::EventQueue;
pub use nodes::{MAX_WORKERS, Outage};

const INITIAL_WORKERS: u8 = 3;

/// Work that is due within this time counts as part of a reaction in progress.
const REACTION_GAP: Duration = Duration::from_millis(100);

/// A cluster at one instant. A clone is an independent world, and shares nearly all its memory.
#[derive(Clone)]
pub struct Cluster {
    world: World,
    loops: Vec<ControlLoop>,
    event_queue: EventQueue,
    traffic: Traffic,
    manager: ControllerManager,
    script_elections: Vec<ScriptElection>,
    /// Counts the terminal's requests to pods and its `exec` commands, to number them.
    calls_made: u64,
    outages: OrdMap<Text, (Outage, EntryRef)>,
    /// A token that clones share until either is changed from outside. A forecast is valid while
    /// its clone has the same token. Only the pointer's identity matters.
    forecast_token: Rc<()>,
}

/// Which component takes the next step.
#[derive(Clone, Copy)]
enum ClusterStep {
    Loop(usize),
    ScriptElection(usize),
    Manager,
}

/// Creating the cluster and advancing its clock.
impl Cluster {
    /// A settled cluster with four nodes and no workloads.
    pub fn new(seed: u32) -> Cluster {
        let mut world = World::new(seed);
        let startup = world.record(&Actor::Installer, None, EntryKind::Startup);
        let loops = bootstrap::install(&mut world, &startup);
        let manager = ControllerManager::install(&startup, &mut world);
        let mut cluster = Cluster {
            world,
            loops,
            event_queue: EventQueue::default(),
            traffic: Traffic::default(),
            manager,
            script_elections: Vec::new(),
            outages: OrdMap::new(),
            forecast_token: Rc::default(),
            calls_made: 0,
        };
        cluster.set_machines(INITIAL_WORKERS, &Actor::Installer, &startup);
        // Restarting the loops drops the watch events of the set-up that are still in flight.
        for control_loop in &mut cluster.loops {
            control_loop.stop(Time::ZERO);
            control_loop.start(&startup, &mut cluster.world);
        }
        cluster.reschedule_all();
        cluster
    }

    pub fn now(&self) -> Time {
        self.world.now
    }

    pub fn next_event_at(&self) -> Option<Time> {
        self.next_step().map(|(at, _)| at)
    }

    /// Whether nothing is scheduled, apart from Lease renewals that are written only for a watch.
    pub fn is_at_rest(&self) -> bool {
        self.event_queue.first().is_none()
            && self.manager.next_step_at().is_none()
            && self.script_elections.iter().all(|election| election.next_step_at().is_none())
    }

    /// Runs the next step of one loop or election, if any is scheduled.
    pub fn step(&mut self) {
        let Some((at, step)) = self.next_step() else { return };
        self.move_clock(at);
        match step {
            ClusterStep::Loop(index) => self.step_loop(index),
            ClusterStep::ScriptElection(index) => {
                self.script_elections[index].step(&mut self.loops, &mut self.world);
                self.reschedule_all();
            }
            ClusterStep::Manager => self.update_manager(&mut ControllerManager::step),
        }
    }

    /// Runs every step that is due up to and including `time`.
    pub fn advance_to(&mut self, time: Time) {
        while self.next_event_at().is_some_and(|at| at <= time) {
            self.step();
        }
        self.move_clock(time);
    }

    /// Whether watch events, keys or requests are in progress right now.
    pub fn is_reacting(&self) -> bool {
        let mut soon = self.event_queue.due_by(self.now() + REACTION_GAP);
        soon.any(|index| self.loops[index].is_reacting(self.now()))
    }

    /// Invalidates forecasts. Call it when the cluster may have been changed from outside, since a
    /// clone that ran ahead no longer predicts it.
    pub fn invalidate_forecasts(&mut self) {
        self.forecast_token = Rc::default();
    }

    pub fn shares_forecast_token_with(&self, copy: &Cluster) -> bool {
        Rc::ptr_eq(&self.forecast_token, &copy.forecast_token)
    }

    fn next_step(&self) -> Option<(Time, ClusterStep)> {
        let mut next = EarliestStep::after(self.now());
        if let Some((at, index)) = self.event_queue.first() {
            next.consider(Some(at), ClusterStep::Loop(index));
        }
        for (index, election) in self.script_elections.iter().enumerate() {
            next.consider(election.next_step_at(), ClusterStep::ScriptElection(index));
        }
        next.consider(self.manager.next_step_at(), ClusterStep::Manager);
        next.consider(self.manager.election.watched_renewal_at(), ClusterStep::Manager);
        next.found()
    }

    fn step_loop(&mut self, index: usize) {
        let query = self.loops[index].request_arriving(self.now()).and_then(metrics::query);
        self.world.metrics = query.map(|query| metrics::answer(self, query));
        self.loops[index].step(&mut self.world);
        self.world.metrics = None;
        if self.loops[index].config().process == Process::Proxy
            && let Some(cause) =
                self.flows().map(|flow| flow.cause.clone()).max_by_key(|cause| cause.id)
        {
            self.notify_load_changed(&cause);
        }
        self.deliver_calls(index);
        self.share_volume_files();
        self.reschedule(index);
        self.dispatch_watch_events();
        if self.loops[index].config().process == Process::Script {
            self.sync_script_elections();
        }
    }

    fn move_clock(&mut self, time: Time) {
        if time > self.world.now {
            self.traffic.advance_to(time, &Network::of(&self.loops, &self.world.journal));
            self.world.server.expire_events(time);
            self.world.now = time;
        }
    }

    /// Wakes the HPA controllers, which are idle while nothing that they read changes.
    fn notify_load_changed(&mut self, cause: &EntryRef) {
        if self.stored().count(HPA) == 0 {
            return;
        }
        for index in 0..self.loops.len() {
            if self.loops[index].controller::<HpaController>().is_some() {
                self.loops[index].with_controller(
                    cause,
                    &mut self.world,
                    HpaController::on_traffic_change,
                );
                self.reschedule(index);
            }
        }
    }

    fn dispatch_watch_events(&mut self) {
        if self.world.pending_watch_events.iter().any(|event| event.change.object().kind() == LEASE)
        {
            self.manager.election.on_lease_write(&mut self.world);
            self.script_elections
                .iter_mut()
                .for_each(|script| script.election.on_lease_write(&mut self.world));
        }
        for event in std::mem::take(&mut self.world.pending_watch_events) {
            for index in 0..self.loops.len() {
                if self.loops[index].offer_event(&event) {
                    self.reschedule(index);
                }
            }
        }
    }

    fn reschedule(&mut self, index: usize) {
        self.event_queue.set(index, self.loops[index].next_step_at(self.world.now));
    }

    fn reschedule_all(&mut self) {
        self.event_queue = EventQueue::for_loops(self.loops.len());
        (0..self.loops.len()).for_each(|index| self.reschedule(index));
        self.sync_script_elections();
    }
}

/// Reading the cluster's state.
impl Cluster {
    pub fn kinds(&self) -> &Kinds {
        self.world.server.kinds()
    }

    /// What the API server holds.
    pub fn stored(&self) -> &Store {
        self.world.server.store()
    }

    /// A number that rises with each write to the store, and each write to a container's log.
    pub fn version(&self) -> u64 {
        let log_writes = self.world.log_writes + self.manager.log_writes();
        self.world.server.revision().unsigned_abs() + log_writes
    }

    pub fn journal(&self) -> &Journal {
        &self.world.journal
    }

    /// The pod's actual state on its node.
    pub fn sandbox(&self, pod: &Object) -> Option<&Sandbox> {
        self.loops[self.kubelet_of(pod)?].controller::<Kubelet>()?.sandbox(pod.uid())
    }

    /// Whether any pod is forced to be unready. It is much cheaper than looking up each sandbox.
    pub fn has_held_pods(&self) -> bool {
        self.loops
            .iter()
            .filter_map(|control_loop| control_loop.controller::<Kubelet>())
            .any(Kubelet::has_held_pods)
    }

    pub fn flows(&self) -> impl Iterator<Item = &TrafficFlow> {
        self.traffic.flows()
    }

    /// Every destination that a request for the Service could have, if it were sent now.
    pub fn routes(&self, service: &Key) -> Vec<Destination> {
        Network::of(&self.loops, &self.world.journal).routes(service)
    }

    pub fn controllers(&self) -> impl Iterator<Item = ControlLoopInspector<'_>> {
        self.loops.iter().map(|control_loop| ControlLoopInspector { control_loop, now: self.now() })
    }

    pub fn controller(&self, name: &str) -> Option<ControlLoopInspector<'_>> {
        self.controllers().find(|controller| controller.config().name == name)
    }

    fn kubelet_of(&self, pod: &Object) -> Option<usize> {
        self.kubelet_on(pod::node(pod)?)
    }
}
