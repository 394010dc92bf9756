//! Namespace deletion: a namespace is marked Terminating, and is removed with its last finalizer.
//!
//! Models pkg/registry/core/namespace.

use setpoint_api::kinds::NAMESPACE;
use setpoint_api::{Object, Status, Value, map};

use super::request_context::{RequestContext, RequestEffect};

/// Whether the object has any finalizer. A namespace has a second list of them in its spec.
pub(super) fn has_finalizers(object: &Object) -> bool {
    !object.finalizers().is_empty()
        || (object.kind() == NAMESPACE && !object["spec"]["finalizers"].items().is_empty())
}

impl RequestContext<'_> {
    pub(super) fn terminate(&self, old: &Object, finalizers: Vec<Value>) -> RequestEffect {
        if old.is_deleting() {
            return RequestEffect::None(old.clone());
        }
        let mut new = old.to_value();
        new["metadata"].set("deletionTimestamp", self.now);
        new["metadata"].set("finalizers", (!finalizers.is_empty()).then_some(finalizers));
        new["status"].set("phase", "Terminating");
        RequestEffect::of_update(old, Object::new(new))
    }

    pub(super) fn finalize(&self, sent: &Value) -> Result<RequestEffect, Status> {
        let old = self.stored()?;
        self.check_uid(old, sent["metadata"]["uid"].str())?;
        let remaining =
            Some(&sent["spec"]["finalizers"]).filter(|remaining| !remaining.items().is_empty());
        let new = old.to_value().with("spec", map! {}.with("finalizers", remaining));
        Ok(RequestEffect::of_update(old, Object::new(new)))
    }
}
