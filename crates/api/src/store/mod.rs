//! Objects by kind, with indexes. Models client-go's `Indexer`.
//!
//! The API server's storage and every controller's cache are both a [`Store`]. A watch event
//! carries the whole table as its write left it, so a cache is a set of older tables that share
//! their memory with the server's.

mod table;

use std::rc::Rc;

use crate::kinds::{EVENT, NAMESPACE, POD, STORAGE_CLASS};
use crate::selector::Selector;
use crate::{Key, Keys, Object, OwnerRef, Text};

pub use table::ObjectTable;
use table::{IndexKey, ObjectIter};

/// What one write did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Added(Object),
    Modified { old: Object, new: Object },
    Deleted(Object),
}

impl Change {
    pub fn before(&self) -> Option<&Object> {
        match self {
            Change::Added(_) => None,
            Change::Modified { old, .. } | Change::Deleted(old) => Some(old),
        }
    }

    pub fn after(&self) -> Option<&Object> {
        match self {
            Change::Added(new) | Change::Modified { new, .. } => Some(new),
            Change::Deleted(_) => None,
        }
    }

    /// The object after the change or, for a deletion, its last state.
    pub fn object(&self) -> &Object {
        match self {
            Change::Added(object)
            | Change::Modified { new: object, .. }
            | Change::Deleted(object) => object,
        }
    }

    /// The change that would undo this one.
    #[must_use]
    pub fn inverse(&self) -> Change {
        match self.clone() {
            Change::Added(new) => Change::Deleted(new),
            Change::Modified { old, new } => Change::Modified { old: new, new: old },
            Change::Deleted(old) => Change::Added(old),
        }
    }

    /// The states before and after the change, where they exist.
    pub fn states(&self) -> impl Iterator<Item = &Object> {
        self.before().into_iter().chain(self.after())
    }
}

#[derive(Clone, Default)]
pub struct Store {
    kinds: Keys,
    /// A table for each of `kinds`.
    tables: Rc<Vec<Rc<ObjectTable>>>,
}

impl Store {
    pub fn get(&self, key: &Key) -> Option<&Object> {
        self.table(&key.kind)?.get(&key.namespace, &key.name)
    }

    pub fn list(&self, kind: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.listing(kind, None, None)
    }

