//! The Job kind: its defaults, notices and columns.

mod rules;
#[cfg(test)]
mod tests;

use super::edit::{default, edit, edit_each};
use super::{JOB, Kind, applicable_notices, pod, workload};
use crate::table::Column::{Always, Wide};
use crate::table::age;
use crate::{Object, Time, Value, job};
pub(super) use rules::validate_spec;

const UID_LABEL: &str = "batch.kubernetes.io/controller-uid";

pub(super) fn kind() -> Kind {
    Kind {
        has_scale: false,
        defaults,
        rules: rules::validate,
        notices: |job| spec_notices(&job["spec"]),
        columns: &[
            Always("NAME"),
            Always("STATUS"),
            Always("COMPLETIONS"),
            Always("DURATION"),
            Always("AGE"),
            Wide("CONTAINERS"),
            Wide("IMAGES"),
            Wide("SELECTOR"),
        ],
        cells,
        ..workload::kind("batch/v1", JOB, "jobs")
    }
}

/// Models `SetDefaults_Job` and `generateSelector`.
fn defaults(job: &mut Value, old: Option<&Value>) {
    let metadata = job["metadata"].clone();
    edit(job, "spec", |spec| {
        if spec["parallelism"].is_null() {
            default(spec, "completions", 1);
        }
        default(spec, "parallelism", 1);
        default(
            spec,
            "backoffLimit",
            if spec["backoffLimitPerIndex"].is_null() { 6 } else { i32::MAX },
        );
        default(spec, "completionMode", "NonIndexed");
        default(spec, "suspend", false);
        default(spec, "manualSelector", false);
        let replacement_policy =
            if spec["podFailurePolicy"].is_null() { "TerminatingOrFailed" } else { "Failed" };
        default(spec, "podReplacementPolicy", replacement_policy);
        default_shared_fields(spec);
        if old.is_none() && !spec["manualSelector"].is_true() {
            generate_selector(spec, &metadata);
        }
    });
    let labels = job["spec"]["template"]["metadata"]["labels"].clone();
    default(&mut job["metadata"], "labels", labels);
}

/// Applies the defaults that a Job shares with a CronJob's job template.
pub(super) fn default_shared_fields(spec: &mut Value) {
    edit(spec, "template", |template| edit(template, "spec", pod::default_spec));
    edit(spec, "podFailurePolicy", |policy| {
        edit_each(policy, "rules", |rule| {
            edit_each(rule, "onPodConditions", |pattern| {
                if pattern["status"].str().is_empty() {
                    pattern.set("status", "True");
                }
            });
        });
    });
}

/// Selecting by UID keeps a Job from ever counting another's pods.
fn generate_selector(spec: &mut Value, metadata: &Value) {
    for (label, value) in generated_labels(metadata) {
        default(&mut spec["template"]["metadata"]["labels"], label, value);
    }
    default(&mut spec["selector"]["matchLabels"], UID_LABEL, metadata["uid"].str());
}

fn generated_labels(metadata: &Value) -> [(&'static str, &str); 4] {
    let name = metadata["name"].str();
    let uid = metadata["uid"].str();
    [
        ("controller-uid", uid),
        ("job-name", name),
        (UID_LABEL, uid),
        ("batch.kubernetes.io/job-name", name),
    ]
}

pub(super) fn spec_notices(spec: &Value) -> Vec<String> {
    let mut notices = applicable_notices(&[
        (
            !spec["backoffLimitPerIndex"].is_null(),
            "backoffLimitPerIndex and maxFailedIndexes are not simulated: failures count for the \
             whole Job, against backoffLimit.",
        ),
        (
            !spec["successPolicy"].is_null(),
            "successPolicy is not simulated: the Job is complete only when every index has \
             succeeded.",
        ),
    ]);
    notices.extend(pod::spec_notices(&spec["template"]["spec"]));
    notices
}

fn cells(job: &Object, now: Time) -> Vec<String> {
    let spec = &job["spec"];
    let status = &job["status"];
    let state = match job::finished_condition(job) {
        Some(condition) => condition["type"].str(),
        None if job.is_deleting() => "Terminating",
        None => ["Suspended", "FailureTarget", "SuccessCriteriaMet"]
            .into_iter()
            .find(|state| job::true_condition(job, state).is_some())
            .unwrap_or("Running"),
    };
    let succeeded = status["succeeded"].int();
    let completions = match (spec["completions"].as_int(), spec["parallelism"].int()) {
        (None, parallelism @ 2..) => format!("{succeeded}/1 of {parallelism}"),
        (completions, _) => format!("{succeeded}/{}", completions.unwrap_or(1)),
    };
    let end = Time::of(&status["completionTime"]).unwrap_or(now);
    let duration = Time::of(&status["startTime"]).map(|start| age(end - start));
    workload::cells(job, &[state.into(), completions, duration.unwrap_or_default()], now)
}
