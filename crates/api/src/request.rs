//! Requests to the API server, and its responses.

use crate::kinds::Kinds;
use crate::{ApiError, Key, Object, Text, Time, Value};

/// A request about one object. A body carries its own `apiVersion`, `kind`, namespace and name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Get(Key),
    Create(Value),
    /// Replaces everything but the status. A `resourceVersion` in the body must be the latest.
    Update(Value),
    /// Replaces only the status. A `resourceVersion` in the body must be the latest.
    UpdateStatus(Value),
    Patch(Key, Patch),
    PatchStatus(Key, Patch),
    /// Sets `spec.replicas` through the scale subresource.
    Scale(Key, i64),
    /// Assigns an unscheduled pod to a node.
    Bind {
        pod: Key,
        uid: Text,
        node: Text,
    },
    Delete(Key, DeleteOptions),
    /// Deletes a pod, if its disruption budget allows.
    Evict(Key, DeleteOptions),
    /// Lists the objects of every kind in a namespace, as the `items` of one object.
    Contents(Key),
    /// Replaces a namespace's `spec.finalizers`, which no other request can.
    Finalize(Value),
}

impl Request {
    pub fn is_read(&self) -> bool {
        matches!(self, Request::Get(_) | Request::Contents(_))
    }

    /// Returns the key of the object that the request is about. The name is empty if the server has
    /// yet to generate it.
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
    /// A strategic merge patch, which merges lists by their merge keys.
    Strategic(Value),
    /// A JSON merge patch (RFC 7386), which replaces lists.
    Merge(Value),
    /// A JSON Patch (RFC 6902), which is a list of operations.
    Json(Value),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeleteOptions {
    /// If this is `None`, the object's finalizers decide, and then the default of its kind.
    pub propagation: Option<DeletionPropagation>,
    pub grace_seconds: Option<i64>,
    /// A precondition: the delete fails unless the object has this UID.
    pub uid: Option<Text>,
    /// A precondition: the delete fails unless the object has this resource version.
    pub resource_version: Option<Text>,
}

/// What becomes of an object's dependents when it is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeletionPropagation {
    Background,
    Foreground,
    Orphan,
}

/// The object as the request left it, or an error. A removed object is returned in its last state.
pub type Reply = Result<Object, ApiError>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WriteOptions {
    pub dry_run: bool,
    pub field_validation: FieldValidation,
}

/// How the API server treats unknown fields in a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FieldValidation {
    Strict,
    #[default]
    Warn,
    Ignore,
}

/// A reply, with the warnings and notices to show to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    pub reply: Reply,
    /// Kubernetes' own warnings, which kubectl prints after `Warning: `.
    pub warnings: Vec<String>,
    /// Setpoint's notices about the parts of the object that are not simulated.
    pub notices: Vec<String>,
}

/// An object before and after one write. The first is `None` for a creation, and the second for a
/// removal.
pub type ObjectChange = (Option<Object>, Option<Object>);

/// Where the API server listens.
pub const SERVER_ADDRESS: &str = "172.18.0.2:6443";

/// The API server, as kubectl sees it.
pub trait Server {
    fn now(&self) -> Time;

    fn kinds(&self) -> &Kinds;

    /// The objects of a kind, in one namespace or all, ordered by namespace and name.
    fn list(&self, kind: &str, namespace: Option<&str>) -> Vec<Object>;

    /// Returns the store's revision, which increases with every write.
    fn revision(&self) -> u64;

    /// Returns the writes after a revision, in order, or `None` if some are no longer kept.
    fn writes_since(&self, revision: u64) -> Option<Vec<ObjectChange>>;

    fn send(&mut self, request: Request, options: WriteOptions) -> Response;

    /// Whether the server refuses every connection.
    fn is_down(&self) -> bool {
        false
    }

    /// Tells the server that a watch is waiting on the matching objects. Routine writes to them,
    /// such as Lease renewals, must then really be made and not only computed.
    fn keep_watching(&mut self, _is_watched: &dyn Fn(&Object) -> bool) {}

    /// Returns access to logs and exec, or `None` if the server has no nodes.
    fn containers(&mut self) -> Option<&mut dyn crate::ContainerStreams> {
        None
    }
}
