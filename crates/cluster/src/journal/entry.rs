//! A journal entry, and the chain of causes behind it.

use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use setpoint_api::store::Change;
use setpoint_api::{Key, Text, Time, Value};

use super::{Reasoning, ReconcileRecord};
use crate::config::ControllerConfig;

/// A crash loop, or two controllers undoing each other, would grow a chain for ever. Beyond this
/// length, its middle is dropped.
const MAX_CHAIN: u32 = 64;
const KEPT_WHEN_SHORTENED: usize = 24;

/// A shared reference to an entry. Following `cause` always ends at a command or at start-up.
#[derive(Clone)]
pub struct EntryRef(Rc<JournalEntry>);

pub struct JournalEntry {
    pub id: u64,
    pub at: Time,
    pub actor: Actor,
    pub kind: EntryKind,
    pub cause: Option<EntryRef>,
    root_id: u64,
    depth: u32,
}

#[derive(Clone)]
pub enum Actor {
    /// The set-up of the cluster.
    Installer,
    You,
    /// Whoever gives the commands of a scene or a lesson.
    Someone,
    /// Quota admission in the API server, when it charges a write to a ResourceQuota.
    Admission,
    /// The API server's own controllers for CustomResourceDefinitions.
    ApiExtensions,
    Component(Rc<ControllerConfig>),
}

#[derive(Clone)]
pub enum EntryKind {
    Startup,
    Command(Text),
    Write {
        change: Change,
        because: Option<Text>,
    },
    /// A reconcile as it stood when it sent requests, or when it ended.
    Reconcile(Rc<ReconcileRecord>),
    /// Something that the API server does not see: a container starting, a route changing.
    Note {
        subject: Option<Key>,
        text: Text,
    },
    /// A placeholder for the dropped middle of a long chain.
    Omitted,
}

impl Actor {
    /// The name used in commands: `replicaset`.
    pub fn name(&self) -> &str {
        match self {
            Actor::Installer => "installer",
            Actor::You => "you",
            Actor::Someone => "someone",
            Actor::Admission => "admission",
            Actor::ApiExtensions => "apiextensions",
            Actor::Component(config) => &config.name,
        }
    }

    /// The name used in sentences: `ReplicaSet controller`.
    pub fn title(&self) -> &str {
        match self {
            Actor::Installer => "Set-up",
            Actor::You => "You",
            Actor::Someone => "Someone",
            Actor::Admission => "Quota admission",
            Actor::ApiExtensions => "API server",
            Actor::Component(config) => &config.title,
        }
    }

    /// The node, if this is a kubelet.
    pub fn node(&self) -> Option<&Text> {
        match self {
            Actor::Component(config) => config.node(),
            _ => None,
        }
    }

    pub fn is_person(&self) -> bool {
        matches!(self, Actor::You | Actor::Someone)
    }
}

impl EntryRef {
    pub(super) fn new(
        id: u64,
        at: Time,
        actor: Actor,
        cause: Option<&EntryRef>,
        kind: EntryKind,
    ) -> EntryRef {
        let cause = cause
            .map(|cause| if cause.depth < MAX_CHAIN { cause.clone() } else { cause.shortened() });
        let (root_id, depth) =
            cause.as_ref().map_or((id, 0), |cause| (cause.root_id, cause.depth + 1));
        EntryRef(Rc::new(JournalEntry { id, at, actor, kind, cause, root_id, depth }))
    }

    /// Iterates over this entry, its cause, and so on to the root.
    pub fn chain(&self) -> impl Iterator<Item = &EntryRef> {
        std::iter::successors(Some(self), |entry| entry.cause.as_ref())
    }

    pub fn root(&self) -> &EntryRef {
        self.chain().last().unwrap_or(self)
    }

    /// The id of [`root`](Self::root), without the walk.
    pub fn root_id(&self) -> u64 {
        self.root_id
    }

    /// Ranks two causes that woke the same reconcile. The one from the later command is the
    /// likelier reason for what the reconcile does, unless it was only a minor write.
    pub(crate) fn is_likelier_than(&self, other: &EntryRef) -> bool {
        (!self.is_minor_write(), self.root_id) > (!other.is_minor_write(), other.root_id)
    }

    /// Whether this is a person's write that only changed annotations or added labels.
    fn is_minor_write(&self) -> bool {
        let Some(Change::Modified { old, new }) = self.change() else { return false };
        let keeps = |(key, value): (&Text, &Value)| new.labels()[key.as_str()] == *value;
        let significant = ["ownerReferences", "deletionTimestamp", "finalizers"];
        self.actor.is_person()
            && ["spec", "status"].iter().all(|part| old[*part] == new[*part])
            && significant.iter().all(|field| old["metadata"][*field] == new["metadata"][*field])
            && old.labels().entries().all(keeps)
    }

    /// The object that the entry is about.
    pub fn subject(&self) -> Option<&Key> {
        match &self.kind {
            EntryKind::Write { change, .. } => Some(change.object().key()),
            EntryKind::Reconcile(record) => Some(&record.key),
            EntryKind::Note { subject, .. } => subject.as_ref(),
            EntryKind::Startup | EntryKind::Command(_) | EntryKind::Omitted => None,
        }
    }

    pub fn change(&self) -> Option<&Change> {
        match &self.kind {
            EntryKind::Write { change, .. } => Some(change),
            _ => None,
        }
    }

    pub fn record(&self) -> Option<&ReconcileRecord> {
        match &self.kind {
            EntryKind::Reconcile(record) => Some(record),
            _ => None,
        }
    }

    /// Describes the reconcile in sentences, if the entry is one.
    pub fn reasoning(&self) -> Option<Reasoning> {
        self.record().map(ReconcileRecord::reasoning)
    }

    fn shortened(&self) -> EntryRef {
        let root = self.root();
        let gap = EntryRef::new(root.id, root.at, Actor::Installer, Some(root), EntryKind::Omitted);
        let kept: Vec<&EntryRef> = self.chain().take(KEPT_WHEN_SHORTENED).collect();
        kept.into_iter().rfold(gap, |cause, entry| {
            EntryRef::new(entry.id, entry.at, entry.actor.clone(), Some(&cause), entry.kind.clone())
        })
    }
}

impl PartialEq for EntryRef {
    fn eq(&self, other: &EntryRef) -> bool {
        (self.id, self.at) == (other.id, other.at)
    }
}

impl Eq for EntryRef {}

impl fmt::Debug for EntryRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{} at {} ms: {}", self.id, self.at.millis(), self.summary())
    }
}

impl Deref for EntryRef {
    type Target = JournalEntry;

    fn deref(&self) -> &JournalEntry {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_chain_keeps_its_root_and_its_latest_links() {
        let mut entry = EntryRef::new(
            0,
            Time::ZERO,
            Actor::You,
            None,
            EntryKind::Command("sim crash web".into()),
        );
        for id in 1..=1000 {
            entry =
                EntryRef::new(id, Time::ZERO, Actor::Installer, Some(&entry), EntryKind::Startup);
        }
        let ids: Vec<u64> = entry.chain().map(|entry| entry.id).collect();
        assert!(ids.len() <= MAX_CHAIN as usize + 1);
        assert_eq!(ids[..3], [1000, 999, 998]);
        assert!(matches!(entry.root().kind, EntryKind::Command(_)));
    }
}
