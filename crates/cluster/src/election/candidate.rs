//! One process in an election. Models `tryAcquireOrRenew`, and the two loops around it.

use std::time::Duration;

use setpoint_api::kinds::LEASE;
use setpoint_api::{Key, Object, Request, SERVER_ADDRESS, Text, Time, Value, WriteOptions, map};

use super::{LEASE_DURATION, Link, RENEW_DEADLINE, RETRY_PERIOD, Turn, klog, last_renewal};
use crate::apiserver::Event;
use crate::heartbeats::precisely;
use crate::journal::{Actor, Cause, What};
use crate::words::{named, span};
use crate::world::World;

/// A standby waits up to this much longer than the retry period.
const JITTER_MS: u64 = 2400;
/// A standby that cannot reach the server is left at rest after this many tries in a row.
const MISSES_PLAYED: u32 = 8;

#[derive(Clone)]
pub struct Candidate {
    identity: Text,
    pub actor: Actor,
    pub joined: Cause,
    pub role: Role,
    pub link: Link,
    next_attempt: Time,
    /// The Lease's spec as it last saw it, and when it first saw it so.
    record: Value,
    seen_at: Time,
    misses: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Absent,
    Standby,
    Leader { renewed: Time },
}

impl Candidate {
    pub fn new(identity: &str, actor: Actor, joined: &Cause, now: Time) -> Candidate {
        Candidate {
            identity: identity.into(),
            actor,
            joined: joined.clone(),
            role: Role::Standby,
            link: Link::Up,
            next_attempt: now,
            record: Value::Null,
            seen_at: now,
            misses: 0,
        }
    }

    pub fn record(&self) -> &Value {
        &self.record
    }

    pub fn made(&self, entry: &Cause) -> bool {
        entry.actor.name() == self.actor.name()
    }

    pub fn renewed(&self) -> Option<Time> {
        match self.role {
            Role::Leader { renewed } => Some(renewed),
            _ => None,
        }
    }

    /// The deadline runs from the first renewal that is missed.
    pub fn deadline(&self) -> Option<Time> {
        Some(self.renewed()? + RETRY_PERIOD + RENEW_DEADLINE)
    }

    pub fn is_failing(&self) -> bool {
        self.misses > 0 || self.link != Link::Up
    }

    pub fn expiry(&self) -> Time {
        let seconds = self.record["leaseDurationSeconds"].int().try_into().unwrap_or(0);
        self.seen_at + Duration::from_secs(seconds)
    }

    pub fn next_attempt_at(&self) -> Option<Time> {
        let is_hopeless = self.link != Link::Up && self.misses >= MISSES_PLAYED;
        match self.role {
            Role::Absent => None,
            Role::Standby if is_hopeless => None,
            _ => Some(self.next_attempt),
        }
    }

    pub fn set_link(&mut self, link: Link, world: &World) {
        self.link = link;
        if self.next_attempt < world.now {
            self.next_attempt = self.polls_around_now(world).1;
        }
    }

    /// Passes over the renewals or the polls that a rest which began at `since` has left out.
    pub fn skip_routine(&mut self, record: &Value, since: Time, world: &World) {
        let at = match self.role {
            Role::Leader { .. } => {
                let renewed = last_renewal(since, world.now);
                (self.role, self.next_attempt) = (Role::Leader { renewed }, renewed + RETRY_PERIOD);
                renewed
            }
            Role::Standby if self.next_attempt <= world.now => {
                let (last, next) = self.polls_around_now(world);
                (self.next_attempt, self.misses) = (next, 0);
                last
            }
            _ => return,
        };
        self.see(&record.clone().with("renewTime", precisely(last_renewal(since, at))), at);
    }

