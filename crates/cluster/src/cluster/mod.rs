//! The whole cluster, and its clock.

mod agenda;
mod calls;
mod commands;
mod connection;
mod faults;
mod manager;
mod mirror_pods;
mod nodes;
mod scripts;
mod tasks;

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{AUTOSCALER, Kinds, LEASE};
use setpoint_api::{Key, Object, OrdMap, Text, Time, pod};

use crate::controllers::AutoscalerController;
use crate::journal::{Actor, Cause, Journal, What};
use crate::manager::Manager;
use crate::network::{Destination, Flow, Network, Traffic};
use crate::node::{Kubelet, Sandbox};
use crate::runtime::{ControlLoop, Inside, Process};
use crate::scripted::Ballot;
use crate::soonest::Soonest;
use crate::store::Store;
use crate::world::World;
use crate::{bootstrap, metrics};

use agenda::Agenda;
pub use nodes::{MAX_WORKERS, Outage};

const FIRST_WORKERS: u8 = 3;

/// Work due within this is part of a reaction that is under way.
const REACTION_GAP: Duration = Duration::from_millis(100);

/// A cluster at one instant. A clone is an independent world, and shares nearly all its memory.
#[derive(Clone)]
pub struct Cluster {
    world: World,
    loops: Vec<ControlLoop>,
    agenda: Agenda,
    traffic: Traffic,
    manager: Manager,
    ballots: Vec<Ballot>,
    /// Numbers the terminal's requests to pods, and its commands in them.
    calls_made: u64,
    outages: OrdMap<Text, (Outage, Cause)>,
    /// Shared by copies for as long as nobody touches either. Only its identity matters.
    course: Rc<()>,
}

/// Who acts next.
#[derive(Clone, Copy)]
enum Turn {
    Loop(usize),
    Ballot(usize),
    Manager,
}

/// Time.
impl Cluster {
    /// A settled cluster with four nodes and no workloads.
    pub fn new(seed: u32) -> Cluster {
        let mut world = World::new(seed);
        let startup = world.note(&Actor::Installer, None, What::Startup);
        let loops = bootstrap::install(&mut world, &startup);
        let manager = Manager::install(&startup, &mut world);
        let (agenda, traffic, outages, course, calls_made, ballots) = Default::default();
        let mut cluster = Cluster {
            world,
            loops,
            agenda,
            traffic,
            manager,
            ballots,
            outages,
            course,
            calls_made,
        };
        cluster.set_machines(FIRST_WORKERS, &Actor::Installer, &startup);
        // Starting afresh leaves no news of the set-up in flight.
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
        self.next_turn().map(|(at, _)| at)
    }

    /// Whether nothing is due, but for renewals of a Lease that are played only for a watch.
    pub fn is_at_rest(&self) -> bool {
        self.agenda.first().is_none()
            && self.manager.next_turn_at().is_none()
            && self.ballots.iter().all(|ballot| ballot.next_turn_at().is_none())
    }

    /// Gives one loop or one election one turn, if any will ever have one.
    pub fn step(&mut self) {
        let Some((at, turn)) = self.next_turn() else { return };
        self.move_clock(at);
        match turn {
            Turn::Loop(index) => self.take_loop_turn(index),
            Turn::Ballot(place) => {
                self.ballots[place].take_turn(&mut self.loops, &mut self.world);
                self.reschedule_all();
            }
            Turn::Manager => self.move_manager(&mut Manager::take_turn),
        }
    }

    /// Does all that is due up to and at `time`.
    pub fn advance_to(&mut self, time: Time) {
        while self.next_event_at().is_some_and(|at| at <= time) {
            self.step();
        }
        self.move_clock(time);
    }

    /// Whether watch events, keys or requests are moving right now.
    pub fn is_reacting(&self) -> bool {
        let mut soon = self.agenda.due_by(self.now() + REACTION_GAP);
        soon.any(|index| self.loops[index].is_reacting(self.now()))
    }

    /// Somebody may have touched it, so a copy that ran ahead no longer tells its future.
    pub fn change_course(&mut self) {
        self.course = Rc::default();
    }

    pub fn has_same_course_as(&self, copy: &Cluster) -> bool {
        Rc::ptr_eq(&self.course, &copy.course)
    }

