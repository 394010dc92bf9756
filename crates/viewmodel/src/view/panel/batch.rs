//! The cards of Jobs, which show completions, and of CronJobs, which show the time to the next run.

use setpoint_api::cron::Schedule;
use setpoint_api::kinds::JOB;
use setpoint_api::{Object, Time, job};
use setpoint_cluster::{Cluster, QueueState};
use setpoint_insight::facts::workloads::{is_suspended, job_count, pods_wanted};
use setpoint_insight::index::WorkloadInfo;
use setpoint_insight::tone::Tone;
use setpoint_insight::units::unsigned;
use setpoint_shell::quote;

use super::{Control, Gauge, Panel, PanelRow, countdown, resource_args, seconds_until};

const MAX_JOBS: usize = 5;
/// This leaves room for a suffix within the 63 characters of a Job's name.
const MAX_NAME_CHARS: usize = 50;

pub fn of_job(cluster: &Cluster, job: &Object) -> Panel {
    let [done, running, failed] =
        ["succeeded", "active", "failed"].map(|field| job_count(job, field));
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
    let (tone, word) = job_state(job);
    let state = match seconds_until_requeue(cluster, job) {
        Some(seconds) if failed > 0 && running < pods_wanted(job) => {
            PanelRow::new(Some(Tone::Wait), "Backing off for".into(), &countdown(seconds))
        }
        _ => PanelRow::new(Some(tone), word.into(), ""),
    };
    let setting = |text: &str, field: &str| {
        Some(PanelRow::new(None, text.into(), &job["spec"][field].as_int()?.to_string()))
    };
    let rows = [
        Some(state),
        job::true_condition(job, "Failed")
            .map(|failure| PanelRow::new(None, format!("`{}`", failure["reason"].str()), "")),
        setting("Pods at a time", "parallelism"),
        setting("Retries allowed", "backoffLimit").filter(|_| failed > 0),
    ];
    Panel {
        gauges: vec![Gauge::of_pod_counts(text, 0, &counts)],
        rows: rows.into_iter().flatten().collect(),
        controls: vec![suspend_control(job, job::finished_condition(job).is_none())],
    }
}

pub fn of_cron_job(cluster: &Cluster, workload: &WorkloadInfo) -> Panel {
    let cron_job = workload.object;
    let schedule = cron_job["spec"]["schedule"].str();
    let overlap = match cron_job["spec"]["concurrencyPolicy"].str() {
        "Forbid" => "wait",
        "Replace" => "replace",
        _ => "run together",
    };
    let mut rows = vec![
        PanelRow::new(None, format!("Schedule `{schedule}`"), ""),
        PanelRow::new(None, "Overlaps".into(), overlap),
    ];
    rows.extend(workload.sets.iter().take(MAX_JOBS).map(|job| {
        let (tone, word) = job_state(job);
        let suffix = job.name().strip_prefix(cron_job.name()).unwrap_or(job.name());
        PanelRow::new(Some(tone), format!("Job `{}`", suffix.trim_start_matches('-')), word)
            .about(job)
    }));

    let stem: String = cron_job.name().chars().take(MAX_NAME_CHARS).collect();
    let is_free =
        |name: &String| cluster.stored().get(&cron_job.key().sibling(JOB, name)).is_none();
    let name = (1u64..).map(|number| format!("{stem}-now-{number}")).find(is_free);
    let name = quote(&name.unwrap_or_default());
    let run_now = format!("kubectl create job {name} --from={}", resource_args(cron_job));
    Panel {
        gauges: Vec::from_iter(next_run(cron_job, schedule, cluster.now())),
        rows,
        controls: vec![suspend_control(cron_job, true), Control::new("Run now", true, run_now)],
    }
}

/// A gauge that fills up over the time between two runs.
fn next_run(cron_job: &Object, schedule: &str, now: Time) -> Option<Gauge> {
    if is_suspended(cron_job) {
        return Some(Gauge::level("Suspended: it starts no Job".into(), 0, 1, Tone::Idle));
    }
    let schedule = Schedule::parse(schedule).ok()?;
    let last = Time::of(&cron_job["status"]["lastScheduleTime"]).unwrap_or(cron_job.created());
    let next = schedule.next_after(last).filter(|next| *next > now);
    let next = next.or_else(|| schedule.next_after(now))?;
    let left = seconds_until(next, now);
    let gap = seconds_until(schedule.next_after(next)?, next);
    let text = format!("Next run in {}", countdown(left));
    Some(Gauge::level(text, gap.saturating_sub(left), gap, Tone::Wait))
}

fn job_state(job: &Object) -> (Tone, &'static str) {
    match job::finished_condition(job).map(|ending| ending["type"].str()) {
        Some("Complete") => (Tone::Good, "Complete"),
        Some(_) => (Tone::Bad, "Failed"),
        None if is_suspended(job) => (Tone::Idle, "Suspended"),
        None => (Tone::Wait, "Running"),
    }
}

/// The seconds until the Job controller requeues the Job. A delay of a second or less only batches
/// pod events, and is ignored.
fn seconds_until_requeue(cluster: &Cluster, job: &Object) -> Option<u64> {
    let mut queue = cluster.controller("job")?.queue();
    let at = queue.find_map(|queued| match queued.state {
        QueueState::Scheduled { at } if queued.key == job.key() => Some(at),
        _ => None,
    })?;
    Some(seconds_until(at, cluster.now())).filter(|seconds| *seconds > 1)
}

fn suspend_control(object: &Object, is_possible: bool) -> Control {
    let suspend = !is_suspended(object);
    let patch = format!(r#"'{{"spec":{{"suspend":{suspend}}}}}'"#);
    let command = format!("kubectl patch {} -p {patch}", resource_args(object));
    Control::new(if suspend { "Suspend" } else { "Resume" }, is_possible, command)
}
