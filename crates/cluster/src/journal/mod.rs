//! The journal: what happened, each entry linked to the one that caused it.
//!
//! An entry lives for as long as something refers to it, so a chain of causes is always whole
//! while the list of recent entries stays short.

mod entry;
mod record;
mod summary;

use setpoint_api::{Key, Text, Time};

use crate::OrdMap;
use crate::store::Change;
pub use entry::{Actor, Cause, Entry, What};
pub use record::{Comparison, Outcome, Reasoning, Record, Step, Trigger};

const RECENT_ENTRIES: usize = 2000;

#[derive(Clone, Default)]
pub struct Journal {
    length: u64,
    recent: OrdMap<u64, Cause>,
    reconciles: OrdMap<Key, Vec<LatestReconciles>>,
}

/// What one controller last did about one object.
#[derive(Clone)]
struct LatestReconciles {
    controller: Text,
    last: Cause,
    last_acting: Option<Cause>,
}

impl Journal {
    /// How many entries there have ever been. The next one takes this as its id.
    #[expect(clippy::len_without_is_empty, reason = "start-up is always there")]
    pub fn len(&self) -> u64 {
        self.length
    }

    /// The latest entries, newest first.
    pub fn recent(&self) -> impl Iterator<Item = &Cause> {
        self.recent.values().rev()
    }

    /// It may still be running.
    pub fn last_reconcile(&self, controller: &str, key: &Key) -> Option<&Cause> {
        Some(&self.latest(controller, key)?.last)
    }

    /// The last one that wrote more than a status.
    pub fn last_acting_reconcile(&self, controller: &str, key: &Key) -> Option<&Cause> {
        self.latest(controller, key)?.last_acting.as_ref()
    }

    pub(crate) fn append(
        &mut self,
        at: Time,
        actor: Actor,
        cause: Option<&Cause>,
        what: What,
    ) -> Cause {
        let entry = Cause::new(self.length, at, actor, cause, what);
        self.length += 1;
        match &entry.what {
            What::Reconcile(record) => self.index_reconcile(&entry, record),
            What::Write { change: Change::Deleted(object), .. } => {
                self.reconciles.remove_mut(object.key());
            }
            _ => {}
        }
        self.recent.insert_mut(entry.id, entry.clone());
        if self.recent.size() > RECENT_ENTRIES {
            self.recent.remove_mut(&(entry.id - RECENT_ENTRIES as u64));
        }
        entry
    }

    /// Drops the reconciles of an object that turned out to be gone.
    pub(crate) fn forget(&mut self, key: &Key) {
        self.reconciles.remove_mut(key);
    }

    fn latest(&self, controller: &str, key: &Key) -> Option<&LatestReconciles> {
        self.reconciles.get(key)?.iter().find(|latest| latest.controller == controller)
    }

    fn index_reconcile(&mut self, entry: &Cause, record: &Record) {
        let controller = entry.actor.name();
        let last_acting = if record.acts() {
            Some(entry)
        } else {
            self.last_acting_reconcile(controller, &record.key)
        };
        let latest = LatestReconciles {
            controller: controller.into(),
            last: entry.clone(),
            last_acting: last_acting.cloned(),
        };
        let others = self
            .reconciles
            .get(&record.key)
            .into_iter()
            .flatten()
            .filter(|other| other.controller != controller);
        let all = others.cloned().chain([latest]).collect();
        self.reconciles.insert_mut(record.key.clone(), all);
    }
}
