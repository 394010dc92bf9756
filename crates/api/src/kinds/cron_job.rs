//! CronJob.

use super::edit::{default, edit};
use super::field::Field;
use super::{CRON_JOB, Kind, job, metadata, workload};
use crate::cron::Schedule;
use crate::table::{each, or_none, since};
use crate::{Object, Time, Value, names};

/// Leaves room for the eleven characters that name each Job.
const MAX_NAME_LENGTH: usize = 52;

pub(super) fn kind() -> Kind {
    Kind {
        short_names: "cj".into(),
        has_scale: false,
        defaults: |cron_job, _| edit(cron_job, "spec", default_spec),
        rules,
        notices,
        columns: "NAME,SCHEDULE,TIMEZONE,SUSPEND,ACTIVE,LAST SCHEDULE,AGE,*CONTAINERS,*IMAGES,*SELECTOR",
        cells,
        ..workload::kind("batch/v1", CRON_JOB, "cronjobs")
    }
}

fn default_spec(spec: &mut Value) {
    default(spec, "concurrencyPolicy", "Allow");
    default(spec, "suspend", false);
    default(spec, "successfulJobsHistoryLimit", 3);
    default(spec, "failedJobsHistoryLimit", 1);
    edit(spec, "jobTemplate", |template| edit(template, "spec", job::default_parts));
}

/// Models `ValidateCronJobCreate`.
fn rules(cron_job: &Field, _: Option<&Value>) {
    let spec = cron_job.at("spec");
    let schedule = spec.at("schedule");
    if schedule.str().contains("TZ") {
        schedule.invalid("cannot use TZ or CRON_TZ in schedule, use timeZone field instead");
    } else if schedule.require()
        && let Err(complaint) = Schedule::parse(schedule.str())
    {
        schedule.invalid(&complaint);
    }
    spec.at("startingDeadlineSeconds").not_negative();
    spec.at("timeZone").given().inspect(validate_time_zone);
    spec.at("concurrencyPolicy").one_of("Allow Forbid Replace");

    let template = spec.at("jobTemplate");
    let job = template.at("spec");
    job::validate_spec(&job);
    job.at("selector").given().inspect(|it| it.invalid("`selector` will be auto-generated"));
    if job["manualSelector"].is_true() {
        job.at("manualSelector").unsupported("nil false");
    }
    spec.at("successfulJobsHistoryLimit").not_negative();
    spec.at("failedJobsHistoryLimit").not_negative();
    if cron_job["metadata"]["name"].str().len() > MAX_NAME_LENGTH {
        cron_job.at("metadata").at("name").invalid("must be no more than 52 characters");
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
    let (spec, status) = (&cron_job["spec"], &cron_job["status"]);
    let containers = &spec["jobTemplate"]["spec"]["template"]["spec"]["containers"];
    vec![
        cron_job.name().into(),
        spec["schedule"].str().into(),
        or_none(spec["timeZone"].str()),
        if spec["suspend"].is_true() { "True" } else { "False" }.into(),
        status["active"].items().len().to_string(),
        status.get("lastScheduleTime").map_or_else(|| or_none(""), |last| since(last, now)),
        metadata::age(cron_job, now),
        each(containers, "name"),
        each(containers, "image"),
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
            faults(&cron_job("schedule: 'TZ=UTC * * * * *'"))[0]
                .ends_with("use timeZone field instead")
        );
        let fault = "spec.timeZone: Invalid value: \"a b\": unknown time zone a b";
        assert_eq!(faults(&cron_job("schedule: '@daily', timeZone: a b")), [fault]);
    }
}
