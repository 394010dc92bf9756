//! Checks that, once the faults are lifted, the cluster converges and stays idle, or the verdict
//! says why it cannot.

mod causes;
mod consistency;
pub mod desired_state;

use setpoint::diagnosis::{Diagnosis, Verdict};
use setpoint_api::json;
use setpoint_api::kinds::{DISRUPTION_BUDGET, HPA, LEASE, POD};
use setpoint_cluster::{Change, ControlLoopInspector, EntryRef};

use crate::observed_run::{ObservedRun, verdicts_of};
use crate::{CheckResult, Violation, ensure};

const MINUTE_MS: u64 = 60_000;

/// The time allowed for settling. It exceeds the longest back-off, which is 1,000 s.
const SETTLING_MS: u64 = 20 * MINUTE_MS;

pub fn check(observed: &mut ObservedRun) -> CheckResult {
    let mut diagnoses = settle(observed)?;
    if has_inherited_expectations(observed)
        | std::mem::take(&mut observed.observer.state.has_given_up)
    {
        // A real controller picks up dropped work at its next resync. A restart stands in for that.
        observed.execute("sim restart all\n")?;
        diagnoses = settle(observed)?;
    }
    observed.coverage.record_verdicts(&diagnoses);
    causes::check(observed.cluster(), &diagnoses)?;
    if diagnoses.iter().any(|diagnosis| diagnosis.verdict == Verdict::Fighting) {
        return Ok(());
    }
    let is_converged = diagnoses.iter().all(|diagnosis| diagnosis.verdict == Verdict::Converged);
    check_verdicts(observed, &diagnoses)?;
    consistency::check(observed.cluster())?;
    observed.observer.state.files.check(&observed.run)?;
    observed.coverage.record_files(!observed.observer.state.files.is_empty());

    observed.observer.writes.clear();
    observed.wait(if is_converged { 60 * MINUTE_MS } else { MINUTE_MS })?;
    check_quiet(observed, "stays-quiet", is_converged)?;
    // If a restarted controller finds work to do, it had missed the watch event for that work.
    observed.execute("sim restart all\n")?;
    observed.wait(MINUTE_MS / 3)?;
    check_quiet(observed, "nothing-missed", is_converged)
}

/// Whether a controller holds expired expectations for an object that was deleted. A reconcile can
/// set expectations just after its object's deletion, in Kubernetes too.
fn has_inherited_expectations(observed: &ObservedRun) -> bool {
    let mut waiting =
        observed.cluster().controllers().flat_map(ControlLoopInspector::expired_expectations);
    let deletions = observed
        .observer
        .writes
        .iter()
        .filter_map(EntryRef::change)
        .filter(|change| change.after().is_none());
    waiting.any(|(key, _)| deletions.clone().any(|change| change.object().key() == key))
}

/// Waits until no verdict is Converging or Unknown, or until one is Fighting, and returns the
/// diagnoses.
fn settle(observed: &mut ObservedRun) -> Result<Vec<Diagnosis>, Violation> {
    let mut detail = String::new();
    for _ in 0..4 {
        let finished_waiting = observed.wait(SETTLING_MS)?;
        let diagnoses = verdicts_of(&observed.run);
        if diagnoses.iter().any(|diagnosis| diagnosis.verdict == Verdict::Fighting) {
            return Ok(diagnoses);
        }
        if !finished_waiting {
            detail = "it is busy without end, and no verdict tells of a fight".into();
            continue;
        }
        let is_open = |diagnosis: &&Diagnosis| {
            matches!(diagnosis.verdict, Verdict::Converging | Verdict::Unknown)
        };
        match diagnoses.iter().find(is_open) {
            Some(open) => detail = format!("{}: {}", open.object, open.text),
            None => return Ok(diagnoses),
        }
    }
    Err(Violation { rule: "converges", detail })
}

/// Checks that the verdicts agree with [`desired_state`], which is independent of them.
fn check_verdicts(observed: &ObservedRun, diagnoses: &[Diagnosis]) -> CheckResult {
    let store = observed.cluster().stored();
    for object in desired_state::subjects(store) {
        let key = object.key();
        let is_about_object = |diagnosis: &&Diagnosis| {
            diagnosis.object == key.to_string() && diagnosis.namespace == key.namespace
        };
        let verdict = diagnoses.iter().find(is_about_object).map(|diagnosis| diagnosis.verdict);
        let shortfall = desired_state::shortfall(store, object);
        let is_reported = shortfall.is_none() || verdict == Some(Verdict::Stuck);
        ensure!(
            "converges",
            is_reported,
            "{key} is {verdict:?}, but {}",
            shortfall.unwrap_or_default()
        );
    }
    Ok(())
}

/// Checks that nothing was written. A stuck cluster may still retry and update statuses, but may
/// not create or delete objects, or change a spec.
fn check_quiet(observed: &mut ObservedRun, rule: &'static str, is_converged: bool) -> CheckResult {
    let is_unexpected = |write: &&EntryRef| match write.change() {
        Some(change) if change.object().kind() == LEASE => false,
        Some(change)
            if change.object().namespace() == "kube-system" && change.object().kind() == POD =>
        {
            false
        }
        // A restarted HPA controller has lost its recommendations. And, as in Kubernetes, a
        // PodDisruptionBudget is not recomputed for a change of scale that affects no pod. So both
        // may write their status.
        Some(Change::Modified { old, new })
            if !is_converged || [HPA, DISRUPTION_BUDGET].contains(&new.kind()) =>
        {
            old["spec"] != new["spec"] || old.is_deleting() != new.is_deleting()
        }
        _ => true,
    };
    let writes = std::mem::take(&mut observed.observer.writes);
    let unexpected = writes.iter().find(is_unexpected);
    ensure!(rule, unexpected.is_none(), "{}", unexpected.map(describe).unwrap_or_default());
    Ok(())
}

fn describe(write: &EntryRef) -> String {
    let Some(Change::Modified { old, new }) = write.change() else { return format!("{write:?}") };
    let parts = ["metadata", "spec", "status"].into_iter();
    let fields = parts.flat_map(|part| {
        let names = old[part].entries().chain(new[part].entries()).map(|(field, _)| field.as_str());
        let changed = names.filter(move |field| {
            *field != "resourceVersion" && old[part][*field] != new[part][*field]
        });
        changed.map(move |field| {
            format!(
                "\n{part}.{field}: {} became {}",
                json::compact(&old[part][field]),
                json::compact(&new[part][field])
            )
        })
    });
    format!("{write:?}{}", String::from_iter(std::collections::BTreeSet::from_iter(fields)))
}
