//! The part of the sweep that runs with every other test.

#![cfg(test)]

use std::fs;

use setpoint::diagnosis::Verdict;
use setpoint_sweep::{
    Coverage, RandomHistory, SweepFailure, VerdictStats, check_history, check_history_verdicts,
    check_verdicts, mutants, shrink,
};

/// Coverage gaps that few histories fill, each with part of a command that does.
const RARE: &[(&str, &str)] = &[
    ("podgc", "kubectl delete node"),
    ("tainteviction", "repair=yes:NoExecute"),
    ("namespace", "kubectl delete namespace"),
    ("serviceaccount-token", "service-account-token"),
    ("pvcprotection", "kubectl delete pvc"),
    ("pvprotection", "kubectl delete pvc"),
    ("ttl-after-finished", "ttlSecondsAfterFinished"),
    ("files", "touch /data"),
    ("endpointslicemirroring", "kind: Endpoints"),
    ("loadbalancer", "LoadBalancer"),
    ("cloud", "sim cloud down"),
    ("two leaders", "kubectl delete lease"),
    ("takeover", "sim manager kill"),
    ("outage", "sim apiserver down"),
    ("pause", "sim pause"),
    ("slow", "sim slow"),
    ("restart", "--after"),
    ("expectations", "sim expectations"),
];

fn check_without_coverage(history: &RandomHistory) -> Result<(), SweepFailure> {
    check_history(history, &mut Coverage::default())
}

fn assert_passes(history: RandomHistory, coverage: &mut Coverage) {
    if let Err(failure) = check_history(&history, coverage) {
        panic!("\n{}", shrink(history, failure, check_without_coverage));
    }
}

#[test]
fn some_histories_hold_and_reach_every_controller_and_fault() {
    const FIRST: u32 = 50;
    let mut coverage = Coverage::default();
    (0..FIRST).for_each(|seed| assert_passes(RandomHistory::new(seed), &mut coverage));
    for (gap, command) in RARE {
        let likely = (FIRST..)
            .map(RandomHistory::new)
            .filter(|history| history.main_script().contains(command));
        let mut likely = likely.take(20);
        while coverage.gaps().iter().any(|name| name == gap)
            && let Some(history) = likely.next()
        {
            assert_passes(history, &mut coverage);
        }
    }
    println!("{coverage}");
    assert_eq!(coverage.gaps(), [""; 0]);
}

#[test]
fn the_verdicts_and_fixes_of_some_troubled_histories_come_true() {
    let mut stats = VerdictStats::default();
    for history in (0..20).map(RandomHistory::troubled) {
        if let Err(failure) = check_history_verdicts(&history, &mut stats) {
            let judge = |candidate: &RandomHistory| {
                check_history_verdicts(candidate, &mut VerdictStats::default())
            };
            panic!("\n{}", shrink(history, failure, judge));
        }
    }
    let count = |verdict| stats.verdicts.get(&verdict).copied().unwrap_or(0);
    let fewest =
        [Verdict::Converged, Verdict::Converging, Verdict::Stuck].map(count).into_iter().min();
    assert!(stats.fixes > 0 && fewest > Some(count(Verdict::Unknown)), "{stats}");
}

#[test]
fn the_verdict_check_catches_each_wrong_verdict_and_a_missing_one() {
    for (script, right) in [
        ("kubectl run late --image=busybox -- sh -c 'sleep 2h; exit 1'", Verdict::Stuck),
        ("kubectl create job long --image=busybox -- sleep 2h", Verdict::Converging),
        ("kubectl run plain --image=nginx", Verdict::Converged),
    ] {
        let mut run = setpoint::Run::new(1);
        run.execute(&format!("{script}; sleep 5"));
        let mut diagnoses = run.diagnose();
        for verdict in [Verdict::Converged, Verdict::Converging, Verdict::Stuck, Verdict::Fighting]
        {
            diagnoses[0].verdict = verdict;
            diagnoses[0].wait_ms.get_or_insert(3_600_000);
            let is_correct = verdict.min(Verdict::Stuck) == right;
            assert_eq!(
                check_verdicts(&run, &diagnoses).is_ok(),
                is_correct,
                "{script}: {verdict:?}"
            );
        }
    }
    let mut run = setpoint::Run::new(1);
    run.execute("kubectl run typo --image=nginx:does-not-exist");
    assert_eq!(check_verdicts(&run, &[]).unwrap_err().rule, "covers-trouble");
}

#[test]
fn a_failure_shrinks_to_a_script_that_replays() {
    // With no closing commands, a fault is still active when the cluster should have converged.
    let mut history = RandomHistory { cleanup: Vec::new(), ..RandomHistory::new(1) };
    history.commands.truncate(4);
    history.commands[1].command = "sim pause scheduler".into();
    history.commands[3].command = "kubectl run waiting --image=nginx".into();
    let failure = check_history(&history, &mut Coverage::default()).unwrap_err();
    let script = shrink(history, failure, check_without_coverage).to_string();

    assert!(script.starts_with("# History 1 breaks `true-cause`"), "{script}");
    let is_command = |line: &&str| line.starts_with("sim") || line.starts_with("kubectl");
    assert_eq!(script.lines().filter(is_command).count(), 2, "{script}");
    let mut run = setpoint::Run::new(1);
    run.execute(&script);
    assert_eq!(run.diagnose()[0].causes[0].code, "controller-paused");
}

#[test]
fn each_seeded_bug_still_fits_the_source() {
    let all = mutants::all();
    assert_eq!(all.len(), include_str!("../mutants.txt").matches("\n- ").count());
    for mutant in all {
        mutant
            .apply(&fs::read_to_string(mutants::repository().join(mutant.file)).unwrap())
            .unwrap();
    }
}
