//! Helpers for reading a Job, shared by several components.

use crate::{Object, Value};

/// Returns the condition of this type, if its status is `True`.
pub fn true_condition<'a>(job: &'a Object, condition_type: &str) -> Option<&'a Value> {
    Some(job.condition(condition_type)).filter(|condition| condition["status"] == "True")
}

/// Returns the Job's `Complete` or `Failed` condition. A Job that has one never runs again.
pub fn finished_condition(job: &Object) -> Option<&Value> {
    true_condition(job, "Complete").or_else(|| true_condition(job, "Failed"))
}

/// Whether each of the Job's pods has a completion index, each of which must succeed once.
pub fn is_indexed(spec: &Value) -> bool {
    spec["completionMode"] == "Indexed"
}
