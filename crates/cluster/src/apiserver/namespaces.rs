//! Namespace deletion: a namespace is marked Terminating, accepts no new objects, and is removed
//! with its last finalizer.
//!
//! Models pkg/registry/core/namespace and the NamespaceLifecycle admission plugin.

use setpoint_api::kinds::{EVENT, NAMESPACE};
use setpoint_api::{ApiError, Key, Object, Value, map};

use super::name_counters::name_counter_key;
use super::{ApiServer, RequestContext, RequestEffect};
use crate::store::{Change, Store};

const IMMORTAL_NAMESPACES: [&str; 3] = ["default", "kube-system", "kube-public"];

/// Whether the namespace of this name is being deleted.
pub fn is_terminating(store: &Store, namespace: &str) -> bool {
    store.get(&Key::new(NAMESPACE, "", namespace)).is_some_and(Object::is_deleting)
}

/// Whether the object has any finalizer. A namespace has a second list of them in its spec.
pub(super) fn has_finalizers(object: &Object) -> bool {
    !object.finalizers().is_empty()
        || (object.kind() == NAMESPACE && !object["spec"]["finalizers"].items().is_empty())
}

impl RequestContext<'_> {
    pub(super) fn check_namespace_is_open(&self, new: &Value) -> Result<(), ApiError> {
        let Key { namespace, name, .. } = name_counter_key(new);
        if is_terminating(&self.server.store, &namespace) {
            return Err(ApiError::namespace_terminating(&self.kind.resource(), &name, &namespace));
        }
        Ok(())
    }

    pub(super) fn terminate(
        &self,
        old: &Object,
        finalizers: Vec<Value>,
    ) -> Result<RequestEffect, ApiError> {
        if IMMORTAL_NAMESPACES.contains(&old.name()) {
            let why = "this namespace may not be deleted";
            return Err(ApiError::forbidden("namespaces", old.name(), why));
        }
        if old.is_deleting() {
            return Ok(RequestEffect::None(old.clone()));
        }
        let mut new = old.to_value();
        new["metadata"].set("deletionTimestamp", self.now);
        new["metadata"].set("finalizers", (!finalizers.is_empty()).then_some(finalizers));
        new["status"].set("phase", "Terminating");
        Ok(RequestEffect::of_update(old, Object::new(new)))
    }

    pub(super) fn finalize(&self, sent: &Value) -> Result<RequestEffect, ApiError> {
        let old = self.stored(&Key::of(sent))?;
        self.check_uid(old, sent["metadata"]["uid"].str())?;
        let remaining =
            Some(&sent["spec"]["finalizers"]).filter(|remaining| !remaining.items().is_empty());
        let new = old.to_value().with("spec", map! {}.with("finalizers", remaining));
        Ok(RequestEffect::of_update(old, Object::new(new)))
    }

    pub(super) fn contents(&self, namespace: &Key) -> Result<RequestEffect, ApiError> {
        let name = self.stored(namespace)?.name();
        let store = &self.server.store;
        let kinds = self.server.kinds.iter().filter(|kind| kind.namespaced && kind.name != EVENT);
        let items = kinds.flat_map(|kind| store.in_namespace(&kind.name, name));
        let list =
            map! { "kind" => "List", "items" => Value::from_iter(items.map(Object::to_value)) };
        Ok(RequestEffect::None(Object::new(list)))
    }
}

impl ApiServer {
    /// No controller sees Events here, so the server deletes them with their namespace.
    pub(super) fn drop_events_in(&mut self, namespace: &str) {
        for event in Vec::from_iter(self.store.in_namespace(EVENT, namespace).cloned()) {
            self.store.apply(&Change::Deleted(event));
        }
    }
}
