//! kube-controller-manager as a program: two replicas, of which the one that holds the Lease works.
//!
//! This decides who works, and from when. `cluster/manager.rs` starts and stops the loops to match.

mod faults;
mod mirror;
mod replica;

use std::time::Duration;

use setpoint_api::kinds::LEASE;
use setpoint_api::{Key, Time};

use crate::election::{Attempt, Election, Link, Turn};
use crate::journal::{Cause, What};
use crate::soonest::Soonest;
use crate::world::World;
pub use faults::{Flapping, Mishap};
pub use replica::{Life, Replica};

const PROGRAM: &str = "kube-controller-manager";
const NAMESPACE: &str = "kube-system";

/// A standby keeps no caches, so a new leader first lists everything.
const CACHE_FILL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Manager {
    pub election: Election,
    pub replicas: [Replica; 2],
    pub term: Option<Term>,
    /// How many terms there have been.
    pub terms: u32,
    pub stopped_by: Option<Cause>,
    pub flapping: Option<Flapping>,
    /// The command that took the API server down, while it is.
    pub server_down_by: Option<Cause>,
}

/// One replica's time as the leader.
#[derive(Clone)]
pub struct Term {
    pub seat: usize,
    /// When its controllers start, or started.
    pub works_from: Time,
    pub is_working: bool,
    pub cause: Cause,
}

impl Manager {
    pub fn lease() -> Key {
        Key::new(LEASE, NAMESPACE, PROGRAM)
    }

    /// The first replica already leads.
    pub(crate) fn install(startup: &Cause, world: &mut World) -> Manager {
        let mut manager = Manager {
            election: Election::new(Manager::lease()),
            replicas: [1, 2].map(|number| Replica::new(number, startup)),
            term: None,
            terms: 0,
            stopped_by: None,
            flapping: None,
            server_down_by: None,
        };
        manager.start_at_once(startup, world);
        world.unannounced.clear();
        manager
    }

    /// The term of the replica whose controllers run and can reach the API server.
    pub fn effective_term(&self) -> Option<&Term> {
        let is_linked = |term: &Term| self.election.link(term.seat) == Link::Up;
        self.term.as_ref().filter(|term| term.is_working && is_linked(term))
    }

    /// The command behind it, while no controller works.
    pub fn halted_by(&self) -> Option<&Cause> {
        let outage = self.stopped_by.as_ref().or(self.server_down_by.as_ref());
        Some(outage.or(self.election.doubt())?.root()).filter(|_| self.effective_term().is_none())
    }

    /// The replica that has lost the Lease, and works on until it gives up renewing.
    pub fn deposed(&self) -> Option<usize> {
        (0..2).find(|seat| self.election.leads(*seat) && self.election.leader() != Some(*seat))
    }

    pub fn seat_of(&self, pod: &Key) -> Option<usize> {
        self.replicas.iter().position(|it| it.pod().is_some_and(|it| it.key() == pod))
    }

    pub(crate) fn printings(&self) -> u64 {
        self.replicas.iter().map(|replica| replica.printings).sum()
    }

    pub(crate) fn next_turn_at(&self) -> Option<Time> {
        let mut next = Soonest::after(Time::ZERO);
        next.consider(self.replicas[0].restarts_at(), ());
        next.consider(self.replicas[1].restarts_at(), ());
        next.consider(self.flapping.as_ref().map(|flapping| flapping.turns_at), ());
        next.consider(self.caches_due_at(), ());
        next.consider(self.election.next_attempt_at(), ());
        next.found().map(|(at, ())| at)
    }

    /// Does one thing that is due.
    pub(crate) fn take_turn(&mut self, world: &mut World) {
        let is_due = |at: Option<Time>| at.is_some_and(|at| at <= world.now);
        if is_due(self.flapping.as_ref().map(|flapping| flapping.turns_at)) {
            self.flap(world);
        } else if let Some(seat) = (0..2).find(|seat| is_due(self.replicas[*seat].restarts_at())) {
            self.restart(seat, world);
        } else if is_due(self.caches_due_at()) {
            self.announce_work(world);
        } else {
            self.attempt(world);
        }
    }

