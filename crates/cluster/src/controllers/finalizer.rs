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
    let (needed, directive) =
        (object.has_finalizer(finalizer), "$deleteFromPrimitiveList/finalizers");
    run.require_unless_gone(
        needed.then(|| edit("Lift its finalizer from", object, directive, finalizer)),
    )
}

fn edit(verb: &'static str, object: &Object, field: &str, finalizer: &str) -> Call {
    let patch = map! { "metadata" => map! { "uid" => object.uid(), field => list![finalizer] } };
    Call::new(verb, Request::Patch(object.key().clone(), Patch::Strategic(patch)))
}
