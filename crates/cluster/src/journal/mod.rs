//! The journal: what happened, each entry linked to the one that caused it.
//!
//! An entry lives for as long as something refers to it, so a chain of causes is always whole
//! while every list here stays short.

mod entry;
mod record;
mod story;
mod summary;

use setpoint_api::{ApiError, Key, OrdMap, Series, Text, Time};

pub use entry::{Actor, Cause, Entry, What};
pub use record::{Comparison, Outcome, Reasoning, Record, Step, Trigger};
use story::Stories;
pub use story::Story;

const RECENT_ENTRIES: usize = 2000;
const RECONCILES_KEPT: usize = 60;

#[derive(Clone, Default)]
pub struct Journal {
    length: u64,
    recent: Series<Cause>,
    /// By controller, and then by the reconcile's number.
    reconciles: OrdMap<Text, OrdMap<u64, Cause>>,
    stories: Stories,
}

impl Journal {
    /// How many entries there have ever been. The next one takes this as its id.
    #[expect(clippy::len_without_is_empty, reason = "start-up is always there")]
    pub fn len(&self) -> u64 {
        self.length
    }

    /// The latest entries, newest first.
    pub fn recent(&self) -> impl Iterator<Item = &Cause> {
        self.recent.newest_first()
    }

    /// The entries after the first `known`, oldest first, as far as they are recent.
    pub fn since(&self, known: u64) -> impl Iterator<Item = &Cause> {
        let kept = self.recent.len();
        let new = self.length.saturating_sub(known).min(kept as u64) as usize;
        (kept - new..kept).map_while(|position| self.recent.get(position))
    }

    /// A controller's latest reconciles, newest first, each once and as far as it got.
    pub fn reconciles(&self, controller: &str) -> impl Iterator<Item = &Cause> + use<'_> {
        self.reconciles.get(controller).into_iter().flat_map(OrdMap::values_backwards)
    }

    /// Kept while the object exists, and for a while after.
    pub fn story(&self, key: &Key) -> Option<&Story> {
        self.stories.of(key)
    }

    pub fn last_reconcile(&self, controller: &str, key: &Key) -> Option<&Cause> {
        self.story(key)?.last_reconcile(controller)
    }

    pub fn last_acting_reconcile(&self, controller: &str, key: &Key) -> Option<&Cause> {
        self.story(key)?.last_acting_reconcile(controller)
    }

    /// A person's request was refused. That causes nothing, so it gets no entry.
    pub(crate) fn note_refusal(&mut self, key: &Key, at: Time, error: &ApiError) {
        self.stories.note_refusal(key, at, error);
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
        self.recent.push(entry.clone());
        if self.recent.len() > RECENT_ENTRIES {
            self.recent.pop_first();
        }
        self.stories.add(&entry);
        if let Some(record) = entry.record() {
            let reconciles = self.reconciles.slot(&entry.actor.name().into());
            reconciles.insert(record.number, entry.clone());
            if let Some((&oldest, _)) =
                reconciles.first().filter(|_| reconciles.len() > RECONCILES_KEPT)
            {
                reconciles.remove(&oldest);
            }
        }
        entry
    }
}
