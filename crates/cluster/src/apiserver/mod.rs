//! The API server: the only way into the store.
//!
//! Models the generic registry in k8s.io/apiserver. What differs between kinds is in
//! `setpoint_api::kinds`. There is no authentication, and no server-side apply.

mod addresses;
mod admission;
mod claims;
mod definitions;
mod delete;
mod events;
mod eviction;
mod limit_ranger;
mod limits;
mod namesakes;
mod namespaces;
mod quota;
mod write;

pub use definitions::CLEANUP_FINALIZER as DEFINITION_FINALIZER;
use setpoint_api::kinds::{DEFINITION, Kind, Kinds, NAMESPACE};
use setpoint_api::{ApiError, Key, Object, Reason, Request, Response, Series, Time, WriteOptions};

use crate::draw::Draw;
use crate::store::{Change, Store};
pub use events::Event;
use namesakes::Namesakes;
pub use namespaces::is_terminating;
use write::Part;

#[derive(Clone)]
pub struct ApiServer {
    kinds: Kinds,
    store: Store,
    /// Rises with every write, and becomes the written object's `resourceVersion`.
    revision: i64,
    draw: Draw,
    namesakes: Namesakes,
    event_expiries: Series<(Time, Key)>,
    usage: limits::Usage,
}

/// One request being worked out. It can read the server, and cannot change it.
struct Attempt<'a> {
    server: &'a ApiServer,
    kind: &'a Kind,
    now: Time,
    options: WriteOptions,
    warnings: Vec<String>,
}

/// What an accepted request amounts to.
enum Effect {
    None(Object),
    Write(Change),
}

impl Effect {
    /// An object that is being deleted goes with the update that takes away its last reason to stay.
    fn of_update(old: &Object, new: Object) -> Effect {
        let grace_is_over = new["metadata"]["deletionGracePeriodSeconds"].int() == 0;
        if new == *old {
            Effect::None(new)
        } else if new.is_deleting() && grace_is_over && !namespaces::is_held(&new) {
            Effect::Write(Change::Deleted(old.clone()))
        } else {
            Effect::Write(Change::Modified { old: old.clone(), new })
        }
    }
}

impl ApiServer {
    pub fn new(draw: Draw) -> ApiServer {
        ApiServer {
            kinds: Kinds::built_in(),
            store: Store::default(),
            revision: 0,
            draw,
            namesakes: Namesakes::default(),
            event_expiries: Series::default(),
            usage: limits::Usage::default(),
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

    /// Answers a request, and gives the change that it made, if any.
    pub fn handle(
        &mut self,
        request: Request,
        options: WriteOptions,
        now: Time,
    ) -> (Response, Option<Change>) {
        let (effect, warnings) = self.attempt(request, options, now);
        let (reply, change) = match effect {
            Err(error) => (Err(error), None),
            Ok(Effect::None(object)) => (Ok(object), None),
            Ok(Effect::Write(change)) if options.dry_run => (Ok(change.object().clone()), None),
            Ok(Effect::Write(change)) => match self.usage.admit(&change, &self.kinds) {
                Err(no_room) => (Err(no_room), None),
                Ok(()) => {
                    let change = self.commit(change);
                    (Ok(change.object().clone()), Some(change))
                }
            },
        };
        change.iter().for_each(|change| self.namesakes.note(change));
        (Response { reply, warnings, notices: Vec::new() }, change)
    }

    fn attempt(
        &self,
        request: Request,
        options: WriteOptions,
        now: Time,
    ) -> (Result<Effect, ApiError>, Vec<String>) {
        let Some(kind) = self.kinds.get(&request.key().kind) else {
            return (Err(no_such_resource()), Vec::new());
        };
        let warnings = kind.warning().map(String::from).into_iter().collect();
        let mut attempt = Attempt { server: self, kind, now, options, warnings };
        let effect = match request {
            Request::Get(key) => attempt.stored(&key).cloned().map(Effect::None),
            Request::Create(body) => attempt.create(&body),
            Request::Update(body) => attempt.replace(&body, Part::Main),
            Request::UpdateStatus(body) => attempt.replace(&body, Part::Status),
            Request::Patch(key, patch) => attempt.patch(&key, &patch, Part::Main),
            Request::PatchStatus(key, patch) => attempt.patch(&key, &patch, Part::Status),
            Request::Scale(key, replicas) => attempt.scale(&key, replicas),
            Request::Bind { pod, uid, node } => attempt.bind(&pod, &uid, &node),
            Request::Contents(namespace) => attempt.contents(&namespace),
            Request::Finalize(namespace) => attempt.finalize(&namespace),
            Request::Delete(key, options) | Request::Evict(key, options) => {
                attempt.delete(&key, &options)
            }
        };
        (effect, attempt.warnings)
    }

    /// Gives the object the next `resourceVersion`, without storing it.
    pub fn stamp(&mut self, object: Object) -> Object {
        self.revision += 1;
        object.with_resource_version(self.revision)
    }

    fn commit(&mut self, change: Change) -> Change {
        let change = match change {
            Change::Added(new) => Change::Added(self.stamp(new)),
            Change::Modified { old, new } => Change::Modified { old, new: self.stamp(new) },
            Change::Deleted(old) => Change::Deleted(self.stamp(old)),
        };
        self.store.apply(&change);
        if change.after().is_none() && change.object().kind() == NAMESPACE {
            self.drop_events_in(change.object().name());
        }
        if change.object().kind() == DEFINITION {
            self.kinds.redefine(change.object().name(), change.after());
        }
        change
    }
}

impl<'a> Attempt<'a> {
    fn stored(&self, key: &Key) -> Result<&'a Object, ApiError> {
        let store = &self.server.store;
        let found = if self.kind.namespaced {
            store.get(key)
        } else {
            store.get(&Key::new(&key.kind, "", &key.name))
        };
        found.ok_or_else(|| ApiError::not_found(&self.kind.resource(), &key.name))
    }

    /// A name can pass to a new object, so a careful client also says which UID it means.
    fn check_uid(&self, stored: &Object, meant: &str) -> Result<(), ApiError> {
        if meant.is_empty() || meant == stored.uid() {
            return Ok(());
        }
        let why = format!(
            "Precondition failed: UID in precondition: {meant}, UID in object meta: {}",
            stored.uid()
        );
        Err(self.conflict(stored, &why))
    }

    fn conflict(&self, stored: &Object, why: &str) -> ApiError {
        ApiError::conflict(&self.kind.resource(), stored.name(), why)
    }
}

fn no_such_resource() -> ApiError {
    ApiError::new(Reason::NotFound, "the server could not find the requested resource")
}
