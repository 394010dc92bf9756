//! One candidate in a leader election. Models client-go's `tryAcquireOrRenew`, and the acquire and
//! renew loops around it.

use std::time::Duration;

use setpoint_api::kinds::LEASE;
use setpoint_api::{Key, Object, Request, SERVER_ADDRESS, Text, Time, Value, map};

use super::{
    Connectivity, LEASE_DURATION, LeadershipChange, RENEW_DEADLINE, RETRY_PERIOD, klog,
    last_renewal,
};
use crate::event_recorder::Event;
use crate::heartbeats::micro_time;
use crate::journal::{Actor, EntryKind, EntryRef};
use crate::words::{format_exact_duration, named};
use crate::world::World;

/// A standby waits up to this much longer than the retry period.
const JITTER_MS: u64 = 2400;
/// A standby that cannot reach the server is no longer simulated after this many failed attempts in
/// a row.
const MAX_SIMULATED_FAILURES: u32 = 8;

#[derive(Clone)]
pub struct Candidate {
    identity: Text,
    pub actor: Actor,
    pub joined: EntryRef,
    pub role: CandidateRole,
    pub connectivity: Connectivity,
    next_attempt: Time,
    /// The Lease's spec as this candidate last observed it. `observed_at` is when it first saw that
    /// value.
    observed_record: Value,
    observed_at: Time,
    failed_attempts: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CandidateRole {
    Absent,
    Standby,
    Leader { renewed: Time },
}

impl Candidate {
    pub fn new(identity: &str, actor: Actor, joined: &EntryRef, now: Time) -> Candidate {
        Candidate {
            identity: identity.into(),
            actor,
            joined: joined.clone(),
            role: CandidateRole::Standby,
            connectivity: Connectivity::Up,
            next_attempt: now,
            observed_record: Value::Null,
            observed_at: now,
            failed_attempts: 0,
        }
    }

    pub fn observed_record(&self) -> &Value {
        &self.observed_record
    }

    pub fn is_author_of(&self, entry: &EntryRef) -> bool {
        entry.actor.name() == self.actor.name()
    }

    pub fn renewed(&self) -> Option<Time> {
        match self.role {
            CandidateRole::Leader { renewed } => Some(renewed),
            _ => None,
        }
    }

    /// When a leader gives up. The renew deadline runs from the first missed renewal.
    pub fn deadline(&self) -> Option<Time> {
        Some(self.renewed()? + RETRY_PERIOD + RENEW_DEADLINE)
    }

    pub fn is_failing(&self) -> bool {
        self.failed_attempts > 0 || self.connectivity != Connectivity::Up
    }

    pub fn expiry(&self) -> Time {
        let seconds = self.observed_record["leaseDurationSeconds"].int().try_into().unwrap_or(0);
        self.observed_at + Duration::from_secs(seconds)
    }

    pub fn next_attempt_at(&self) -> Option<Time> {
        let is_suspended =
            self.connectivity != Connectivity::Up && self.failed_attempts >= MAX_SIMULATED_FAILURES;
        match self.role {
            CandidateRole::Absent => None,
            CandidateRole::Standby if is_suspended => None,
            _ => Some(self.next_attempt),
        }
    }

    pub fn set_connectivity(&mut self, connectivity: Connectivity, world: &World) {
        self.connectivity = connectivity;
        if self.next_attempt < world.now {
            self.next_attempt = self.polls_around_now(world).1;
        }
    }

    /// Catches up on the renewals or polls that were not simulated during the steady state that
    /// began at `since`.
    pub fn catch_up(&mut self, record: &Value, since: Time, world: &World) {
        let at = match self.role {
            CandidateRole::Leader { .. } => {
                let renewed = last_renewal(since, world.now);
                self.role = CandidateRole::Leader { renewed };
                self.next_attempt = renewed + RETRY_PERIOD;
                renewed
            }
            CandidateRole::Standby if self.next_attempt <= world.now => {
                let (last, next) = self.polls_around_now(world);
                self.next_attempt = next;
                self.failed_attempts = 0;
                last
            }
            _ => return,
        };
        self.observe(&record.clone().with("renewTime", micro_time(last_renewal(since, at))), at);
    }

    pub fn attempt(
        &mut self,
        lease: &Key,
        disruption: Option<&EntryRef>,
        log: &mut Vec<String>,
        world: &mut World,
    ) -> Option<LeadershipChange> {
        let now = world.now;
        let was_leader = self.renewed().is_some();
        let disruption = disruption.filter(|disruption| !self.joined.is_likelier_than(disruption));
        let cause = disruption.unwrap_or(&self.joined).clone();
        let lock = format!("{}/{}", lease.namespace, lease.name);
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            self.role = CandidateRole::Absent;
            let text = format!("failed to renew lease {lock}: context deadline exceeded");
            log.push(klog('I', now, "leaderelection.go:297", &text));
            let name = named(lease);
            let deadline = format_exact_duration(RENEW_DEADLINE);
            let text = format!("could not renew {name} for {deadline}, and gave up leading");
            let kind = EntryKind::Note { subject: Some(lease.clone()), text: text.into() };
            return Some(LeadershipChange::Lost(world.record(&self.actor, Some(&cause), kind)));
        }
        let Some(stored) = self.try_acquire_or_renew(lease, &cause, log, world) else {
            self.failed_attempts = self.failed_attempts.saturating_add(1);
            self.next_attempt =
                now + if was_leader { RETRY_PERIOD } else { self.retry_interval(world) };
            return None;
        };
        self.observe(&stored["spec"], now);
        self.role = CandidateRole::Leader { renewed: now };
        self.failed_attempts = 0;
        self.next_attempt = now + RETRY_PERIOD;
        if was_leader {
            return None;
        }
        let text = format!("successfully acquired lease {lock}");
        log.push(klog('I', now, "leaderelection.go:271", &text));
        let message = format!("{} became leader", self.identity);
        let event = Event::normal(&stored, "LeaderElection", message);
        world.emit(&self.actor, &lease.name, event);
        let write = world.journal.recent().find(|entry| entry.subject() == Some(lease));
        Some(LeadershipChange::Won(write.cloned().unwrap_or(cause)))
    }

