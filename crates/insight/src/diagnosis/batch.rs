//! Finds the gaps of Jobs and CronJobs, and describes their state.

use std::time::Duration;

use setpoint_api::cron::Schedule;
use setpoint_api::kinds::{CRON_JOB, JOB};
use setpoint_api::{Object, Time, Value, job, pod};
use setpoint_cluster::words::{counted, format_rough_duration, named};
use setpoint_cluster::{Cluster, Store};

use super::gap::Gap;
use super::milestone::LONG_RUN;
use super::rules::DiagnosisCase;
use super::workload::{is_stranded, pod_gaps};
use super::{Finding, Verdict, kubectl, namespace_flag};
use crate::facts::pods::restarts;
use crate::facts::rejected_create::RejectedCreate;
use crate::facts::relations::{owned, pods_of};

/// A CronJob with this many stalled Jobs is reported as piling them up.
pub const PILE_UP_THRESHOLD: usize = 3;

/// A CronJob's Job that is younger than this may just be starting.
const STARTUP_GRACE: Duration = Duration::from_secs(30);
/// A Job that is older than this has had enough time to start.
pub const MAX_STARTUP_TIME: Duration = Duration::from_secs(15 * 60);

pub fn job_gaps<'a>(cluster: &'a Cluster, job: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    if job::true_condition(job, "Complete").is_none() {
        gaps.push(Gap::Unmet(job));
        job_pod_gaps(cluster, job, gaps);
    }
}

/// Adds the gaps of an unfinished Job's pods. Such a Job should have an active pod.
fn job_pod_gaps<'a>(cluster: &'a Cluster, job: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    if job::finished_condition(job).is_some() || job["spec"]["suspend"].is_true() {
        return;
    }
    let (active, others): (Vec<&Object>, Vec<&Object>) =
        pods_of(cluster.stored(), job).into_iter().partition(|pod| pod::is_active(pod));
    if active.is_empty() {
        gaps.push(Gap::WrongCount { owner: job, counted: 0, desired: 1 });
        // A Job does not end before its last pod has stopped.
        gaps.extend(
            others.into_iter().filter(|pod| !pod::is_finished(pod)).map(Gap::AwaitingDeletion),
        );
    }
    active.into_iter().for_each(|pod| pod_gaps(cluster, pod, gaps));
}

/// A CronJob is as desired when its Jobs are created on time, start and succeed.
pub fn cron_job_gaps<'a>(cluster: &'a Cluster, cron_job: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let store = cluster.stored();
    if stalled_jobs(cluster, cron_job).len() >= PILE_UP_THRESHOLD || is_overdue(cluster, cron_job) {
        gaps.push(Gap::Unmet(cron_job));
    }
    let latest = owned(store, cron_job, JOB)
        .filter(|job| job::finished_condition(job).is_some())
        .max_by_key(|job| job.created());
    gaps.extend(latest.filter(|job| job::true_condition(job, "Failed").is_some()).map(Gap::Unmet));
    for job in unfinished_jobs(store, cron_job) {
        if !is_starting_or_ending(cluster, job) {
            job_pod_gaps(cluster, job, gaps);
        }
        gaps.extend(endless_container(cluster, job).map(|_| Gap::Unmet(job)));
    }
}

/// Whether the Job's pods are unready only because they are starting or finishing normally.
fn is_starting_or_ending(cluster: &Cluster, job: &Object) -> bool {
    let age = cluster.now() - job.created();
    let pods = pods_of(cluster.stored(), job);
    let is_unschedulable =
        |pod: &&Object| pod.condition("PodScheduled")["reason"] == "Unschedulable";
    let is_progressing = |pod: &&Object| {
        let routine = if age < MAX_STARTUP_TIME { Duration::ZERO } else { LONG_RUN };
        pod::is_active(pod)
            && restarts(pod) == 0
            && !is_stranded(cluster, pod)
            && is_under_way(cluster, pod, routine)
    };
    !pods.iter().any(is_unschedulable)
        && RejectedCreate::find(cluster, "job", job.key()).is_none()
        && (age <= STARTUP_GRACE || !pods.is_empty() && pods.iter().all(is_progressing))
}

fn is_under_way(cluster: &Cluster, pod: &Object, routine: Duration) -> bool {
    cluster
        .sandbox(pod)
        .is_some_and(|sandbox| sandbox.has_pending_change(routine) || sandbox.is_counting())
}

/// The unfinished Jobs that show no sign of ending. Runs may overlap, as long as they do end.
pub fn stalled_jobs<'a>(cluster: &'a Cluster, cron_job: &'a Object) -> Vec<&'a Object> {
    let last_success = Time::of(&cron_job["status"]["lastSuccessfulTime"]);
    let is_progressing = |job: &Object, pod: &Object| {
        let may_end =
            cluster.now() - job.created() < MAX_STARTUP_TIME || last_success > Some(job.created());
        let routine = if may_end { Duration::ZERO } else { LONG_RUN };
        pod::phase(pod) == "Succeeded" || restarts(pod) == 0 && is_under_way(cluster, pod, routine)
    };
    let mut jobs = unfinished_jobs(cluster.stored(), cron_job);
    jobs.retain(|job| {
        !pods_of(cluster.stored(), job).into_iter().any(|pod| is_progressing(job, pod))
    });
    jobs
}

