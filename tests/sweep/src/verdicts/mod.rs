//! Checks each verdict, and each offered fix, against what happens in the next six simulated hours.
//!
//! Nothing here uses the forecast or its rules. It runs the cluster itself, and observes it.

mod desired_under_faults;
mod future_run;
mod predictions;

use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use setpoint::Run;
use setpoint::diagnosis::{Diagnosis, Fix, Verdict};
use setpoint_api::{Key, Object};
use setpoint_cluster::Cluster;
use setpoint_run::RunInternals;

use crate::observed_run::new_run;
use crate::{CheckResult, RandomHistory, SweepFailure, Violation, ensure};
use future_run::{FutureRun, WINDOW_MS};

/// Counts of the verdicts, causes and fixes that have been checked so far.
#[derive(Default)]
pub struct VerdictStats {
    pub verdicts: BTreeMap<Verdict, u32>,
    pub causes: BTreeMap<String, u32>,
    pub fixes: u32,
    /// The number of histories that were too busy to simulate for all six hours.
    pub cut_short: u32,
}

/// Plays the history, asks for the verdicts, and sees whether they come true.
pub fn check_history_verdicts(
    history: &RandomHistory,
    stats: &mut VerdictStats,
) -> Result<(), SweepFailure> {
    let script = history.main_script() + &history.cleanup.join("\n") + "\n";
    let mut run = new_run(history.cluster_seed());
    let play = AssertUnwindSafe(|| {
        run.execute(&script);
        check(&run, stats)
    });
    let panic = |_| Err(Violation { rule: "no-panic", detail: "see the message above".into() });
    catch_unwind(play).unwrap_or_else(panic).map_err(|violation| SweepFailure {
        seed: history.seed,
        violation,
        at_ms: run.now_ms(),
        cluster_seed: history.cluster_seed(),
        script: script + "sim diagnose\n",
    })
}

/// Checks these verdicts against what happens in the run with no further input.
pub fn check_verdicts(run: &Run, diagnoses: &[Diagnosis]) -> CheckResult {
    let cluster = run.cluster();
    let mut future = FutureRun::simulate(cluster, &keys_to_watch(cluster, diagnoses));
    check_against(&mut future, cluster, diagnoses)
}

fn check(run: &Run, stats: &mut VerdictStats) -> CheckResult {
    let cluster = run.cluster();
    let diagnoses = run.diagnose();
    for diagnosis in &diagnoses {
        *stats.verdicts.entry(diagnosis.verdict).or_default() += 1;
        for cause in &diagnosis.causes {
            *stats.causes.entry(cause.code.clone()).or_default() += 1;
        }
    }
    let mut future = FutureRun::simulate(cluster, &keys_to_watch(cluster, &diagnoses));
    stats.cut_short += u32::from(future.elapsed_ms() < WINDOW_MS);
    check_against(&mut future, cluster, &diagnoses)?;

    // Several objects often share one fix, so each distinct fix is run only once.
    let mut by_commands: BTreeMap<&[String], Vec<(&Diagnosis, &Fix)>> = BTreeMap::new();
    for diagnosis in &diagnoses {
        if let Some(fix) = &diagnosis.fix {
            stats.fixes += 1;
            by_commands.entry(&fix.commands).or_default().push((diagnosis, fix));
        }
    }
    by_commands.into_iter().try_for_each(|(commands, offers)| check_fix(run, commands, &offers))
}

fn check_against(
    future: &mut FutureRun,
    cluster: &Cluster,
    diagnoses: &[Diagnosis],
) -> CheckResult {
    for key in future.keys() {
        match diagnoses.iter().find(|diagnosis| is_about(diagnosis, &key)) {
            Some(diagnosis) => predictions::check(future, &key, diagnosis)?,
            None => {
                let problem = desired_under_faults::shortfall(cluster, &key)
                    .filter(|_| future.record(&key).never_recovers());
                ensure!(
                    "covers-trouble",
                    problem.is_none(),
                    "{key} has no verdict, though {problem:?}"
                );
            }
        }
    }
    Ok(())
}

