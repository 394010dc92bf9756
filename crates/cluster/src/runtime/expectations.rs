//! Expectations: the creations and deletions that a controller has requested but not yet observed.
//!
//! A controller's cache lags behind its own writes. Without expectations it would count too few
//! pods, and create the same ones again. Models `UIDTrackingControllerExpectations` in
//! pkg/controller.

use std::fmt;
use std::time::Duration;

use setpoint_api::{Key, OrdMap, Text, Time};

use crate::words::counted;

/// Expectations expire, because a watch event can be lost.
const TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Default)]
pub struct Expectations(OrdMap<Key, PendingExpectations>);

#[derive(Clone)]
pub struct PendingExpectations {
    pub creations: u32,
    /// Deletions are tracked by name, because each is observed twice: when it begins and when the
    /// object is removed.
    pub deletions: OrdMap<Text, ()>,
    pub since: Time,
}

impl Expectations {
    /// Returns the expectations of `owner` that are neither satisfied nor expired.
    pub fn outstanding(&self, owner: &Key, now: Time) -> Option<&PendingExpectations> {
        self.0.get(owner).filter(|expected| now - expected.since <= TIMEOUT)
    }

    pub fn all_outstanding(&self, now: Time) -> impl Iterator<Item = (&Key, &PendingExpectations)> {
        self.0.keys().filter_map(move |owner| Some((owner, self.outstanding(owner, now)?)))
    }

    /// Lists the expectations that expired without being satisfied.
    pub fn all_expired(&self, now: Time) -> impl Iterator<Item = (&Key, &PendingExpectations)> {
        self.0.iter().filter(move |(owner, _)| self.outstanding(owner, now).is_none())
    }

    pub fn expect_creations(&mut self, owner: &Key, creations: u32, now: Time) {
        self.expect(owner, now, |expected| expected.creations = creations);
    }

    pub fn expect_deletions(&mut self, owner: &Key, names: impl Iterator<Item = Text>, now: Time) {
        let deletions = names.map(|name| (name, ())).collect();
        self.expect(owner, now, |expected| expected.deletions = deletions);
    }

    /// Lowers the expected creations by `count`, because they were observed or have failed.
    pub fn creations_observed(&mut self, owner: &Key, count: u32) {
        self.update(owner, |expected| {
            expected.creations = expected.creations.saturating_sub(count)
        });
    }

    pub fn deletion_observed(&mut self, owner: &Key, name: &str) {
        self.update(owner, |expected| {
            expected.deletions.remove(name);
        });
    }

    pub fn forget(&mut self, owner: &Key) {
        self.0.remove(owner);
    }

    /// One reconcile may both create and delete, so setting one expectation keeps the other.
    fn expect(&mut self, owner: &Key, now: Time, update: impl FnOnce(&mut PendingExpectations)) {
        let empty = PendingExpectations { creations: 0, deletions: OrdMap::new(), since: now };
        let current = self.outstanding(owner, now).cloned().unwrap_or(empty);
        self.0.insert(owner.clone(), PendingExpectations { since: now, ..current });
        self.update(owner, update);
    }

    fn update(&mut self, owner: &Key, update: impl FnOnce(&mut PendingExpectations)) {
        let Some(expected) = self.0.get_mut(owner) else { return };
        update(expected);
        if expected.creations == 0 && expected.deletions.is_empty() {
            self.forget(owner);
        }
    }
}

/// `2 new pods`, `1 deletion`.
impl fmt::Display for PendingExpectations {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&match self.creations {
            0 => counted(self.deletions.len(), "deletion"),
            creations => counted(creations, "new pod"),
        })
    }
}
