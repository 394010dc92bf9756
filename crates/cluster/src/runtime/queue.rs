//! The work queue. It holds keys, not events, so any number of changes cost one reconcile.
//!
//! Models client-go's rate-limiting queue.

use std::collections::VecDeque;
use std::time::Duration;

use setpoint_api::{Key, Time};

use super::rate_limit::RateLimit;
use super::timetable::Timetable;
use crate::OrdMap;
use crate::journal::{Cause, Trigger};

const MAX_RETRY_DELAY: Duration = Duration::from_secs(1000);
const TRIGGERS_KEPT: usize = 3;

/// Why a key is in the queue.
#[derive(Clone)]
pub struct Ticket {
    pub cause: Cause,
    pub triggers: Vec<Trigger>,
    pub wake_count: u32,
}

impl Ticket {
    pub fn new(cause: &Cause, trigger: Trigger) -> Ticket {
        Ticket { cause: cause.clone(), triggers: vec![trigger], wake_count: 1 }
    }

    /// Of several causes, the latest command is the likeliest reason for what follows.
    pub fn credit(&mut self, cause: &Cause) {
        if cause.has_newer_root_than(&self.cause) {
            self.cause = cause.clone();
        }
    }

    fn merge(&mut self, other: Ticket) {
        self.credit(&other.cause);
        self.wake_count = self.wake_count.saturating_add(other.wake_count);
        self.triggers.extend(other.triggers.into_iter().take(TRIGGERS_KEPT - self.triggers.len()));
    }
}

#[derive(Clone)]
pub struct WorkQueue {
    /// The keys that a worker may take: those dirty and not being processed.
    order: VecDeque<Key>,
    dirty: OrdMap<Key, Ticket>,
    processing: Vec<Key>,
    delayed: Timetable<Key, Ticket>,
    failures: OrdMap<Key, u32>,
    retries: RateLimit,
}

impl WorkQueue {
    pub fn add(&mut self, key: Key, ticket: Ticket) {
        if let Some(earlier) = self.dirty.get_mut(&key) {
            return earlier.merge(ticket);
        }
        if !self.processing.contains(&key) {
            self.order.push_back(key.clone());
        }
        self.dirty.insert_mut(key, ticket);
    }

    /// Of two delayed adds, the earlier stands.
    pub fn add_at(&mut self, key: Key, at: Time, ticket: Ticket) {
        if self.delayed.time_of(&key).is_none_or(|earlier| at < earlier) {
            self.delayed.set(key, at, ticket);
        }
    }

    pub fn add_after_failure(
        &mut self,
        key: Key,
        now: Time,
        first_delay: Duration,
        ticket: Ticket,
    ) {
        let failures = self.failures.get(&key).copied().unwrap_or(0);
        self.failures.insert_mut(key.clone(), failures + 1);
        let back_off =
            first_delay.saturating_mul(2_u32.saturating_pow(failures)).min(MAX_RETRY_DELAY);
        let at = (now + back_off).max(self.retries.reserve(now));
        self.add_at(key, at, ticket);
    }

    pub fn forget_failures(&mut self, key: &Key) {
        self.failures.remove_mut(key);
    }

    pub fn has_work(&self) -> bool {
        !self.order.is_empty()
    }

    pub fn take(&mut self) -> Option<(Key, Ticket)> {
        let key = self.order.pop_front()?;
        let ticket = self.dirty.get(&key)?.clone();
        self.dirty.remove_mut(&key);
        self.processing.push(key.clone());
        Some((key, ticket))
    }

    pub fn done(&mut self, key: &Key) {
        self.processing.retain(|other| other != key);
        if self.dirty.contains_key(key) {
            self.order.push_back(key.clone());
        }
    }

    pub fn next_delayed_at(&self) -> Option<Time> {
        self.delayed.next_at()
    }

    pub fn release_next_delayed(&mut self) {
        if let Some((key, ticket)) = self.delayed.pop() {
            self.add(key, ticket);
        }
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
        queue.add(key(), ticket());
        queue.take().unwrap();
        for _ in 0..5 {
            queue.add(key(), ticket());
        }
        assert!(!queue.has_work(), "one key is never worked on twice at once");
        queue.done(&key());
        assert_eq!(queue.take().unwrap().1.wake_count, 5);
        queue.done(&key());
        assert!(!queue.has_work());
    }

    #[test]
    fn each_failure_doubles_the_delay_up_to_a_cap() {
        let mut queue = WorkQueue::default();
        let mut fail = || {
            queue.add_after_failure(key(), Time::ZERO, Duration::from_millis(5), ticket());
            let at = queue.next_delayed_at().unwrap();
            queue.release_next_delayed();
            at.millis()
        };
        let delays: Vec<i64> = (0..40).map(|_| fail()).collect();
        assert_eq!(delays[..4], [5, 10, 20, 40]);
        assert_eq!(delays[39], 1_000_000);
    }
}
