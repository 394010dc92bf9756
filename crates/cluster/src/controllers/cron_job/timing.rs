//! Works out which run of a CronJob is due. If several were missed, only the latest is due.

use setpoint_api::cron::Schedule;
use setpoint_api::typed::CronJob;
use setpoint_api::{Time, Value};

pub struct ScheduleTimes {
    pub due: Option<Time>,
    /// Roughly how many scheduled times have passed without a Job, including `due`.
    pub missed: i64,
    /// A run that would be due if it had not missed `startingDeadlineSeconds`.
    pub too_late_for: Option<Time>,
    pub next: Time,
}

/// Returns `None` if the schedule never fires.
pub fn schedule_times(cron_job: &CronJob, schedule: Schedule, now: Time) -> Option<ScheduleTimes> {
    let last = cron_job.status().last_schedule_time().unwrap_or(cron_job.created());
    let (latest, missed) = most_recent_schedule_time(last, schedule, now)?;
    let next = schedule
        .next_after(latest.unwrap_or(last))
        .filter(|next| *next > now)
        .or_else(|| schedule.next_after(now))?;
    let (due, missed) = match cron_job.spec().starting_deadline_seconds() {
        None => (latest, missed),
        Some(seconds) => {
            let oldest =
                Time::from_millis(now.millis().saturating_sub(seconds.saturating_mul(1000)));
            most_recent_schedule_time(last.max(oldest), schedule, now)?
        }
    };
    Some(ScheduleTimes { due, missed, too_late_for: latest.filter(|_| due.is_none()), next })
}

/// Returns the latest scheduled time after `since`, and roughly how many there have been. Models
/// `mostRecentScheduleTime`, which skips ahead by assuming that the first interval is typical.
fn most_recent_schedule_time(
    since: Time,
    schedule: Schedule,
    now: Time,
) -> Option<(Option<Time>, i64)> {
    let first = schedule.next_after(since)?;
    if now < first {
        return Some((None, 0));
    }
    let gap = schedule.next_after(first)?.millis() - first.millis();
    let missed = (now.millis() - first.millis()) / gap + 1;
    let near = Time::from_millis(first.millis() + (missed - 2) * gap);
    let times = std::iter::successors(schedule.next_after(near), |time| schedule.next_after(*time));
    Some((
        if missed == 1 { Some(first) } else { times.take_while(|time| *time <= now).last() },
        missed,
    ))
}

/// Formats a time as `09:30:00`, and adds the date if it is not today.
pub fn format_time(time: Time, now: Time) -> String {
    let stamp = Value::from(time);
    let (date, time_of_day) = stamp.str().trim_end_matches('Z').split_once('T').unwrap_or_default();
    if time.date() == now.date() { time_of_day.into() } else { format!("{time_of_day} on {date}") }
}
