//! What Jobs and CronJobs may start, and what they never take back.

use setpoint_api::kinds::{JOB, POD};
use setpoint_api::{Object, job, pod};
use setpoint_cluster::Change;

use super::Deed;
use crate::{Check, ensure};

pub fn check_write(change: &Change) -> Check {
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
    let is_kept = job::ending(old).is_none_or(|it| job::ending(new) == Some(it));
    ensure!(RULE, is_kept, "{key} changed how it had ended");
    let has = |condition| job::holds(new, condition).is_some();
    ensure!(RULE, !(has("Complete") && has("Failed")), "{key} is both complete and failed");
    let has_enough = new["status"]["succeeded"].int() >= new["spec"]["completions"].int().max(1);
    // An Indexed Job's completions can be raised after it has ended.
    let completes = has("Complete") && job::holds(old, "Complete").is_none();
    ensure!(RULE, has_enough || !completes, "{key} is complete with too few successes");
    Ok(())
}

pub fn check_job(deed: &Deed, job: &Object) -> Check {
    const RULE: &str = "job-parallelism";
    if deed.created(POD).is_none() {
        return Ok(());
    }
    let (key, spec) = (job.key(), &job["spec"]);
    let is_open = !spec["suspend"].is_true() && job::ending(job).is_none() && !job.is_deleting();
    ensure!(RULE, is_open, "{key} created a pod though it is suspended or over");
    let active = deed.belongings(job, POD).into_iter().filter(|it| pod::is_active(it)).count();
    let lacking = spec["completions"].as_int().map(|it| it - job["status"]["succeeded"].int());
    let most = spec["parallelism"].int().min(lacking.unwrap_or(i64::MAX));
    ensure!(RULE, (active as i64) < most, "{key} created a pod with {active} of {most} active");
    Ok(())
}

pub fn check_cron_job(deed: &Deed, cron_job: &Object) -> Check {
    const RULE: &str = "cronjob-policy";
    if deed.created(JOB).is_none() {
        return Ok(());
    }
    let (key, spec) = (cron_job.key(), &cron_job["spec"]);
    ensure!(RULE, !spec["suspend"].is_true(), "{key} created a Job while suspended");
    let is_running = |listed: &setpoint_api::Value| {
        let key = key.sibling(JOB, listed["name"].str());
        let is_unfinished = |it: Option<&Object>| it.is_some_and(|it| job::ending(it).is_none());
        is_unfinished(deed.cache.get(&key)) && is_unfinished(deed.cluster.stored().get(&key))
    };
    let overlaps = cron_job["status"]["active"].items().iter().any(is_running);
    ensure!(
        RULE,
        !overlaps || spec["concurrencyPolicy"] != "Forbid",
        "{key} runs two Jobs at once"
    );
    Ok(())
}
