//! A Job that will not succeed, and a CronJob whose Jobs do not come or do not go.

use setpoint_api::kinds::{CRON_JOB, JOB};
use setpoint_api::{Object, job, pod};
use setpoint_cluster::words::{counted, named};

use super::{Case, Finding, Gap, kubectl, statuses, top_owner, within};
use crate::diagnosis::HORIZON;
use crate::diagnosis::batch::{PILE, is_idle, next_run, unfinished_jobs};
use crate::diagnosis::relations::pods_of;

pub fn job_failed(case: &Case, gap: &Gap) -> Option<Finding> {
    let job = gap.unmet(JOB)?;
    let (failure, store, spec) = (job::holds(job, "Failed")?, case.future.stored(), &job["spec"]);
    let exits = pods_of(store, job).into_iter().flat_map(statuses);
    let code = exits.map(|it| it["state"]["terminated"]["exitCode"].int()).find(|code| *code != 0);
    let how =
        code.map(|code| format!(" Its container exits with code {code}.")).unwrap_or_default();
    let (why, cure) = match failure["reason"].str() {
        "DeadlineExceeded" => (
            format!(
                "it is not done within `activeDeadlineSeconds: {}`",
                spec["activeDeadlineSeconds"].int()
            ),
            "Allow more time, or mend what holds it up",
        ),
        "BackoffLimitExceeded" => (
            format!(
                "its pods fail more often than `backoffLimit: {}` allows",
                spec["backoffLimit"].int()
            ),
            "Correct the command or image",
        ),
        _ => (
            "a pod fails in a way that its `podFailurePolicy` calls fatal".into(),
            "Correct the command or image",
        ),
    };
    let source = top_owner(store, job).key();
    let (subject, advice) = match source == job.key() {
        true => (named(source), format!("{cure}, then delete the Job and create it again.")),
        false => {
            ("its latest Job".into(), format!("{cure}, in the template of {}.", named(source)))
        }
    };
    let has_failed = case.is_so_now(job, |it| job::ending(it).is_some());
    let fails = if has_failed { "has failed" } else { "will fail" };
    let text =
        format!("{subject} {fails} for good: {why}.{how} A failed Job is never tried again.");
    Some(
        Finding::new("job-failed", text)
            .change(source, advice)
            .revealed_by(kubectl("describe", source, "")),
    )
}

pub fn job_suspended(_: &Case, gap: &Gap) -> Option<Finding> {
    let key = gap.unmet(JOB).filter(|job| job["spec"]["suspend"].is_true())?.key();
    let resume = kubectl("patch", key, r#" -p '{"spec":{"suspend":false}}'"#);
    let finding =
        Finding::new("job-suspended", format!("{} is suspended, so it runs no pods.", named(key)));
    Some(finding.change(key, format!("Run `{resume}`.")).revealed_by(kubectl("get", key, "")))
}

pub fn job_idle(_: &Case, gap: &Gap) -> Option<Finding> {
    let key = gap.unmet(JOB).filter(|job| is_idle(job))?.key();
    let cure = kubectl("patch", key, r#" -p '{"spec":{"parallelism":1}}'"#);
    let text = format!("{} has `parallelism: 0`, so it runs no pods.", named(key));
    let finding = Finding::new("job-idle", text).change(key, format!("Run `{cure}`."));
    Some(finding.revealed_by(kubectl("describe", key, "")))
}

/// A command may end after the horizon. An image's own server never does.
pub fn job_never_ends(case: &Case, gap: &Gap) -> Option<Finding> {
    let job = gap.unmet(JOB).filter(|job| job["spec"]["activeDeadlineSeconds"].is_null())?;
    let name = pods_of(case.future.stored(), job).into_iter().find_map(|pod| {
        let (first, sandbox) = (&pod["spec"]["containers"][0], case.future.sandbox(pod)?);
        let is_as_built = first["command"].is_null() && first["args"].is_null();
        let serves = sandbox.is_running() && !sandbox.listening_ports().is_empty();
        (is_as_built && serves && pod::is_ready(pod)).then(|| first["name"].str())
    })?;
    let key = job.key();
    let text = format!(
        "{} is done when its containers exit, and `{name}` runs a server, which never does.",
        named(key)
    );
    let advice = "Create the Job again with a command that ends. A server belongs in a Deployment.";
    let listing = format!("kubectl get jobs,pods{}", within(key));
    Some(Finding::new("job-never-ends", text).change(key, advice).revealed_by(listing))
}

pub fn jobs_piling_up(case: &Case, gap: &Gap) -> Option<Finding> {
    let cron_job = gap.unmet(CRON_JOB).filter(|it| it["spec"]["concurrencyPolicy"] == "Allow")?;
    let (key, jobs) = (cron_job.key(), unfinished_jobs(case.future.stored(), cron_job));
    let is_stuck = |job: &&Object| case.future.now() - job.created() > HORIZON / 2;
    if jobs.len() < PILE || !jobs.iter().any(is_stuck) {
        return None;
    }
    let text = format!(
        "the Jobs of {} pile up, to {} and their pods. Under `concurrencyPolicy: Allow` each run \
         starts whether or not the last has ended, and history limits clear only finished Jobs.",
        named(key),
        counted(jobs.len(), "unfinished Job")
    );
    let advice = "Mend what keeps them from finishing, and delete the stuck Jobs. \
                  `concurrencyPolicy: Replace` or an `activeDeadlineSeconds` prevents a pile.";
    let listing = format!("kubectl get cronjobs,jobs{}", within(key));
    Some(Finding::new("jobs-piling-up", text).change(key, advice).revealed_by(listing))
}

pub fn schedule_never_comes(_: &Case, gap: &Gap) -> Option<Finding> {
    let cron_job = gap.unmet(CRON_JOB).filter(|it| next_run(it).is_none())?;
    let (key, schedule) = (cron_job.key(), cron_job["spec"]["schedule"].str());
    let text =
        format!("the schedule `{schedule}` is well formed, but names no time that ever comes.");
    let advice =
        "Correct it. Its fields are minute, hour, day of the month, month and day of the week.";
    Some(
        Finding::new("schedule-never-comes", text)
            .change(key, advice)
            .revealed_by(kubectl("describe", key, "")),
    )
}
