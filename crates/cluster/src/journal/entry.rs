//! One entry, and the chain of causes behind it.

use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use setpoint_api::{Key, Text, Time, Value};

use super::{Reasoning, Record};
use crate::runtime::Profile;
use crate::store::Change;

/// A crash loop or a fight would grow its chain for ever. Past this, the middle is left out.
const MAX_CHAIN: u32 = 64;
const KEPT_WHEN_SHORTENED: usize = 24;

/// A shared entry. Following `cause` always ends at a command or at start-up.
#[derive(Clone)]
pub struct Cause(Rc<Entry>);

pub struct Entry {
    pub id: u64,
    pub at: Time,
    pub actor: Actor,
    pub what: What,
    pub cause: Option<Cause>,
    root_id: u64,
    depth: u32,
}

#[derive(Clone)]
pub enum Actor {
    /// Whatever set the cluster up.
    Installer,
    You,
    /// Whoever gives the commands of a scene or a lesson.
    Someone,
    /// The API server itself, as it charges a write to a quota.
    Admission,
    /// The API server's own care of CustomResourceDefinitions.
    Extensions,
    Component(Rc<Profile>),
}

#[derive(Clone)]
pub enum What {
    Startup,
    Command(Text),
    Write {
        change: Change,
        because: Option<Text>,
    },
    /// A reconcile as it stood when it sent requests, or when it ended.
    Reconcile(Rc<Record>),
    /// Something that the API server does not see: a container starting, a route changing.
    Happening {
        subject: Option<Key>,
        text: Text,
    },
    /// Stands for the middle of a long chain.
    Omitted,
}

impl Actor {
    /// `replicaset`
    pub fn name(&self) -> &str {
        match self {
            Actor::Installer => "installer",
            Actor::You => "you",
            Actor::Someone => "someone",
            Actor::Admission => "admission",
            Actor::Extensions => "apiextensions",
            Actor::Component(profile) => &profile.name,
        }
    }

    /// `ReplicaSet controller`
    pub fn title(&self) -> &str {
        match self {
            Actor::Installer => "Set-up",
            Actor::You => "You",
            Actor::Someone => "Someone",
            Actor::Admission => "Quota admission",
            Actor::Extensions => "API server",
            Actor::Component(profile) => &profile.title,
        }
    }

    pub fn is_person(&self) -> bool {
        matches!(self, Actor::You | Actor::Someone)
    }
}

impl Cause {
    pub(super) fn new(id: u64, at: Time, actor: Actor, cause: Option<&Cause>, what: What) -> Cause {
        let cause = cause
            .map(|cause| if cause.depth < MAX_CHAIN { cause.clone() } else { cause.shortened() });
        let (root_id, depth) =
            cause.as_ref().map_or((id, 0), |cause| (cause.root_id, cause.depth + 1));
        Cause(Rc::new(Entry { id, at, actor, what, cause, root_id, depth }))
    }

    /// This entry, its cause, and so on to the root.
    pub fn chain(&self) -> impl Iterator<Item = &Cause> {
        std::iter::successors(Some(self), |entry| entry.cause.as_ref())
    }

    pub fn root(&self) -> &Cause {
        self.chain().last().unwrap_or(self)
    }

    /// Of two causes that woke the same reconcile, the one from the later command is the likelier
    /// reason for what it does, unless that one hardly changed anything.
    pub(crate) fn is_likelier_than(&self, other: &Cause) -> bool {
        (!self.is_slight(), self.root_id) > (!other.is_slight(), other.root_id)
    }

    /// A write that only annotated an object, or gave it more labels.
    fn is_slight(&self) -> bool {
        let Some(Change::Modified { old, new }) = self.change() else { return false };
        let keeps = |(key, value): (&Text, &Value)| new.labels()[key.as_str()] == *value;
        let weighty = ["ownerReferences", "deletionTimestamp", "finalizers"];
        self.actor.is_person()
            && ["spec", "status"].iter().all(|part| old[*part] == new[*part])
            && weighty.iter().all(|field| old["metadata"][*field] == new["metadata"][*field])
            && old.labels().entries().all(keeps)
    }

    /// The object that it is about.
    pub fn subject(&self) -> Option<&Key> {
        match &self.what {
            What::Write { change, .. } => Some(change.object().key()),
            What::Reconcile(record) => Some(&record.key),
            What::Happening { subject, .. } => subject.as_ref(),
            What::Startup | What::Command(_) | What::Omitted => None,
        }
    }

    pub fn change(&self) -> Option<&Change> {
        match &self.what {
            What::Write { change, .. } => Some(change),
            _ => None,
        }
    }

    pub fn record(&self) -> Option<&Record> {
        match &self.what {
            What::Reconcile(record) => Some(record),
            _ => None,
        }
    }

    /// For a reconcile, its record in words.
    pub fn reasoning(&self) -> Option<Reasoning> {
        self.record().map(Record::reasoning)
    }

    fn shortened(&self) -> Cause {
        let root = self.root();
        let gap = Cause::new(root.id, root.at, Actor::Installer, Some(root), What::Omitted);
        let kept: Vec<&Cause> = self.chain().take(KEPT_WHEN_SHORTENED).collect();
        kept.into_iter().rfold(gap, |cause, entry| {
            Cause::new(entry.id, entry.at, entry.actor.clone(), Some(&cause), entry.what.clone())
        })
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Cause) -> bool {
        (self.id, self.at) == (other.id, other.at)
    }
}

impl Eq for Cause {}

impl fmt::Debug for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{} at {} ms: {}", self.id, self.at.millis(), self.summary())
    }
}

impl Deref for Cause {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_chain_keeps_its_root_and_its_latest_links() {
        let mut entry =
            Cause::new(0, Time::ZERO, Actor::You, None, What::Command("sim crash web".into()));
        for id in 1..=1000 {
            entry = Cause::new(id, Time::ZERO, Actor::Installer, Some(&entry), What::Startup);
        }
        let ids: Vec<u64> = entry.chain().map(|entry| entry.id).collect();
        assert!(ids.len() <= MAX_CHAIN as usize + 1);
        assert_eq!(ids[..3], [1000, 999, 998]);
        assert!(matches!(entry.root().what, What::Command(_)));
    }
}
