//! Invariants of Jobs and CronJobs: when they may create pods and Jobs, and that results are final.

use setpoint_api::kinds::{JOB, POD};
use setpoint_api::{Object, job, pod};
use setpoint_cluster::Change;

use super::ControllerWrite;
use crate::{CheckResult, ensure};

pub fn check_write(change: &Change) -> CheckResult {
    const RULE: &str = "job-tally";
    let Change::Modified { old, new } = change else { return Ok(()) };
    if new.kind() != JOB {
        return Ok(());
    }
    let key = new.key();
    for count in ["succeeded", "failed"] {
        ensure!(
            RULE,
            old["status"][count].int() <= new["status"][count].int(),
            "`{count}` of {key} fell"
        );
    }
    let is_kept = job::finished_condition(old)
        .is_none_or(|ending| job::finished_condition(new) == Some(ending));
    ensure!(RULE, is_kept, "{key} changed how it had ended");
    let has = |condition| job::true_condition(new, condition).is_some();
    ensure!(RULE, !(has("Complete") && has("Failed")), "{key} is both complete and failed");
    let has_enough = new["status"]["succeeded"].int() >= new["spec"]["completions"].int().max(1);
    // An Indexed Job's completions can be raised after it has ended.
    let completes = has("Complete") && job::true_condition(old, "Complete").is_none();
    ensure!(RULE, has_enough || !completes, "{key} is complete with too few successes");
    Ok(())
}

pub fn check_job(write: &ControllerWrite, job: &Object) -> CheckResult {
    const RULE: &str = "job-parallelism";
    if write.created(POD).is_none() {
        return Ok(());
    }
    let key = job.key();
    let spec = &job["spec"];
    let is_open =
        !spec["suspend"].is_true() && job::finished_condition(job).is_none() && !job.is_deleting();
    ensure!(RULE, is_open, "{key} created a pod though it is suspended or over");
    let active = write.owned_by(job, POD).into_iter().filter(|pod| pod::is_active(pod)).count();
    let remaining = spec["completions"]
        .as_int()
        .map(|completions| completions - job["status"]["succeeded"].int());
    let max_active = spec["parallelism"].int().min(remaining.unwrap_or(i64::MAX));
    ensure!(
        RULE,
        (active as i64) < max_active,
        "{key} created a pod with {active} of {max_active} active"
    );
    Ok(())
}

pub fn check_cron_job(write: &ControllerWrite, cron_job: &Object) -> CheckResult {
    const RULE: &str = "cronjob-policy";
    if write.created(JOB).is_none() {
        return Ok(());
    }
    let key = cron_job.key();
    let spec = &cron_job["spec"];
    ensure!(RULE, !spec["suspend"].is_true(), "{key} created a Job while suspended");
    let is_running = |listed: &setpoint_api::Value| {
        let key = key.sibling(JOB, listed["name"].str());
        let is_unfinished =
            |job: Option<&Object>| job.is_some_and(|job| job::finished_condition(job).is_none());
        is_unfinished(write.cache.get(&key)) && is_unfinished(write.cluster.stored().get(&key))
    };
    let overlaps = cron_job["status"]["active"].items().iter().any(is_running);
    ensure!(
        RULE,
        !overlaps || spec["concurrencyPolicy"] != "Forbid",
        "{key} runs two Jobs at once"
    );
    Ok(())
}
