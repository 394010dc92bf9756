//! Holds each verdict, and each offered fix, against what then happens for six simulated hours.
//!
//! Nothing here uses the forecast or its rules. The cluster itself is run, and watched.

mod claims;
mod course;
mod desired;

use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use setpoint::Run;
use setpoint::diagnosis::{Diagnosis, Fix, Verdict};
use setpoint_api::{Key, Object};
use setpoint_cluster::Cluster;

use crate::trial::started;
use crate::{Breach, Check, Failure, History, ensure};
use course::{Sequel, WINDOW_MS};

/// What the histories so far have put to the test.
#[derive(Default)]
pub struct Score {
    pub verdicts: BTreeMap<Verdict, u32>,
    pub causes: BTreeMap<String, u32>,
    pub fixes: u32,
    /// The histories too busy to be watched for all six hours.
    pub cut_short: u32,
}

/// Plays the history, asks for the verdicts, and sees whether they come true.
pub fn judge_verdicts(history: &History, score: &mut Score) -> Result<(), Failure> {
    let script = history.storm_script() + &history.calm.join("\n") + "\n";
    let mut run = started(history.world());
    let play = AssertUnwindSafe(|| {
        run.execute(&script);
        check(&run, score)
    });
    let panic = |_| Err(Breach { rule: "no-panic", detail: "see the message above".into() });
    catch_unwind(play).unwrap_or_else(panic).map_err(|breach| Failure {
        seed: history.seed,
        breach,
        at_ms: run.now_ms(),
        world: history.world(),
        script: script + "sim diagnose\n",
    })
}

/// Holds these verdicts to what happens in the run if nobody touches it.
pub fn check_verdicts(run: &Run, diagnoses: &[Diagnosis]) -> Check {
    let cluster = run.unstable_cluster();
    let mut sequel = Sequel::of(cluster, &keys_to_watch(cluster, diagnoses));
    check_against(&mut sequel, cluster, diagnoses)
}

fn check(run: &Run, score: &mut Score) -> Check {
    let cluster = run.unstable_cluster();
    let diagnoses = run.diagnose();
    for diagnosis in &diagnoses {
        *score.verdicts.entry(diagnosis.verdict).or_default() += 1;
        for cause in &diagnosis.causes {
            *score.causes.entry(cause.code.clone()).or_default() += 1;
        }
    }
    let mut sequel = Sequel::of(cluster, &keys_to_watch(cluster, &diagnoses));
    score.cut_short += u32::from(sequel.reached_ms() < WINDOW_MS);
    check_against(&mut sequel, cluster, &diagnoses)?;

    // Several objects often share one fix, which is then typed once.
    let mut by_commands: BTreeMap<&[String], Vec<(&Diagnosis, &Fix)>> = BTreeMap::new();
    for diagnosis in &diagnoses {
        if let Some(fix) = &diagnosis.fix {
            score.fixes += 1;
            by_commands.entry(&fix.commands).or_default().push((diagnosis, fix));
        }
    }
    by_commands.into_iter().try_for_each(|(commands, offers)| check_fix(run, commands, &offers))
}

fn check_against(sequel: &mut Sequel, cluster: &Cluster, diagnoses: &[Diagnosis]) -> Check {
    for key in sequel.keys() {
        match diagnoses.iter().find(|diagnosis| is_about(diagnosis, &key)) {
            Some(diagnosis) => claims::check(sequel, &key, diagnosis)?,
            None => {
                let trouble = desired::shortfall(cluster, &key)
                    .filter(|_| sequel.course(&key).never_recovers());
                ensure!(
                    "covers-trouble",
                    trouble.is_none(),
                    "{key} has no verdict, though {trouble:?}"
                );
            }
        }
    }
    Ok(())
}

fn check_fix(run: &Run, commands: &[String], offers: &[(&Diagnosis, &Fix)]) -> Check {
    const RULE: &str = "fix-works";
    let mut fixed = run.clone();
    let outcomes = fixed.execute(&commands.join("\n"));
    ensure!(
        RULE,
        outcomes.iter().all(|outcome| outcome.status == 0),
        "{commands:?} gave {outcomes:?}"
    );

    let blocked_ms = fixed.now_ms() - run.now_ms();
    let key_of = |diagnosis| key_of(run.unstable_cluster(), diagnosis);
    let keys = Vec::from_iter(offers.iter().filter_map(|(diagnosis, _)| key_of(diagnosis)));
    let mut sequel = Sequel::of(fixed.unstable_cluster(), &keys);
    for (diagnosis, fix) in offers {
        let Some(key) = key_of(diagnosis) else { continue };
        let trouble =
            claims::trouble_after(&mut sequel, &key, fix.wait_ms.saturating_sub(blocked_ms));
        ensure!(
            RULE,
            trouble.is_none(),
            "{key}: {commands:?}: {}. But {}",
            fix.text,
            trouble.unwrap_or_default()
        );
    }
    Ok(())
}

/// All that has a verdict, and all that falls short unless its controller or its deleted
/// namespace answers for it.
fn keys_to_watch(cluster: &Cluster, diagnoses: &[Diagnosis]) -> Vec<Key> {
    let is_short = |object: &&Object| {
        let home = cluster.stored().get(&Key::new("Namespace", "", object.namespace()));
        object.controller().is_none()
            && !home.is_some_and(Object::is_deleting)
            && desired::shortfall(cluster, object.key()).is_some()
    };
    let short = objects(cluster).filter(is_short).map(|object| object.key().clone());
    diagnoses.iter().filter_map(|diagnosis| key_of(cluster, diagnosis)).chain(short).collect()
}

/// The election's Lease has a verdict too, which is left to the tests of the control plane.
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

impl fmt::Display for Score {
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
