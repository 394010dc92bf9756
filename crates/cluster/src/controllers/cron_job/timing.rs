//! Which run of a CronJob is due. Of several that were missed, only the latest is.

use setpoint_api::cron::Schedule;
use setpoint_api::{Object, Time, Value};

pub struct Reading {
    pub due: Option<Time>,
    /// About how many scheduled times have passed without a Job, `due` among them.
    pub missed: i64,
    /// A run that would be due, but for the starting deadline.
    pub too_late_for: Option<Time>,
    pub next: Time,
}

/// `None` if the schedule's time never comes.
pub fn read(cron_job: &Object, schedule: Schedule, now: Time) -> Option<Reading> {
    let last = Time::of(&cron_job["status"]["lastScheduleTime"]).unwrap_or(cron_job.created());
    let (latest, missed) = latest_since(last, schedule, now)?;
    let next = schedule
        .next_after(latest.unwrap_or(last))
        .filter(|next| *next > now)
        .or_else(|| schedule.next_after(now))?;
    let (due, missed) = match cron_job["spec"]["startingDeadlineSeconds"].as_int() {
        None => (latest, missed),
        Some(seconds) => {
            let oldest =
                Time::from_millis(now.millis().saturating_sub(seconds.saturating_mul(1000)));
            latest_since(last.max(oldest), schedule, now)?
        }
    };
    Some(Reading { due, missed, too_late_for: latest.filter(|_| due.is_none()), next })
}

/// Models `mostRecentScheduleTime`, which takes the first gap as typical so as to skip ahead.
fn latest_since(since: Time, schedule: Schedule, now: Time) -> Option<(Option<Time>, i64)> {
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

/// `09:30:00`, with the date unless it is today's.
pub fn clock(time: Time, now: Time) -> String {
    let stamp = Value::from(time);
    let (date, time_of_day) = stamp.str().trim_end_matches('Z').split_once('T').unwrap_or_default();
    if time.date() == now.date() { time_of_day.into() } else { format!("{time_of_day} on {date}") }
}
