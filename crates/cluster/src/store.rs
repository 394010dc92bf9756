//! Objects by kind, with indexes.
//!
//! The API server's storage and every controller's cache are both a [`Store`]. A watch event
//! carries the whole table as its write left it, so a cache is a set of older tables and costs
//! nothing to keep.

use setpoint_api::kinds::{EVENT, POD};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, OwnerRef, Text, pod};

use crate::OrdMap;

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
    tables: OrdMap<Text, Table>,
}

/// The objects of one kind.
#[derive(Clone, Default)]
pub struct Table {
    objects: Objects,
    index: OrdMap<Tag, Objects>,
    /// The `resourceVersion` of the latest write.
    revision: i64,
}

type Objects = OrdMap<Address, Object>;

/// Namespace and name.
type Address = (Text, Text);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Tag {
    OwnedBy(Text),
    Uncontrolled,
    Label(Text, Text),
    OnNode(Text),
    EventAbout(Text),
}

impl Store {
    pub fn get(&self, key: &Key) -> Option<&Object> {
        self.tables.get(&key.kind)?.objects.get(&address(key))
    }

    pub fn list(&self, kind: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.tables.get(kind).into_iter().flat_map(|table| table.objects.values())
    }

    pub fn in_namespace(
        &self,
        kind: &str,
        namespace: &str,
    ) -> impl Iterator<Item = &Object> + use<'_> {
        within(self.tables.get(kind).map(|table| &table.objects), namespace)
    }

    pub fn select<'a>(
        &'a self,
        kind: &str,
        namespace: &str,
        selector: &Selector,
    ) -> impl Iterator<Item = &'a Object> + use<'a> {
        let tagged =
            |(key, value): (&str, &str)| self.tagged(kind, &Tag::Label(key.into(), value.into()));
        let narrowest =
            selector.equalities().map(tagged).min_by_key(|objects| objects.map(Objects::size));
        let candidates =
            narrowest.unwrap_or_else(|| self.tables.get(kind).map(|table| &table.objects));
        let selector = selector.clone();
        within(candidates, namespace).filter(move |object| selector.matches(object.labels()))
    }

    /// The objects of a kind that name this UID among their owners.
    pub fn dependents(
        &self,
        kind: &str,
        owner_uid: &str,
    ) -> impl Iterator<Item = &Object> + use<'_> {
        self.all_tagged(kind, &Tag::OwnedBy(owner_uid.into()))
    }

    pub fn dependents_of_any_kind(&self, owner_uid: &str) -> Vec<&Object> {
        self.kinds().flat_map(|kind| self.dependents(kind, owner_uid)).collect()
    }

    /// The objects that a controller could adopt.
    pub fn uncontrolled(
        &self,
        kind: &str,
        namespace: &str,
    ) -> impl Iterator<Item = &Object> + use<'_> {
        within(self.tagged(kind, &Tag::Uncontrolled), namespace)
    }

    pub fn pods_on(&self, node: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.all_tagged(POD, &Tag::OnNode(node.into()))
    }

    pub fn events_about(&self, uid: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.all_tagged(EVENT, &Tag::EventAbout(uid.into()))
    }

    /// The object that controls `object`, if it is here under the same UID.
    pub fn controller_of(&self, object: &Object) -> Option<&Object> {
        self.owner_of(object, object.controller()?)
    }

    /// The owner that a reference of `object` names, if it is here under the same UID.
    pub fn owner_of(&self, object: &Object, reference: OwnerRef) -> Option<&Object> {
        let within = |namespace| self.get(&Key::new(reference.kind(), namespace, reference.name()));
        let owner = within(object.namespace()).or_else(|| within(""))?;
        (owner.uid() == reference.uid()).then_some(owner)
    }

    pub fn count(&self, kind: &str) -> usize {
        self.tables.get(kind).map_or(0, |table| table.objects.size())
    }

    /// How many objects there are of all kinds.
    pub fn total(&self) -> usize {
        self.tables.values().map(|table| table.objects.size()).sum()
    }

    /// The kinds that have ever had an object.
    pub fn kinds(&self) -> impl Iterator<Item = &Text> {
        self.tables.keys()
    }

    /// The `resourceVersion` of the latest write to this kind.
    pub fn revision(&self, kind: &str) -> i64 {
        self.tables.get(kind).map_or(0, |table| table.revision)
    }

    pub(crate) fn table(&self, kind: &str) -> Table {
        self.tables.get(kind).cloned().unwrap_or_default()
    }

    pub(crate) fn set_table(&mut self, kind: &Text, table: Table) {
        match self.tables.get_mut(kind) {
            Some(known) => *known = table,
            None => self.tables.insert_mut(kind.clone(), table),
        }
    }

    pub(crate) fn apply(&mut self, change: &Change) {
        let kind = &change.object().key().kind;
        if !self.tables.contains_key(kind) {
            self.set_table(kind, Table::default());
        }
        if let Some(table) = self.tables.get_mut(kind) {
            table.apply(change);
        }
    }

    fn tagged(&self, kind: &str, tag: &Tag) -> Option<&Objects> {
        self.tables.get(kind)?.index.get(tag)
    }

    fn all_tagged(&self, kind: &str, tag: &Tag) -> impl Iterator<Item = &Object> + use<'_> {
        self.tagged(kind, tag).into_iter().flat_map(Objects::values)
    }
}

impl Table {
    fn apply(&mut self, change: &Change) {
        let address = address(change.object().key());
        let tags = change.after().map(tags_of).unwrap_or_default();
        for lost in change.before().into_iter().flat_map(tags_of).filter(|tag| !tags.contains(tag))
        {
            let Some(objects) = self.index.get_mut(&lost) else { continue };
            objects.remove_mut(&address);
            if objects.is_empty() {
                self.index.remove_mut(&lost);
            }
        }
        self.revision = self.revision.max(revision_of(change.object()));
        let Some(object) = change.after() else {
            self.objects.remove_mut(&address);
            return;
        };
        for tag in tags {
            match self.index.get_mut(&tag) {
                Some(objects) => objects.insert_mut(address.clone(), object.clone()),
                None => self
                    .index
                    .insert_mut(tag, Objects::new().insert(address.clone(), object.clone())),
            }
        }
        self.objects.insert_mut(address, object.clone());
    }
}

pub(crate) fn revision_of(object: &Object) -> i64 {
    object.resource_version().parse().unwrap_or(0)
}

fn address(key: &Key) -> Address {
    (key.namespace.clone(), key.name.clone())
}

fn within<'a>(
    objects: Option<&'a Objects>,
    namespace: &str,
) -> impl Iterator<Item = &'a Object> + use<'a> {
    let namespace = Text::from(namespace);
    let first = (namespace.clone(), Text::default());
    let from_first = objects.map(|objects| objects.range(first..)).into_iter().flatten();
    from_first.take_while(move |((within, _), _)| *within == namespace).map(|(_, object)| object)
}

fn tags_of(object: &Object) -> Vec<Tag> {
    let labels = object.labels().entries().iter();
    let mut tags: Vec<Tag> =
        labels.map(|(key, value)| Tag::Label(key.clone(), value.text())).collect();
    tags.extend(object.owners().map(|owner| Tag::OwnedBy(owner.0["uid"].text())));
    match object.kind() {
        EVENT => tags.push(Tag::EventAbout(object["involvedObject"]["uid"].text())),
        POD => tags.extend(pod::node(object).map(|node| Tag::OnNode(node.into()))),
        _ => {}
    }
    if object.kind() != EVENT && object.controller().is_none() {
        tags.push(Tag::Uncontrolled);
    }
    tags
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
