//! The three types of patch that the API server accepts, and the three-way merge that `kubectl
//! apply` computes.

mod json_patch;
mod strategic;
#[cfg(test)]
mod tests;
mod three_way;

pub use three_way::{LAST_APPLIED, three_way};

use crate::schema::Schema;
use crate::{Patch, Status, StatusReason, Value, json};

// The directives of a strategic merge patch.
const DIRECTIVE: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
const SET_ORDER: &str = "$setElementOrder/";
const DELETE_FROM_LIST: &str = "$deleteFromPrimitiveList/";

/// Returns a patched copy of `target`. Parts that the patch does not touch stay shared.
pub fn apply(target: &Value, patch: &Patch, schema: Schema) -> Result<Value, Status> {
    const GO_MAP_TYPE: &str = "map[string]interface {}";
    let undecodable = |found: &Value, go_type| {
        bad_request(format!("error decoding patch: {}", cannot_unmarshal(found, go_type)))
    };
    match patch {
        Patch::Strategic(Value::Null) | Patch::Json(Value::Null) => Ok(target.clone()),
        Patch::Strategic(patch @ Value::Map(_)) => strategic::merge_map(target, patch, schema),
        Patch::Strategic(other) => Err(bad_request(cannot_unmarshal(other, GO_MAP_TYPE))),
        Patch::Merge(patch @ Value::Map(_)) => Ok(merge(target, patch)),
        Patch::Merge(other) => Err(undecodable(other, GO_MAP_TYPE)),
        Patch::Json(Value::List(operations)) => {
            match operations.iter().find(|operation| !is_map(operation)) {
                Some(other) => Err(undecodable(other, "handlers.jsonPatchOp")),
                None => json_patch::apply(target, operations),
            }
        }
        Patch::Json(other) => Err(undecodable(other, "[]handlers.jsonPatchOp")),
    }
}

/// Applies a JSON merge patch (RFC 7386).
fn merge(target: &Value, patch: &Value) -> Value {
    if !is_map(patch) {
        return patch.clone();
    }
    let mut merged = if is_map(target) {
        target.clone()
    } else {
        crate::map! {}
    };
    for (key, value) in patch.entries() {
        merged.set(key, merge(&target[key.as_str()], value));
    }
    merged
}

fn is_map(value: &Value) -> bool {
    matches!(value, Value::Map(_))
}

/// Returns what identifies an item of a merged list: its merge key's value, or else the whole item.
fn identity(item: &Value, list: Schema) -> &Value {
    list.merge_key().map_or(item, |key| &item[key])
}

fn bad_request(message: impl Into<String>) -> Status {
    Status::new(StatusReason::BadRequest, message)
}

fn cannot_unmarshal(found: &Value, go_type: &str) -> String {
    let found = json::type_name(found);
    format!("json: cannot unmarshal {found} into Go value of type {go_type}")
}
