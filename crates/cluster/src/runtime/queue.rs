//! The work queue. It holds keys, not events, so any number of changes cost one reconcile.
//!
//! Models client-go's rate-limiting queue.

use std::collections::VecDeque;
use std::time::Duration;

use setpoint_api::{Key, OrdMap, Time};

use super::QueueMetrics;
use super::rate_limit::RateLimit;
use super::timetable::Timetable;
use crate::faults::ActiveFault;
use crate::journal::{Cause, Trigger};

const TRIGGERS_KEPT: usize = 3;

/// How a controller tries again after a failure. The delay doubles each time.
#[derive(Clone, Copy)]
pub struct Retries {
    pub first_delay: Duration,
    pub max_delay: Duration,
    /// After this many, the key is dropped until the next watch event.
    pub limit: u32,
}

impl Retries {
    pub const USUAL: Retries = Retries {
        first_delay: Duration::from_millis(5),
        max_delay: Duration::from_secs(1000),
        limit: u32::MAX,
    };
    pub const LIMITED: Retries = Retries { limit: 15, ..Retries::USUAL };
    pub const STEADY: Retries = Retries {
        first_delay: Duration::from_secs(1),
        max_delay: Duration::from_secs(10),
        limit: u32::MAX,
    };
}

/// One key in the queue, for looking at.
pub struct QueuedKey<'a> {
    pub key: &'a Key,
    pub place: Place,
    /// How many adds were merged into this one.
    pub wake_count: u32,
    /// The first few of those.
    pub triggers: &'a [Trigger],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// For a free worker.
    Waiting,
    /// For the reconcile of the same key that is running now.
    BehindItself,
    BackingOff {
        until: Time,
        failures: u32,
    },
    Scheduled {
        at: Time,
    },
}

/// Why a key is in the queue.
#[derive(Clone)]
pub struct Ticket {
    pub cause: Cause,
    pub triggers: Vec<Trigger>,
    pub wake_count: u32,
    pub delayed_by: Vec<ActiveFault>,
}

impl Ticket {
    pub fn new(cause: &Cause, trigger: Trigger) -> Ticket {
        Ticket {
            cause: cause.clone(),
            triggers: vec![trigger],
            wake_count: 1,
            delayed_by: Vec::new(),
        }
    }

    /// Keeps the likelier cause.
    pub fn credit(&mut self, cause: &Cause) {
        if cause.is_likelier_than(&self.cause) {
            self.cause = cause.clone();
        }
    }

    pub fn blame(&mut self, active: &ActiveFault) {
        self.delayed_by.retain(|earlier| !earlier.fault.is_same_sort(&active.fault));
        self.delayed_by.push(active.clone());
    }

    fn merge(&mut self, other: Ticket) {
        other.delayed_by.iter().for_each(|active| self.blame(active));
        self.credit(&other.cause);
        self.wake_count = self.wake_count.saturating_add(other.wake_count);
        self.triggers.extend(other.triggers.into_iter().take(TRIGGERS_KEPT - self.triggers.len()));
    }
}

#[derive(Clone)]
pub struct WorkQueue {
    /// The keys that a worker may take: those dirty and not being processed.
    order: VecDeque<Key>,
    /// Each with the time that it became so.
    dirty: OrdMap<Key, (Time, Ticket)>,
    processing: Vec<Key>,
    delayed: Timetable<Key, Ticket>,
    failures: OrdMap<Key, u32>,
    retries: RateLimit,
    pub metrics: QueueMetrics,
}

impl WorkQueue {
    pub fn add(&mut self, key: Key, ticket: Ticket, now: Time) {
        if let Some((_, earlier)) = self.dirty.get_mut(&key) {
            return earlier.merge(ticket);
        }
        if !self.processing.contains(&key) {
            self.order.push_back(key.clone());
        }
        self.dirty.insert(key, (now, ticket));
        self.metrics.count_add(now);
    }

    /// Of two delayed adds, the earlier stands.
    pub fn add_at(&mut self, key: Key, at: Time, ticket: Ticket, now: Time) {
        self.metrics.count_retry(now);
        if self.delayed.time_of(&key).is_none_or(|earlier| at < earlier) {
            self.delayed.set(key, at, ticket);
        }
    }

    /// The key's delayed add, whoever asked for it, may now be put down to this cause.
    pub fn credit_delayed(&mut self, key: &Key, cause: &Cause) {
        if let Some((at, mut ticket)) =
            self.delayed.time_of(key).zip(self.delayed.get(key).cloned())
        {
            ticket.credit(cause);
            self.delayed.set(key.clone(), at, ticket);
        }
    }

    /// False if the key has run out of retries, and was dropped.
    pub fn add_after_failure(
        &mut self,
        key: &Key,
        now: Time,
        retries: Retries,
        ticket: Ticket,
    ) -> bool {
        let failures = self.failures_of(key);
        if failures >= retries.limit {
            self.forget_failures(key);
            return false;
        }
        self.failures.insert(key.clone(), failures + 1);
        let back_off = retries.first_delay.saturating_mul(2_u32.saturating_pow(failures));
        let at = (now + back_off.min(retries.max_delay)).max(self.retries.reserve(now));
        self.add_at(key.clone(), at, ticket, now);
        true
    }

