//! Questions that many components ask of a Job.

use crate::{Object, Value};

/// The condition of this type, if it holds.
pub fn holds<'a>(job: &'a Object, condition_type: &str) -> Option<&'a Value> {
    Some(job.condition(condition_type)).filter(|condition| condition["status"] == "True")
}

/// Its `Complete` or `Failed` condition. A Job that has one never runs again.
pub fn ending(job: &Object) -> Option<&Value> {
    holds(job, "Complete").or_else(|| holds(job, "Failed"))
}

/// Each of its pods has a number, and each number must succeed once.
pub fn is_indexed(spec: &Value) -> bool {
    spec["completionMode"] == "Indexed"
}