    /// Returns the Lease if this candidate now holds it.
    fn try_acquire_or_renew(
        &mut self,
        lease: &Key,
        cause: &EntryRef,
        log: &mut Vec<String>,
        world: &mut World,
    ) -> Option<Object> {
        let now = world.now;
        if self.connectivity != Connectivity::Up {
            self.log_errors(lease, None, now, log);
            return None;
        }
        let stored = world.get(&self.actor, cause, lease);
        self.log_errors(lease, stored.as_ref(), now, log);
        if let Some(stored) = &stored {
            self.observe(&stored["spec"], now);
        }
        let is_mine = self.is_holder();
        let is_free = self.observed_record["holderIdentity"].str().is_empty();
        let because = match &stored {
            None => Some("there was none".into()),
            Some(_) if is_mine => None,
            Some(_) if is_free => Some("nobody held it".into()),
            Some(_) if now < self.expiry() => return None,
            Some(_) => Some(format!(
                "it had seen no renewal for {}",
                format_exact_duration(now - self.observed_at)
            )),
        };
        let transitions = self.observed_record["leaseTransitions"].int();
        let (acquired, transitions) = match &stored {
            _ if is_mine => (self.observed_record["acquireTime"].clone(), transitions),
            Some(_) => (micro_time(now), (transitions + 1).min(i32::MAX.into())),
            None => (micro_time(now), 0),
        };
        let spec = map! {
            "holderIdentity" => &self.identity,
            "leaseDurationSeconds" => LEASE_DURATION.as_secs().cast_signed(),
            "leaseTransitions" => transitions,
            "acquireTime" => acquired,
            "renewTime" => micro_time(now),
        };
        let request = match stored {
            Some(stored) => Request::update(stored.to_value().with("spec", spec)),
            None => Request::create(map! {
                "apiVersion" => "coordination.k8s.io/v1",
                "kind" => LEASE,
                "metadata" => map! { "namespace" => &lease.namespace, "name" => &lease.name },
                "spec" => spec,
            }),
        };
        let because = because.map(Text::from);

        world.request(&self.actor, cause, because, request).into_reply().ok()
    }

    /// Logs the errors that client-go would log. The holder first tries to update the Lease without
    /// reading it.
    fn log_errors(&self, lease: &Key, stored: Option<&Object>, now: Time, log: &mut Vec<String>) {
        let Key { namespace, name, .. } = lease;
        let unreachable = |verb: &str| {
            (self.connectivity != Connectivity::Up).then(|| {
                format!(
                    "{verb} \"https://{SERVER_ADDRESS}/apis/coordination.k8s.io/v1/namespaces/\
                     {namespace}/leases/{name}?timeout=5s\": {}",
                    self.connectivity.error()
                )
            })
        };
        let conflict = match stored {
            Some(stored) if stored["spec"] == self.observed_record => None,
            Some(_) => Some(
                "the object has been modified; please apply your changes to the latest version \
                 and try again",
            ),
            None => Some("StorageError: invalid object, Code: 4"),
        };
        let conflict = conflict.map(|why| {
            format!("Operation cannot be fulfilled on leases.coordination.k8s.io {name:?}: {why}")
        });
        if let Some(error) = unreachable("Put").or(conflict).filter(|_| self.is_holder()) {
            let text =
                format!("Failed to update lock optimistically: {error}, falling back to slow path");
            log.push(klog('E', now, "leaderelection.go:441", &text));
        }
        if let Some(error) = unreachable("Get") {
            let text = format!("error retrieving resource lock {namespace}/{name}: {error}");
            log.push(klog('E', now, "leaderelection.go:448", &text));
        }
    }

    fn is_holder(&self) -> bool {
        self.observed_record["holderIdentity"] == self.identity.as_str()
    }

    fn observe(&mut self, record: &Value, at: Time) {
        if *record != self.observed_record {
            self.observed_record = record.clone();
            self.observed_at = at;
        }
    }

    /// The times of a standby's previous and next polls, when its polls have not been simulated.
    fn polls_around_now(&self, world: &World) -> (Time, Time) {
        let interval = self.retry_interval(world);
        let elapsed = self.random_below("phase", interval.as_millis() as u64, world);
        let last = Time::from_millis(world.now.millis() - elapsed.cast_signed());
        let last = last.max(self.next_attempt);
        (last, last + interval)
    }

    fn retry_interval(&self, world: &World) -> Duration {
        RETRY_PERIOD + Duration::from_millis(self.random_below("jitter", JITTER_MS, world))
    }

    fn random_below(&self, purpose: &str, bound: u64, world: &World) -> u64 {
        let rng = world.rng.word(purpose).word(&self.identity);
        rng.number(world.now.millis().unsigned_abs()).below(bound)
    }
}
