//! Putting a controller's own finalizer on an object and taking it off, without touching others'.

use setpoint_api::{Object, Patch, Request, list, map};

use crate::runtime::{Call, Halt, Reconcile};

pub fn add(run: &mut Reconcile, object: &Object, finalizer: &str) -> Result<(), Halt> {
    let needed = !object.has_finalizer(finalizer);
    run.require_unless_gone(
        needed.then(|| edit("Put its finalizer on", object, "finalizers", finalizer)),
    )
}

pub fn remove(run: &mut Reconcile, object: &Object, finalizer: &str) -> Result<(), Halt> {
    run.require_unless_gone(object.has_finalizer(finalizer).then(|| removal(object, finalizer)))
}

pub fn removal(object: &Object, finalizer: &str) -> Call {
    edit("Lift its finalizer from", object, "$deleteFromPrimitiveList/finalizers", finalizer)
}

fn edit(verb: &'static str, object: &Object, field: &str, finalizer: &str) -> Call {
    let patch = map! { "metadata" => map! { "uid" => object.uid(), field => list![finalizer] } };
    Call::new(verb, Request::Patch(object.key().clone(), Patch::Strategic(patch)))
}