    fn caches_due_at(&self) -> Option<Time> {
        let term = self.term.as_ref().filter(|term| !term.is_working)?;
        (self.election.link(term.seat) == Link::Up).then_some(term.works_from)
    }

    fn attempt(&mut self, world: &mut World) {
        let Some(Attempt { seat, log, turn }) = self.election.attempt(world) else { return };
        let replica = &mut self.replicas[seat];
        log.iter().for_each(|line| replica.print(line, world.now));
        match turn {
            Some(Turn::Won(cause)) => self.follow_election(&cause, world),
            Some(Turn::Lost(cause)) => {
                replica.say('E', "controllermanager.go:343", r#""leaderelection lost""#, world.now);
                replica.witness("exited, so that two never work at once", &cause, world);
                self.end_process(seat, 1, &cause, world);
            }
            // One that was deposed may have won the Lease back.
            None => {
                if let Some(cause) = self.term.as_ref().map(|term| term.cause.clone()) {
                    self.follow_election(&cause, world);
                }
            }
        }
    }

    /// Begins or ends a term, if the leader has changed.
    fn follow_election(&mut self, cause: &Cause, world: &World) {
        let leader = self.election.leader();
        if leader == self.term.as_ref().map(|term| term.seat) {
            return;
        }
        let works_from = world.now + CACHE_FILL;
        self.term =
            leader.map(|seat| Term { seat, works_from, is_working: false, cause: cause.clone() });
        if let Some(seat) = leader {
            self.terms += 1;
            let text = r#""Waiting for caches to sync" controller="ReplicaSet""#;
            self.replicas[seat].say('I', "shared_informer.go:349", text, world.now);
        }
    }

    fn announce_work(&mut self, world: &mut World) {
        if let Some(term) = &mut self.term {
            let text = "filled its empty caches, and started its controllers".into();
            let (actor, what) =
                (&self.replicas[term.seat].actor, What::Happening { subject: None, text });
            term.cause = world.note(actor, Some(&term.cause), what);
        }
        self.begin_work(world.now);
    }

    fn begin_work(&mut self, now: Time) {
        if let Some(term) = &mut self.term {
            (term.is_working, term.works_from) = (true, now);
            let text = r#""Caches are synced" controller="ReplicaSet""#;
            self.replicas[term.seat].say('I', "shared_informer.go:356", text, now);
        }
    }

    /// Starts both replicas, and lets the first work without delay if it can take the Lease.
    fn start_at_once(&mut self, cause: &Cause, world: &mut World) {
        (0..2).for_each(|seat| self.start_process(seat, cause, world));
        while self.election.next_attempt_at().is_some_and(|at| at <= world.now) {
            self.attempt(world);
        }
        if let Some(term) = &mut self.term {
            term.cause = cause.clone();
        }
        self.begin_work(world.now);
    }

    fn restart(&mut self, seat: usize, world: &mut World) {
        if let Life::Restarting(_, exit) = &self.replicas[seat].life {
            let text = "was restarted by its kubelet, and stands by";
            let restart = self.replicas[seat].witness(text, exit, world);
            self.start_process(seat, &restart, world);
        }
    }

    fn start_process(&mut self, seat: usize, cause: &Cause, world: &mut World) {
        let identity = self.replicas[seat].start(world);
        self.election.join(seat, &identity, self.replicas[seat].actor.clone(), cause, world);
        self.report(seat, cause, world);
    }

    fn end_process(&mut self, seat: usize, code: i64, cause: &Cause, world: &mut World) {
        self.replicas[seat].exit(code, cause, world.now);
        self.election.leave(seat, cause, world);
        self.follow_election(cause, world);
        self.report(seat, cause, world);
    }

    fn report(&mut self, seat: usize, cause: &Cause, world: &mut World) {
        if self.server_down_by.is_none() {
            self.replicas[seat].report(cause, world);
        }
    }
}
