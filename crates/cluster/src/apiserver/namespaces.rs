//! How a namespace ends: it is marked, takes nothing new, and goes with its last finalizer.
//!
//! Models pkg/registry/core/namespace and the NamespaceLifecycle admission plugin.

use setpoint_api::kinds::{EVENT, NAMESPACE};
use setpoint_api::{ApiError, Key, Object, Value, map};

use super::namesakes::name_family;
use super::{ApiServer, Attempt, Effect};
use crate::store::{Change, Store};

const PERMANENT: [&str; 3] = ["default", "kube-system", "kube-public"];

/// Whether the namespace of this name is being deleted.
pub fn is_terminating(store: &Store, namespace: &str) -> bool {
    store.get(&Key::new(NAMESPACE, "", namespace)).is_some_and(Object::is_deleting)
}

/// Whether a finalizer keeps the object. A namespace has a second list of them, in its spec.
pub(super) fn is_held(object: &Object) -> bool {
    !object.finalizers().is_empty()
        || (object.kind() == NAMESPACE && !object["spec"]["finalizers"].items().is_empty())
}

impl Attempt<'_> {
    pub(super) fn check_namespace_is_open(&self, new: &Value) -> Result<(), ApiError> {
        let Key { namespace, name, .. } = name_family(new);
        if is_terminating(&self.server.store, &namespace) {
            return Err(ApiError::namespace_terminating(&self.kind.resource(), &name, &namespace));
        }
        Ok(())
    }

    pub(super) fn terminate(
        &self,
        old: &Object,
        finalizers: Vec<Value>,
    ) -> Result<Effect, ApiError> {
        if PERMANENT.contains(&old.name()) {
            let why = "this namespace may not be deleted";
            return Err(ApiError::forbidden("namespaces", old.name(), why));
        }
        if old.is_deleting() {
            return Ok(Effect::None(old.clone()));
        }
        let mut new = old.to_value();
        new["metadata"].set("deletionTimestamp", self.now);
        new["metadata"].set("finalizers", (!finalizers.is_empty()).then_some(finalizers));
        new["status"].set("phase", "Terminating");
        Ok(Effect::of_update(old, Object::new(new)))
    }

    pub(super) fn finalize(&self, sent: &Value) -> Result<Effect, ApiError> {
        let old = self.stored(&Key::of(sent))?;
        self.check_uid(old, sent["metadata"]["uid"].str())?;
        let left = Some(&sent["spec"]["finalizers"]).filter(|left| !left.items().is_empty());
        let new = old.to_value().with("spec", map! {}.with("finalizers", left));
        Ok(Effect::of_update(old, Object::new(new)))
    }

    pub(super) fn contents(&self, namespace: &Key) -> Result<Effect, ApiError> {
        let (name, store) = (self.stored(namespace)?.name(), &self.server.store);
        let kinds = self.server.kinds.iter().filter(|kind| kind.namespaced && kind.name != EVENT);
        let items = kinds.flat_map(|kind| store.in_namespace(&kind.name, name));
        let list =
            map! { "kind" => "List", "items" => Value::from_iter(items.map(Object::to_value)) };
        Ok(Effect::None(Object::new(list)))
    }
}

impl ApiServer {
    /// Events are out of every controller's sight here, so they go with their namespace.
    pub(super) fn drop_events_in(&mut self, namespace: &str) {
        for event in Vec::from_iter(self.store.in_namespace(EVENT, namespace).cloned()) {
            self.store.apply(&Change::Deleted(event));
        }
    }
}
