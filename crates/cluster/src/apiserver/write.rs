//! Creating and updating: decode, default, validate, then decide what changed.

use setpoint_api::kinds::{Custom, NAMESPACE, PERSISTENT_VOLUME_CLAIM, POD, SERVICE};
use setpoint_api::{
    ApiError, FieldError, FieldValidation, Key, Object, Patch, Reason, Text, Value,
};
use setpoint_api::{map, pod};

use super::namesakes::name_family;
use super::{
    Attempt, Effect, addresses, admission, claims, limit_ranger, limits, no_such_resource,
};
use crate::store::Change;

const MAX_NAME_PREFIX: usize = 58;
const NAME_ATTEMPTS: u64 = 8;
const STALE: &str =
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

/// Spec and status are written apart, so that people and controllers never overwrite each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Main,
    Status,
}

impl Attempt<'_> {
    pub(super) fn create(&mut self, body: &Value) -> Result<Effect, ApiError> {
        let mut new = self.decode(body, None).map_err(|fault| self.undecodable(&fault))?;
        self.place_in_namespace(&mut new)?;
        self.check_namespace_is_open(&new)?;
        let has_version = !new["metadata"]["resourceVersion"].is_null();
        self.identify(&mut new);
        self.admit(&mut new, None)?;
        if has_version {
            let message = "resourceVersion should not be set on objects to be created";
            return Err(ApiError::new(Reason::InternalError, message));
        }
        let new = Object::new(new);
        if self.server.store.get(new.key()).is_some() {
            return Err(self.already_exists(new.key()));
        }
        Ok(Effect::Write(Change::Added(new)))
    }

    pub(super) fn replace(&mut self, body: &Value, part: Part) -> Result<Effect, ApiError> {
        let old = self.stored(&Key::of(body));
        let new =
            self.decode(body, old.as_deref().ok()).map_err(|fault| self.undecodable(&fault))?;
        let old = old?;
        self.check_uid(old, new["metadata"]["uid"].str())?;
        if self.kind.custom().is_some() && new["metadata"]["resourceVersion"].is_null() {
            let message = "Invalid value: 0: must be specified for an update".into();
            let fault = FieldError { path: "metadata.resourceVersion".into(), message };
            return Err(ApiError::invalid(&self.kind.resource(), old.name(), vec![fault]));
        }
        self.update(old, new, part)
    }

    pub(super) fn patch(
        &mut self,
        key: &Key,
        patch: &Patch,
        part: Part,
    ) -> Result<Effect, ApiError> {
        let old = self.stored(key)?;
        let patched = self.kind.patched(old, patch)?;
        let new = self.decode(&patched, Some(old)).map_err(|fault| {
            let patched = setpoint_api::json::compact(&patched);
            let message = format!("Invalid value: {patched:?}: {fault}");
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

    pub(super) fn scale(&mut self, key: &Key, replicas: i64) -> Result<Effect, ApiError> {
        if !self.kind.has_scale {
            return Err(self.no_such_subresource(key));
        }
        let path = self.kind.path_to_replicas().into_iter().take(setpoint_api::json::MAX_DEPTH);
        let change = path.rev().fold(replicas.into(), |inner: Value, name| map! { name => inner });
        self.patch(key, &Patch::Merge(change), Part::Main)
    }

    pub(super) fn bind(&self, key: &Key, uid: &str, node: &Text) -> Result<Effect, ApiError> {
        let old = self.stored(key)?;
        self.check_uid(old, uid)?;
        let refuse = |why: String| Err(ApiError::conflict("pods/binding", old.name(), &why));
        if old.is_deleting() {
            return refuse(format!(
                "pod {} is being deleted, cannot be assigned to a host",
                old.name()
            ));
        }
        if let Some(assigned) = pod::node(old) {
            return refuse(format!("pod {} is already assigned to node {assigned:?}", old.name()));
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
            .common(),
        );
        Ok(Effect::Write(Change::Modified { old: old.clone(), new: Object::new(new) }))
    }

    fn update(&mut self, old: &Object, sent: Value, part: Part) -> Result<Effect, ApiError> {
        self.check_address(old, &sent)?;
        if sent["metadata"]["resourceVersion"]
            .as_str()
            .is_some_and(|sent| sent != old.resource_version())
        {
            return Err(self.conflict(old, STALE));
        }
        let new = match part {
            Part::Main => self.with_main_of(sent, old)?,
            Part::Status if self.kind.has_status => self.with_status_of(&sent, old)?,
            Part::Status => return Err(self.no_such_subresource(old.key())),
        };
        Ok(Effect::of_update(old, Object::new(new)))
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
            // That is how a Deployment gets its revision without a new generation.
            None => new["metadata"].set("annotations", &sent["metadata"]["annotations"]),
            Some(faults) if faults.is_empty() => {}
            Some(faults) => return Err(self.invalid(&new, faults)),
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
                .extend(Custom::warnings(&decoded.value, old.map_or(&Value::Null, |it| it)));
        }
        Ok(decoded.value)
    }

    fn admit(&self, new: &mut Value, old: Option<&Object>) -> Result<(), ApiError> {
        let (store, old) = (&self.server.store, old.map(|old| &**old));
        if self.kind.name == POD && old.is_none() {
            limit_ranger::fill_in(new, store);
            admission::prepare_pod(self.kind, new, store, self.now)?;
        } else {
            self.kind.prepare(new, old);
        }
        if self.kind.name == PERSISTENT_VOLUME_CLAIM {
            claims::admit(new, old, store)?;
        }
        self.server.admit_custom(self.kind, new, old.is_none())?;
        let mut faults = self.kind.validate(new, old);
        if faults.is_empty() && self.kind.name == SERVICE {
            faults.extend(addresses::allocate(new, store, self.server.draw).err());
        }
        if !faults.is_empty() {
            return Err(self.invalid(new, faults));
        }
        if let Some(custom) = self.kind.custom() {
            *new = custom.reread(new);
        }
        limit_ranger::check(self.kind, new, old.is_none(), store)?;
        self.server.check_quotas(self.kind, new, old, self.now)?;
        limits::check(self.kind, new, old.is_none(), store)
    }

    fn place_in_namespace(&self, new: &mut Value) -> Result<(), ApiError> {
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

    /// Gives a new object its UID, its birth date and, if it asked for one, its name.
    fn identify(&self, new: &mut Value) {
        let family = name_family(new);
        let draw = self.server.draw.key(&family).number(self.server.namesakes.of(&family));
        let metadata = &mut new["metadata"];
        for field in SERVER_FIELDS {
            metadata.remove(field);
        }
        metadata["uid"] = draw.word("uid").uid().into();
        metadata["creationTimestamp"] = self.now.into();
        metadata.set("generation", self.kind.has_generation.then_some(1));
        if metadata["name"].is_null() && !metadata["generateName"].is_null() {
            let prefix: String = family.name.chars().take(MAX_NAME_PREFIX).collect();
            for attempt in 0..NAME_ATTEMPTS {
                let name = format!("{prefix}{}", draw.word("name").number(attempt).name_suffix());
                let is_free = self.server.store.get(&family.sibling(&family.kind, &name)).is_none();
                metadata["name"] = name.into();
                if is_free {
                    break;
                }
            }
        }
    }

    /// A patch may not move an object to another name, namespace or kind.
    fn check_address(&self, old: &Object, sent: &Value) -> Result<(), ApiError> {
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
        Err(ApiError::new(Reason::BadRequest, message))
    }

    fn already_exists(&self, key: &Key) -> ApiError {
        let is_deleting = self.server.store.get(key).is_some_and(Object::is_deleting);
        let state = if is_deleting { "object is being deleted: " } else { "" };
        let message = format!("{state}{} \"{}\" already exists", self.kind.resource(), key.name);
        ApiError::new(Reason::AlreadyExists, message)
    }

    fn undecodable(&self, fault: &str) -> ApiError {
        let (kind, version) = (&self.kind.name, &self.kind.version);
        let message =
            format!("{kind} in version \"{version}\" cannot be handled as a {kind}: {fault}");
        ApiError::new(Reason::BadRequest, message)
    }

    fn invalid(&self, object: &Value, faults: Vec<FieldError>) -> ApiError {
        ApiError::invalid(&self.kind.qualified(), object["metadata"]["name"].str(), faults)
    }
}
