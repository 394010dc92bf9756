//! Jobs and CronJobs.

use setpoint_api::table::age;
use setpoint_api::{Object, Server, Time, Value, job};

use super::pod::template;
use super::sheet::{NONE, Sheet, UNSET, date, framed, or, show};
use super::workload::selector;

pub fn job(sheet: &mut Sheet, job: &Object, _: &dyn Server) {
    let (spec, status) = (&job["spec"], &job["status"]);
    sheet.field(0, "Namespace", job.namespace());
    sheet.field(0, "Selector", &selector(job));
    sheet.labels_and_annotations(job);
    sheet.controller(job);
    counts(sheet, spec);
    sheet.optional(0, "Completion Mode", &spec["completionMode"]);
    sheet.optional(0, "Suspend", &spec["suspend"]);
    sheet.optional(0, "Backoff Limit", &spec["backoffLimit"]);
    sheet.optional(0, "TTL Seconds After Finished", &spec["ttlSecondsAfterFinished"]);
    let (start, end) = (&status["startTime"], &status["completionTime"]);
    for (title, time) in [("Start Time", start), ("Completed At", end)] {
        if !time.is_null() {
            sheet.field(0, title, &date(time));
        }
    }
    if let Some((start, end)) = Time::of(start).zip(Time::of(end)) {
        sheet.field(0, "Duration", &age(end - start));
    }
    deadline(sheet, spec);
    let [active, succeeded, failed] = ["active", "succeeded", "failed"].map(|it| status[it].int());
    let ready = framed(" (", &show(&status["ready"]), " Ready)");
    sheet.field(
        0,
        "Pods Statuses",
        &format!("{active} Active{ready} / {succeeded} Succeeded / {failed} Failed"),
    );
    if job::is_indexed(spec) {
        sheet.field(0, "Completed Indexes", or(status["completedIndexes"].str(), NONE));
    }
    template(sheet, &spec["template"]);
}

pub fn cron_job(sheet: &mut Sheet, cron_job: &Object, _: &dyn Server) {
    let (spec, status) = (&cron_job["spec"], &cron_job["status"]);
    sheet.metadata(cron_job);
    sheet.field(0, "Schedule", spec["schedule"].str());
    sheet.field(0, "Concurrency Policy", spec["concurrencyPolicy"].str());
    sheet.field(0, "Suspend", if spec["suspend"].is_true() { "True" } else { "False" });
    sheet.optional(0, "Successful Job History Limit", &spec["successfulJobsHistoryLimit"]);
    sheet.optional(0, "Failed Job History Limit", &spec["failedJobsHistoryLimit"]);
    let starting = framed("", &show(&spec["startingDeadlineSeconds"]), "s");
    sheet.field(0, "Starting Deadline Seconds", or(&starting, UNSET));
    let job = &spec["jobTemplate"]["spec"];
    sheet.field(0, "Selector", UNSET);
    counts(sheet, job);
    deadline(sheet, job);
    template(sheet, &job["template"]);
    let last = status.get("lastScheduleTime").map(date).unwrap_or_default();
    sheet.field(0, "Last Schedule Time", or(&last, UNSET));
    let active = Vec::from_iter(status["active"].items().iter().map(|job| job["name"].str()));
    sheet.field(0, "Active Jobs", or(&active.join(", "), NONE));
}

fn counts(sheet: &mut Sheet, spec: &Value) {
    sheet.field(0, "Parallelism", or(&show(&spec["parallelism"]), UNSET));
    sheet.field(0, "Completions", or(&show(&spec["completions"]), UNSET));
}

fn deadline(sheet: &mut Sheet, spec: &Value) {
    if let Some(seconds) = spec["activeDeadlineSeconds"].as_int() {
        sheet.field(0, "Active Deadline Seconds", &format!("{seconds}s"));
    }
}
