//! The three kinds of patch that the API server takes, and the one that `kubectl apply` computes.

mod edits;
mod strategic;
#[cfg(test)]
mod tests;
mod three_way;

pub use three_way::{LAST_APPLIED, three_way};

use crate::schema::Schema;
use crate::{ApiError, Patch, Reason, Value, json};

// What a strategic patch says besides values.
const DIRECTIVE: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
const SET_ORDER: &str = "$setElementOrder/";
const DELETE_FROM_LIST: &str = "$deleteFromPrimitiveList/";

/// The patched copy of `target`. What the patch leaves alone stays shared with it.
pub fn apply(target: &Value, patch: &Patch, schema: Schema) -> Result<Value, ApiError> {
    const OBJECT: &str = "map[string]interface {}";
    let undecodable = |found: &Value, go_type| {
        bad_request(format!("error decoding patch: {}", cannot_unmarshal(found, go_type)))
    };
    match patch {
        Patch::Strategic(Value::Null) | Patch::Json(Value::Null) => Ok(target.clone()),
        Patch::Strategic(patch @ Value::Map(_)) => strategic::merge_map(target, patch, schema),
        Patch::Strategic(other) => Err(bad_request(cannot_unmarshal(other, OBJECT))),
        Patch::Merge(patch @ Value::Map(_)) => Ok(merge(target, patch)),
        Patch::Merge(other) => Err(undecodable(other, OBJECT)),
        Patch::Json(Value::List(edits)) => match edits.iter().find(|edit| !is_map(edit)) {
            Some(other) => Err(undecodable(other, "handlers.jsonPatchOp")),
            None => edits::apply(target, edits),
        },
        Patch::Json(other) => Err(undecodable(other, "[]handlers.jsonPatchOp")),
    }
}

/// RFC 7386.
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

/// What tells an item of a merged list from the others: its merge key, or else all of it.
fn identity(item: &Value, list: Schema) -> &Value {
    list.merge_key().map_or(item, |key| &item[key])
}

fn bad_request(message: impl Into<String>) -> ApiError {
    ApiError::new(Reason::BadRequest, message)
}

fn cannot_unmarshal(found: &Value, go_type: &str) -> String {
    let found = json::type_name(found);
    format!("json: cannot unmarshal {found} into Go value of type {go_type}")
}