    pub fn attempt(
        &mut self,
        lease: &Key,
        doubt: Option<&Cause>,
        log: &mut Vec<String>,
        world: &mut World,
    ) -> Option<Turn> {
        let (now, was_leader) = (world.now, self.renewed().is_some());
        let doubt = doubt.filter(|doubt| !self.joined.is_likelier_than(doubt));
        let cause = doubt.unwrap_or(&self.joined).clone();
        let lock = format!("{}/{}", lease.namespace, lease.name);
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            self.role = Role::Absent;
            let text = format!("failed to renew lease {lock}: context deadline exceeded");
            log.push(klog('I', now, "leaderelection.go:297", &text));
            let (name, deadline) = (named(lease), span(RENEW_DEADLINE));
            let text = format!("could not renew {name} for {deadline}, and gave up leading");
            let what = What::Happening { subject: Some(lease.clone()), text: text.into() };
            return Some(Turn::Lost(world.note(&self.actor, Some(&cause), what)));
        }
        let Some(stored) = self.take_or_renew(lease, &cause, log, world) else {
            self.misses = self.misses.saturating_add(1);
            self.next_attempt = now + if was_leader { RETRY_PERIOD } else { self.pause(world) };
            return None;
        };
        self.see(&stored["spec"], now);
        (self.role, self.misses) = (Role::Leader { renewed: now }, 0);
        self.next_attempt = now + RETRY_PERIOD;
        if was_leader {
            return None;
        }
        let text = format!("successfully acquired lease {lock}");
        log.push(klog('I', now, "leaderelection.go:271", &text));
        let news = format!("{} became leader", self.identity);
        let event = Event::normal(&stored, "LeaderElection", news);
        world.server.record_event(event, &lease.name, now);
        let write = world.journal.recent().find(|entry| entry.subject() == Some(lease));
        Some(Turn::Won(write.cloned().unwrap_or(cause)))
    }

    /// The Lease, if it is now this candidate's.
    fn take_or_renew(
        &mut self,
        lease: &Key,
        cause: &Cause,
        log: &mut Vec<String>,
        world: &mut World,
    ) -> Option<Object> {
        let (now, stored) = (world.now, world.server.store().get(lease).cloned());
        self.complain(lease, stored.as_ref(), now, log);
        if self.link != Link::Up {
            return None;
        }
        if let Some(stored) = &stored {
            self.see(&stored["spec"], now);
        }
        let (is_mine, is_free) = (self.is_holder(), self.record["holderIdentity"].str().is_empty());
        let because = match &stored {
            None => Some("there was none".into()),
            Some(_) if is_mine => None,
            Some(_) if is_free => Some("nobody held it".into()),
            Some(_) if now < self.expiry() => return None,
            Some(_) => Some(format!("it had seen no renewal for {}", span(now - self.seen_at))),
        };
        let transitions = self.record["leaseTransitions"].int();
        let (acquired, transitions) = match &stored {
            _ if is_mine => (self.record["acquireTime"].clone(), transitions),
            Some(_) => (precisely(now), (transitions + 1).min(i32::MAX.into())),
            None => (precisely(now), 0),
        };
        let spec = map! {
            "holderIdentity" => &self.identity,
            "leaseDurationSeconds" => LEASE_DURATION.as_secs().cast_signed(),
            "leaseTransitions" => transitions,
            "acquireTime" => acquired,
            "renewTime" => precisely(now),
        };
        let request = match stored {
            Some(stored) => Request::Update(stored.to_value().with("spec", spec)),
            None => Request::Create(map! {
                "apiVersion" => "coordination.k8s.io/v1",
                "kind" => LEASE,
                "metadata" => map! { "namespace" => &lease.namespace, "name" => &lease.name },
                "spec" => spec,
            }),
        };
        let (because, options) = (because.map(Text::from), WriteOptions::default());
        world.request(&self.actor, cause, because, request, options).reply.ok()
    }

    /// Logs what goes wrong. A holder first tries to write without reading.
    fn complain(&self, lease: &Key, stored: Option<&Object>, now: Time, log: &mut Vec<String>) {
        let Key { namespace, name, .. } = lease;
        let unreachable = |verb: &str| {
            (self.link != Link::Up).then(|| {
                format!(
                    "{verb} \"https://{SERVER_ADDRESS}/apis/coordination.k8s.io/v1/namespaces/\
                     {namespace}/leases/{name}?timeout=5s\": {}",
                    self.link.error()
                )
            })
        };
        let conflict = match stored {
            Some(stored) if stored["spec"] == self.record => None,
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
        self.record["holderIdentity"] == self.identity.as_str()
    }

    fn see(&mut self, record: &Value, at: Time) {
        if *record != self.record {
            (self.record, self.seen_at) = (record.clone(), at);
        }
    }

    /// The last and the next of a standby's polls that were not played one by one.
    fn polls_around_now(&self, world: &World) -> (Time, Time) {
        let pause = self.pause(world);
        let elapsed = self.draw_below("phase", pause.as_millis() as u64, world);
        let last = Time::from_millis(world.now.millis() - elapsed.cast_signed());
        let last = last.max(self.next_attempt);
        (last, last + pause)
    }

    fn pause(&self, world: &World) -> Duration {
        RETRY_PERIOD + Duration::from_millis(self.draw_below("jitter", JITTER_MS, world))
    }

    fn draw_below(&self, purpose: &str, bound: u64, world: &World) -> u64 {
        let draw = world.draw.word(purpose).word(&self.identity);
        draw.number(world.now.millis().unsigned_abs()).below(bound)
    }
}
