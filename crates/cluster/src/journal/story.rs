//! What the journal remembers of each object, however long ago it happened.

use std::rc::Rc;

use setpoint_api::{ApiError, Key, OrdMap, Series, Text, Time};

use super::{Cause, What};
use crate::store::Change;

const ENTRIES_KEPT: usize = 16;
/// Of those, the ones that tell how it began, which no crash loop pushes out.
const FIRST_ENTRIES_KEPT: usize = 3;
const GONE_OBJECTS_KEPT: usize = 200;

/// The story of the latest object to bear a name.
#[derive(Clone, Default)]
pub struct Story {
    /// The write that created it.
    pub birth: Option<Cause>,
    /// The first and the latest notable entries since, oldest first. They end with its removal,
    /// if it is gone.
    pub entries: Vec<Cause>,
    /// The last entry that was dropped from between the first and the latest.
    pub last_dropped_id: Option<u64>,
    /// The latest write that changed its spec.
    pub last_edit: Option<Cause>,
    /// The API server's answer to a person's latest try at changing it, if that was no.
    pub refusal: Option<(Time, Rc<ApiError>)>,
    reconciles: Vec<LatestReconciles>,
}

/// What one controller last did about the object.
#[derive(Clone)]
struct LatestReconciles {
    controller: Text,
    last: Cause,
    last_acting: Option<Cause>,
}

impl Story {
    /// It may still be running.
    pub fn last_reconcile(&self, controller: &str) -> Option<&Cause> {
        Some(&self.reconciles_by(controller)?.last)
    }

    /// The last one that wrote more than a status.
    pub fn last_acting_reconcile(&self, controller: &str) -> Option<&Cause> {
        self.reconciles_by(controller)?.last_acting.as_ref()
    }

    fn reconciles_by(&self, controller: &str) -> Option<&LatestReconciles> {
        self.reconciles.iter().find(|latest| latest.controller == controller)
    }

    fn add(&mut self, entry: &Cause) {
        if let Some(record) = entry.record() {
            let controller = entry.actor.name();
            let last_acting =
                if record.acts() { Some(entry) } else { self.last_acting_reconcile(controller) }
                    .cloned();
            self.reconciles.retain(|other| other.controller != controller);
            self.reconciles.push(LatestReconciles {
                controller: controller.into(),
                last: entry.clone(),
                last_acting,
            });
        } else if entry.is_notable() {
            if self.entries.len() == ENTRIES_KEPT {
                self.last_dropped_id = Some(self.entries.remove(FIRST_ENTRIES_KEPT).id);
            }
            self.entries.push(entry.clone());
        }
        if let Some(Change::Modified { old, new }) = entry.change() {
            if old["spec"] != new["spec"] {
                self.last_edit = Some(entry.clone());
            }
            if entry.actor.is_person() {
                self.refusal = None;
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct Stories {
    by_key: OrdMap<Key, Story>,
    /// The removals of objects whose stories are still told, oldest first.
    gone: Series<Cause>,
}

impl Stories {
    pub fn of(&self, key: &Key) -> Option<&Story> {
        self.by_key.get(key)
    }

    pub fn add(&mut self, entry: &Cause) {
        let Some(subject) = entry.subject() else { return };
        if let What::Write { change: Change::Added(_), .. } = &entry.what {
            return self
                .by_key
                .insert(subject.clone(), Story { birth: Some(entry.clone()), ..Story::default() });
        }
        if let Some(story) = self.by_key.get_mut(subject) {
            story.add(entry);
        }
        if let What::Write { change: Change::Deleted(_), .. } = &entry.what {
            self.gone.push(entry.clone());
            if self.gone.len() > GONE_OBJECTS_KEPT {
                self.forget_oldest_gone();
            }
        }
    }

    pub fn note_refusal(&mut self, key: &Key, at: Time, error: &ApiError) {
        if let Some(story) = self.by_key.get_mut(key).filter(|_| !error.causes.is_empty()) {
            story.refusal = Some((at, Rc::new(error.clone())));
        }
    }

    fn forget_oldest_gone(&mut self) {
        if let Some(removal) = self.gone.first()
            && let Some(key) = removal.subject()
            // The name may since have passed to a new object.
            && self.of(key).and_then(|story| story.birth.as_ref()).is_none_or(|birth| birth.id < removal.id)
        {
            self.by_key.remove(key);
        }
        self.gone.pop_first();
    }
}
