//! Checks that memory stops growing under a steady workload.

use setpoint::{OPENING_SCENE, Run};
use setpoint_run::RunInternals;

use crate::meter::{HeapMeter, mib};

const HOURS: usize = 16;
/// Memory must have stopped rising by this hour.
const SETTLED_HOUR: usize = 8;
const HOUR_MS: u64 = 3_600_000;
/// The allowed growth. The timeline and the checkpoints fluctuate by less than this.
const MAX_RISE: f64 = 0.1;

const ROUTINE: &str = "
    kubectl scale rs web --replicas=10; sleep 5; sim traffic web 100
    kubectl create cronjob report --image=busybox --schedule='* * * * *' -- sleep 10";

pub fn measure() -> bool {
    println!("{HOURS} hours of 100 requests a second and a Job a minute: MiB after each");
    let both = [levels("alone", Run::drop_checkpoints), levels("with history", |_| {})];
    let highest = |levels: &[f64]| levels.iter().copied().fold(0.0, f64::max);
    let rises = both
        .map(|samples| highest(&samples[SETTLED_HOUR..]) / highest(&samples[..SETTLED_HOUR]) - 1.0);
    let [alone, with_history, goal] = [rises[0], rises[1], MAX_RISE].map(|rise| rise * 100.0);
    println!(
        "  after hour {SETTLED_HOUR} {alone:+.1}% and {with_history:+.1}% (the goal is {goal}%)"
    );
    rises.iter().all(|rise| *rise <= MAX_RISE)
}

fn levels(label: &str, before_sample: fn(&mut Run)) -> [f64; HOURS] {
    let heap = HeapMeter::start();
    let mut run = Run::new(1);
    let outcomes = run.execute(&format!("{OPENING_SCENE}{ROUTINE}"));
    assert!(outcomes.iter().all(|outcome| outcome.status == 0));
    let levels: [f64; HOURS] = std::array::from_fn(|_| {
        run.advance(HOUR_MS);
        before_sample(&mut run);
        mib(heap.bytes())
    });
    let latest = "kubectl get cronjob report -o jsonpath='{.status.lastSuccessfulTime}'";
    assert!(run.execute(latest)[0].stdout.starts_with("2026-01-01T15:59"));
    println!("  {label:<12} {}", levels.map(|level| format!("{level:.2}")).join(" "));
    levels
}