fn check_fix(run: &Run, commands: &[String], offers: &[(&Diagnosis, &Fix)]) -> CheckResult {
    const RULE: &str = "fix-works";
    let mut fixed = run.clone();
    let outcomes = fixed.execute(&commands.join("\n"));
    ensure!(
        RULE,
        outcomes.iter().all(|outcome| outcome.status == 0),
        "{commands:?} gave {outcomes:?}"
    );

    let blocked_ms = fixed.now_ms() - run.now_ms();
    let key_of = |diagnosis| key_of(run.cluster(), diagnosis);
    let keys = Vec::from_iter(offers.iter().filter_map(|(diagnosis, _)| key_of(diagnosis)));
    let mut future = FutureRun::simulate(fixed.cluster(), &keys);
    for (diagnosis, fix) in offers {
        let Some(key) = key_of(diagnosis) else { continue };
        let problem =
            predictions::problem_after(&mut future, &key, fix.wait_ms.saturating_sub(blocked_ms));
        ensure!(
            RULE,
            problem.is_none(),
            "{key}: {commands:?}: {}. But {}",
            fix.text,
            problem.unwrap_or_default()
        );
    }
    Ok(())
}

/// Returns every object that has a verdict, and every other that is not in its desired state. Of
/// the latter it skips those with a controller, or in a namespace that is being deleted, since the
/// verdict on that covers them.
fn keys_to_watch(cluster: &Cluster, diagnoses: &[Diagnosis]) -> Vec<Key> {
    let has_shortfall = |object: &&Object| {
        let namespace = cluster.stored().get(&Key::new("Namespace", "", object.namespace()));
        object.controller().is_none()
            && !namespace.is_some_and(Object::is_deleting)
            && desired_under_faults::shortfall(cluster, object.key()).is_some()
    };
    let with_shortfall = objects(cluster).filter(has_shortfall).map(|object| object.key().clone());
    diagnoses
        .iter()
        .filter_map(|diagnosis| key_of(cluster, diagnosis))
        .chain(with_shortfall)
        .collect()
}

/// Finds the object that a diagnosis is about. The leader election's Lease is skipped, as the
/// control plane's tests check its verdict.
fn key_of(cluster: &Cluster, diagnosis: &Diagnosis) -> Option<Key> {
    let called = cluster.flows().map(|flow| &flow.service);
    let mut keys = objects(cluster).map(Object::key).chain(called);
    keys.find(|key| key.kind != "Lease" && is_about(diagnosis, key)).cloned()
}

fn objects(cluster: &Cluster) -> impl Iterator<Item = &Object> {
    let store = cluster.stored();
    store.kinds().filter(|kind| *kind != "Event").flat_map(|kind| store.list(kind))
}

fn is_about(diagnosis: &Diagnosis, key: &Key) -> bool {
    key.namespace == diagnosis.namespace && diagnosis.object == key.to_string()
}

impl fmt::Display for VerdictStats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let all: u32 = self.verdicts.values().sum();
        let share = |(verdict, count): (&Verdict, &u32)| {
            format!(
                "{} {count} ({:.1}%)",
                verdict.word(),
                100.0 * f64::from(*count) / f64::from(all)
            )
        };
        writeln!(
            f,
            "{all} verdicts: {}",
            Vec::from_iter(self.verdicts.iter().map(share)).join(", ")
        )?;
        let causes = self.causes.iter().map(|(code, count)| format!("{code} {count}"));
        writeln!(f, "Causes named: {}", Vec::from_iter(causes).join(", "))?;
        writeln!(f, "Fixes offered and typed: {}", self.fixes)?;
        write!(f, "Histories too busy to watch for six hours: {}", self.cut_short)
    }
}
