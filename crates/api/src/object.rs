//! A stored object, and the metadata that every kind has.

use std::cell::OnceCell;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use crate::{Text, Time, Value, map, pod};

/// Where an object lives. The namespace is empty for kinds that have none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// As in a manifest: `ReplicaSet`.
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
}

impl Key {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Key {
        Key { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    /// The key that a manifest names.
    pub fn of(manifest: &Value) -> Key {
        let metadata = &manifest["metadata"];
        let (namespace, name) = (metadata["namespace"].text(), metadata["name"].text());
        Key { kind: manifest["kind"].text(), namespace, name }
    }

    /// Another object in the same namespace.
    pub fn sibling(&self, kind: &str, name: &str) -> Key {
        Key::new(kind, &self.namespace, name)
    }
}

/// As kubectl takes it: `replicaset/web`.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.kind.to_ascii_lowercase(), self.name)
    }
}

/// One immutable version of an object. It dereferences to its whole JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object(Rc<Version>);

#[derive(Clone, Debug)]
struct Version {
    value: Value,
    key: Key,
    uid: Text,
    digest: OnceCell<Box<Digest>>,
}

/// What loops over many objects ask of each. Most objects are Events, which are never asked.
#[derive(Clone, Debug)]
struct Digest {
    labels: Value,
    controller: Value,
    is_deleting: bool,
    created: OnceCell<Time>,
    as_pod: OnceCell<pod::Standing>,
}

impl PartialEq for Version {
    fn eq(&self, other: &Version) -> bool {
        self.value == other.value
    }
}

impl Eq for Version {}

impl Object {
    pub fn new(value: Value) -> Object {
        let (key, uid) = (Key::of(&value), value["metadata"]["uid"].text());
        Object(Rc::new(Version { value, key, uid, digest: OnceCell::new() }))
    }

    fn digest(&self) -> &Digest {
        self.0.digest.get_or_init(|| {
            let metadata = &self["metadata"];
            let mut owners = metadata["ownerReferences"].items().iter();
            Box::new(Digest {
                labels: metadata["labels"].clone(),
                controller: owners.find(|owner| owner["controller"].is_true()).into(),
                is_deleting: !metadata["deletionTimestamp"].is_null(),
                created: OnceCell::new(),
                as_pod: OnceCell::new(),
            })
        })
    }

    /// It is edited in place if nothing else refers to it.
    #[must_use]
    pub fn with_resource_version(mut self, version: i64) -> Object {
        let value = &mut Rc::make_mut(&mut self.0).value;
        value["metadata"]["resourceVersion"] = version.to_string().into();
        self
    }

    pub(crate) fn as_pod(&self) -> &pod::Standing {
        self.digest().as_pod.get_or_init(|| pod::Standing::of(self))
    }

    pub fn key(&self) -> &Key {
        &self.0.key
    }

    pub fn kind(&self) -> &str {
        &self.0.key.kind
    }

    pub fn namespace(&self) -> &str {
        &self.0.key.namespace
    }

    pub fn name(&self) -> &str {
        &self.0.key.name
    }

    pub fn uid(&self) -> &Text {
        &self.0.uid
    }

    /// A copy to edit and send back.
    pub fn to_value(&self) -> Value {
        self.0.value.clone()
    }

    pub fn labels(&self) -> &Value {
        &self.digest().labels
    }

    pub fn annotation(&self, name: &str) -> Option<&str> {
        self["metadata"]["annotations"][name].as_str()
    }

    pub fn generation(&self) -> i64 {
        self["metadata"]["generation"].int()
    }

    pub fn resource_version(&self) -> &str {
        self["metadata"]["resourceVersion"].str()
    }

    pub fn created(&self) -> Time {
        let read = || Time::of(&self["metadata"]["creationTimestamp"]).unwrap_or_default();
        *self.digest().created.get_or_init(read)
    }

    /// Whether deletion has been asked for, and waits on a grace period or a finalizer.
    pub fn is_deleting(&self) -> bool {
        self.digest().is_deleting
    }

    pub fn finalizers(&self) -> &[Value] {
        self["metadata"]["finalizers"].items()
    }

    pub fn has_finalizer(&self, name: &str) -> bool {
        self.finalizers().iter().any(|finalizer| finalizer == name)
    }

    pub fn owners(&self) -> impl Iterator<Item = OwnerRef<'_>> {
        self["metadata"]["ownerReferences"].items().iter().map(OwnerRef)
    }

    /// The one owner that manages this object.
    pub fn controller(&self) -> Option<OwnerRef<'_>> {
        let controller = &self.digest().controller;
        (!controller.is_null()).then_some(OwnerRef(controller))
    }

    pub fn is_controlled_by(&self, owner: &Object) -> bool {
        self.controller().is_some_and(|reference| reference.uid() == owner.uid())
    }

    /// The reference by which this object claims another.
    pub fn controller_reference(&self) -> Value {
        map! {
            "apiVersion" => &self["apiVersion"],
            "kind" => self.kind(),
            "name" => self.name(),
            "uid" => self.uid(),
            "controller" => true,
            "blockOwnerDeletion" => true,
        }
    }

    /// The entry of `status.conditions` with this type, or `Null`.
    pub fn condition(&self, condition_type: &str) -> &Value {
        self["status"]["conditions"].find("type", condition_type)
    }
}

impl Deref for Object {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0.value
    }
}

/// An entry of `metadata.ownerReferences`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnerRef<'a>(pub &'a Value);

impl<'a> OwnerRef<'a> {
    pub fn kind(self) -> &'a str {
        self.0["kind"].str()
    }

    pub fn name(self) -> &'a str {
        self.0["name"].str()
    }

    pub fn uid(self) -> &'a str {
        self.0["uid"].str()
    }

    pub fn blocks_deletion(self) -> bool {
        self.0["blockOwnerDeletion"].is_true()
    }
}
