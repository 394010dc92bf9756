//! The history that the journal keeps for each object, however long ago it happened.

use std::rc::Rc;

use setpoint_api::store::Change;
use setpoint_api::{Key, OrdMap, Series, Status, Text, Time};

use super::{EntryKind, EntryRef, ReconcileDetail};

const MAX_ENTRIES: usize = 16;
/// The first entries show how the object began, so not even a crash loop pushes them out.
const FIRST_ENTRIES_KEPT: usize = 3;
const MAX_REMOVED_OBJECTS: usize = 200;

/// The history of the latest object with a given key.
#[derive(Clone, Default)]
pub struct ObjectHistory {
    /// The write that created it.
    pub creation: Option<EntryRef>,
    /// The first and the latest notable entries since its creation, oldest first. If the object is
    /// gone, the last one is its removal.
    pub entries: Vec<EntryRef>,
    /// The last entry that was dropped from between the first and the latest.
    pub last_dropped_id: Option<u64>,
    /// The latest write that changed its spec.
    pub last_edit: Option<EntryRef>,
    /// The error for a person's latest attempt to change the object, if that was rejected.
    pub last_error: Option<(Time, Rc<Status>)>,
    /// The latest detail that a reconcile of the object recorded.
    pub last_detail: Option<ReconcileDetail>,
    reconciles: Vec<LatestReconciles>,
}

/// What one controller last did about the object.
#[derive(Clone)]
struct LatestReconciles {
    controller: Text,
    last: EntryRef,
    last_acting: Option<EntryRef>,
}

impl ObjectHistory {
    /// The controller's latest reconcile of the object, which may still be running.
    pub fn last_reconcile(&self, controller: &str) -> Option<&EntryRef> {
        Some(&self.reconciles_by(controller)?.last)
    }

    /// The controller's latest reconcile that wrote more than a status.
    pub fn last_acting_reconcile(&self, controller: &str) -> Option<&EntryRef> {
        self.reconciles_by(controller)?.last_acting.as_ref()
    }

    fn reconciles_by(&self, controller: &str) -> Option<&LatestReconciles> {
        self.reconciles.iter().find(|latest| latest.controller == controller)
    }

    fn add(&mut self, entry: &EntryRef) {
        if let Some(record) = entry.record() {
            if record.detail.is_some() {
                self.last_detail.clone_from(&record.detail);
            }
            let controller = entry.actor.name();
            let acting = record.has_actions().then(|| entry.clone());
            match self.reconciles.iter_mut().find(|latest| latest.controller == controller) {
                Some(latest) => {
                    latest.last = entry.clone();
                    latest.last_acting = acting.or(latest.last_acting.take());
                }
                None => self.reconciles.push(LatestReconciles {
                    controller: controller.into(),
                    last: entry.clone(),
                    last_acting: acting,
                }),
            }
        } else if entry.is_notable() {
            if self.entries.len() == MAX_ENTRIES {
                self.last_dropped_id = Some(self.entries.remove(FIRST_ENTRIES_KEPT).id);
            }
            self.entries.push(entry.clone());
        }
        if let Some(Change::Modified { old, new }) = entry.change() {
            if old["spec"] != new["spec"] {
                self.last_edit = Some(entry.clone());
            }
            if entry.actor.is_person() {
                self.last_error = None;
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct ObjectHistories {
    by_key: OrdMap<Key, ObjectHistory>,
    /// The removals of objects whose histories are still kept, oldest first.
    removals: Series<EntryRef>,
}

impl ObjectHistories {
    pub fn get(&self, key: &Key) -> Option<&ObjectHistory> {
        self.by_key.get(key)
    }

    pub fn add(&mut self, entry: &EntryRef) {
        let Some(subject) = entry.subject() else { return };
        if let EntryKind::Write { change: Change::Added(_), .. } = &entry.kind {
            return self.by_key.insert(
                subject.clone(),
                ObjectHistory { creation: Some(entry.clone()), ..ObjectHistory::default() },
            );
        }
        if let Some(history) = self.by_key.get_mut(subject) {
            history.add(entry);
        }
        if let EntryKind::Write { change: Change::Deleted(_), .. } = &entry.kind {
            self.removals.push(entry.clone());
            if self.removals.len() > MAX_REMOVED_OBJECTS {
                self.forget_oldest_removed();
            }
        }
    }

    pub fn record_error(&mut self, key: &Key, at: Time, error: &Status) {
        if let Some(history) = self.by_key.get_mut(key).filter(|_| !error.details.causes.is_empty())
        {
            history.last_error = Some((at, Rc::new(error.clone())));
        }
    }

    fn forget_oldest_removed(&mut self) {
        if let Some(removal) = self.removals.first()
            && let Some(key) = removal.subject()
            // The name may since have passed to a new object.
            && self.get(key).and_then(|history| history.creation.as_ref()).is_none_or(|creation| creation.id < removal.id)
        {
            self.by_key.remove(key);
        }
        self.removals.pop_first();
    }
}