    /// Notes on every waiting key what has kept it waiting.
    pub fn blame(&mut self, active: &ActiveFault) {
        for key in &self.order {
            if let Some((_, ticket)) = self.dirty.get_mut(key) {
                ticket.blame(active);
            }
        }
    }

    pub fn forget_failures(&mut self, key: &Key) {
        self.failures.remove(key);
    }

    pub fn has_work(&self) -> bool {
        !self.order.is_empty()
    }

    /// The key that a worker would take next.
    pub fn next_key(&self) -> Option<&Key> {
        self.order.front()
    }

    pub fn take(&mut self, now: Time) -> Option<(Key, Ticket)> {
        let key = self.order.pop_front()?;
        let (added, mut ticket) = self.dirty.get(&key)?.clone();
        self.metrics.count_take(added, now);
        // Whatever wakes a key that is backing off, its reconcile does the work that had failed.
        if let Some(retry) = self.delayed.get(&key).filter(|_| self.failures_of(&key) > 0) {
            ticket.credit(&retry.cause);
            retry.delayed_by.iter().for_each(|active| ticket.blame(active));
        }
        self.dirty.remove(&key);
        self.processing.push(key.clone());
        Some((key, ticket))
    }

    pub fn done(&mut self, key: &Key, taken: Time, now: Time) {
        self.metrics.count_work(taken, now);
        self.processing.retain(|other| other != key);
        if self.dirty.contains_key(key) {
            self.order.push_back(key.clone());
        }
    }

    pub fn next_delayed_at(&self) -> Option<Time> {
        self.delayed.next_at()
    }

    pub fn release_next_delayed(&mut self, now: Time) {
        if let Some((key, ticket)) = self.delayed.pop() {
            self.add(key, ticket, now);
        }
    }

    /// In the order that workers will come to them.
    pub fn contents(&self) -> impl Iterator<Item = QueuedKey<'_>> {
        let waiting = self.order.iter().map(|key| (key, Place::Waiting));
        let behind = self.processing.iter().map(|key| (key, Place::BehindItself));
        let dirty = waiting
            .chain(behind)
            .filter_map(|(key, place)| Some((key, place, &self.dirty.get(key)?.1)));
        let delayed = self.delayed.iter().map(|(at, key, ticket)| match self.failures_of(key) {
            0 => (key, Place::Scheduled { at }, ticket),
            failures => (key, Place::BackingOff { until: at, failures }, ticket),
        });
        dirty.chain(delayed).map(|(key, place, ticket)| QueuedKey {
            key,
            place,
            wake_count: ticket.wake_count,
            triggers: &ticket.triggers,
        })
    }

    fn failures_of(&self, key: &Key) -> u32 {
        self.failures.get(key).copied().unwrap_or(0)
    }
}

impl Default for WorkQueue {
    fn default() -> WorkQueue {
        WorkQueue {
            order: VecDeque::new(),
            dirty: OrdMap::new(),
            processing: Vec::new(),
            delayed: Timetable::default(),
            failures: OrdMap::new(),
            retries: RateLimit::new(10, 100),
            metrics: QueueMetrics::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::journal::{Actor, Journal, What};

    fn ticket() -> Ticket {
        let cause = Journal::default().append(Time::ZERO, Actor::Installer, None, What::Startup);
        Ticket::new(&cause, Trigger::Timer)
    }

    fn key() -> Key {
        Key::new("ReplicaSet", "default", "web")
    }

    #[test]
    fn adds_during_a_reconcile_yield_exactly_one_more() {
        let mut queue = WorkQueue::default();
        queue.add(key(), ticket(), Time::ZERO);
        queue.take(Time::ZERO).unwrap();
        for _ in 0..5 {
            queue.add(key(), ticket(), Time::ZERO);
        }
        assert!(!queue.has_work(), "one key is never worked on twice at once");
        queue.done(&key(), Time::ZERO, Time::ZERO);
        assert_eq!(queue.take(Time::ZERO).unwrap().1.wake_count, 5);
        queue.done(&key(), Time::ZERO, Time::ZERO);
        assert!(!queue.has_work());
    }

    #[test]
    fn each_failure_doubles_the_delay_up_to_a_cap() {
        let mut queue = WorkQueue::default();
        let mut fail = || {
            queue.add_after_failure(&key(), Time::ZERO, Retries::USUAL, ticket());
            let at = queue.next_delayed_at().unwrap();
            queue.release_next_delayed(at);
            at.millis()
        };
        let delays: Vec<i64> = (0..40).map(|_| fail()).collect();
        assert_eq!(delays[..4], [5, 10, 20, 40]);
        assert_eq!(delays[39], 1_000_000);
    }
}
