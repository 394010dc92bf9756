//! kube-controller-manager as a program: two replicas, of which the one that holds the Lease runs
//! the controllers.
//!
//! This module decides which replica that is, and from when. `cluster/manager.rs` starts and stops
//! the loops to match.

mod faults;
mod mirror;
mod replica;

use std::time::Duration;

use setpoint_api::kinds::LEASE;
use setpoint_api::{Key, Time};

use crate::earliest::EarliestStep;
use crate::election::{Connectivity, LeaderElection, LeadershipChange, LeaseAttempt};
use crate::journal::{EntryKind, EntryRef};
use crate::world::World;
pub use faults::{Flapping, ManagerFault};
pub use replica::{ControllerManagerReplica, ReplicaState};

const PROGRAM: &str = "kube-controller-manager";
const NAMESPACE: &str = "kube-system";

/// How long a new leader takes to sync its caches. A standby keeps none, so it must list
/// everything.
const CACHE_SYNC_TIME: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct ControllerManager {
    pub election: LeaderElection,
    pub replicas: [ControllerManagerReplica; 2],
    pub term: Option<LeaderTerm>,
    /// How many terms there have been.
    pub terms: u32,
    pub stopped_by: Option<EntryRef>,
    pub flapping: Option<Flapping>,
    /// The command that took the API server down, if it is down.
    pub server_down_by: Option<EntryRef>,
}

/// One replica's time as the leader.
#[derive(Clone)]
pub struct LeaderTerm {
    pub replica: usize,
    /// When its controllers start, or started.
    pub works_from: Time,
    pub is_working: bool,
    pub cause: EntryRef,
}

impl ControllerManager {
    pub fn lease() -> Key {
        Key::new(LEASE, NAMESPACE, PROGRAM)
    }

    /// Creates the controller manager, with the first replica already leading.
    pub(crate) fn install(startup: &EntryRef, world: &mut World) -> ControllerManager {
        let mut manager = ControllerManager {
            election: LeaderElection::new(ControllerManager::lease()),
            replicas: [1, 2].map(|number| ControllerManagerReplica::new(number, startup)),
            term: None,
            terms: 0,
            stopped_by: None,
            flapping: None,
            server_down_by: None,
        };
        manager.start_at_once(startup, world);
        world.pending_watch_events.clear();
        manager
    }

    /// The term of the replica whose controllers run and can reach the API server.
    pub fn effective_term(&self) -> Option<&LeaderTerm> {
        let is_linked =
            |term: &LeaderTerm| self.election.connectivity(term.replica) == Connectivity::Up;
        self.term.as_ref().filter(|term| term.is_working && is_linked(term))
    }

    /// The command that led to it, if no controller is working at present.
    pub fn halted_by(&self) -> Option<&EntryRef> {
        let outage = self.stopped_by.as_ref().or(self.server_down_by.as_ref());
        Some(outage.or(self.election.last_disruption())?.root())
            .filter(|_| self.effective_term().is_none())
    }

    /// The replica that has lost the Lease, but keeps working until its renew deadline.
    pub fn deposed(&self) -> Option<usize> {
        (0..2).find(|index| self.election.leads(*index) && self.election.leader() != Some(*index))
    }

    pub fn replica_index_of(&self, pod: &Key) -> Option<usize> {
        self.replicas.iter().position(|replica| replica.pod == *pod)
    }

    pub(crate) fn log_writes(&self) -> u64 {
        self.replicas.iter().map(|replica| replica.log_writes).sum()
    }

    pub(crate) fn next_step_at(&self) -> Option<Time> {
        let mut next = EarliestStep::after(Time::ZERO);
        next.consider(self.replicas[0].restarts_at(), ());
        next.consider(self.replicas[1].restarts_at(), ());
        next.consider(self.flapping.as_ref().map(|flapping| flapping.toggles_at), ());
        next.consider(self.caches_due_at(), ());
        next.consider(self.election.next_attempt_at(), ());
        next.found().map(|(at, ())| at)
    }

    /// Runs one step that is due.
    pub(crate) fn step(&mut self, world: &mut World) {
        let is_due = |at: Option<Time>| at.is_some_and(|at| at <= world.now);
        if is_due(self.flapping.as_ref().map(|flapping| flapping.toggles_at)) {
            self.flap(world);
        } else if let Some(index) = (0..2).find(|index| is_due(self.replicas[*index].restarts_at()))
        {
            self.restart(index, world);
        } else if is_due(self.caches_due_at()) {
            self.on_caches_synced(world);
        } else {
            self.attempt(world);
        }
    }

