//! Checks, while faults are still active, that "Why?" chains are complete and that forecasts come
//! true.

use setpoint::Run;
use setpoint::diagnosis::{Diagnosis, Verdict};
use setpoint::why::Question;
use setpoint_run::RunInternals;

use crate::convergence::desired_state;
use crate::observed_run::{ObservedRun, verdicts_of};
use crate::{CheckResult, ensure};

/// Only one history in this many is checked, since a forecast under faults costs as much as several
/// histories.
const SAMPLE_INTERVAL: u32 = 25;

pub fn check_if_sampled(seed: u32, observed: &mut ObservedRun) -> CheckResult {
    if !seed.is_multiple_of(SAMPLE_INTERVAL) {
        return Ok(());
    }
    check_chains(&observed.run)?;
    let diagnoses = verdicts_of(&observed.run);
    observed.coverage.record_verdicts(&diagnoses);
    diagnoses.iter().try_for_each(|diagnosis| check_forecast(&observed.run, diagnosis))
}

/// Checks that each recent journal entry traces back to a command or to start-up.
fn check_chains(run: &Run) -> CheckResult {
    for entry in run.cluster().journal().recent().take(200) {
        let answer = run.why(&Question::Change(entry.id)).unwrap_or_default();
        let links = answer.first().map_or(&[][..], |chain| &chain.links);
        let is_complete =
            links.first().is_some_and(|link| ["You", "Set-up"].contains(&&*link.actor));
        let is_readable = links.is_sorted_by_key(|link| link.at_ms) && links.len() <= 10;
        ensure!("why", is_complete && is_readable, "{entry:?} is explained by {links:#?}");
    }
    Ok(())
}

fn check_forecast(run: &Run, diagnosis: &Diagnosis) -> CheckResult {
    let mut future = run.clone();
    let mut shortfall_after = |ms| {
        future.advance(ms);
        let store = future.cluster().stored();
        let is_subject = |object: &&setpoint_api::Object| {
            object.key().to_string() == diagnosis.object
                && object.namespace() == diagnosis.namespace
        };
        desired_state::subjects(store)
            .find(is_subject)
            .and_then(|object| desired_state::shortfall(store, object))
    };
    let shortfall = match (diagnosis.verdict, diagnosis.wait_ms) {
        (Verdict::Converged, _) => shortfall_after(0),
        (Verdict::Converging, Some(ms)) => {
            shortfall_after(ms + 1000).or_else(|| shortfall_after(14_000))
        }
        _ => None,
    };
    ensure!(
        "forecast",
        shortfall.is_none(),
        "{}: {} But {shortfall:?}",
        diagnosis.object,
        diagnosis.text
    );
    if diagnosis.verdict == Verdict::Stuck {
        future.advance(40 * 60_000);
        let is_same_object = |other: &Diagnosis| {
            (&other.object, &other.namespace) == (&diagnosis.object, &diagnosis.namespace)
        };
        let later =
            verdicts_of(&future).into_iter().find(is_same_object).map(|other| other.verdict);
        ensure!(
            "forecast",
            later != Some(Verdict::Converged),
            "{diagnosis:#?} converged after all"
        );
    }
    Ok(())
}
