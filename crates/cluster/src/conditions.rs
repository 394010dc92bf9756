//! Helpers for status conditions, in the form that most controllers write them.

use setpoint_api::{Time, Value};

pub fn status(is_true: bool) -> &'static str {
    if is_true { "True" } else { "False" }
}

/// The `lastTransitionTime` for the condition that replaces `previous`. It changes only when the
/// status does.
pub fn transition_time(previous: &Value, status: &str, now: Time) -> Time {
    Time::of(&previous["lastTransitionTime"])
        .filter(|_| previous["status"] == status)
        .unwrap_or(now)
}

/// Replaces the condition of the same type, or appends it if there is none.
pub fn put(conditions: &mut Vec<Value>, condition: Value) {
    match conditions.iter_mut().find(|old| old["type"] == condition["type"]) {
        Some(old) => *old = condition,
        None => conditions.push(condition),
    }
}
