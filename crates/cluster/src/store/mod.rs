//! Objects by kind, with indexes.
//!
//! The API server's storage and every controller's cache are both a [`Store`]. A watch event
//! carries the whole table as its write left it, so a cache is a set of older tables and costs
//! nothing to keep.

mod table;

use std::rc::Rc;

use setpoint_api::kinds::{EVENT, POD};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, OwnerRef, Text};

pub(crate) use table::Table;
use table::{Listing, Tag};

const FEW_KINDS: usize = 48;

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

    /// The object's latest state, even if that is its last.
    pub fn object(&self) -> &Object {
        match self {
            Change::Added(object)
            | Change::Modified { new: object, .. }
            | Change::Deleted(object) => object,
        }
    }

    /// Both states, where there are two.
    pub fn states(&self) -> impl Iterator<Item = &Object> {
        self.before().into_iter().chain(self.after())
    }
}

#[derive(Clone, Default)]
pub struct Store {
    /// In order of kind.
    tables: Rc<Vec<(Text, Rc<Table>)>>,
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

    pub fn select<'a>(
        &'a self,
        kind: &str,
        namespace: &str,
        selector: &Selector,
    ) -> impl Iterator<Item = &'a Object> + use<'a> {
        let tags = selector.equalities().map(|(key, value)| Tag::Label(key.into(), value.into()));
        let narrowest = tags.min_by_key(|tag| self.table(kind).map(|it| it.count_tagged(tag)));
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
        self.listing(kind, Some(Tag::OwnedBy(owner_uid.into())), None)
    }

    pub fn dependents_of_any_kind(&self, owner_uid: &str) -> Vec<&Object> {
        let tag = Tag::OwnedBy(owner_uid.into());
        self.tables.iter().flat_map(|(_, table)| table.list(Some(tag.clone()), None)).collect()
    }

    /// The objects that a controller could adopt.
    pub fn uncontrolled(
        &self,
        kind: &str,
        namespace: &str,
    ) -> impl Iterator<Item = &Object> + use<'_> {
        self.listing(kind, Some(Tag::Uncontrolled), Some(namespace))
    }

    pub fn pods_on(&self, node: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.listing(POD, Some(Tag::OnNode(node.into())), None)
    }

    pub fn events_about(&self, uid: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.listing(EVENT, Some(Tag::EventAbout(uid.into())), None)
    }

    /// The object that controls `object`, if it is here under the same UID.
    pub fn controller_of(&self, object: &Object) -> Option<&Object> {
        self.owner_of(object, object.controller()?)
    }

    /// The owner that a reference of `object` names, if it is here under the same UID.
    pub fn owner_of(&self, object: &Object, reference: OwnerRef) -> Option<&Object> {
        let (table, name) = (self.table(reference.kind())?, reference.0["name"].text());
        let neighbour = table.get(&object.key().namespace, &name);
        let owner = neighbour.or_else(|| table.get(&Text::default(), &name))?;
        (owner.uid() == reference.uid()).then_some(owner)
    }

    pub fn count(&self, kind: &str) -> usize {
        self.table(kind).map_or(0, |table| table.count())
    }

    /// How many objects there are of all kinds.
    pub fn total(&self) -> usize {
        self.tables.iter().map(|(_, table)| table.count()).sum()
    }

    /// The kinds that have ever had an object.
    pub fn kinds(&self) -> impl Iterator<Item = &Text> {
        self.tables.iter().map(|(kind, _)| kind)
    }

    /// The `resourceVersion` of the latest write to this kind.
    pub fn revision(&self, kind: &str) -> i64 {
        self.table(kind).map_or(0, |table| table.revision())
    }

    pub(crate) fn table(&self, kind: &str) -> Option<&Rc<Table>> {
        Some(&self.tables[self.position(kind)?].1)
    }

    /// The kind's table, which is empty if the kind is new.
    pub(crate) fn table_mut(&mut self, kind: &Text) -> &mut Rc<Table> {
        let (known, tables) = (self.position(kind), Rc::make_mut(&mut self.tables));
        let at = known.unwrap_or_else(|| {
            let at = tables.iter().take_while(|(other, _)| other < kind).count();
            tables.insert(at, (kind.clone(), Rc::default()));
            at
        });
        &mut tables[at].1
    }

    pub(crate) fn apply(&mut self, change: &Change) {
        Rc::make_mut(self.table_mut(&change.object().key().kind)).apply(change);
    }

    fn position(&self, kind: &str) -> Option<usize> {
        match &self.tables[..] {
            // Most names differ in length, which is quicker to tell than their order.
            few if few.len() <= FEW_KINDS => {
                few.iter().position(|(it, _)| it.len() == kind.len() && it == kind)
            }
            many => many.binary_search_by(|(it, _)| it.as_str().cmp(kind)).ok(),
        }
    }

    fn listing(&self, kind: &str, tag: Option<Tag>, namespace: Option<&str>) -> Listing<'_> {
        self.table(kind).map(|table| table.list(tag, namespace)).unwrap_or_default()
    }
}

pub(crate) fn revision_of(object: &Object) -> i64 {
    object.resource_version().parse().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use setpoint_api::map;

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
