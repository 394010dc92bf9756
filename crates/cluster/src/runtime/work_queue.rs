//! The work queue. It holds keys, not events, so any number of changes cost one reconcile.
//!
//! Models client-go's rate-limiting queue.

use std::collections::VecDeque;

use setpoint_api::{Key, OrdMap, Time};

use super::rate_limiter::RateLimiter;
use super::timer_queue::TimerQueue;
use super::{QueueMetrics, RetryPolicy};
use crate::journal::{ActiveFault, EntryRef, Trigger};

const MAX_TRIGGERS: usize = 3;

/// A read-only view of one key in the queue.
pub struct QueuedKey<'a> {
    pub key: &'a Key,
    pub state: QueueState,
    /// How many adds were merged into this one.
    pub wake_count: u32,
    /// The triggers of the first few adds.
    pub triggers: &'a [Trigger],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueState {
    /// The key is waiting for a free worker.
    Waiting,
    /// The key was added again while it was being reconciled, and waits for that to finish.
    DirtyWhileProcessing,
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
pub struct ReconcileReason {
    pub cause: EntryRef,
    pub triggers: Vec<Trigger>,
    pub wake_count: u32,
    pub delayed_by: Vec<ActiveFault>,
}

impl ReconcileReason {
    pub fn new(cause: &EntryRef, trigger: Trigger) -> ReconcileReason {
        ReconcileReason {
            cause: cause.clone(),
            triggers: vec![trigger],
            wake_count: 1,
            delayed_by: Vec::new(),
        }
    }

    /// Replaces the cause if `cause` explains the reconcile better. Usually the one that stems from
    /// the later command does.
    pub fn offer_cause(&mut self, cause: &EntryRef) {
        if cause.is_likelier_than(&self.cause) {
            self.cause = cause.clone();
        }
    }

    /// Records a fault that delayed the key, replacing any earlier one of the same type.
    pub fn record_delay(&mut self, active: &ActiveFault) {
        self.delayed_by.retain(|earlier| !earlier.fault.is_same_type(&active.fault));
        self.delayed_by.push(active.clone());
    }

    fn merge(&mut self, other: ReconcileReason) {
        other.delayed_by.iter().for_each(|active| self.record_delay(active));
        self.offer_cause(&other.cause);
        self.wake_count = self.wake_count.saturating_add(other.wake_count);
        self.triggers.extend(other.triggers.into_iter().take(MAX_TRIGGERS - self.triggers.len()));
    }
}

#[derive(Clone)]
pub struct WorkQueue {
    /// The keys that a worker may take: those dirty and not being processed.
    order: VecDeque<Key>,
    /// The keys that need a reconcile, each with the time when it was added.
    dirty: OrdMap<Key, (Time, ReconcileReason)>,
    processing: Vec<Key>,
    delayed: TimerQueue<Key, ReconcileReason>,
    failures: OrdMap<Key, u32>,
    rate_limiter: RateLimiter,
    pub metrics: QueueMetrics,
}

impl WorkQueue {
    pub fn add(&mut self, key: Key, reason: ReconcileReason, now: Time) {
        if let Some((_, earlier)) = self.dirty.get_mut(&key) {
            return earlier.merge(reason);
        }
        if !self.processing.contains(&key) {
            self.order.push_back(key.clone());
        }
        self.dirty.insert(key, (now, reason));
        self.metrics.count_add(now);
    }

    /// Adds the key at a later time. If it already has a delayed add, the earlier time wins.
    pub fn add_at(&mut self, key: Key, at: Time, reason: ReconcileReason, now: Time) {
        self.metrics.count_retry(now);
        if self.delayed.time_of(&key).is_none_or(|earlier| at < earlier) {
            self.delayed.set(key, at, reason);
        }
    }

    /// Offers `cause` as the cause of the key's delayed add, if it has one.
    pub fn offer_delayed_cause(&mut self, key: &Key, cause: &EntryRef) {
        if let Some((at, mut reason)) =
            self.delayed.time_of(key).zip(self.delayed.get(key).cloned())
        {
            reason.offer_cause(cause);
            self.delayed.set(key.clone(), at, reason);
        }
    }

