//! A controller's notes of what it has asked for and not yet seen.
//!
//! Its cache lags its own writes. Without these notes it would count too few pods, and create
//! the same ones again. Models `UIDTrackingControllerExpectations` in pkg/controller.

use std::fmt;
use std::time::Duration;

use setpoint_api::{Key, OrdMap, Text, Time};

use crate::words::counted;

/// A watch event can be lost, so no note is trusted for ever.
const TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Default)]
pub struct Expectations(OrdMap<Key, Expected>);

#[derive(Clone)]
pub struct Expected {
    pub creations: u32,
    /// By name, since one deletion is seen twice: when it begins and when the object goes.
    pub deletions: OrdMap<Text, ()>,
    pub since: Time,
}

impl Expectations {
    /// What `owner` still waits for.
    pub fn outstanding(&self, owner: &Key, now: Time) -> Option<&Expected> {
        self.0.get(owner).filter(|expected| now - expected.since <= TIMEOUT)
    }

    pub fn all_outstanding(&self, now: Time) -> impl Iterator<Item = (&Key, &Expected)> {
        self.0.keys().filter_map(move |owner| Some((owner, self.outstanding(owner, now)?)))
    }

    /// The notes that have run out without being settled.
    pub fn all_expired(&self, now: Time) -> impl Iterator<Item = (&Key, &Expected)> {
        self.0.iter().filter(move |(owner, _)| self.outstanding(owner, now).is_none())
    }

    pub fn expect_creations(&mut self, owner: &Key, creations: u32, now: Time) {
        self.expect(owner, now, |expected| expected.creations = creations);
    }

    pub fn expect_deletions(&mut self, owner: &Key, names: impl Iterator<Item = Text>, now: Time) {
        let deletions = names.map(|name| (name, ())).collect();
        self.expect(owner, now, |expected| expected.deletions = deletions);
    }

    /// These were seen, or will never come.
    pub fn settle_creations(&mut self, owner: &Key, count: u32) {
        self.settle(owner, |expected| {
            expected.creations = expected.creations.saturating_sub(count)
        });
    }

    pub fn settle_deletion(&mut self, owner: &Key, name: &str) {
        self.settle(owner, |expected| {
            expected.deletions.remove(name);
        });
    }

    pub fn forget(&mut self, owner: &Key) {
        self.0.remove(owner);
    }

    /// One reconcile may both create and delete, so each kind of note leaves the other standing.
    fn expect(&mut self, owner: &Key, now: Time, note: impl FnOnce(&mut Expected)) {
        let nothing = Expected { creations: 0, deletions: OrdMap::new(), since: now };
        let standing = self.outstanding(owner, now).cloned().unwrap_or(nothing);
        self.0.insert(owner.clone(), Expected { since: now, ..standing });
        self.settle(owner, note);
    }

    fn settle(&mut self, owner: &Key, lower: impl FnOnce(&mut Expected)) {
        let Some(expected) = self.0.get_mut(owner) else { return };
        lower(expected);
        if expected.creations == 0 && expected.deletions.is_empty() {
            self.forget(owner);
        }
    }
}

/// `2 new pods`, `1 deletion`.
impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&match self.creations {
            0 => counted(self.deletions.len(), "deletion"),
            creations => counted(creations, "new pod"),
        })
    }
}
