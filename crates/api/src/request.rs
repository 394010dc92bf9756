//! What clients ask of the API server, and what it answers.

use crate::kinds::Kinds;
use crate::{ApiError, Key, Object, Text, Time, Value};

/// One call about one object. A body carries its own `apiVersion`, `kind`, namespace and name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Get(Key),
    Create(Value),
    /// Replaces all but the status. A `resourceVersion` in the body must be the latest.
    Update(Value),
    /// Replaces the status alone, on the same condition.
    UpdateStatus(Value),
    Patch(Key, Patch),
    PatchStatus(Key, Patch),
    /// Sets `spec.replicas` through the scale subresource.
    Scale(Key, i64),
    /// Assigns a pod to a node, once.
    Bind {
        pod: Key,
        uid: Text,
        node: Text,
    },
    Delete(Key, DeleteOptions),
    /// Deletes a pod, if its disruption budget allows.
    Evict(Key, DeleteOptions),
    /// Lists every kind in a namespace, as the `items` of one object.
    Contents(Key),
    /// Replaces a namespace's `spec.finalizers`, which no other request can.
    Finalize(Value),
}

impl Request {
    pub fn is_read(&self) -> bool {
        matches!(self, Request::Get(_) | Request::Contents(_))
    }

    /// The object addressed. The name is empty while the server has yet to generate it.
    pub fn key(&self) -> Key {
        match self {
            Request::Create(body)
            | Request::Update(body)
            | Request::UpdateStatus(body)
            | Request::Finalize(body) => Key::of(body),
            Request::Get(key)
            | Request::Contents(key)
            | Request::Patch(key, _)
            | Request::PatchStatus(key, _)
            | Request::Scale(key, _)
            | Request::Bind { pod: key, .. }
            | Request::Evict(key, _)
            | Request::Delete(key, _) => key.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Patch {
    /// Kubernetes' own, which merges lists by their keys.
    Strategic(Value),
    /// RFC 7386, which replaces lists.
    Merge(Value),
    /// RFC 6902, a list of edits by path.
    Json(Value),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeleteOptions {
    /// `None` leaves it to the object's finalizers, then to its kind.
    pub propagation: Option<Propagation>,
    pub grace_seconds: Option<i64>,
    /// Refuse if the name has since passed to another object.
    pub uid: Option<Text>,
    /// Refuse if the object has since been written.
    pub resource_version: Option<Text>,
}

/// What becomes of an object's dependents when it is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Propagation {
    Background,
    Foreground,
    Orphan,
}

/// The object as the request left it. For a removal, its last state.
pub type Reply = Result<Object, ApiError>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WriteOptions {
    pub dry_run: bool,
    pub field_validation: FieldValidation,
}

/// What an unknown field in a request gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FieldValidation {
    Strict,
    #[default]
    Warn,
    Ignore,
}

/// A reply, with the remarks meant for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    pub reply: Reply,
    /// Kubernetes' own, which kubectl prints after `Warning: `.
    pub warnings: Vec<String>,
    /// Ours: what in the object is not simulated.
    pub notices: Vec<String>,
}

/// An object before and after one write. It is absent before its creation and after its removal.
pub type Written = (Option<Object>, Option<Object>);

/// Where the API server listens.
pub const SERVER_ADDRESS: &str = "172.18.0.2:6443";

/// The API server, as kubectl meets it.
pub trait Server {
    fn now(&self) -> Time;

    fn kinds(&self) -> &Kinds;

    /// The objects of a kind, in one namespace or all, ordered by namespace and name.
    fn list(&self, kind: &str, namespace: Option<&str>) -> Vec<Object>;

    /// Rises with every write.
    fn revision(&self) -> u64;

    /// The writes after a revision, in order. `None` if some are no longer remembered.
    fn writes_since(&self, revision: u64) -> Option<Vec<Written>>;

    fn send(&mut self, request: Request, options: WriteOptions) -> Response;

    /// Whether it refuses every connection.
    fn is_down(&self) -> bool {
        false
    }

    /// A watch waits for the next write to these objects, so a routine one must really be made.
    fn keep_watching(&mut self, _covers: &dyn Fn(&Object) -> bool) {}

    /// `None` if the server has no nodes behind it.
    fn containers(&mut self) -> Option<&mut dyn crate::Containers> {
        None
    }
}
