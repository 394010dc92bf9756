//! Leader election over one Lease, for any program that runs in several copies.
//!
//! Models client-go's leaderelection with its default timings. Nothing expires on the server: each
//! candidate times the Lease by its own clock. A request to the Lease takes no time here.
//!
//! While one leader renews undisturbed, the election rests: its renewals and the others' polls are
//! arithmetic. Whatever could change the outcome wakes it first.

mod candidate;
mod klog;

use std::time::Duration;

use setpoint_api::{Key, Request, SERVER_ADDRESS, Text, Time, WriteOptions};

use crate::heartbeats::precisely;
use crate::journal::{Actor, Cause};
use crate::ticks::last_tick;
use crate::world::World;
use candidate::{Candidate, Role};
pub use klog::klog;

/// How long a Lease must stay unchanged before another may take it.
pub const LEASE_DURATION: Duration = Duration::from_secs(15);
/// How long a leader goes on trying to renew before it gives up.
pub const RENEW_DEADLINE: Duration = Duration::from_secs(10);
pub const RETRY_PERIOD: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Election {
    lease: Key,
    seats: Vec<Candidate>,
    rest: Option<Rest>,
    /// The latest thing to upset the leader or the Lease.
    doubt: Option<Cause>,
}

/// The last renewal that was really written.
#[derive(Clone)]
struct Rest {
    since: Time,
    version: Text,
    /// Somebody watches the Lease, so the renewal that falls then is a real write too.
    shown_at: Option<Time>,
}

/// What becomes of a candidate's requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Up,
    Partitioned,
    /// The API server is down.
    Refused,
}

impl Link {
    /// What a client is told while the link is not up.
    pub fn error(self) -> String {
        let why = if self == Link::Refused { "connection refused" } else { "no route to host" };
        format!("dial tcp {SERVER_ADDRESS}: connect: {why}")
    }
}

/// What came of one try at taking or renewing the Lease.
pub struct Attempt {
    pub seat: usize,
    /// What client-go would have logged.
    pub log: Vec<String>,
    pub turn: Option<Turn>,
}

pub enum Turn {
    Won(Cause),
    /// It has left the election, and must stop working at once.
    Lost(Cause),
}

impl Election {
    pub fn new(lease: Key) -> Election {
        Election { lease, seats: Vec::new(), rest: None, doubt: None }
    }

    /// A new process takes a seat: one that has been taken before, or the next. It tries at once.
    pub fn join(
        &mut self,
        seat: usize,
        identity: &str,
        actor: Actor,
        cause: &Cause,
        world: &mut World,
    ) {
        self.wake(world);
        let mut candidate = Candidate::new(identity, actor, cause, world.now);
        match self.seats.get_mut(seat) {
            Some(earlier) => {
                candidate.link = earlier.link;
                *earlier = candidate;
            }
            None => self.seats.push(candidate),
        }
    }

    /// Its process has ended, without a word to the Lease.
    pub fn leave(&mut self, seat: usize, cause: &Cause, world: &mut World) {
        self.disturb(seat, cause, world);
        if let Some(candidate) = self.seats.get_mut(seat) {
            candidate.role = Role::Absent;
        }
    }

    pub fn set_link(&mut self, seat: usize, link: Link, cause: &Cause, world: &mut World) {
        if self.seats.get(seat).is_some_and(|candidate| candidate.link != link) {
            self.disturb(seat, cause, world);
            self.seats[seat].set_link(link, world);
        }
    }

    /// Call it after any write to a Lease.
    pub fn notice_writes(&mut self, world: &mut World) {
        let is_own = |entry: &Cause| self.seats.iter().any(|it| it.made(entry));
        let story = world.journal.story(&self.lease);
        let latest = story.and_then(|it| it.entries.last().or(it.birth.as_ref()));
        if let Some(write) = latest.filter(|it| it.at == world.now && !is_own(it)) {
            self.doubt = Some(write.clone());
        }
        let stored = world.server.store().get(&self.lease).map(|lease| lease.resource_version());
        if self.rest.as_ref().is_some_and(|rest| stored != Some(&rest.version)) {
            self.wake(world);
        }
    }

    /// Has the next renewal be a real write, for a watch to show.
    pub fn show_next_renewal(&mut self, now: Time) {
        if let Some(rest) = &mut self.rest {
            rest.shown_at.get_or_insert(last_renewal(rest.since, now) + RETRY_PERIOD);
        }
    }