    fn caches_due_at(&self) -> Option<Time> {
        let term = self.term.as_ref().filter(|term| !term.is_working)?;
        (self.election.connectivity(term.replica) == Connectivity::Up).then_some(term.works_from)
    }

    fn attempt(&mut self, world: &mut World) {
        let Some(LeaseAttempt { index, log, change }) = self.election.attempt(world) else {
            return;
        };
        let replica = &mut self.replicas[index];
        log.iter().for_each(|line| replica.print(line, world.now));
        match change {
            Some(LeadershipChange::Won(cause)) => self.follow_election(&cause, world),
            Some(LeadershipChange::Lost(cause)) => {
                replica.log_message(
                    'E',
                    "controllermanager.go:343",
                    r#""leaderelection lost""#,
                    world.now,
                );
                replica.record("exited, so that two never work at once", &cause, world);
                self.end_process(index, 1, &cause, world);
            }
            // A deposed leader may have won the Lease back.
            None => {
                if let Some(cause) = self.term.as_ref().map(|term| term.cause.clone()) {
                    self.follow_election(&cause, world);
                }
            }
        }
    }

    /// Begins or ends a term, if the leader has changed.
    fn follow_election(&mut self, cause: &EntryRef, world: &World) {
        let leader = self.election.leader();
        if leader == self.term.as_ref().map(|term| term.replica) {
            return;
        }
        let works_from = world.now + CACHE_SYNC_TIME;
        self.term = leader.map(|index| LeaderTerm {
            replica: index,
            works_from,
            is_working: false,
            cause: cause.clone(),
        });
        if let Some(index) = leader {
            self.terms += 1;
            let text = r#""Waiting for caches to sync" controller="ReplicaSet""#;
            self.replicas[index].log_message('I', "shared_informer.go:349", text, world.now);
        }
    }

    fn on_caches_synced(&mut self, world: &mut World) {
        if let Some(term) = &mut self.term {
            let text = "filled its empty caches, and started its controllers".into();
            let actor = &self.replicas[term.replica].actor;
            let kind = EntryKind::Note { subject: None, text };
            term.cause = world.record(actor, Some(&term.cause), kind);
        }
        self.begin_work(world.now);
    }

    fn begin_work(&mut self, now: Time) {
        if let Some(term) = &mut self.term {
            term.is_working = true;
            term.works_from = now;
            let text = r#""Caches are synced" controller="ReplicaSet""#;
            self.replicas[term.replica].log_message('I', "shared_informer.go:356", text, now);
        }
    }

    /// Starts both replicas, and lets the first work without delay if it can take the Lease.
    fn start_at_once(&mut self, cause: &EntryRef, world: &mut World) {
        (0..2).for_each(|index| self.start_process(index, cause, world));
        while self.election.next_attempt_at().is_some_and(|at| at <= world.now) {
            self.attempt(world);
        }
        if let Some(term) = &mut self.term {
            term.cause = cause.clone();
        }
        self.begin_work(world.now);
    }

    fn restart(&mut self, index: usize, world: &mut World) {
        if let ReplicaState::Restarting(_, exit) = &self.replicas[index].state {
            let text = "was restarted by its kubelet, and stands by";
            let restart = self.replicas[index].record(text, exit, world);
            self.start_process(index, &restart, world);
        }
    }

    fn start_process(&mut self, index: usize, cause: &EntryRef, world: &mut World) {
        let identity = self.replicas[index].start(world);
        self.election.join(index, &identity, self.replicas[index].actor.clone(), cause, world);
        self.sync_mirror_pod(index, cause, world);
    }

    fn end_process(&mut self, index: usize, code: i64, cause: &EntryRef, world: &mut World) {
        self.replicas[index].exit(code, cause, world.now);
        self.election.leave(index, cause, world);
        self.follow_election(cause, world);
        self.sync_mirror_pod(index, cause, world);
    }

    pub(crate) fn sync_mirror_pods(&self, cause: &EntryRef, world: &mut World) {
        (0..2).for_each(|index| self.sync_mirror_pod(index, cause, world));
    }

    fn sync_mirror_pod(&self, index: usize, cause: &EntryRef, world: &mut World) {
        if self.server_down_by.is_none() {
            self.replicas[index].sync_mirror_pod(cause, world);
        }
    }
}
