//! The journal: what happened, each entry linked to the one that caused it.
//!
//! An entry lives for as long as something refers to it, so a chain of causes is always complete
//! while every list here stays short.

mod entry;
mod history;
mod record;
mod summary;

use setpoint_api::{Key, OrdMap, Series, Status, Text, Time};

pub use entry::{Actor, EntryKind, EntryRef, JournalEntry};
use history::ObjectHistories;
pub use history::ObjectHistory;
pub use record::{
    ActiveFault, Comparison, Reasoning, ReconcileDetail, ReconcileOutcome, ReconcileRecord,
    RequestRecord, SchedulingAttempt, Trigger,
};
pub use summary::describe_change;

const MAX_RECENT_ENTRIES: usize = 2000;
const MAX_RECONCILES: usize = 60;

#[derive(Clone, Default)]
pub struct Journal {
    length: u64,
    recent: Series<EntryRef>,
    /// The latest reconciles, by controller name and then by reconcile number.
    reconciles: OrdMap<Text, OrdMap<u64, EntryRef>>,
    histories: ObjectHistories,
}

impl Journal {
    /// How many entries there have ever been. The next one takes this as its id.
    #[expect(clippy::len_without_is_empty, reason = "start-up is always there")]
    pub fn len(&self) -> u64 {
        self.length
    }

    /// The latest entries, newest first.
    pub fn recent(&self) -> impl Iterator<Item = &EntryRef> {
        self.recent.newest_first()
    }

    /// The entries after the first `known`, oldest first. Only recent entries are available.
    pub fn since(&self, known: u64) -> impl Iterator<Item = &EntryRef> {
        let kept = self.recent.len();
        let new = self.length.saturating_sub(known).min(kept as u64) as usize;
        (kept - new..kept).map_while(|position| self.recent.get(position))
    }

    /// A controller's latest reconciles, newest first. Each appears once, in its latest state.
    pub fn reconciles(&self, controller: &str) -> impl Iterator<Item = &EntryRef> + use<'_> {
        self.reconciles.get(controller).into_iter().flat_map(OrdMap::values_rev)
    }

    /// An object's history. It is kept while the object exists, and for a while after.
    pub fn history(&self, key: &Key) -> Option<&ObjectHistory> {
        self.histories.get(key)
    }

    pub fn last_reconcile(&self, controller: &str, key: &Key) -> Option<&EntryRef> {
        self.history(key)?.last_reconcile(controller)
    }

    pub fn last_acting_reconcile(&self, controller: &str, key: &Key) -> Option<&EntryRef> {
        self.history(key)?.last_acting_reconcile(controller)
    }

    /// Records that a person's request was rejected. A rejection causes nothing, so it gets no
    /// entry of its own.
    pub(crate) fn record_error(&mut self, key: &Key, at: Time, error: &Status) {
        self.histories.record_error(key, at, error);
    }

    /// Makes an entry that appears in no list, for a routine write whose watch event needs a cause.
    pub(crate) fn unlisted_entry(
        &self,
        at: Time,
        actor: Actor,
        cause: Option<&EntryRef>,
        kind: EntryKind,
    ) -> EntryRef {
        EntryRef::new(self.length, at, actor, cause, kind)
    }

    pub(crate) fn append(
        &mut self,
        at: Time,
        actor: Actor,
        cause: Option<&EntryRef>,
        kind: EntryKind,
    ) -> EntryRef {
        let entry = EntryRef::new(self.length, at, actor, cause, kind);
        self.length += 1;
        self.recent.push(entry.clone());
        if self.recent.len() > MAX_RECENT_ENTRIES {
            self.recent.pop_first();
        }
        self.histories.add(&entry);
        if let Some(record) = entry.record() {
            let reconciles = self.reconciles.get_or_default(&entry.actor.name().into());
            reconciles.insert(record.number, entry.clone());
            if let Some((&oldest, _)) =
                reconciles.first().filter(|_| reconciles.len() > MAX_RECONCILES)
            {
                reconciles.remove(&oldest);
            }
        }
        entry
    }
}
