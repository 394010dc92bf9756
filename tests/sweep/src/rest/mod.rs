//! After the faults: the cluster converges and stays quiet, or the verdict says why it cannot.

mod causes;
mod chores;
pub mod goals;

use setpoint::diagnosis::{Diagnosis, Verdict};
use setpoint_api::json;
use setpoint_api::kinds::{AUTOSCALER, DISRUPTION_BUDGET, LEASE, POD};
use setpoint_cluster::{Cause, Change, Inside};

use crate::trial::Trial;
use crate::{Breach, Check, ensure};

const MINUTE_MS: u64 = 60_000;

/// Longer than the longest back-off, which is 1,000 s.
const SETTLING_MS: u64 = 20 * MINUTE_MS;

pub fn check(trial: &mut Trial) -> Check {
    let mut diagnoses = settle(trial)?;
    if has_inherited_expectations(trial) | std::mem::take(&mut trial.observer.memory.has_given_up) {
        // What a real controller has dropped, it takes up at its next resync.
        trial.type_in("sim restart all\n")?;
        diagnoses = settle(trial)?;
    }
    trial.coverage.note_verdicts(&diagnoses);
    causes::check(trial.cluster(), &diagnoses)?;
    if diagnoses.iter().any(|it| it.verdict == Verdict::Fighting) {
        return Ok(());
    }
    let is_converged = diagnoses.iter().all(|it| it.verdict == Verdict::Converged);
    check_verdicts(trial, &diagnoses)?;
    chores::check(trial.cluster())?;
    trial.observer.memory.files.check(&trial.run)?;
    trial.coverage.note_files(!trial.observer.memory.files.is_empty());

    trial.observer.writes.clear();
    trial.wait(if is_converged { 60 * MINUTE_MS } else { MINUTE_MS })?;
    check_quiet(trial, "stays-quiet", is_converged)?;
    // A controller that finds work on starting afresh had slept through the event that made it.
    trial.type_in("sim restart all\n")?;
    trial.wait(MINUTE_MS / 3)?;
    check_quiet(trial, "nothing-missed", is_converged)
}

/// A reconcile can note what it expects just after its owner was deleted, in Kubernetes too.
fn has_inherited_expectations(trial: &Trial) -> bool {
    let mut waiting = trial.cluster().controllers().flat_map(Inside::expired_expectations);
    let deletions =
        trial.observer.writes.iter().filter_map(Cause::change).filter(|it| it.after().is_none());
    waiting.any(|(key, _)| deletions.clone().any(|it| it.object().key() == key))
}

/// Waits until the verdict no longer tells anyone to.
fn settle(trial: &mut Trial) -> Result<Vec<Diagnosis>, Breach> {
    let mut detail = String::new();
    for _ in 0..4 {
        let got_through = trial.wait(SETTLING_MS)?;
        let diagnoses = trial.run.unstable_verdicts();
        if diagnoses.iter().any(|it| it.verdict == Verdict::Fighting) {
            return Ok(diagnoses);
        }
        if !got_through {
            detail = "it is busy without end, and no verdict tells of a fight".into();
            continue;
        }
        let is_open =
            |it: &&Diagnosis| matches!(it.verdict, Verdict::Converging | Verdict::Unknown);
        match diagnoses.iter().find(is_open) {
            Some(open) => detail = format!("{}: {}", open.object, open.text),
            None => return Ok(diagnoses),
        }
    }
    Err(Breach { rule: "converges", detail })
}

/// The verdicts agree with [`goals`], which knows nothing of them.
fn check_verdicts(trial: &Trial, diagnoses: &[Diagnosis]) -> Check {
    let store = trial.cluster().stored();
    for object in goals::subjects(store) {
        let key = object.key();
        let is_its =
            |it: &&Diagnosis| it.object == key.to_string() && it.namespace == key.namespace;
        let verdict = diagnoses.iter().find(is_its).map(|it| it.verdict);
        let shortfall = goals::shortfall(store, object);
        let is_told = shortfall.is_none() || verdict == Some(Verdict::Stuck);
        ensure!(
            "converges",
            is_told,
            "{key} is {verdict:?}, but {}",
            shortfall.unwrap_or_default()
        );
    }
    Ok(())
}

/// What is stuck may go on trying and saying so, but nothing is made, deleted or respecified.
fn check_quiet(trial: &mut Trial, rule: &'static str, is_converged: bool) -> Check {
    let is_news = |write: &&Cause| match write.change() {
        Some(change) if change.object().kind() == LEASE => false,
        Some(change)
            if change.object().namespace() == "kube-system" && change.object().kind() == POD =>
        {
            false
        }
        // Starting afresh, an autoscaler has forgotten its recommendations. A budget is not
        // recounted for a change of scale that moves no pod, in Kubernetes either.
        Some(Change::Modified { old, new })
            if !is_converged || [AUTOSCALER, DISRUPTION_BUDGET].contains(&new.kind()) =>
        {
            old["spec"] != new["spec"] || old.is_deleting() != new.is_deleting()
        }
        _ => true,
    };
    let writes = std::mem::take(&mut trial.observer.writes);
    let news = writes.iter().find(is_news);
    ensure!(rule, news.is_none(), "{}", news.map(describe).unwrap_or_default());
    Ok(())
}

fn describe(write: &Cause) -> String {
    let Some(Change::Modified { old, new }) = write.change() else { return format!("{write:?}") };
    let parts = ["metadata", "spec", "status"].into_iter();
    let fields = parts.flat_map(|part| {
        let names = old[part].entries().chain(new[part].entries()).map(|(it, _)| it.as_str());
        let changed =
            names.filter(move |it| *it != "resourceVersion" && old[part][*it] != new[part][*it]);
        changed.map(move |it| {
            format!(
                "\n{part}.{it}: {} became {}",
                json::compact(&old[part][it]),
                json::compact(&new[part][it])
            )
        })
    });
    format!("{write:?}{}", String::from_iter(std::collections::BTreeSet::from_iter(fields)))
}
