//! Leader election over one Lease, for any program that runs in several copies.
//!
//! Models client-go's leaderelection with its default timings. Nothing expires on the server: each
//! candidate times the Lease by its own clock. A request to the Lease takes no time here.
//!
//! While one leader renews undisturbed, the election is in a steady state: renewals and polls are
//! computed when needed, not simulated. Anything that could change the outcome ends the steady
//! state first.

mod candidate;
mod klog;

use std::time::Duration;

use setpoint_api::{Key, Request, SERVER_ADDRESS, Time};

use crate::heartbeats::micro_time;
use crate::journal::{Actor, EntryRef};
use crate::ticks::last_tick;
use crate::world::World;
use candidate::{Candidate, CandidateRole};
pub use klog::klog;

/// How long a Lease must stay unchanged before another may take it.
pub const LEASE_DURATION: Duration = Duration::from_secs(15);
/// How long a leader keeps trying to renew before it gives up.
pub const RENEW_DEADLINE: Duration = Duration::from_secs(10);
pub const RETRY_PERIOD: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct LeaderElection {
    lease: Key,
    candidates: Vec<Candidate>,
    steady_state: Option<SteadyState>,
    /// The latest entry that disrupted the leader or changed the Lease.
    last_disruption: Option<EntryRef>,
}

/// A steady state, identified by the time of the renewal that began it.
#[derive(Clone)]
struct SteadyState {
    since: Time,
}

/// Whether a candidate's requests reach the API server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connectivity {
    Up,
    Partitioned,
    /// The API server is down.
    Refused,
}

impl Connectivity {
    /// The error that a client gets while it cannot reach the API server.
    pub fn error(self) -> String {
        let why =
            if self == Connectivity::Refused { "connection refused" } else { "no route to host" };
        format!("dial tcp {SERVER_ADDRESS}: connect: {why}")
    }
}

/// The result of one attempt to acquire or renew the Lease.
pub struct LeaseAttempt {
    pub index: usize,
    /// What client-go would have logged.
    pub log: Vec<String>,
    pub change: Option<LeadershipChange>,
}

pub enum LeadershipChange {
    Won(EntryRef),
    /// The candidate has left the election, and must stop working at once.
    Lost(EntryRef),
}

impl LeaderElection {
    pub fn new(lease: Key) -> LeaderElection {
        LeaderElection { lease, candidates: Vec::new(), steady_state: None, last_disruption: None }
    }

    /// Adds a new process as the candidate at `index`, which is either an existing index or the
    /// next free one. It tries for the Lease at once.
    pub fn join(
        &mut self,
        index: usize,
        identity: &str,
        actor: Actor,
        cause: &EntryRef,
        world: &mut World,
    ) {
        self.leave_steady_state(world);
        let mut candidate = Candidate::new(identity, actor, cause, world.now);
        match self.candidates.get_mut(index) {
            Some(earlier) => {
                candidate.connectivity = earlier.connectivity;
                *earlier = candidate;
            }
            None => self.candidates.push(candidate),
        }
    }

    /// Removes a candidate whose process has ended without releasing the Lease.
    pub fn leave(&mut self, index: usize, cause: &EntryRef, world: &mut World) {
        self.disrupt(index, cause, world);
        if let Some(candidate) = self.candidates.get_mut(index) {
            candidate.role = CandidateRole::Absent;
        }
    }

    pub fn set_connectivity(
        &mut self,
        index: usize,
        connectivity: Connectivity,
        cause: &EntryRef,
        world: &mut World,
    ) {
        if self
            .candidates
            .get(index)
            .is_some_and(|candidate| candidate.connectivity != connectivity)
        {
            self.disrupt(index, cause, world);
            self.candidates[index].set_connectivity(connectivity, world);
        }
    }

    /// Looks among the latest writes for someone else's change to the Lease. Returns whether any
    /// was to a Lease, in which case the election's next step may have moved.
    pub fn observe_writes(&mut self, world: &mut World) -> bool {
        let mut writes = world.pending_watch_events.iter();
        let is_relevant = writes.any(|event| event.change.object().kind() == self.lease.kind);
        if is_relevant {
            self.on_lease_write(world);
        }
        is_relevant
    }

    fn on_lease_write(&mut self, world: &mut World) {
        let is_own = |entry: &EntryRef| {
            self.candidates.iter().any(|candidate| candidate.is_author_of(entry))
        };
        let history = world.journal.history(&self.lease);
        let latest =
            history.and_then(|history| history.entries.last().or(history.creation.as_ref()));
        if let Some(write) = latest.filter(|entry| entry.at == world.now && !is_own(entry)) {
            self.last_disruption = Some(write.clone());
        }
        if !world.heartbeats.is_renewed_by_leader(&self.lease) {
            self.leave_steady_state(world);
        }
    }

