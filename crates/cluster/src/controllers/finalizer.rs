//! Adds and removes one finalizer, without touching the object's other finalizers.

use setpoint_api::{Object, Patch, Request, list, map};

use crate::runtime::{ApiCall, Halt, Reconcile};

pub fn add(run: &mut Reconcile, object: &Object, finalizer: &str) -> Result<(), Halt> {
    let needed = !object.has_finalizer(finalizer);
    run.require_unless_gone(
        needed.then(|| patch_call("Put its finalizer on", object, "finalizers", finalizer)),
    )
}

pub fn remove(run: &mut Reconcile, object: &Object, finalizer: &str) -> Result<(), Halt> {
    run.require_unless_gone(
        object.has_finalizer(finalizer).then(|| removal_call(object, finalizer)),
    )
}

pub fn removal_call(object: &Object, finalizer: &str) -> ApiCall {
    patch_call("Lift its finalizer from", object, "$deleteFromPrimitiveList/finalizers", finalizer)
}

fn patch_call(verb: &'static str, object: &Object, field: &str, finalizer: &str) -> ApiCall {
    let patch = map! { "metadata" => map! { "uid" => object.uid(), field => list![finalizer] } };
    ApiCall::new(verb, Request::Patch(object.key().clone(), Patch::Strategic(patch)))
}
