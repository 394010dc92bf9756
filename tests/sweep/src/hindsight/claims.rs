//! What each verdict claims, put to the course that the object then takes.

use setpoint::diagnosis::{Diagnosis, Verdict};
use setpoint_api::Key;

use super::course::{Course, HOUR_MS, Sequel, WINDOW_MS};
use crate::{Check, ensure};

/// A lapse shorter than 30 s is routine. The watch may be out by a second at either end.
const LONG_LAPSE_MS: u64 = 32_000;
const DAY_MS: u64 = 26 * HOUR_MS;
const STEPS_TO_CONFIRM: u32 = 200_000;
/// A cluster that is nearly at rest is watched for a whole day, as that costs next to nothing.
const STEPS_TO_SPARE: u32 = 1000;

pub fn check(sequel: &mut Sequel, key: &Key, diagnosis: &Diagnosis) -> Check {
    let (rule, objection) = match diagnosis.verdict {
        Verdict::Converged => {
            let course = sequel.course(key);
            let is_lost = course.gone_ms.is_some() && !course.has_succeeded;
            let lost = is_lost.then(|| "it was deleted".to_owned());
            ("converged", lost.or_else(|| trouble_after(sequel, key, 0)))
        }
        Verdict::Converging => {
            let wait_ms = diagnosis.wait_ms.unwrap_or(0);
            (
                "converging",
                trouble_after(sequel, key, wait_ms).or_else(|| idle_wait(sequel, key, wait_ms)),
            )
        }
        Verdict::Stuck | Verdict::Fighting => ("stuck", recovery(sequel, key, diagnosis.verdict)),
        _ => return Ok(()),
    };
    let causes = Vec::from_iter(diagnosis.causes.iter().map(|cause| &cause.code));
    let Diagnosis { verdict, text, .. } = diagnosis;
    ensure!(
        rule,
        objection.is_none(),
        "{key} is {verdict:?} {causes:?}: {text} But {}",
        objection.unwrap_or_default()
    );
    Ok(())
}

/// What goes wrong, though the object was to be as desired after about this long and stay so.
pub fn trouble_after(sequel: &mut Sequel, key: &Key, wait_ms: u64) -> Option<String> {
    let due_ms = wait_ms + slack_ms(wait_ms);
    sequel.extend(due_ms + HOUR_MS, STEPS_TO_CONFIRM);
    let end_ms = sequel.reached_ms();
    let course = sequel.course(key);
    let lapse = course.lapses.iter().find(|lapse| {
        let until_ms = lapse.until_ms.unwrap_or(end_ms);
        until_ms > due_ms && (lapse.from_ms <= wait_ms || until_ms - lapse.from_ms >= LONG_LAPSE_MS)
    });
    let lapse = lapse.map(|lapse| {
        let until = lapse.until_ms.map_or("the end".into(), seconds);
        format!("from {} until {until} {}", seconds(lapse.from_ms), lapse.what)
    });
    let mut failures = course.failures.iter();
    lapse.or_else(|| {
        failures
            .find(|(ms, _)| *ms > due_ms)
            .map(|(ms, what)| format!("at {} {what}", seconds(*ms)))
    })
}

/// A long wait was announced, and all was well long before its end.
fn idle_wait(sequel: &Sequel, key: &Key, wait_ms: u64) -> Option<String> {
    let course = sequel.course(key);
    let end_ms = sequel.reached_ms();
    let lapses = course.lapses.iter().map(|lapse| lapse.until_ms.unwrap_or(end_ms));
    let failures = course.failures.iter().map(|(ms, _)| *ms);
    let well_ms = lapses.chain(failures).chain(course.gone_ms).max().unwrap_or(0);
    (wait_ms <= end_ms && wait_ms > well_ms + slack_ms(wait_ms) + HOUR_MS / 6)
        .then(|| format!("all was well after {}", seconds(well_ms)))
}

/// How it gets better, though waiting was not to help.
fn recovery(sequel: &mut Sequel, key: &Key, verdict: Verdict) -> Option<String> {
    let is_troubled_after = |sequel: &Sequel, since_ms: u64| {
        let course = sequel.course(key);
        let is_remade = verdict == Verdict::Fighting && course.creations.last() > Some(&since_ms);
        is_remade || last_trouble_ms(course, sequel.reached_ms()) > since_ms
    };
    let half_ms = sequel.reached_ms().min(WINDOW_MS) / 2;
    // A trouble that comes once a day may not have shown yet.
    let steps = if is_troubled_after(sequel, half_ms) { STEPS_TO_SPARE } else { STEPS_TO_CONFIRM };
    sequel.extend(DAY_MS, steps);

    let end_ms = sequel.reached_ms();
    let course = sequel.course(key);
    if let Some(gone_ms) = course.gone_ms.filter(|ms| *ms > 0) {
        let is_cured = course.has_succeeded
            || course.failures.is_empty()
                && course
                    .lapses
                    .first()
                    .is_none_or(|lapse| lapse.until_ms.is_some_and(|until_ms| until_ms < gone_ms));
        return is_cured
            .then(|| format!("it was as desired before it went, at {}", seconds(gone_ms)));
    }
    let is_short = course.lapses.last().is_some_and(|lapse| lapse.until_ms.is_none());
    let has_long_rest =
        end_ms - last_trouble_ms(course, end_ms) > DAY_MS / 2 && course.failures.is_empty();
    if !is_troubled_after(sequel, half_ms) || has_long_rest && verdict == Verdict::Stuck {
        return Some(format!(
            "its last trouble was at {}",
            seconds(last_trouble_ms(course, end_ms))
        ));
    }
    let is_advancing = is_short
        && end_ms >= WINDOW_MS
        && end_ms - course.advanced_ms < HOUR_MS
        && course.failures.is_empty();
    (is_advancing && verdict == Verdict::Stuck)
        .then(|| format!("it still made progress at {}", seconds(course.advanced_ms)))
}

fn last_trouble_ms(course: &Course, end_ms: u64) -> u64 {
    let lapses = course.lapses.iter().filter_map(|lapse| match lapse.until_ms {
        Some(until_ms) => (until_ms - lapse.from_ms >= LONG_LAPSE_MS / 2).then_some(until_ms),
        None => Some(end_ms),
    });
    lapses.chain(course.failures.iter().map(|(ms, _)| *ms)).max().unwrap_or(0)
}

/// A verdict says "about".
fn slack_ms(wait_ms: u64) -> u64 {
    3000 + wait_ms / 20
}

fn seconds(ms: u64) -> String {
    format!("{} s", ms / 1000)
}