    pub fn shown_renewal_at(&self) -> Option<Time> {
        self.rest.as_ref()?.shown_at
    }

    pub fn next_attempt_at(&self) -> Option<Time> {
        self.next_attempt().map(|(at, _)| at)
    }

    /// Makes the next attempt, if it is due.
    pub fn attempt(&mut self, world: &mut World) -> Option<Attempt> {
        if self.shown_renewal_at().is_some_and(|at| at <= world.now) {
            self.wake(world);
            self.begin_rest(world);
        }
        let (_, seat) = self.next_attempt().filter(|(at, _)| *at <= world.now)?;
        let mut log = Vec::new();
        let turn = self.seats[seat].attempt(&self.lease, self.doubt.as_ref(), &mut log, world);
        if self.seats[seat].renewed() == Some(world.now) && self.leaders().count() == 1 {
            self.begin_rest(world);
        }
        Some(Attempt { seat, log, turn })
    }

    fn begin_rest(&mut self, world: &mut World) {
        if let Some(lease) = world.server.store().get(&self.lease) {
            let version = lease.resource_version().into();
            self.rest = Some(Rest { since: world.now, version, shown_at: None });
            world.heartbeats.set_routine(&self.lease, Some(world.now));
        }
    }

    fn next_attempt(&self) -> Option<(Time, usize)> {
        let is_routine = |it: &Candidate| self.rest.is_some() && it.link == Link::Up;
        let seats = self.seats.iter().enumerate().filter(|(_, it)| !is_routine(it));
        seats.filter_map(|(seat, candidate)| Some((candidate.next_attempt_at()?, seat))).min()
    }

    fn disturb(&mut self, seat: usize, cause: &Cause, world: &mut World) {
        self.wake(world);
        if self.leads(seat) || self.leader().is_none() {
            self.doubt = Some(cause.clone());
        }
    }

    /// Brings the Lease and the candidates to where routine would have left them by now.
    fn wake(&mut self, world: &mut World) {
        let (Some(leader), Some(Rest { since, .. })) = (self.leader(), self.rest.take()) else {
            return;
        };
        world.heartbeats.set_routine(&self.lease, None);
        let record = self.seats[leader].record().clone();
        for candidate in self.seats.iter_mut().filter(|it| it.link == Link::Up) {
            candidate.skip_routine(&record, since, world);
        }
        // Somebody else's write may have come first, and left the time as it was stored.
        let stored = world.server.store().get(&self.lease);
        if let Some(lease) = stored.filter(|it| it["spec"]["renewTime"] == record["renewTime"]) {
            let mut lease = lease.to_value();
            lease["spec"]["renewTime"] = precisely(last_renewal(since, world.now));
            let Candidate { actor, joined, .. } = &self.seats[leader];
            world.request(actor, joined, None, Request::Update(lease), WriteOptions::default());
        }
    }
}

/// Looking.
impl Election {
    /// Whether it believes that it leads. For a few seconds, two may.
    pub fn leads(&self, seat: usize) -> bool {
        self.leaders().any(|leader| leader == seat)
    }

    /// Of those that believe so, the one that renewed last.
    pub fn leader(&self) -> Option<usize> {
        self.leaders().max_by_key(|seat| self.seats[*seat].renewed())
    }

    pub fn doubt(&self) -> Option<&Cause> {
        self.doubt.as_ref()
    }

    pub fn link(&self, seat: usize) -> Link {
        self.seats.get(seat).map_or(Link::Up, |candidate| candidate.link)
    }

    /// When a leader whose renewals fail will give up.
    pub fn gives_up_at(&self, seat: usize) -> Option<Time> {
        let candidate = self.seats.get(seat)?;
        candidate.deadline().filter(|_| candidate.is_failing())
    }

    /// When the Lease runs out by a standby's own clock, unless it then finds it changed.
    pub fn runs_out_for(&self, seat: usize) -> Option<Time> {
        let standby = self.seats.get(seat).filter(|it| it.role == Role::Standby)?;
        self.rest.is_none().then(|| standby.expiry())
    }

    fn leaders(&self) -> impl Iterator<Item = usize> {
        (0..self.seats.len()).filter(|seat| self.seats[*seat].renewed().is_some())
    }
}

/// The latest of the routine renewals that began at `since`.
pub fn last_renewal(since: Time, now: Time) -> Time {
    last_tick(since, RETRY_PERIOD, now)
}
