//! The goal language, through `sim watch` and `sim expect`.

use setpoint::{Outcome, Run};

fn served() -> Run {
    let mut run = Run::new(1);
    run.execute(
        "kubectl create deployment web --image=nginx --replicas=3
         kubectl expose deployment web --port=80; sleep 5; sim traffic web 10",
    );
    run
}

fn last(run: &Run, script: &str) -> Outcome {
    run.clone().execute(script).pop().unwrap()
}

/// Watches every goal through the script. Those that begin with `!` must not be met.
#[track_caller]
fn check(script: &str, goals: &[&str]) {
    let mut run = served();
    for goal in goals {
        let goal =
            goal.strip_prefix('!').map_or((*goal).into(), |negated| format!("not ({negated})"));
        let outcome = run.execute(&format!("sim watch {}", setpoint::quote(&goal))).remove(0);
        assert_eq!(outcome.stderr, "", "{goal}");
    }
    assert_eq!(last(&run, &format!("{script}\nsim expect")).stderr, "");
}

#[test]
fn the_present_is_measured() {
    check(
        "sim pause scheduler; kubectl run stray --image=nginx -l app=other; sleep 1",
        &[
            "count(pods) == 4 and count(po -l 'app in (web)' where ready and alive) == 3",
            "count(pods where not owned and not .spec.nodeName and status == Pending) == 1",
            "count(pods where owner == deploy/web) == count(pods) - 1",
            "!exists(pods -n kube-public) or exists(pod/web)",
            r#"field(deploy/web .status.conditions[?(@.type == "Available")].status) == True"#,
            "field(deploy/web .status.unavailableReplicas) == 0",
            "distinct(pods .spec.nodeName) == 3 and sum(rs .spec.replicas) > 2500m",
            "endpoints(svc/web) == 3 and traffic(svc/web) == 10",
            "settled(deploy/web) and not settled(pod/stray) and not settled(deploy/nope)",
            "queued(scheduler) == 1 and cached(replicaset pods -l app=web) == 3",
            "faults() == 1 and faults(Scheduler) == 1 and faults(proxy) == 0",
        ],
    );
}

#[test]
fn history_is_counted_from_the_watch() {
    check(
        "sim crash $(kubectl get pods -o name | head -1); sleep 5
         kubectl scale deployment web --replicas=4; sleep 5
         kubectl delete pods --all; sleep 5",
        &[
            "created(pods) == 5 and deleted(pods) == 4 and restarts(pods) == 1",
            "count(pods where new) == start(count(pods)) + 1",
            "changed(deploy/web .spec.replicas) == 1 and changed(deploy/web) > 1",
            "writes(you) == 5 and writes(replicaset) > 5 and reconciles(kubelet) > 0",
            "failed(svc/web) > 0 and answered(svc/web) > 50 and elapsed() >= 15",
        ],
    );
}

#[test]
fn a_state_that_lasts_a_moment_is_seen() {
    check(
        "kubectl delete $(kubectl get pods -o name | head -1); sleep 20",
        &[
            "once count(pods where active) == 2",
            "!never count(pods where active) == 2",
            "always count(pods where active) >= 2",
            "count(pods where ready) == 3 for 15s",
            "!count(pods where ready) == 3 for 21s",
            "once (count(pods where ready) == 3 for 5s)",
            "count(pods where active) == 2 then count(pods where active) == 3 then created(pods) == 0",
            "!count(pods) == 9 then count(pods) == 3",
        ],
    );
}

#[test]
fn stopping_the_clients_hides_no_failure() {
    check(
        "kubectl set selector service web app=no; sleep 2; sim traffic web 0; sim traffic web 1",
        &["failed(service/web) >= 10"],
    );
}

#[test]
fn a_goal_that_is_unmet_or_mistaken_says_why() {
    let run = served();
    for (goal, expected_error) in [
        ("count(pods) == 2", "not met: count(pods) == 2\n  count(pods) is 3"),
        ("count(pds) == 0", "no kind is called `pds`"),
        ("cached(kubelet pods) == 0", "`kubelet` is a group"),
        ("cuont(pods) == 0", "Did you mean `count`?"),
        ("count(pods where redy) == 0", "Did you mean `ready`?"),
        ("field(deployment/web .spec.replcas) == 0", "Did you mean `replicas`?"),
        ("count(pods where .spec.containers.image == a) == 0", "needs `[0]` or `[*]`"),
        ("sum(pods .spec.containers[*].name.x) == 0", "has no fields"),
        ("count(pods where .status.conditions[?(@.typ)].status) == 0", "Did you mean `type`?"),
        ("count(pods)", "expected a comparison"),
        ("exists(pods) for ever", "`ever` is no duration"),
        ("never exists(jobs)", "this goal is about history"),
        ("after \"true\" exists(pods)", "`after` is for lessons"),
        ("succeeds(true)", "are for lessons"),
    ] {
        let outcome = last(&run, &format!("sim expect '{goal}'"));
        assert!(outcome.status == 1 && outcome.stderr.contains(expected_error), "{outcome:?}");
    }
    assert!(
        last(&run, "sim watch 'failed(svc/wb) == 0'; sim expect").stderr.contains("no clients")
    );
}

#[test]
fn the_example_in_the_manual_is_met() {
    let script = include_str!("../../../../docs/instructors/goals.md").split("```").nth(1).unwrap();
    for outcome in Run::new(1).execute(script.strip_prefix("sh").unwrap()) {
        assert_eq!(outcome.stderr, "");
    }
}
