//! The helper functions that a script can call on an object.

use rhai::{Dynamic, Engine, EvalAltResult};
use setpoint_api::{Object, Value};

use crate::mistake::mistake;
use crate::{RhaiResult, convert};

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("is_deleting", |value: &mut Dynamic| -> RhaiResult<_> {
            Ok(!field(value, "metadata", "deletionTimestamp")?.is_null())
        })
        .register_fn("is_ready", |value: &mut Dynamic| -> RhaiResult<_> {
            Ok(field(value, "status", "conditions")?.find("type", "Ready")["status"] == "True")
        })
        .register_fn("has_finalizer", |value: Dynamic, name: &str| -> RhaiResult<_> {
            Ok(object(&value)?.has_finalizer(name))
        })
        .register_fn("is_owned_by", |value: Dynamic, owner: Dynamic| -> RhaiResult<_> {
            Ok(object(&value)?.is_controlled_by(&object(&owner)?))
        })
        .register_fn("with_owner", with_owner);
}

/// Models `SetControllerReference` in controller-runtime.
fn with_owner(child: Dynamic, owner: Dynamic) -> RhaiResult<Dynamic> {
    let child = object(&child)?;
    let owner = object(&owner)?;
    if owner.uid().is_empty() {
        return Err(mistake("an owner needs a UID: pass the object that `get` gave"));
    }
    if let Some(other) = child.controller().filter(|other| other.uid() != owner.uid()) {
        let name = child.name();
        let kind = other.kind();
        let other = other.name();
        return Err(
            format!("Object {name} is already owned by another {kind} controller {other}").into()
        );
    }
    if ![owner.namespace(), child.namespace()].contains(&"")
        && owner.namespace() != child.namespace()
    {
        return Err(mistake("cross-namespace owner references are disallowed"));
    }
    let mut child = child.to_value();
    let references = child["metadata"]["ownerReferences"].items_mut();
    references.retain(|reference| reference["uid"].str() != owner.uid());
    references.push(owner.controller_reference().into());
    Ok(convert::to_script(&child))
}

fn object(value: &Dynamic) -> RhaiResult<Object> {
    if !value.is_map() {
        return Err(not_an_object(value));
    }
    convert::to_json(value).map(Object::new)
}

/// Converts only one field, because scripts read it from every pod in every pass.
fn field(value: &Dynamic, part: &str, name: &str) -> RhaiResult<Value> {
    let object = value.as_map_ref().map_err(|_| not_an_object(value))?;
    let part = object.get(part).and_then(|part| part.as_map_ref().ok());
    part.as_ref().and_then(|part| part.get(name)).map_or(Ok(Value::Null), convert::to_json)
}

fn not_an_object(value: &Dynamic) -> Box<EvalAltResult> {
    let hint =
        if value.is_unit() { ", which is what `get` gives for one that is gone" } else { "" };
    mistake(&format!("expected an object, not {}{hint}", value.type_name()))
}
