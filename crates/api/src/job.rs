//! Helpers for reading a Job, shared by several components.

use crate::typed::{CompletionMode, Job, JobCondition, JobSpec};
use crate::{Object, Value};

/// Returns the condition of this type, if its status is `True`.
pub fn true_condition<'a>(job: &'a Object, condition_type: &str) -> Option<&'a JobCondition> {
    Some(Job::of(job).status().condition(condition_type)).filter(|condition| condition.is_true())
}

/// Returns the Job's `Complete` or `Failed` condition. A Job that has one never runs again.
pub fn finished_condition(job: &Object) -> Option<&JobCondition> {
    true_condition(job, "Complete").or_else(|| true_condition(job, "Failed"))
}

/// Whether each of the Job's pods has a completion index, each of which must succeed once.
pub fn is_indexed(spec: &Value) -> bool {
    JobSpec::of(spec).completion_mode() == CompletionMode::Indexed
}
