//! The API server: the only way into the store.
//!
//! Models the generic registry in k8s.io/apiserver. What differs between kinds is in
//! `setpoint_api::kinds`. There is no authentication, and no server-side apply.

mod addresses;
mod claims;
mod crds;
mod delete;
mod events;
mod eviction;
mod limit_ranger;
mod limits;
mod name_counters;
mod namespaces;
mod quota;
mod service_account;
mod write;

pub use crds::CLEANUP_FINALIZER as CRD_FINALIZER;
use setpoint_api::kinds::{CRD, Kind, Kinds, NAMESPACE};
use setpoint_api::{
    ApiError, Key, Object, Request, Response, Series, StatusReason, Time, WriteOptions,
};

use crate::rng::KeyedRng;
use crate::store::{Change, Store};
pub use events::Event;
use name_counters::NameCounters;
pub use namespaces::is_terminating;
use write::ObjectPart;

#[derive(Clone)]
pub struct ApiServer {
    kinds: Kinds,
    store: Store,
    /// Rises with every write, and becomes the written object's `resourceVersion`.
    revision: i64,
    rng: KeyedRng,
    name_counters: NameCounters,
    event_expiries: Series<(Time, Key)>,
    usage: limits::StorageUsage,
}

/// The context of one request while it is processed. It can read the server, but not change it.
struct RequestContext<'a> {
    server: &'a ApiServer,
    kind: &'a Kind,
    now: Time,
    options: WriteOptions,
    warnings: Vec<String>,
}

/// The result of an accepted request, before it is committed.
enum RequestEffect {
    None(Object),
    Write(Change),
}

impl RequestEffect {
    /// A terminating object is deleted by the update that removes its last finalizer, unless it
    /// still has a grace period.
    fn of_update(old: &Object, new: Object) -> RequestEffect {
        let grace_is_over = new["metadata"]["deletionGracePeriodSeconds"].int() == 0;
        if new == *old {
            RequestEffect::None(new)
        } else if new.is_deleting() && grace_is_over && !namespaces::has_finalizers(&new) {
            RequestEffect::Write(Change::Deleted(old.clone()))
        } else {
            RequestEffect::Write(Change::Modified { old: old.clone(), new })
        }
    }
}

impl ApiServer {
    pub fn new(rng: KeyedRng) -> ApiServer {
        ApiServer {
            kinds: Kinds::built_in(),
            store: Store::default(),
            revision: 0,
            rng,
            name_counters: NameCounters::default(),
            event_expiries: Series::default(),
            usage: limits::StorageUsage::default(),
        }
    }

    pub fn kinds(&self) -> &Kinds {
        &self.kinds
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn revision(&self) -> i64 {
        self.revision
    }

    /// Handles a request. Returns the response, and the change that it made, if any.
    pub fn handle(
        &mut self,
        request: Request,
        options: WriteOptions,
        now: Time,
    ) -> (Response, Option<Change>) {
        let (effect, warnings) = self.evaluate(request, options, now);
        let (reply, change) = match effect {
            Err(error) => (Err(error), None),
            Ok(RequestEffect::None(object)) => (Ok(object), None),
            Ok(RequestEffect::Write(change)) if options.dry_run => {
                (Ok(change.object().clone()), None)
            }
            Ok(RequestEffect::Write(change)) => match self.usage.admit(&change, &self.kinds) {
                Err(no_room) => (Err(no_room), None),
                Ok(()) => {
                    let change = self.commit(change);
                    (Ok(change.object().clone()), Some(change))
                }
            },
        };
        change.iter().for_each(|change| self.name_counters.record(change));
        (Response { reply, warnings, notices: Vec::new() }, change)
    }

    fn evaluate(
        &self,
        request: Request,
        options: WriteOptions,
        now: Time,
    ) -> (Result<RequestEffect, ApiError>, Vec<String>) {
        let Some(kind) = self.kinds.get(&request.key().kind) else {
            return (Err(no_such_resource()), Vec::new());
        };
        let warnings = kind.warning().map(String::from).into_iter().collect();
        let mut context = RequestContext { server: self, kind, now, options, warnings };
        let effect = match request {
            Request::Get(key) => context.stored(&key).cloned().map(RequestEffect::None),
            Request::Create(body) => context.create(&body),
            Request::Update(body) => context.replace(&body, ObjectPart::Main),
            Request::UpdateStatus(body) => context.replace(&body, ObjectPart::Status),
            Request::Patch(key, patch) => context.patch(&key, &patch, ObjectPart::Main),
            Request::PatchStatus(key, patch) => context.patch(&key, &patch, ObjectPart::Status),
            Request::Scale(key, replicas) => context.scale(&key, replicas),
            Request::Bind { pod, uid, node } => context.bind(&pod, &uid, &node),
            Request::Contents(namespace) => context.contents(&namespace),
            Request::Finalize(namespace) => context.finalize(&namespace),
            Request::Delete(key, options) | Request::Evict(key, options) => {
                context.delete(&key, &options)
            }
        };
        (effect, context.warnings)
    }

    /// Gives the object the next `resourceVersion`, without storing it.
    pub fn assign_resource_version(&mut self, object: Object) -> Object {
        self.revision += 1;
        object.with_resource_version(self.revision)
    }

    fn commit(&mut self, change: Change) -> Change {
        let change = match change {
            Change::Added(new) => Change::Added(self.assign_resource_version(new)),
            Change::Modified { old, new } => {
                Change::Modified { old, new: self.assign_resource_version(new) }
            }
            Change::Deleted(old) => Change::Deleted(self.assign_resource_version(old)),
        };
        self.store.apply(&change);
        if change.after().is_none() && change.object().kind() == NAMESPACE {
            self.drop_events_in(change.object().name());
        }
        if change.object().kind() == CRD {
            self.kinds.redefine(change.object().name(), change.after());
        }
        change
    }
}

impl<'a> RequestContext<'a> {
    fn stored(&self, key: &Key) -> Result<&'a Object, ApiError> {
        let store = &self.server.store;
        let found = if self.kind.namespaced {
            store.get(key)
        } else {
            store.get(&Key::new(&key.kind, "", &key.name))
        };
        found.ok_or_else(|| ApiError::not_found(&self.kind.resource(), &key.name))
    }

    /// Checks a UID precondition. Clients send one because a name can pass to a new object.
    fn check_uid(&self, stored: &Object, expected: &str) -> Result<(), ApiError> {
        if expected.is_empty() || expected == stored.uid() {
            return Ok(());
        }
        let why = format!(
            "Precondition failed: UID in precondition: {expected}, UID in object meta: {}",
            stored.uid()
        );
        Err(self.conflict(stored, &why))
    }

    fn conflict(&self, stored: &Object, why: &str) -> ApiError {
        ApiError::conflict(&self.kind.resource(), stored.name(), why)
    }
}

fn no_such_resource() -> ApiError {
    ApiError::new(StatusReason::NotFound, "the server could not find the requested resource")
}