    fn next_turn(&self) -> Option<(Time, Turn)> {
        let mut next = Soonest::after(self.now());
        if let Some((at, index)) = self.agenda.first() {
            next.consider(Some(at), Turn::Loop(index));
        }
        for (place, ballot) in self.ballots.iter().enumerate() {
            next.consider(ballot.next_turn_at(), Turn::Ballot(place));
        }
        next.consider(self.manager.next_turn_at(), Turn::Manager);
        next.consider(self.manager.election.shown_renewal_at(), Turn::Manager);
        next.found()
    }

    fn take_loop_turn(&mut self, index: usize) {
        let query = self.loops[index].request_arriving(self.now()).and_then(metrics::query);
        self.world.metrics = query.map(|query| metrics::answer(self, query));
        self.loops[index].take_turn(&mut self.world);
        self.world.metrics = None;
        if self.loops[index].profile().process == Process::Proxy
            && let Some(cause) = self.flows().map(|flow| flow.cause.clone()).max_by_key(|it| it.id)
        {
            self.announce_new_load(&cause);
        }
        self.carry_calls(index);
        self.share_volume_files();
        self.reschedule(index);
        self.announce_writes();
        if self.loops[index].profile().process == Process::Script {
            self.align_ballots();
        }
    }

    fn move_clock(&mut self, time: Time) {
        if time > self.world.now {
            self.traffic.settle(time, &Network::of(&self.loops, &self.world.journal));
            self.world.server.expire_events(time);
            self.world.now = time;
        }
    }

    /// Wakes the autoscalers, which rest while nothing that they read changes.
    fn announce_new_load(&mut self, cause: &Cause) {
        if self.stored().count(AUTOSCALER) == 0 {
            return;
        }
        for index in 0..self.loops.len() {
            if self.loops[index].controller::<AutoscalerController>().is_some() {
                self.loops[index].meddle(
                    cause,
                    &mut self.world,
                    AutoscalerController::expect_new_load,
                );
                self.reschedule(index);
            }
        }
    }

    fn announce_writes(&mut self) {
        if self.world.unannounced.iter().any(|event| event.change.object().kind() == LEASE) {
            self.manager.election.notice_writes(&mut self.world);
            self.ballots.iter_mut().for_each(|it| it.election.notice_writes(&mut self.world));
        }
        for event in std::mem::take(&mut self.world.unannounced) {
            for index in 0..self.loops.len() {
                if self.loops[index].offer(&event) {
                    self.reschedule(index);
                }
            }
        }
    }

    fn reschedule(&mut self, index: usize) {
        self.agenda.set(index, self.loops[index].next_turn_at(self.world.now));
    }

    fn reschedule_all(&mut self) {
        self.agenda = Agenda::for_loops(self.loops.len());
        (0..self.loops.len()).for_each(|index| self.reschedule(index));
        self.align_ballots();
    }
}

/// Looking.
impl Cluster {
    pub fn kinds(&self) -> &Kinds {
        self.world.server.kinds()
    }

    /// What the API server holds.
    pub fn stored(&self) -> &Store {
        self.world.server.store()
    }

    /// Rises with each write to the store, and whenever a container prints.
    pub fn version(&self) -> u64 {
        let printings = self.world.printings + self.manager.printings();
        self.world.server.revision().unsigned_abs() + printings
    }

    pub fn journal(&self) -> &Journal {
        &self.world.journal
    }

    /// What is really happening to a pod on its node.
    pub fn sandbox(&self, pod: &Object) -> Option<&Sandbox> {
        self.loops[self.kubelet_of(pod)?].controller::<Kubelet>()?.sandbox(pod.uid())
    }

    /// Whether any is held unready. It costs far less than to look each pod's sandbox up.
    pub fn has_held_pods(&self) -> bool {
        self.loops.iter().filter_map(|it| it.controller::<Kubelet>()).any(Kubelet::has_held_pods)
    }

    pub fn flows(&self) -> impl Iterator<Item = &Flow> {
        self.traffic.flows()
    }

    /// Each way that a request for the Service could end, if it were sent now.
    pub fn routes(&self, service: &Key) -> Vec<Destination> {
        Network::of(&self.loops, &self.world.journal).routes(service)
    }

    pub fn controllers(&self) -> impl Iterator<Item = Inside<'_>> {
        self.loops.iter().map(|control_loop| Inside { control_loop, now: self.now() })
    }

    pub fn controller(&self, name: &str) -> Option<Inside<'_>> {
        self.controllers().find(|inside| inside.profile().name == name)
    }

    fn kubelet_of(&self, pod: &Object) -> Option<usize> {
        self.kubelet_on(pod::node(pod)?)
    }
}
