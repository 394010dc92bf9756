//! The CronJob kind: its defaults, validation, notices and columns.

use super::edit::{default, edit};
use super::field::Field;
use super::{CRON_JOB, Kind, job, metadata, workload};
use crate::cron::Schedule;
use crate::kinds::kind::short_names;
use crate::table::Column::{Always, Wide};
use crate::table::{join_field, or_none, since};
use crate::{Object, Time, Value, names};

/// Leaves room for the suffix of eleven characters in each Job's name.
const MAX_NAME_LENGTH: usize = 52;

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["cj"]),
        has_scale: false,
        defaults: |cron_job, _| edit(cron_job, "spec", default_spec),
        rules,
        notices,
        columns: &[
            Always("NAME"),
            Always("SCHEDULE"),
            Always("TIMEZONE"),
            Always("SUSPEND"),
            Always("ACTIVE"),
            Always("LAST SCHEDULE"),
            Always("AGE"),
            Wide("CONTAINERS"),
            Wide("IMAGES"),
            Wide("SELECTOR"),
        ],
        cells,
        ..workload::kind("batch/v1", CRON_JOB, "cronjobs")
    }
}

fn default_spec(spec: &mut Value) {
    default(spec, "concurrencyPolicy", "Allow");
    default(spec, "suspend", false);
    default(spec, "successfulJobsHistoryLimit", 3);
    default(spec, "failedJobsHistoryLimit", 1);
    edit(spec, "jobTemplate", |template| edit(template, "spec", job::default_shared_fields));
}

/// Models `ValidateCronJobCreate`.
fn rules(cron_job: &Field, _: Option<&Value>) {
    let spec = cron_job.child("spec");
    let schedule = spec.child("schedule");
    if schedule.str().contains("TZ") {
        schedule.invalid("cannot use TZ or CRON_TZ in schedule, use timeZone field instead");
    } else if schedule.require()
        && let Err(error) = Schedule::parse(schedule.str())
    {
        schedule.invalid(&error);
    }
    spec.child("startingDeadlineSeconds").check_non_negative();
    spec.child("timeZone").if_present().inspect(validate_time_zone);
    spec.child("concurrencyPolicy").check_one_of(&["Allow", "Forbid", "Replace"]);

    let template = spec.child("jobTemplate");
    let job = template.child("spec");
    job::validate_spec(&job);
    job.child("selector")
        .if_present()
        .inspect(|selector| selector.invalid("`selector` will be auto-generated"));
    if job["manualSelector"].is_true() {
        job.child("manualSelector").unsupported(&["nil", "false"]);
    }
    spec.child("successfulJobsHistoryLimit").check_non_negative();
    spec.child("failedJobsHistoryLimit").check_non_negative();
    if cron_job["metadata"]["name"].str().len() > MAX_NAME_LENGTH {
        cron_job.child("metadata").child("name").invalid("must be no more than 52 characters");
    }
}

/// Without the time zone database, only the form of the name can be checked.
fn validate_time_zone(zone: &Field) {
    let is_name =
        |part: &str| names::label_value(&part.replace('+', "-")).is_empty() && !part.is_empty();
    match zone.str() {
        "" => zone.invalid("timeZone must be nil or non-empty string"),
        name if name.eq_ignore_ascii_case("Local") => zone.invalid(
            "timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones",
        ),
        name if name.split('/').all(is_name) => {}
        name => zone.invalid(&format!("unknown time zone {name}")),
    }
}

fn notices(cron_job: &Value) -> Vec<String> {
    let spec = &cron_job["spec"];
    let mut notices = job::spec_notices(&spec["jobTemplate"]["spec"]);
    let zone = spec["timeZone"].str();
    if !matches!(zone.trim_start_matches("Etc/"), "" | "UTC" | "GMT") {
        notices.push(format!(
            "Time zones are not simulated: the schedule is read as UTC, and whether {zone} exists \
             is not checked."
        ));
    }
    notices
}

fn cells(cron_job: &Object, now: Time) -> Vec<String> {
    let spec = &cron_job["spec"];
    let status = &cron_job["status"];
    let containers = &spec["jobTemplate"]["spec"]["template"]["spec"]["containers"];
    vec![
        cron_job.name().into(),
        spec["schedule"].str().into(),
        or_none(spec["timeZone"].str()),
        if spec["suspend"].is_true() { "True" } else { "False" }.into(),
        status["active"].items().len().to_string(),
        status.get("lastScheduleTime").map_or_else(|| or_none(""), |last| since(last, now)),
        metadata::age(cron_job, now),
        join_field(containers, "name"),
        join_field(containers, "image"),
        or_none(""),
    ]
}

#[cfg(test)]
mod tests {
    use crate::Value;
    use crate::kinds::testing::*;

    fn cron_job(spec: &str) -> Value {
        let template =
            "{spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: b}]}}}}";
        manifest("batch/v1", "CronJob", &format!("{{spec: {{{spec}, jobTemplate: {template}}}}}"))
    }

    #[test]
    fn only_a_time_zone_other_than_utc_gets_a_notice() {
        let notices = |zone: &str| {
            let stored =
                create(&cron_job(&format!("schedule: '@daily', timeZone: {zone}"))).unwrap();
            kind_of(&stored).not_simulated(&stored)
        };
        assert_eq!(notices("Etc/UTC"), [""; 0]);
        assert!(notices("Etc/GMT+5")[0].starts_with("Time zones are not simulated"));
    }

    #[test]
    fn a_time_zone_belongs_in_its_own_field() {
        assert!(
            field_errors(&cron_job("schedule: 'TZ=UTC * * * * *'"))[0]
                .ends_with("use timeZone field instead")
        );
        let error = "spec.timeZone: Invalid value: \"a b\": unknown time zone a b";
        assert_eq!(field_errors(&cron_job("schedule: '@daily', timeZone: a b")), [error]);
    }
}