    pub fn next_attempt_at(&self) -> Option<Time> {
        self.next_attempt().map(|(at, _)| at)
    }

    /// Makes the next attempt, if it is due.
    pub fn attempt(&mut self, world: &mut World) -> Option<LeaseAttempt> {
        let (_, index) = self.next_attempt().filter(|(at, _)| *at <= world.now)?;
        let mut log = Vec::new();
        let change = self.candidates[index].attempt(
            &self.lease,
            self.last_disruption.as_ref(),
            &mut log,
            world,
        );
        if self.candidates[index].renewed() == Some(world.now) && self.leaders().count() == 1 {
            self.enter_steady_state(index, world);
        }
        Some(LeaseAttempt { index, log, change })
    }

    fn enter_steady_state(&mut self, leader: usize, world: &mut World) {
        let Candidate { actor, joined, .. } = &self.candidates[leader];
        if let Some(lease) = world.get(actor, joined, &self.lease) {
            self.steady_state = Some(SteadyState { since: world.now });
            world.heartbeats.start_leader(&lease, actor.clone(), RETRY_PERIOD, world.now);
        }
    }

    fn next_attempt(&self) -> Option<(Time, usize)> {
        let is_routine = |candidate: &Candidate| {
            self.steady_state.is_some() && candidate.connectivity == Connectivity::Up
        };
        let candidates =
            self.candidates.iter().enumerate().filter(|(_, candidate)| !is_routine(candidate));
        candidates
            .filter_map(|(index, candidate)| Some((candidate.next_attempt_at()?, index)))
            .min()
    }

    fn disrupt(&mut self, index: usize, cause: &EntryRef, world: &mut World) {
        self.leave_steady_state(world);
        if self.leads(index) || self.leader().is_none() {
            self.last_disruption = Some(cause.clone());
        }
    }

    /// Ends the steady state, and brings the Lease and the candidates to where the skipped renewals
    /// and polls would have left them.
    fn leave_steady_state(&mut self, world: &mut World) {
        let (Some(leader), Some(SteadyState { since })) = (self.leader(), self.steady_state.take())
        else {
            return;
        };
        let is_untouched = world.heartbeats.is_renewed_by_leader(&self.lease);
        world.heartbeats.stop_leader(&self.lease);
        let record = self.candidates[leader].observed_record().clone();
        for candidate in self
            .candidates
            .iter_mut()
            .filter(|candidate| candidate.connectivity == Connectivity::Up)
        {
            candidate.catch_up(&record, since, world);
        }
        // If another client has written the Lease, the skipped renewals were stored before that.
        let Candidate { actor, joined, .. } = &self.candidates[leader];
        if is_untouched && let Some(lease) = world.get(actor, joined, &self.lease) {
            let mut lease = lease.to_value();
            lease["spec"]["renewTime"] = micro_time(last_renewal(since, world.now));
            world.request(actor, joined, None, Request::update(lease));
        }
    }
}

/// Reading the election's state.
impl LeaderElection {
    /// Whether the candidate believes that it is the leader. For a few seconds, two may.
    pub fn leads(&self, index: usize) -> bool {
        self.leaders().any(|leader| leader == index)
    }

    /// Of the candidates that believe they lead, the one that renewed last.
    pub fn leader(&self) -> Option<usize> {
        self.leaders().max_by_key(|index| self.candidates[*index].renewed())
    }

    pub fn last_disruption(&self) -> Option<&EntryRef> {
        self.last_disruption.as_ref()
    }

    pub fn connectivity(&self, index: usize) -> Connectivity {
        self.candidates.get(index).map_or(Connectivity::Up, |candidate| candidate.connectivity)
    }

    /// When a leader whose renewals fail will give up.
    pub fn gives_up_at(&self, index: usize) -> Option<Time> {
        let candidate = self.candidates.get(index)?;
        candidate.deadline().filter(|_| candidate.is_failing())
    }

    /// When the Lease expires by a standby's own clock, unless the standby sees it change first.
    pub fn lease_expiry_for(&self, index: usize) -> Option<Time> {
        let standby = self
            .candidates
            .get(index)
            .filter(|candidate| candidate.role == CandidateRole::Standby)?;
        self.steady_state.is_none().then(|| standby.expiry())
    }

    fn leaders(&self) -> impl Iterator<Item = usize> {
        (0..self.candidates.len()).filter(|index| self.candidates[*index].renewed().is_some())
    }
}

/// The latest of the routine renewals that began at `since`.
pub fn last_renewal(since: Time, now: Time) -> Time {
    last_tick(since, RETRY_PERIOD, now)
}
