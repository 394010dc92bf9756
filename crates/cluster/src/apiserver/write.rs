//! Create, update and patch: decode, default, validate, then work out what changed.

use setpoint_api::kinds::{CustomKind, NAMESPACE, PERSISTENT_VOLUME_CLAIM, POD, SERVICE};
use setpoint_api::{
    ApiError, FieldError, FieldValidation, Key, Object, Patch, StatusReason, Text, Value,
};
use setpoint_api::{map, pod};

use super::name_counters::name_counter_key;
use super::{
    RequestContext, RequestEffect, addresses, claims, limit_ranger, limits, no_such_resource,
    service_account,
};
use crate::store::Change;

const MAX_NAME_PREFIX: usize = 58;
const NAME_ATTEMPTS: u64 = 8;
const CONFLICT_MESSAGE: &str =
    "the object has been modified; please apply your changes to the latest version and try again";

/// Metadata that only the server sets.
const SERVER_FIELDS: [&str; 6] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];

/// The part of an object that a write changes. Spec and status are written separately, so that
/// people and controllers never overwrite each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObjectPart {
    Main,
    Status,
}

impl RequestContext<'_> {
    pub(super) fn create(&mut self, body: &Value) -> Result<RequestEffect, ApiError> {
        let mut new = self.decode(body, None).map_err(|error| self.decode_error(&error))?;
        self.resolve_namespace(&mut new)?;
        self.check_namespace_is_open(&new)?;
        let has_version = !new["metadata"]["resourceVersion"].is_null();
        self.fill_system_fields(&mut new);
        self.admit(&mut new, None)?;
        if has_version {
            let message = "resourceVersion should not be set on objects to be created";
            return Err(ApiError::new(StatusReason::InternalError, message));
        }
        let new = Object::new(new);
        if self.server.store.get(new.key()).is_some() {
            return Err(self.already_exists(new.key()));
        }
        Ok(RequestEffect::Write(Change::Added(new)))
    }

    pub(super) fn replace(
        &mut self,
        body: &Value,
        part: ObjectPart,
    ) -> Result<RequestEffect, ApiError> {
        let old = self.stored(&Key::of(body));
        let new =
            self.decode(body, old.as_deref().ok()).map_err(|error| self.decode_error(&error))?;
        let old = old?;
        self.check_uid(old, new["metadata"]["uid"].str())?;
        if self.kind.custom().is_some() && new["metadata"]["resourceVersion"].is_null() {
            let message = "Invalid value: 0: must be specified for an update".into();
            let field_error = FieldError { path: "metadata.resourceVersion".into(), message };
            return Err(ApiError::invalid(&self.kind.resource(), old.name(), vec![field_error]));
        }
        self.update(old, new, part)
    }

    pub(super) fn patch(
        &mut self,
        key: &Key,
        patch: &Patch,
        part: ObjectPart,
    ) -> Result<RequestEffect, ApiError> {
        let old = self.stored(key)?;
        let patched = self.kind.patched(old, patch)?;
        let new = self.decode(&patched, Some(old)).map_err(|error| {
            let patched = setpoint_api::json::compact(&patched);
            let message = format!("Invalid value: {patched:?}: {error}");
            ApiError::invalid("", "", vec![FieldError { path: "patch".into(), message }])
        })?;
        if let Some(uid) = new["metadata"]["uid"].as_str().filter(|uid| uid != old.uid()) {
            let message = format!("Invalid value: {uid:?}: field is immutable");
            return Err(
                self.invalid(&new, vec![FieldError { path: "metadata.uid".into(), message }])
            );
        }
        self.update(old, new, part)
    }

    pub(super) fn scale(&mut self, key: &Key, replicas: i64) -> Result<RequestEffect, ApiError> {
        if !self.kind.has_scale {
            return Err(self.no_such_subresource(key));
        }
        let path = self.kind.path_to_replicas().into_iter().take(setpoint_api::json::MAX_DEPTH);
        let change = path.rev().fold(replicas.into(), |inner: Value, name| map! { name => inner });
        self.patch(key, &Patch::Merge(change), ObjectPart::Main)
    }

    pub(super) fn bind(
        &self,
        key: &Key,
        uid: &str,
        node: &Text,
    ) -> Result<RequestEffect, ApiError> {
        let old = self.stored(key)?;
        self.check_uid(old, uid)?;
        let reject = |why: String| Err(ApiError::conflict("pods/binding", old.name(), &why));
        if old.is_deleting() {
            return reject(format!(
                "pod {} is being deleted, cannot be assigned to a host",
                old.name()
            ));
        }
        if let Some(assigned) = pod::node(old) {
            return reject(format!("pod {} is already assigned to node {assigned:?}", old.name()));
        }
        let mut new = old.to_value();
        new["spec"]["nodeName"] = node.into();
        let conditions = new["status"]["conditions"].items_mut();
        conditions.retain(|condition| condition["type"] != "PodScheduled");
        conditions.push(
            map! {
                "type" => "PodScheduled",
                "status" => "True",
                "lastProbeTime" => Value::Null,
                "lastTransitionTime" => self.now,
            }
            .interned(),
        );
        Ok(RequestEffect::Write(Change::Modified { old: old.clone(), new: Object::new(new) }))
    }

    fn update(
        &mut self,
        old: &Object,
        sent: Value,
        part: ObjectPart,
    ) -> Result<RequestEffect, ApiError> {
        self.check_identity(old, &sent)?;
        if sent["metadata"]["resourceVersion"]
            .as_str()
            .is_some_and(|sent| sent != old.resource_version())
        {
            return Err(self.conflict(old, CONFLICT_MESSAGE));
        }
        let new = match part {
            ObjectPart::Main => self.with_main_of(sent, old)?,
            ObjectPart::Status if self.kind.has_status => self.with_status_of(&sent, old)?,
            ObjectPart::Status => return Err(self.no_such_subresource(old.key())),
        };
        Ok(RequestEffect::of_update(old, Object::new(new)))
    }

    fn with_main_of(&self, mut new: Value, old: &Object) -> Result<Value, ApiError> {
        for field in SERVER_FIELDS.into_iter().chain(["namespace"]) {
            new["metadata"].set(field, &old["metadata"][field]);
        }
        if self.kind.has_status {
            new.set("status", &old["status"]);
        }
        self.admit(&mut new, Some(old))?;
        if self.kind.changes_generation(&new, old) {
            new["metadata"]["generation"] = (old.generation() + 1).into();
        }
        Ok(new)
    }

    fn with_status_of(&self, sent: &Value, old: &Object) -> Result<Value, ApiError> {
        let mut new = old.to_value().with("status", &sent["status"]);
        match self.kind.custom().map(|custom| custom.validate_status(&new, old)) {
            // A status update may also set annotations. That is how a Deployment gets its revision
            // without a new generation.
            None => new["metadata"].set("annotations", &sent["metadata"]["annotations"]),
            Some(field_errors) if field_errors.is_empty() => {}
            Some(field_errors) => return Err(self.invalid(&new, field_errors)),
        }
        Ok(new)
    }

    /// For a custom kind, Kubernetes answers as if the object were missing.
    fn no_such_subresource(&self, key: &Key) -> ApiError {
        match self.kind.custom() {
            Some(_) => ApiError::not_found(&self.kind.resource(), &key.name),
            None => no_such_resource(),
        }
    }

    fn decode(&mut self, body: &Value, old: Option<&Object>) -> Result<Value, String> {
        let decoded = self.kind.decode(body, old.map(|old| &**old))?;
        let unknown = decoded.unknown_fields.iter().map(|path| format!("unknown field {path:?}"));
        match self.options.field_validation {
            FieldValidation::Strict if !decoded.unknown_fields.is_empty() => {
                return Err(format!(
                    "strict decoding error: {}",
                    Vec::from_iter(unknown).join(", ")
                ));
            }
            FieldValidation::Warn => self.warnings.extend(unknown),
            _ => {}
        }
        if self.kind.custom().is_some() {
            self.warnings
                .extend(CustomKind::warnings(&decoded.value, old.map_or(&Value::Null, |old| old)));
        }
        Ok(decoded.value)
    }

    fn admit(&self, new: &mut Value, old: Option<&Object>) -> Result<(), ApiError> {
        let store = &self.server.store;
        let old = old.map(|old| &**old);
        if self.kind.name == POD && old.is_none() {
            limit_ranger::apply_defaults(new, store);
            service_account::prepare_pod(self.kind, new, store, self.now)?;
        } else {
            self.kind.prepare(new, old);
        }
        if self.kind.name == PERSISTENT_VOLUME_CLAIM {
            claims::admit(new, old, store)?;
        }
        self.server.admit_custom(self.kind, new, old.is_none())?;
        let mut field_errors = self.kind.validate(new, old);
        if field_errors.is_empty() && self.kind.name == SERVICE {
            field_errors.extend(addresses::allocate(new, store, self.server.rng).err());
        }
        if !field_errors.is_empty() {
            return Err(self.invalid(new, field_errors));
        }
        if let Some(custom) = self.kind.custom() {
            *new = custom.normalized(new);
        }
        limit_ranger::check(self.kind, new, old.is_none(), store)?;
        self.server.check_quotas(self.kind, new, old, self.now)?;
        limits::check(self.kind, new, old.is_none(), store)
    }

    fn resolve_namespace(&self, new: &mut Value) -> Result<(), ApiError> {
        let namespace = self
            .kind
            .namespaced
            .then(|| new["metadata"]["namespace"].as_str().unwrap_or("default"));
        let namespace = namespace.map(Text::from);
        if let Some(name) = &namespace
            && self.server.store.get(&Key::new(NAMESPACE, "", name)).is_none()
        {
            return Err(ApiError::not_found("namespaces", name));
        }
        new["metadata"].set("namespace", namespace);
        Ok(())
    }

    /// Sets a new object's UID, its creation timestamp and, if it has a `generateName`, its name.
    fn fill_system_fields(&self, new: &mut Value) {
        let counter_key = name_counter_key(new);
        let rng =
            self.server.rng.key(&counter_key).number(self.server.name_counters.count(&counter_key));
        let metadata = &mut new["metadata"];
        for field in SERVER_FIELDS {
            metadata.remove(field);
        }
        metadata["uid"] = rng.word("uid").uid().into();
        metadata["creationTimestamp"] = self.now.into();
        metadata.set("generation", self.kind.has_generation.then_some(1));
        if metadata["name"].is_null() && !metadata["generateName"].is_null() {
            let prefix: String = counter_key.name.chars().take(MAX_NAME_PREFIX).collect();
            for attempt in 0..NAME_ATTEMPTS {
                let name = format!("{prefix}{}", rng.word("name").number(attempt).name_suffix());
                let is_free =
                    self.server.store.get(&counter_key.sibling(&counter_key.kind, &name)).is_none();
                metadata["name"] = name.into();
                if is_free {
                    break;
                }
            }
        }
    }

    /// A patch may not move an object to another name, namespace or kind.
    fn check_identity(&self, old: &Object, sent: &Value) -> Result<(), ApiError> {
        let key = Key::of(sent);
        let message = if key.name != old.name() {
            format!(
                "the name of the object ({}) does not match the name on the URL ({})",
                key.name,
                old.name()
            )
        } else if self.kind.namespaced
            && !key.namespace.is_empty()
            && key.namespace != old.namespace()
        {
            "the namespace of the provided object does not match the namespace sent on the request"
                .into()
        } else if key.kind != old.kind() || !self.kind.serves(sent["apiVersion"].str()) {
            "At least one of apiVersion, kind and name was changed".into()
        } else {
            return Ok(());
        };
        Err(ApiError::new(StatusReason::BadRequest, message))
    }

    fn already_exists(&self, key: &Key) -> ApiError {
        let is_deleting = self.server.store.get(key).is_some_and(Object::is_deleting);
        let state = if is_deleting { "object is being deleted: " } else { "" };
        let message = format!("{state}{} \"{}\" already exists", self.kind.resource(), key.name);
        ApiError::new(StatusReason::AlreadyExists, message)
    }

    fn decode_error(&self, error: &str) -> ApiError {
        let kind = &self.kind.name;
        let version = &self.kind.version;
        let message =
            format!("{kind} in version \"{version}\" cannot be handled as a {kind}: {error}");
        ApiError::new(StatusReason::BadRequest, message)
    }

    fn invalid(&self, object: &Value, field_errors: Vec<FieldError>) -> ApiError {
        ApiError::invalid(&self.kind.group_kind(), object["metadata"]["name"].str(), field_errors)
    }
}
