//! A stored object, and the metadata that every kind has.

use std::cell::OnceCell;
use std::fmt;
use std::ops::Deref;
use std::rc::{Rc, Weak};

use crate::{Text, Time, Value};

/// The annotation that marks a mirror pod, which represents a kubelet's static pod.
pub const MIRROR_ANNOTATION: &str = "kubernetes.io/config.mirror";

/// Identifies an object. The namespace is empty for a cluster-scoped kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The kind's unique name, which is nearly always the one in its manifests: `ReplicaSet`. A
    /// custom kind whose name another kind had first is followed by its group:
    /// `Service.serving.knative.dev`.
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
}

impl Key {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Key {
        Key { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    /// Returns the key of the object that a manifest of a built-in kind describes. For any kind,
    /// use [`Kind::key_of`](crate::kinds::Kind::key_of).
    pub fn of(manifest: &Value) -> Key {
        let metadata = &manifest["metadata"];
        let namespace = metadata["namespace"].text();
        let name = metadata["name"].text();
        Key { kind: manifest["kind"].text(), namespace, name }
    }

    /// Returns the key of another object in the same namespace.
    pub fn sibling(&self, kind: &str, name: &str) -> Key {
        Key { kind: kind.into(), namespace: self.namespace.clone(), name: name.into() }
    }
}

/// Formats the key as a kubectl argument, such as `replicaset/web`.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.kind.to_ascii_lowercase(), self.name)
    }
}

/// One immutable version of an object. It dereferences to its whole JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object(Rc<ObjectData>);

/// A reference to one version of an object, which does not keep its JSON in memory.
#[derive(Clone)]
pub struct WeakObject(Weak<ObjectData>);

impl WeakObject {
    pub fn upgrade(&self) -> Option<Object> {
        self.0.upgrade().map(Object)
    }
}

#[derive(Clone, Debug)]
struct ObjectData {
    value: Value,
    key: Key,
    uid: Text,
    cached: OnceCell<Box<CachedFields>>,
}

/// The fields that loops over many objects read most. They are cached on first use, because most
/// objects are Events, for which they are never read.
#[derive(Clone, Debug)]
struct CachedFields {
    labels: Value,
    controller: Value,
    is_deleting: bool,
    created: OnceCell<Time>,
    pod_fields: OnceCell<CachedPodFields>,
}

/// The most often read facts about a pod, computed once for each version of it.
#[derive(Clone, Debug)]
pub(crate) struct CachedPodFields {
    pub node: Option<Text>,
    pub is_finished: bool,
    pub is_ready: bool,
    pub ready_since: Option<Time>,
}

impl CachedPodFields {
    /// Reads the JSON itself, since the typed views are built on `Object`.
    fn of(pod: &Object) -> CachedPodFields {
        let ready = Some(pod.condition("Ready")).filter(|ready| ready["status"] == "True");
        CachedPodFields {
            node: Some(pod["spec"]["nodeName"].text()).filter(|node| !node.is_empty()),
            is_finished: matches!(pod["status"]["phase"].str(), "Succeeded" | "Failed"),
            is_ready: ready.is_some(),
            ready_since: ready.and_then(|ready| Time::of(&ready["lastTransitionTime"])),
        }
    }
}

pub fn is_mirror(pod: &Value) -> bool {
    !pod["metadata"]["annotations"][MIRROR_ANNOTATION].is_null()
}

impl PartialEq for ObjectData {
    fn eq(&self, other: &ObjectData) -> bool {
        self.value == other.value
    }
}

impl Eq for ObjectData {}

impl Object {
    /// Wraps an object of a built-in kind. For any kind, use
    /// [`Kind::object`](crate::kinds::Kind::object).
    pub fn new(value: Value) -> Object {
        Object::with_key(Key::of(&value), value)
    }

    pub(crate) fn with_key(key: Key, value: Value) -> Object {
        let uid = value["metadata"]["uid"].text();
        Object(Rc::new(ObjectData { value, key, uid, cached: OnceCell::new() }))
    }

    fn cached(&self) -> &CachedFields {
        self.0.cached.get_or_init(|| {
            let metadata = &self["metadata"];
            let mut owners = metadata["ownerReferences"].items().iter();
            Box::new(CachedFields {
                labels: metadata["labels"].clone(),
                controller: owners.find(|owner| owner["controller"].is_true()).into(),
                is_deleting: !metadata["deletionTimestamp"].is_null(),
                created: OnceCell::new(),
                pod_fields: OnceCell::new(),
            })
        })
    }

    /// Sets `metadata.resourceVersion`. The object is edited in place if nothing else refers to it.
    #[must_use]
    pub fn with_resource_version(mut self, version: i64) -> Object {
        let value = &mut Rc::make_mut(&mut self.0).value;
        value["metadata"]["resourceVersion"] = version.to_string().into();
        self
    }

    pub fn downgrade(&self) -> WeakObject {
        WeakObject(Rc::downgrade(&self.0))
    }

    pub(crate) fn pod_fields(&self) -> &CachedPodFields {
        self.cached().pod_fields.get_or_init(|| CachedPodFields::of(self))
    }

    pub fn key(&self) -> &Key {
        &self.0.key
    }

    /// The [unique name](Key::kind) of its kind.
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

    /// Returns a copy to edit and send back to the API server.
    pub fn to_value(&self) -> Value {
        self.0.value.clone()
    }

    pub fn labels(&self) -> &Value {
        &self.cached().labels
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
        *self.cached().created.get_or_init(read)
    }

    /// Whether `deletionTimestamp` is set: the object awaits a grace period or a finalizer.
    pub fn is_deleting(&self) -> bool {
        self.cached().is_deleting
    }

    /// Whether this is the mirror pod of a control plane component. Views and verdicts are about a
    /// person's own pods, so they leave these out.
    pub fn is_control_plane_pod(&self) -> bool {
        self.namespace() == "kube-system" && self.kind() == "Pod" && is_mirror(self)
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

    /// Returns the owner reference that has `controller: true`, if there is one.
    pub fn controller(&self) -> Option<OwnerRef<'_>> {
        let controller = &self.cached().controller;
        (!controller.is_null()).then_some(OwnerRef(controller))
    }

    pub fn is_controlled_by(&self, owner: &Object) -> bool {
        self.controller().is_some_and(|reference| reference.uid() == owner.uid())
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
