//! Helpers for status conditions, in the form that most controllers write them.

use crate::typed::{Condition, IntoField, List, View};
use crate::{Time, Value};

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

/// Gives `condition` its `lastTransitionTime`, which changes only when the status does.
pub fn stamped<C: View>(condition: C, previous: &C, now: Time) -> C {
    // The conditions of all kinds have the fields of the common `Condition`.
    let previous = Condition::of(previous.value());
    let mut condition = Condition::from_value(condition.into());
    let since = previous.last_transition_time().filter(|_| previous.status() == condition.status());
    condition.set_last_transition_time(since.unwrap_or(now));
    C::from_value(condition.into())
}

/// Replaces the condition of the same type, or appends it if there is none.
pub fn set<C: View + IntoField<C>>(conditions: &mut List<C>, condition: C) {
    let condition_type = Condition::of(condition.value()).type_();
    let has_type = |old: &&mut C| Condition::of(old.value()).type_() == condition_type;
    if let Some(old) = conditions.iter_mut().find(has_type) {
        *old = condition;
        return;
    }
    conditions.push(condition);
}
