//! The conditions in a status, as most of their writers keep them.

use setpoint_api::{Time, Value};

pub fn status(holds: bool) -> &'static str {
    if holds { "True" } else { "False" }
}

/// The `lastTransitionTime` of the condition that follows `standing`. Only a new status moves it.
pub fn since(standing: &Value, status: &str, now: Time) -> Time {
    Time::of(&standing["lastTransitionTime"])
        .filter(|_| standing["status"] == status)
        .unwrap_or(now)
}

/// Puts it in the place of the one of its type, or else last.
pub fn put(conditions: &mut Vec<Value>, condition: Value) {
    match conditions.iter_mut().find(|old| old["type"] == condition["type"]) {
        Some(old) => *old = condition,
        None => conditions.push(condition),
    }
}
