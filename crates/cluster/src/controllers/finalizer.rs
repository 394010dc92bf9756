//! Adds and removes one finalizer, without touching the object's other finalizers.

use setpoint_api::typed::{ObjectMeta, PartialObjectMetadata, View};
use setpoint_api::{Object, Patch, Request, Value, build, list};

use crate::runtime::{ApiCall, Halt, Reconcile};

pub fn add(reconcile: &mut Reconcile, object: &Object, finalizer: &str) -> Result<(), Halt> {
    let needed = !object.has_finalizer(finalizer);
    let metadata = || build!(ObjectMeta { uid: object.uid(), finalizers: [finalizer] });
    reconcile
        .require_unless_gone(needed.then(|| patch_call("Put its finalizer on", object, metadata())))
}

pub fn remove(reconcile: &mut Reconcile, object: &Object, finalizer: &str) -> Result<(), Halt> {
    reconcile.require_unless_gone(
        object.has_finalizer(finalizer).then(|| removal_call(object, finalizer)),
    )
}

pub fn removal_call(object: &Object, finalizer: &str) -> ApiCall {
    let metadata = Value::from(build!(ObjectMeta { uid: object.uid() }));
    let metadata = metadata.with("$deleteFromPrimitiveList/finalizers", list![finalizer]);
    patch_call("Lift its finalizer from", object, ObjectMeta::from_value(metadata))
}

fn patch_call(verb: &'static str, object: &Object, metadata: ObjectMeta) -> ApiCall {
    let patch = Patch::Strategic(build!(PartialObjectMetadata { metadata }).into());
    ApiCall::new(verb, Request::patch(object.key().clone(), patch))
}
