//! Deletes Events: an hour after their last write, or with their namespace.

use setpoint_api::kinds::{EVENT, EVENT_TTL};
use setpoint_api::store::Change;
use setpoint_api::{Object, Series, Time, WeakObject};

use super::ApiServer;

#[derive(Clone, Default)]
pub(super) struct EventExpiries {
    /// One entry for each write to an Event, oldest first.
    pending: Series<EventExpiry>,
    /// How many Events have expired.
    expired: u64,
}

#[derive(Clone)]
struct EventExpiry {
    at: Time,
    /// The version that was written. The Event stays if it has been written again since.
    event: WeakObject,
}

impl EventExpiries {
    pub fn schedule(&mut self, event: &Object, now: Time) {
        self.pending.push(EventExpiry { at: now + EVENT_TTL, event: event.downgrade() });
    }
}

impl ApiServer {
    /// Deletes the Events whose time is up, as etcd does when their leases end.
    pub fn expire_events(&mut self, now: Time) {
        while self.next_event_expiry().is_some_and(|at| at <= now)
            && let Some(expiry) = self.event_expiries.pending.pop_first()
        {
            let is_latest = |event: &Object| self.store().get(event.key()) == Some(event);
            if let Some(event) = expiry.event.upgrade().filter(is_latest) {
                self.etcd.commit(Change::Deleted(event));
                self.event_expiries.expired += 1;
            }
        }
    }

    /// The earliest time at which an Event may expire.
    pub fn next_event_expiry(&self) -> Option<Time> {
        self.event_expiries.pending.first().map(|expiry| expiry.at)
    }

    /// How many writes there have been, apart from expiries. Those happen as the clock moves, so a
    /// count of them at any step would depend on how time was sliced.
    pub fn write_count(&self) -> u64 {
        self.revision().unsigned_abs() - self.event_expiries.expired
    }

    /// No controller sees Events here, so the server deletes them with their namespace.
    pub(super) fn delete_events_in(&mut self, namespace: &str) {
        for event in Vec::from_iter(self.store().in_namespace(EVENT, namespace).cloned()) {
            self.etcd.commit(Change::Deleted(event));
        }
    }
}
