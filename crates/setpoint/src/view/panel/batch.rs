//! Jobs, which count completions, and CronJobs, which count down.

use setpoint_api::cron::Schedule;
use setpoint_api::kinds::JOB;
use setpoint_api::{Object, Time, job};
use setpoint_cluster::{Cluster, Place};

use super::{Control, Gauge, Panel, Row, countdown, reference, seconds_until};
use crate::quote;
use crate::view::survey::WorkloadFacts;
use crate::view::{Tone, unsigned};

const MOST_JOBS: usize = 5;
/// Leaves room for a suffix within the 63 characters of a Job's name.
const MOST_NAME_CHARS: usize = 50;

/// How many pods the Job wants to have running now.
pub fn pods_wanted(job: &Object) -> u64 {
    let parallelism = unsigned(job["spec"]["parallelism"].int());
    let left = match job["spec"]["completions"].as_int() {
        _ if job::ending(job).is_some() || is_suspended(job) => 0,
        Some(completions) => unsigned(completions).saturating_sub(count(job, "succeeded")),
        // A work queue starts no more pods once one has succeeded.
        None if count(job, "succeeded") > 0 => count(job, "active"),
        None => parallelism,
    };
    left.min(parallelism)
}

pub fn of_job(cluster: &Cluster, job: &Object) -> Panel {
    let [done, running, failed] = ["succeeded", "active", "failed"].map(|it| count(job, it));
    let goal = job["spec"]["completions"].as_int().map(unsigned);
    let to_come = goal.unwrap_or(0).saturating_sub(done + running);
    let text = match goal {
        Some(goal) => format!("{done} of {goal} done, {running} running, {failed} failed"),
        None => format!("{done} done, {running} running, {failed} failed"),
    };
    let counts = [
        (failed, Tone::Bad, "✕"),
        (done, Tone::Good, "✓"),
        (running, Tone::Wait, "…"),
        (to_come, Tone::Idle, ""),
    ];
    let (tone, word) = standing(job);
    let state = match wake_up(cluster, job) {
        Some(seconds) if failed > 0 && running < pods_wanted(job) => {
            Row::new(Some(Tone::Wait), "Backing off for".into(), &countdown(seconds))
        }
        _ => Row::new(Some(tone), word.into(), ""),
    };
    let setting = |text: &str, field: &str| {
        Some(Row::new(None, text.into(), &job["spec"][field].as_int()?.to_string()))
    };
    let rows = [
        Some(state),
        job::holds(job, "Failed").map(|it| Row::new(None, format!("`{}`", it["reason"].str()), "")),
        setting("Pods at a time", "parallelism"),
        setting("Retries allowed", "backoffLimit").filter(|_| failed > 0),
    ];
    Panel {
        gauges: vec![Gauge::of_counts(text, 0, &counts)],
        rows: rows.into_iter().flatten().collect(),
        controls: vec![suspension(job, job::ending(job).is_none())],
    }
}

pub fn of_cron_job(cluster: &Cluster, workload: &WorkloadFacts) -> Panel {
    let cron_job = workload.object;
    let schedule = cron_job["spec"]["schedule"].str();
    let overlap = match cron_job["spec"]["concurrencyPolicy"].str() {
        "Forbid" => "wait",
        "Replace" => "replace",
        _ => "run together",
    };
    let mut rows = vec![
        Row::new(None, format!("Schedule `{schedule}`"), ""),
        Row::new(None, "Overlaps".into(), overlap),
    ];
    rows.extend(workload.sets.iter().take(MOST_JOBS).map(|job| {
        let (tone, word) = standing(job);
        let suffix = job.name().strip_prefix(cron_job.name()).unwrap_or(job.name());
        Row::new(Some(tone), format!("Job `{}`", suffix.trim_start_matches('-')), word).about(job)
    }));

    let stem: String = cron_job.name().chars().take(MOST_NAME_CHARS).collect();
    let is_free =
        |name: &String| cluster.stored().get(&cron_job.key().sibling(JOB, name)).is_none();
    let name = (1u64..).map(|number| format!("{stem}-now-{number}")).find(is_free);
    let name = quote(&name.unwrap_or_default());
    let run_now = format!("kubectl create job {name} --from={}", reference(cron_job));
    Panel {
        gauges: Vec::from_iter(next_run(cron_job, schedule, cluster.now())),
        rows,
        controls: vec![suspension(cron_job, true), Control::new("Run now", true, run_now)],
    }
}

/// Fills up over the gap between two runs.
fn next_run(cron_job: &Object, schedule: &str, now: Time) -> Option<Gauge> {
    if is_suspended(cron_job) {
        return Some(Gauge::level("Suspended: it starts no Job".into(), 0, 1, Tone::Idle));
    }
    let schedule = Schedule::parse(schedule).ok()?;
    let last = Time::of(&cron_job["status"]["lastScheduleTime"]).unwrap_or(cron_job.created());
    let next = schedule.next_after(last).filter(|next| *next > now);
    let next = next.or_else(|| schedule.next_after(now))?;
    let (left, gap) = (seconds_until(next, now), seconds_until(schedule.next_after(next)?, next));
    let text = format!("Next run in {}", countdown(left));
    Some(Gauge::level(text, gap.saturating_sub(left), gap, Tone::Wait))
}

fn standing(job: &Object) -> (Tone, &'static str) {
    match job::ending(job).map(|ending| ending["type"].str()) {
        Some("Complete") => (Tone::Good, "Complete"),
        Some(_) => (Tone::Bad, "Failed"),
        None if is_suspended(job) => (Tone::Idle, "Suspended"),
        None => (Tone::Wait, "Running"),
    }
}

/// The seconds until its controller's timer. One of a second or less only gathers pod events.
fn wake_up(cluster: &Cluster, job: &Object) -> Option<u64> {
    let mut queue = cluster.controller("job")?.queue();
    let at = queue.find_map(|queued| match queued.place {
        Place::Scheduled { at } if queued.key == job.key() => Some(at),
        _ => None,
    })?;
    Some(seconds_until(at, cluster.now())).filter(|seconds| *seconds > 1)
}

fn suspension(object: &Object, is_possible: bool) -> Control {
    let suspend = !is_suspended(object);
    let patch = format!(r#"'{{"spec":{{"suspend":{suspend}}}}}'"#);
    let command = format!("kubectl patch {} -p {patch}", reference(object));
    Control::new(if suspend { "Suspend" } else { "Resume" }, is_possible, command)
}

fn is_suspended(object: &Object) -> bool {
    object["spec"]["suspend"].is_true()
}

fn count(job: &Object, field: &str) -> u64 {
    unsigned(job["status"][field].int())
}
