//! The objects of one kind, and the indexes that find them.
//!
//! An object keeps one slot for its whole life, and the indexes map to slots. So the most common
//! write, a status update, touches no index.

use std::fmt;

use crate::kinds::{EVENT, POD};
use crate::{Object, OrdMap, OrdMapIter, Series, Text, pod};

use super::{Change, revision_of};

#[derive(Clone, Default)]
pub struct ObjectTable {
    slots: Series<Option<Object>>,
    free_slots: Series<usize>,
    all: Index,
    indexes: OrdMap<IndexKey, Index>,
    revision: i64,
}

type Index = OrdMap<NamespacedName, usize>;

/// A namespace and a name.
type NamespacedName = (Text, Text);

/// The key of a secondary index.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum IndexKey {
    OwnedBy(Text),
    Uncontrolled,
    Label(Text, Text),
    OnNode(Text),
}

/// An iterator over objects, in order of namespace and name.
#[derive(Default)]
pub struct ObjectIter<'a> {
    source: Option<(&'a ObjectTable, OrdMapIter<'a, NamespacedName, usize>)>,
    namespace: Option<Text>,
}

impl ObjectTable {
    pub fn get(&self, namespace: &Text, name: &Text) -> Option<&Object> {
        self.slots.get(*self.all.get(&(namespace.clone(), name.clone()))?)?.as_ref()
    }

    pub fn list(&self, index_key: Option<IndexKey>, namespace: Option<&str>) -> ObjectIter<'_> {
        let index = index_key.map_or(Some(&self.all), |index_key| self.indexes.get(&index_key));
        let namespace = namespace.map(Text::from);
        let entries = index.map(|index| match &namespace {
            Some(namespace) => index.iter_from(&(namespace.clone(), Text::default())),
            None => index.iter(),
        });
        ObjectIter { source: entries.map(|entries| (self, entries)), namespace }
    }

    /// The objects in a namespace whose names start with `prefix`.
    pub fn with_prefix(
        &self,
        namespace: &str,
        prefix: Text,
    ) -> impl Iterator<Item = &Object> + use<'_> {
        let namespace = Text::from(namespace);
        let entries = self.all.iter_from(&(namespace.clone(), prefix.clone()));
        let objects = ObjectIter { source: Some((self, entries)), namespace: Some(namespace) };
        objects.take_while(move |object| object.name().starts_with(prefix.as_str()))
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn count_indexed(&self, index_key: &IndexKey) -> usize {
        self.indexes.get(index_key).map_or(0, Index::len)
    }

    /// The `resourceVersion` of the latest write.
    pub fn revision(&self) -> i64 {
        self.revision
    }

    pub fn apply(&mut self, change: &Change) {
        self.revision = self.revision.max(revision_of(change.object()));
        let key = change.object().key();
        let name = (key.namespace.clone(), key.name.clone());
        let slot = self.all.get(&name).copied().unwrap_or_else(|| self.allocate_slot(&name));
        if let Some(object) = self.slots.get_mut(slot) {
            *object = change.after().cloned();
        }
        if !matches!(change, Change::Modified { old, new } if have_same_index_keys(old, new)) {
            self.reindex(&name, change);
        }
        if change.after().is_none() {
            self.all.remove(&name);
            self.free_slots.push(slot);
        }
    }

    fn allocate_slot(&mut self, name: &NamespacedName) -> usize {
        let slot = self.free_slots.pop_first().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.all.insert(name.clone(), slot);
        slot
    }

    fn reindex(&mut self, name: &NamespacedName, change: &Change) {
        let [old, new] =
            [change.before(), change.after()].map(|state| state.map_or(Vec::new(), index_keys_of));
        for lost in old.iter().filter(|index_key| !new.contains(index_key)) {
            let index = self.indexes.get_or_default(lost);
            index.remove(name);
            if index.is_empty() {
                self.indexes.remove(lost);
            }
        }
        for gained in new.iter().filter(|index_key| !old.contains(index_key)) {
            self.indexes.get_or_default(gained).insert_shared(&self.all, name);
        }
    }
}

impl fmt::Debug for ObjectTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.list(None, None).map(Object::key)).finish()
    }
}

impl<'a> Iterator for ObjectIter<'a> {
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

/// Compares the objects' index keys. It is faster than calling [`index_keys_of`] on both.
fn have_same_index_keys(old: &Object, new: &Object) -> bool {
    let (before, after) = (&old["metadata"], &new["metadata"]);
    before["labels"] == after["labels"]
        && before["ownerReferences"] == after["ownerReferences"]
        && node_of(old) == node_of(new)
}

fn index_keys_of(object: &Object) -> Vec<IndexKey> {
    let labels = object["metadata"]["labels"].entries();
    let mut index_keys =
        Vec::from_iter(labels.map(|(key, value)| IndexKey::Label(key.clone(), value.text())));
    index_keys.extend(object.owners().map(|owner| IndexKey::OwnedBy(owner.0["uid"].text())));
    index_keys.extend(node_of(object).map(|node| IndexKey::OnNode(node.into())));
    if object.kind() != EVENT && object.controller().is_none() {
        index_keys.push(IndexKey::Uncontrolled);
    }
    index_keys
}

fn node_of(object: &Object) -> Option<&str> {
    if object.kind() == POD { pod::node(object) } else { None }
}
