//! In the midst of the faults, the explanations are true: of the past, and of what is to come.

use setpoint::Run;
use setpoint::diagnosis::{Diagnosis, Verdict};
use setpoint::why::Question;

use crate::rest::goals;
use crate::trial::Trial;
use crate::{Check, ensure};

/// A forecast under faults costs as much as several histories, so only some of them get one.
const ONE_IN: u32 = 25;

pub fn check_now_and_then(seed: u32, trial: &mut Trial) -> Check {
    if !seed.is_multiple_of(ONE_IN) {
        return Ok(());
    }
    check_chains(&trial.run)?;
    let diagnoses = trial.run.unstable_verdicts();
    trial.coverage.note_verdicts(&diagnoses);
    diagnoses.iter().try_for_each(|diagnosis| check_prophecy(&trial.run, diagnosis))
}

/// Every entry of the journal goes back to a command or to start-up.
fn check_chains(run: &Run) -> Check {
    for entry in run.unstable_cluster().journal().recent().take(200) {
        let answer = run.why(&Question::Change(entry.id)).unwrap_or_default();
        let links = answer.first().map_or(&[][..], |chain| &chain.links);
        let is_whole = links.first().is_some_and(|it| ["You", "Set-up"].contains(&&*it.actor));
        let is_readable = links.is_sorted_by_key(|link| link.at_ms) && links.len() <= 10;
        ensure!("why", is_whole && is_readable, "{entry:?} is explained by {links:#?}");
    }
    Ok(())
}

fn check_prophecy(run: &Run, diagnosis: &Diagnosis) -> Check {
    let mut future = run.clone();
    let mut shortfall_after = |ms| {
        future.advance(ms);
        let store = future.unstable_cluster().stored();
        let is_it = |it: &&setpoint_api::Object| {
            it.key().to_string() == diagnosis.object && it.namespace() == diagnosis.namespace
        };
        goals::subjects(store).find(is_it).and_then(|it| goals::shortfall(store, it))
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
        let is_it = |it: &Diagnosis| {
            (&it.object, &it.namespace) == (&diagnosis.object, &diagnosis.namespace)
        };
        let later = future.unstable_verdicts().into_iter().find(is_it).map(|it| it.verdict);
        ensure!(
            "forecast",
            later != Some(Verdict::Converged),
            "{diagnosis:#?} converged after all"
        );
    }
    Ok(())
}
