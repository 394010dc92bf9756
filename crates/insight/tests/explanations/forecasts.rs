//! The forecast, which the page computes a slice at a time.

use setpoint::diagnosis::Verdict;
use setpoint::why::Question;
use setpoint::{Origin, Run};
use setpoint_insight::diagnosis::{FixSearch, Forecast};
use setpoint_run::RunInternals;

use crate::{run_after, stdout};

fn finish(forecast: &mut Forecast, run: &Run) -> u32 {
    (1..).find(|_| !forecast.advance(run.cluster(), 10)).unwrap()
}

#[test]
fn slices_give_the_same_verdicts_as_one_go_and_leave_the_run_alone() {
    let run = run_after("kubectl scale rs web --replicas=6; kubectl run box --image=busybox");
    let mut forecast = Forecast::default();
    let revision = run.revision();
    assert!(finish(&mut forecast, &run) > 10);
    assert_eq!(
        (forecast.diagnoses(run.cluster()), run.revision()),
        (Some(run.diagnose()), revision)
    );
}

#[test]
fn it_counts_down_as_time_passes_with_no_more_work() {
    let mut run = run_after("sim lag rs 10s; kubectl scale rs web --replicas=4");
    let mut forecast = Forecast::default();
    finish(&mut forecast, &run);
    let wait = |run: &Run| forecast.diagnoses(run.cluster()).unwrap().pop().unwrap().wait_ms;
    let first = wait(&run).unwrap();
    run.advance(4000);
    assert_eq!(wait(&run), Some(first - 4000));
    run.advance(first);
    assert_eq!(wait(&run), None);
    assert!(!forecast.advance(run.cluster(), 1));
}

#[test]
fn a_command_that_acts_after_a_wait_or_a_rewind_voids_it() {
    let mut run = run_after("");
    let began_ms = run.now_ms();
    run.submit("sleep 5; kubectl scale rs web --replicas=4", Origin::Typed);
    let mut forecast = Forecast::default();
    finish(&mut forecast, &run);
    run.advance(4999);
    assert!(forecast.diagnoses(run.cluster()).is_some());
    run.advance(1);
    assert_eq!(forecast.diagnoses(run.cluster()), None);

    finish(&mut forecast, &run);
    run.seek(began_ms);
    assert_eq!(forecast.diagnoses(run.cluster()), None);
}

#[test]
fn it_is_renewed_before_its_horizon_with_no_moment_of_silence() {
    let mut run = run_after("kubectl run box --image=busybox");
    let mut forecast = Forecast::default();
    finish(&mut forecast, &run);
    for _ in 0..70 {
        run.advance(60_000);
        forecast.advance(run.cluster(), 200);
        assert_eq!(forecast.diagnoses(run.cluster()).unwrap()[0].verdict, Verdict::Stuck);
    }
}

#[test]
fn a_cluster_too_busy_for_the_budget_is_unknown_and_says_so() {
    let printed =
        stdout(&mut run_after("kubectl scale rs web --replicas=10000"), "sim diagnose rs/web");
    assert!(printed.contains("Unknown") && printed.contains("can see only"), "{printed}");
}

#[test]
fn what_goes_and_is_made_again_does_not_count_as_lingering() {
    let run = run_after("kubectl delete configmap kube-root-ca.crt --cascade=orphan --wait=false");
    assert!(run.diagnose().iter().all(|diagnosis| !diagnosis.object.starts_with("configmap/")));
}

#[test]
fn a_fix_is_sought_in_slices_and_forgotten_at_the_next_command() {
    let mut run = run_after("sim pause rs; kubectl scale rs web --replicas=4");
    let question = Question::object("ReplicaSet", "default", "web");
    let mut forecast = Forecast::default();
    let mut search = FixSearch::default();
    finish(&mut forecast, &run);
    let slices = (1..)
        .find(|_| !search.advance(run.cluster(), &run.fix_terminal(), &forecast, &question, 10))
        .unwrap();
    assert!(slices > 5, "{slices}");
    let fix = run.diagnose().pop().unwrap().fix.unwrap();
    assert_eq!(search.fix(run.cluster(), &question), Some(&fix));
    assert_eq!(fix.commands, ["sim resume replicaset"]);
    assert!(!search.advance(run.cluster(), &run.fix_terminal(), &forecast, &question, 1));
    assert_eq!(search.fix(run.cluster(), &Question::object("Service", "default", "web")), None);

    run.execute("sim heal");
    assert_eq!(search.fix(run.cluster(), &question), None);
}

#[test]
fn a_neighbour_that_uses_up_its_budget_leaves_the_others_their_verdicts() {
    let run = run_after(
        "kubectl run late --image=busybox -- sh -c 'sleep 2h; exit 1'; sleep 5
         kubectl scale rs web --replicas=10000",
    );
    let verdicts = Vec::from_iter(
        run.diagnose().into_iter().map(|diagnosis| (diagnosis.object, diagnosis.verdict)),
    );
    assert!(verdicts.contains(&("replicaset/web".into(), Verdict::Unknown)), "{verdicts:?}");
    assert!(verdicts.contains(&("pod/late".into(), Verdict::Stuck)), "{verdicts:?}");
}