/// A pod of the Job, and the index of a container in it that will never exit.
pub fn endless_container<'a>(cluster: &'a Cluster, job: &'a Object) -> Option<(&'a Object, usize)> {
    if !job["spec"]["activeDeadlineSeconds"].is_null() || job::finished_condition(job).is_some() {
        return None;
    }
    pods_of(cluster.stored(), job).into_iter().filter(|pod| pod::is_active(pod)).find_map(|pod| {
        let sandbox = cluster.sandbox(pod).filter(|sandbox| sandbox.is_idle())?;
        let is_running = |container: &Value| sandbox.environment(container["name"].str()).is_some();
        Some((pod, pod["spec"]["containers"].items().iter().position(is_running)?))
    })
}

pub fn unfinished_jobs<'a>(store: &'a Store, cron_job: &'a Object) -> Vec<&'a Object> {
    owned(store, cron_job, JOB).filter(|job| job::finished_condition(job).is_none()).collect()
}

/// Whether the CronJob has no active Job, and its next run is well overdue or can never come.
fn is_overdue(cluster: &Cluster, cron_job: &Object) -> bool {
    let is_idle = !cron_job["spec"]["suspend"].is_true() && cron_job["status"]["active"].is_null();
    is_idle && next_run(cron_job).is_none_or(|at| cluster.now() - at > STARTUP_GRACE)
}

/// The first scheduled time for which the CronJob has not created a Job.
pub fn next_run(cron_job: &Object) -> Option<Time> {
    let last = Time::of(&cron_job["status"]["lastScheduleTime"]).unwrap_or(cron_job.created());
    Schedule::parse(cron_job["spec"]["schedule"].str()).ok()?.next_after(last)
}

pub fn is_idle(job: &Object) -> bool {
    job["spec"]["parallelism"].as_int() == Some(0) && job::finished_condition(job).is_none()
}

pub fn job_state(job: &Object) -> String {
    let name = named(job.key());
    let succeeded = job["status"]["succeeded"].int();
    match job::finished_condition(job).map(|ending| ending["type"].str()) {
        Some("Complete") => format!(
            "its work is done: {} succeeded, and nothing more will run",
            counted(succeeded, "pod")
        ),
        Some(_) => format!("{name} has failed"),
        None if job["spec"]["suspend"].is_true() => format!("{name} is suspended"),
        None if is_idle(job) => format!("{name} may run no pods"),
        None => {
            let failures = match job["status"]["failed"].int() {
                0 => String::new(),
                failed => format!(", while {failed} failed"),
            };
            let needed = counted(job["spec"]["completions"].as_int().unwrap_or(1), "pod");
            format!(
                "{name} is at work: {needed} must succeed, and {succeeded} did so far{failures}"
            )
        }
    }
}

pub fn cron_job_state(cluster: &Cluster, cron_job: &Object) -> String {
    let unfinished = unfinished_jobs(cluster.stored(), cron_job).len();
    match next_run(cron_job) {
        _ if unfinished > 0 => format!("it has {}", counted(unfinished, "unfinished Job")),
        _ if cron_job["spec"]["suspend"].is_true() => "it is suspended, and starts no Jobs".into(),
        Some(at) if at > cluster.now() => {
            format!("its next Job is due in about {}", format_rough_duration(at - cluster.now()))
        }
        Some(_) => "a Job is due, and has not been made".into(),
        None => "its schedule names no time that ever comes".into(),
    }
}

/// Remarks that a Job's pod template is immutable, since the usual advice for a pod that cannot run
/// is to correct its template.
pub fn template_immutable(case: &DiagnosisCase, job: &Object, verdict: Verdict) -> Option<Finding> {
    let future = case.future.stored();
    // The advice for a Job that never ends already says this.
    let needs_remark =
        |later: &&Object| later.kind() == JOB && endless_container(case.future, later).is_none();
    let pods = pods_of(future, future.get(job.key()).filter(needs_remark)?);
    pods.iter()
        .find(|pod| verdict == Verdict::Stuck && pod::is_active(pod) && !pod::is_ready(pod))?;
    let finding = Finding::new("template-fixed", "a Job's pod template cannot be changed.".into());
    Some(finding.change(job.key(), "To correct it, delete the Job and create it again."))
}

/// Remarks on a Job whose script still runs when the forecast ends. Setpoint cannot tell whether
/// the script will leave its loop, but its log may show what it waits for.
pub fn still_running(case: &DiagnosisCase, object: &Object, verdict: Verdict) -> Option<Finding> {
    if verdict != Verdict::Unknown || ![JOB, CRON_JOB].contains(&object.kind()) {
        return None;
    }
    let future = case.future.stored();
    let (pod, name) = pods_of(future, future.get(object.key())?).into_iter().find_map(|pod| {
        let sandbox = case.future.sandbox(pod).filter(|_| pod::is_active(pod))?;
        let is_looping = !sandbox.is_idle()
            && !sandbox.has_pending_change(LONG_RUN)
            && case.future.now() - pod.created() > MAX_STARTUP_TIME;
        let mut names = pod::containers(&pod["spec"]).map(|container| container["name"].str());
        let is_script =
            |name: &&str| sandbox.environment(name).is_some() && !sandbox.is_serving(name);
        Some((pod, names.find(|name| is_looping && is_script(name))?))
    })?;
    let text = format!(
        "a Job is done when its containers exit, and `{name}` still runs where the forecast ends. \
         Its script may loop for ever."
    );
    let reveal = match case.present.sandbox(pod).and_then(|sandbox| sandbox.environment(name)) {
        Some(_) => kubectl("logs", pod.key(), &format!(" -c {name}")),
        None => format!("kubectl get jobs,pods{}", namespace_flag(object.key())),
    };
    let advice = "Read in its log what it does, or what it waits for.";
    Some(Finding::new("still-running", text).advise(advice).revealed_by(reveal))
}
