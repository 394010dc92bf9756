//! The describers for Jobs and CronJobs.

use setpoint_api::table::age;
use setpoint_api::{Object, Server, Time, Value, job};

use super::pod::template;
use super::prefix_writer::{NONE, PrefixWriter, UNSET, date, format_value, non_empty_or, surround};
use super::workload::selector;

pub fn job(writer: &mut PrefixWriter, job: &Object, _: &mut dyn Server) {
    let spec = &job["spec"];
    let status = &job["status"];
    writer.field(0, "Namespace", job.namespace());
    writer.field(0, "Selector", &selector(job));
    writer.labels_and_annotations(job);
    writer.controller(job);
    counts(writer, spec);
    writer.optional(0, "Completion Mode", &spec["completionMode"]);
    writer.optional(0, "Suspend", &spec["suspend"]);
    writer.optional(0, "Backoff Limit", &spec["backoffLimit"]);
    writer.optional(0, "TTL Seconds After Finished", &spec["ttlSecondsAfterFinished"]);
    let start = &status["startTime"];
    let end = &status["completionTime"];
    for (title, time) in [("Start Time", start), ("Completed At", end)] {
        if !time.is_null() {
            writer.field(0, title, &date(time));
        }
    }
    if let Some((start, end)) = Time::of(start).zip(Time::of(end)) {
        writer.field(0, "Duration", &age(end - start));
    }
    deadline(writer, spec);
    let [active, succeeded, failed] =
        ["active", "succeeded", "failed"].map(|field| status[field].int());
    let ready = surround(" (", &format_value(&status["ready"]), " Ready)");
    writer.field(
        0,
        "Pods Statuses",
        &format!("{active} Active{ready} / {succeeded} Succeeded / {failed} Failed"),
    );
    if job::is_indexed(spec) {
        writer.field(0, "Completed Indexes", non_empty_or(status["completedIndexes"].str(), NONE));
    }
    template(writer, &spec["template"]);
}

pub fn cron_job(writer: &mut PrefixWriter, cron_job: &Object, _: &mut dyn Server) {
    let spec = &cron_job["spec"];
    let status = &cron_job["status"];
    writer.metadata(cron_job);
    writer.field(0, "Schedule", spec["schedule"].str());
    writer.field(0, "Concurrency Policy", spec["concurrencyPolicy"].str());
    writer.field(0, "Suspend", if spec["suspend"].is_true() { "True" } else { "False" });
    writer.optional(0, "Successful Job History Limit", &spec["successfulJobsHistoryLimit"]);
    writer.optional(0, "Failed Job History Limit", &spec["failedJobsHistoryLimit"]);
    let starting = surround("", &format_value(&spec["startingDeadlineSeconds"]), "s");
    writer.field(0, "Starting Deadline Seconds", non_empty_or(&starting, UNSET));
    let job = &spec["jobTemplate"]["spec"];
    writer.field(0, "Selector", UNSET);
    counts(writer, job);
    deadline(writer, job);
    template(writer, &job["template"]);
    let last = status.get("lastScheduleTime").map(date).unwrap_or_default();
    writer.field(0, "Last Schedule Time", non_empty_or(&last, UNSET));
    let active = Vec::from_iter(status["active"].items().iter().map(|job| job["name"].str()));
    writer.field(0, "Active Jobs", non_empty_or(&active.join(", "), NONE));
}

fn counts(writer: &mut PrefixWriter, spec: &Value) {
    writer.field(0, "Parallelism", non_empty_or(&format_value(&spec["parallelism"]), UNSET));
    writer.field(0, "Completions", non_empty_or(&format_value(&spec["completions"]), UNSET));
}

fn deadline(writer: &mut PrefixWriter, spec: &Value) {
    if let Some(seconds) = spec["activeDeadlineSeconds"].as_int() {
        writer.field(0, "Active Deadline Seconds", &format!("{seconds}s"));
    }
}
