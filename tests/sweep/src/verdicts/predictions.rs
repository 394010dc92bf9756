//! Compares what each verdict predicts with what then happens to the object.

use setpoint::diagnosis::{Diagnosis, Verdict};
use setpoint_api::Key;

use super::future_run::{FutureRun, HOUR_MS, ObjectRecord, WINDOW_MS};
use crate::{CheckResult, ensure};

/// A lapse shorter than 30 s is routine. Sampling may be off by a second at either end.
const LONG_LAPSE_MS: u64 = 32_000;
/// A day and a margin, so that a failure that comes once a day is seen.
const DAY_MS: u64 = 26 * HOUR_MS;
/// The step budget for running past the six hours, when that is needed to decide a verdict.
const MAX_CONFIRM_STEPS: u32 = 200_000;
/// The step budget when it is not needed. It lets a nearly idle cluster be watched for a whole day,
/// which costs almost nothing.
const MAX_OPTIONAL_STEPS: u32 = 1000;

pub fn check(future: &mut FutureRun, key: &Key, diagnosis: &Diagnosis) -> CheckResult {
    let (rule, contradiction) = match diagnosis.verdict {
        Verdict::Converged => {
            let record = future.record(key);
            let is_lost = record.deleted_ms.is_some() && !record.has_succeeded;
            let lost = is_lost.then(|| "it was deleted".to_owned());
            ("converged", lost.or_else(|| problem_after(future, key, 0)))
        }
        Verdict::Converging => {
            let wait_ms = diagnosis.wait_ms.unwrap_or(0);
            (
                "converging",
                problem_after(future, key, wait_ms)
                    .or_else(|| overestimated_wait(future, key, wait_ms)),
            )
        }
        Verdict::Stuck | Verdict::Fighting => ("stuck", recovery(future, key, diagnosis.verdict)),
        _ => return Ok(()),
    };
    let causes = Vec::from_iter(diagnosis.causes.iter().map(|cause| &cause.code));
    let Diagnosis { verdict, text, .. } = diagnosis;
    ensure!(
        rule,
        contradiction.is_none(),
        "{key} is {verdict:?} {causes:?}: {text} But {}",
        contradiction.unwrap_or_default()
    );
    Ok(())
}

/// Describes a lapse or failure that contradicts the prediction that the object reaches its desired
/// state after about `wait_ms`, and stays there.
pub fn problem_after(future: &mut FutureRun, key: &Key, wait_ms: u64) -> Option<String> {
    let due_ms = wait_ms + tolerance_ms(wait_ms);
    future.extend(due_ms + HOUR_MS, MAX_CONFIRM_STEPS);
    let end_ms = future.elapsed_ms();
    let record = future.record(key);
    let lapse = record.lapses.iter().find(|lapse| {
        let until_ms = lapse.until_ms.unwrap_or(end_ms);
        until_ms > due_ms && (lapse.from_ms <= wait_ms || until_ms - lapse.from_ms >= LONG_LAPSE_MS)
    });
    let lapse = lapse.map(|lapse| {
        let until = lapse.until_ms.map_or("the end".into(), seconds);
        format!("from {} until {until} {}", seconds(lapse.from_ms), lapse.description)
    });
    let mut failures = record.failures.iter();
    lapse.or_else(|| {
        failures
            .find(|(ms, _)| *ms > due_ms)
            .map(|(ms, description)| format!("at {} {description}", seconds(*ms)))
    })
}

/// Reports a predicted wait that was far too long, because the object was healthy well before its
/// end.
fn overestimated_wait(future: &FutureRun, key: &Key, wait_ms: u64) -> Option<String> {
    let record = future.record(key);
    let end_ms = future.elapsed_ms();
    let lapses = record.lapses.iter().map(|lapse| lapse.until_ms.unwrap_or(end_ms));
    let failures = record.failures.iter().map(|(ms, _)| *ms);
    let healthy_ms = lapses.chain(failures).chain(record.deleted_ms).max().unwrap_or(0);
    (wait_ms <= end_ms && wait_ms > healthy_ms + tolerance_ms(wait_ms) + HOUR_MS / 6)
        .then(|| format!("all was well after {}", seconds(healthy_ms)))
}

/// Describes how the object recovered or made progress, although the verdict said that waiting
/// would not help.
fn recovery(future: &mut FutureRun, key: &Key, verdict: Verdict) -> Option<String> {
    let has_problem_after = |future: &FutureRun, since_ms: u64| {
        let record = future.record(key);
        let is_recreated =
            verdict == Verdict::Fighting && record.creations.last() > Some(&since_ms);
        is_recreated || last_problem_ms(record, future.elapsed_ms()) > since_ms
    };
    let half_ms = future.elapsed_ms().min(WINDOW_MS) / 2;
    // A failure that comes once a day may not have happened yet.
    let steps =
        if has_problem_after(future, half_ms) { MAX_OPTIONAL_STEPS } else { MAX_CONFIRM_STEPS };
    future.extend(DAY_MS, steps);

    let end_ms = future.elapsed_ms();
    let record = future.record(key);
    if let Some(gone_ms) = record.deleted_ms.filter(|ms| *ms > 0) {
        let has_recovered = record.has_succeeded
            || record.failures.is_empty()
                && record
                    .lapses
                    .first()
                    .is_none_or(|lapse| lapse.until_ms.is_some_and(|until_ms| until_ms < gone_ms));
        return has_recovered
            .then(|| format!("it was as desired before it went, at {}", seconds(gone_ms)));
    }
    let is_in_lapse = record.lapses.last().is_some_and(|lapse| lapse.until_ms.is_none());
    let is_long_healthy =
        end_ms - last_problem_ms(record, end_ms) > DAY_MS / 2 && record.failures.is_empty();
    if !has_problem_after(future, half_ms) || is_long_healthy && verdict == Verdict::Stuck {
        return Some(format!(
            "its last trouble was at {}",
            seconds(last_problem_ms(record, end_ms))
        ));
    }
    let is_advancing = is_in_lapse
        && end_ms >= WINDOW_MS
        && end_ms - record.last_progress_ms < HOUR_MS
        && record.failures.is_empty();
    (is_advancing && verdict == Verdict::Stuck)
        .then(|| format!("it still made progress at {}", seconds(record.last_progress_ms)))
}

fn last_problem_ms(record: &ObjectRecord, end_ms: u64) -> u64 {
    let lapses = record.lapses.iter().filter_map(|lapse| match lapse.until_ms {
        Some(until_ms) => (until_ms - lapse.from_ms >= LONG_LAPSE_MS / 2).then_some(until_ms),
        None => Some(end_ms),
    });
    lapses.chain(record.failures.iter().map(|(ms, _)| *ms)).max().unwrap_or(0)
}

/// Returns the tolerance for a predicted wait, which a verdict gives only approximately.
fn tolerance_ms(wait_ms: u64) -> u64 {
    3000 + wait_ms / 20
}

fn seconds(ms: u64) -> String {
    format!("{} s", ms / 1000)
}