    /// Requeues the key with back-off, like client-go's `AddRateLimited`. Returns false if the key
    /// has run out of retries and was dropped.
    pub fn add_rate_limited(
        &mut self,
        key: &Key,
        now: Time,
        policy: RetryPolicy,
        reason: ReconcileReason,
    ) -> bool {
        let failures = self.failures_of(key);
        if failures >= policy.max_retries {
            self.forget_failures(key);
            return false;
        }
        self.failures.insert(key.clone(), failures + 1);
        let backoff = policy.base_delay.saturating_mul(2_u32.saturating_pow(failures));
        let at = (now + backoff.min(policy.max_delay)).max(self.rate_limiter.reserve(now));
        self.add_at(key.clone(), at, reason, now);
        true
    }

    /// Records on every waiting key that this fault delayed it.
    pub fn record_delay(&mut self, active: &ActiveFault) {
        for key in &self.order {
            if let Some((_, reason)) = self.dirty.get_mut(key) {
                reason.record_delay(active);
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

    pub fn take(&mut self, now: Time) -> Option<(Key, ReconcileReason)> {
        let key = self.order.pop_front()?;
        let (added, mut reason) = self.dirty.get(&key)?.clone();
        self.metrics.count_take(added, now);
        // A key that is backing off may be woken early. Its reconcile still does the work that
        // failed, so it inherits the retry's cause and faults.
        if let Some(retry) = self.delayed.get(&key).filter(|_| self.failures_of(&key) > 0) {
            reason.offer_cause(&retry.cause);
            retry.delayed_by.iter().for_each(|active| reason.record_delay(active));
        }
        self.dirty.remove(&key);
        self.processing.push(key.clone());
        Some((key, reason))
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
        if let Some((key, reason)) = self.delayed.pop() {
            self.add(key, reason, now);
        }
    }

    /// Lists the keys in the order that workers will take them.
    pub fn contents(&self) -> impl Iterator<Item = QueuedKey<'_>> {
        let waiting = self.order.iter().map(|key| (key, QueueState::Waiting));
        let requeued = self.processing.iter().map(|key| (key, QueueState::DirtyWhileProcessing));
        let dirty = waiting
            .chain(requeued)
            .filter_map(|(key, state)| Some((key, state, &self.dirty.get(key)?.1)));
        let delayed = self.delayed.iter().map(|(at, key, reason)| match self.failures_of(key) {
            0 => (key, QueueState::Scheduled { at }, reason),
            failures => (key, QueueState::BackingOff { until: at, failures }, reason),
        });
        dirty.chain(delayed).map(|(key, state, reason)| QueuedKey {
            key,
            state,
            wake_count: reason.wake_count,
            triggers: &reason.triggers,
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
            delayed: TimerQueue::default(),
            failures: OrdMap::new(),
            rate_limiter: RateLimiter::new(10, 100),
            metrics: QueueMetrics::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::journal::{Actor, EntryKind, Journal};

    fn reason() -> ReconcileReason {
        let cause =
            Journal::default().append(Time::ZERO, Actor::Installer, None, EntryKind::Startup);
        ReconcileReason::new(&cause, Trigger::Timer)
    }

    fn key() -> Key {
        Key::new("ReplicaSet", "default", "web")
    }

    #[test]
    fn adds_during_a_reconcile_yield_exactly_one_more() {
        let mut queue = WorkQueue::default();
        queue.add(key(), reason(), Time::ZERO);
        queue.take(Time::ZERO).unwrap();
        for _ in 0..5 {
            queue.add(key(), reason(), Time::ZERO);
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
            queue.add_rate_limited(&key(), Time::ZERO, RetryPolicy::DEFAULT, reason());
            let at = queue.next_delayed_at().unwrap();
            queue.release_next_delayed(at);
            at.millis()
        };
        let delays: Vec<i64> = (0..40).map(|_| fail()).collect();
        assert_eq!(delays[..4], [5, 10, 20, 40]);
        assert_eq!(delays[39], 1_000_000);
    }
}
