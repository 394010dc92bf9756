//! The part of the sweep that runs with every other test.

#![cfg(test)]

use std::fs;

use setpoint::diagnosis::Verdict;
use setpoint_sweep::{
    Coverage, Failure, History, Score, check_verdicts, judge, judge_verdicts, mutants, shrink,
};

/// What few histories reach, and a part of a command that leads there.
const RARE: &[(&str, &str)] = &[
    ("podgc", "kubectl delete node"),
    ("tainteviction", "repair=yes:NoExecute"),
    ("namespace", "kubectl delete namespace"),
    ("serviceaccount-token", "service-account-token"),
    ("pvcprotection", "kubectl delete pvc"),
    ("pvprotection", "kubectl delete pvc"),
    ("ttl-after-finished", "ttlSecondsAfterFinished"),
    ("files", "touch /data"),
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

fn judge_afresh(history: &History) -> Result<(), Failure> {
    judge(history, &mut Coverage::default())
}

fn hold(history: History, coverage: &mut Coverage) {
    if let Err(failure) = judge(&history, coverage) {
        panic!("\n{}", shrink(history, failure, judge_afresh));
    }
}

#[test]
fn some_histories_hold_and_reach_every_controller_and_fault() {
    const FIRST: u32 = 50;
    let mut coverage = Coverage::default();
    (0..FIRST).for_each(|seed| hold(History::new(seed), &mut coverage));
    for (gap, command) in RARE {
        let likely = (FIRST..).map(History::new).filter(|it| it.storm_script().contains(command));
        let mut likely = likely.take(20);
        while coverage.gaps().iter().any(|it| it == gap)
            && let Some(history) = likely.next()
        {
            hold(history, &mut coverage);
        }
    }
    println!("{coverage}");
    assert_eq!(coverage.gaps(), [""; 0]);
}

#[test]
fn the_verdicts_and_fixes_of_some_troubled_histories_come_true() {
    let mut score = Score::default();
    for history in (0..20).map(History::troubled) {
        if let Err(failure) = judge_verdicts(&history, &mut score) {
            let judge = |form: &History| judge_verdicts(form, &mut Score::default());
            panic!("\n{}", shrink(history, failure, judge));
        }
    }
    let count = |verdict| score.verdicts.get(&verdict).copied().unwrap_or(0);
    let fewest =
        [Verdict::Converged, Verdict::Converging, Verdict::Stuck].map(count).into_iter().min();
    assert!(score.fixes > 0 && fewest > Some(count(Verdict::Unknown)), "{score}");
}

#[test]
fn hindsight_refutes_each_wrong_verdict_and_a_missing_one() {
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
            let is_borne_out = verdict.min(Verdict::Stuck) == right;
            assert_eq!(
                check_verdicts(&run, &diagnoses).is_ok(),
                is_borne_out,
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
    // Its calm heals nothing, so that a fault is still in force when the cluster should be at rest.
    let mut history = History { calm: Vec::new(), ..History::new(1) };
    history.storm.truncate(4);
    history.storm[1].command = "sim pause scheduler".into();
    history.storm[3].command = "kubectl run waiting --image=nginx".into();
    let failure = judge(&history, &mut Coverage::default()).unwrap_err();
    let script = shrink(history, failure, judge_afresh).to_string();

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
