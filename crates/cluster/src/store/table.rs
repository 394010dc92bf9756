//! The objects of one kind, and the indexes that find them.
//!
//! An object keeps one slot for life, and the indexes give slots. So the commonest write, of a
//! status, touches no index.

use setpoint_api::kinds::{EVENT, POD};
use setpoint_api::{Object, OrdMap, OrdMapIter, Series, Text, pod};

use super::{Change, revision_of};

#[derive(Clone, Default)]
pub struct Table {
    slots: Series<Option<Object>>,
    vacant: Series<usize>,
    all: Index,
    tagged: OrdMap<Tag, Index>,
    revision: i64,
}

type Index = OrdMap<Address, usize>;

/// Namespace and name.
type Address = (Text, Text);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tag {
    OwnedBy(Text),
    Uncontrolled,
    Label(Text, Text),
    OnNode(Text),
    EventAbout(Text),
}

/// Objects in order of namespace and name.
#[derive(Default)]
pub struct Listing<'a> {
    source: Option<(&'a Table, OrdMapIter<'a, Address, usize>)>,
    namespace: Option<Text>,
}

impl Table {
    pub fn get(&self, namespace: &Text, name: &Text) -> Option<&Object> {
        self.slots.get(*self.all.get(&(namespace.clone(), name.clone()))?)?.as_ref()
    }

    pub fn list(&self, tag: Option<Tag>, namespace: Option<&str>) -> Listing<'_> {
        let index = tag.map_or(Some(&self.all), |tag| self.tagged.get(&tag));
        let namespace = namespace.map(Text::from);
        let entries = index.map(|index| match &namespace {
            Some(namespace) => index.iter_from(&(namespace.clone(), Text::default())),
            None => index.iter(),
        });
        Listing { source: entries.map(|entries| (self, entries)), namespace }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn count_tagged(&self, tag: &Tag) -> usize {
        self.tagged.get(tag).map_or(0, Index::len)
    }

    /// The `resourceVersion` of the latest write.
    pub fn revision(&self) -> i64 {
        self.revision
    }

    pub fn apply(&mut self, change: &Change) {
        self.revision = self.revision.max(revision_of(change.object()));
        let key = change.object().key();
        let address = (key.namespace.clone(), key.name.clone());
        let slot = self.all.get(&address).copied().unwrap_or_else(|| self.allot(&address));
        if let Some(object) = self.slots.get_mut(slot) {
            *object = change.after().cloned();
        }
        if !matches!(change, Change::Modified { old, new } if have_same_tags(old, new)) {
            self.retag(&address, change);
        }
        if change.after().is_none() {
            self.all.remove(&address);
            self.vacant.push(slot);
        }
    }

    fn allot(&mut self, address: &Address) -> usize {
        let slot = self.vacant.pop_first().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.all.insert(address.clone(), slot);
        slot
    }

    fn retag(&mut self, address: &Address, change: &Change) {
        let [old, new] = [change.before(), change.after()].map(|it| it.map_or(Vec::new(), tags_of));
        for lost in old.iter().filter(|tag| !new.contains(tag)) {
            let index = self.tagged.slot(lost);
            index.remove(address);
            if index.is_empty() {
                self.tagged.remove(lost);
            }
        }
        for gained in new.iter().filter(|tag| !old.contains(tag)) {
            self.tagged.slot(gained).share(&self.all, address);
        }
    }
}

impl<'a> Iterator for Listing<'a> {
    type Item = &'a Object;

    fn next(&mut self) -> Option<&'a Object> {
        let (table, entries) = self.source.as_mut()?;
        let ((namespace, _), slot) = entries.next()?;
        if self.namespace.as_ref().is_some_and(|wanted| wanted != namespace) {
            return None;
        }
        table.slots.get(*slot)?.as_ref()
    }
}

/// Quicker than comparing [`tags_of`] each.
fn have_same_tags(old: &Object, new: &Object) -> bool {
    let (before, after) = (&old["metadata"], &new["metadata"]);
    before["labels"] == after["labels"]
        && before["ownerReferences"] == after["ownerReferences"]
        && tag_of_kind(old) == tag_of_kind(new)
}

fn tags_of(object: &Object) -> Vec<Tag> {
    let labels = object["metadata"]["labels"].entries();
    let mut tags = Vec::from_iter(labels.map(|(key, value)| Tag::Label(key.clone(), value.text())));
    tags.extend(object.owners().map(|owner| Tag::OwnedBy(owner.0["uid"].text())));
    tags.extend(tag_of_kind(object));
    if object.kind() != EVENT && object.controller().is_none() {
        tags.push(Tag::Uncontrolled);
    }
    tags
}

fn tag_of_kind(object: &Object) -> Option<Tag> {
    match object.kind() {
        EVENT => Some(Tag::EventAbout(object["involvedObject"]["uid"].text())),
        POD => pod::node(object).map(|node| Tag::OnNode(node.into())),
        _ => None,
    }
}