    pub fn in_namespace(
        &self,
        kind: &str,
        namespace: &str,
    ) -> impl Iterator<Item = &Object> + use<'_> {
        self.listing(kind, None, Some(namespace))
    }

    /// The objects of a kind in one namespace, or in all if that is `None`.
    pub fn list_in(
        &self,
        kind: &str,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = &Object> + use<'_> {
        self.listing(kind, None, namespace)
    }

    pub fn select<'a>(
        &'a self,
        kind: &str,
        namespace: &str,
        selector: &Selector,
    ) -> impl Iterator<Item = &'a Object> + use<'a> {
        let index_keys =
            selector.equalities().map(|(key, value)| IndexKey::Label(key.into(), value.into()));
        let narrowest = index_keys
            .min_by_key(|index_key| self.table(kind).map(|table| table.count_indexed(index_key)));
        let selector = selector.clone();
        let candidates = self.listing(kind, narrowest, Some(namespace));
        candidates.filter(move |object| selector.matches(object.labels()))
    }

    /// The objects of a kind that name this UID among their owners.
    pub fn dependents(
        &self,
        kind: &str,
        owner_uid: &str,
    ) -> impl Iterator<Item = &Object> + use<'_> {
        self.listing(kind, Some(IndexKey::OwnedBy(owner_uid.into())), None)
    }

    pub fn dependents_of_any_kind(&self, owner_uid: &str) -> Vec<&Object> {
        let index_key = IndexKey::OwnedBy(owner_uid.into());
        self.tables.iter().flat_map(|table| table.list(Some(index_key.clone()), None)).collect()
    }

    /// The objects that a controller could adopt.
    pub fn uncontrolled(
        &self,
        kind: &str,
        namespace: &str,
    ) -> impl Iterator<Item = &Object> + use<'_> {
        self.listing(kind, Some(IndexKey::Uncontrolled), Some(namespace))
    }

    pub fn pods_on(&self, node: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.listing(POD, Some(IndexKey::OnNode(node.into())), None)
    }

    /// The Events that components have recorded about an object. Their names start with its own.
    pub fn events_about<'a>(&'a self, subject: &'a Object) -> impl Iterator<Item = &'a Object> {
        let namespace = subject["metadata"]["namespace"].as_str().unwrap_or("default");
        let prefix = Text::from(format!("{}.", subject.name()));
        let named = self.table(EVENT).map(|events| events.with_prefix(namespace, prefix));
        named
            .into_iter()
            .flatten()
            .filter(|event| event["involvedObject"]["uid"] == subject.uid().as_str())
    }

    /// The object that controls `object`, if it is here under the same UID.
    pub fn controller_of(&self, object: &Object) -> Option<&Object> {
        self.owner_of(object, object.controller()?)
    }

    /// The owner that a reference of `object` names, if it is here under the same UID.
    pub fn owner_of<'a>(&'a self, object: &Object, reference: OwnerRef) -> Option<&'a Object> {
        let owner_kind = reference.kind();
        let name = reference.0["name"].text();
        let find_in = |table: &'a Rc<ObjectTable>| {
            let in_namespace = table.get(&object.key().namespace, &name);
            let owner = in_namespace.or_else(|| table.get(&Text::default(), &name))?;
            (owner.uid() == reference.uid()).then_some(owner)
        };
        // The owner may be of a custom kind that is stored under its name and group.
        let is_namesake =
            |kind: &str| kind.strip_prefix(owner_kind).is_some_and(|group| group.starts_with('.'));
        self.table(owner_kind).and_then(find_in).or_else(|| {
            let mut namesakes =
                self.kinds().zip(&*self.tables).filter(|(kind, _)| is_namesake(kind));
            namesakes.find_map(|(_, table)| find_in(table))
        })
    }

    /// Whether the namespace of this name is being deleted.
    pub fn is_terminating(&self, namespace: &str) -> bool {
        let Some(namespaces) = self.table(NAMESPACE) else { return false };
        namespaces.get(&Text::default(), &namespace.into()).is_some_and(Object::is_deleting)
    }

    /// The default StorageClass. If several are marked as the default, the newest wins.
    pub fn default_storage_class(&self) -> Option<&Object> {
        let classes = self.list(STORAGE_CLASS);
        let defaults = classes.filter(|class| crate::storage::is_default_class(class));
        defaults.min_by_key(|class| std::cmp::Reverse(class.created()))
    }

    pub fn count(&self, kind: &str) -> usize {
        self.table(kind).map_or(0, |table| table.count())
    }

    /// How many objects there are of all kinds.
    pub fn total(&self) -> usize {
        self.tables.iter().map(|table| table.count()).sum()
    }

    /// The kinds that have ever had an object.
    pub fn kinds(&self) -> impl Iterator<Item = &Text> {
        self.kinds.names().iter()
    }

    /// The `resourceVersion` of the latest write to this kind.
    pub fn revision(&self, kind: &str) -> i64 {
        self.table(kind).map_or(0, |table| table.revision())
    }

    pub fn table(&self, kind: &str) -> Option<&Rc<ObjectTable>> {
        self.tables.get(self.kinds.position(kind)?)
    }

    /// The kind's table, which is empty if the kind is new.
    pub fn table_mut(&mut self, kind: &Text) -> &mut Rc<ObjectTable> {
        let tables = Rc::make_mut(&mut self.tables);
        let index = self.kinds.position(kind).unwrap_or_else(|| {
            let (Ok(index) | Err(index)) = self.kinds.binary_search(kind);
            self.kinds.insert(index, kind);
            tables.insert(index, Rc::default());
            index
        });
        &mut tables[index]
    }

    pub fn apply(&mut self, change: &Change) {
        Rc::make_mut(self.table_mut(&change.object().key().kind)).apply(change);
    }

    fn listing(
        &self,
        kind: &str,
        index_key: Option<IndexKey>,
        namespace: Option<&str>,
    ) -> ObjectIter<'_> {
        self.table(kind).map(|table| table.list(index_key, namespace)).unwrap_or_default()
    }
}

pub fn revision_of(object: &Object) -> i64 {
    object.resource_version().parse().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use crate::map;

    use super::*;

    fn pod(namespace: &str, name: &str, app: &str) -> Object {
        let metadata =
            map! { "namespace" => namespace, "name" => name, "labels" => map! { "app" => app } };
        Object::new(map! { "kind" => POD, "metadata" => metadata })
    }

    fn selected(store: &Store, selector: &str) -> Vec<String> {
        let selector = Selector::parse(selector).unwrap();
        store.select(POD, "default", &selector).map(|pod| pod.name().to_owned()).collect()
    }

    #[test]
    fn a_relabelled_object_moves_in_the_index_and_not_in_older_snapshots() {
        let mut store = Store::default();
        for pod in
            [pod("default", "a", "web"), pod("default", "b", "web"), pod("other", "c", "web")]
        {
            store.apply(&Change::Added(pod));
        }
        let snapshot = store.clone();
        store.apply(&Change::Modified {
            old: pod("default", "a", "web"),
            new: pod("default", "a", "debug"),
        });

        assert_eq!(selected(&store, "app=web"), ["b"]);
        assert_eq!(selected(&store, "app!=web"), ["a"]);
        assert!(selected(&store, "app=none").is_empty());
        assert_eq!(selected(&snapshot, "app=web"), ["a", "b"]);
    }
}
