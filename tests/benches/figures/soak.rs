//! Whether memory stops growing while a cluster goes about its routine.

use setpoint::{OPENING_SCENE, Run};

use crate::meter::{HeapMeter, mib};

const HOURS: usize = 12;
/// A level is flat if it holds for this long.
const FLAT_HOURS: usize = 4;
const HOUR_MS: u64 = 3_600_000;
/// The timeline saws up and down by less than this.
const MOST_RISE: f64 = 0.02;

const ROUTINE: &str = "
    kubectl scale rs web --replicas=10; sleep 5; sim traffic web 100
    kubectl create cronjob report --image=busybox --schedule='* * * * *' -- sleep 10";

pub fn measure() -> bool {
    println!("{HOURS} hours of 100 requests a second and a Job a minute: MiB after each");
    let alone = is_flat("alone", 4, Run::drop_checkpoints);
    // Checkpoints are meant to pile up until they reach their bound, which takes most of 8 hours.
    is_flat("with history", 8, |_| {}) && alone
}

fn is_flat(label: &str, from_hour: usize, before_sample: fn(&mut Run)) -> bool {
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
    assert!(run.execute(latest)[0].stdout.starts_with("2026-01-01T11:59"));

    let rise = levels[from_hour + FLAT_HOURS - 1] / levels[from_hour - 1] - 1.0;
    let listed = levels.map(|level| format!("{level:.2}")).join(" ");
    println!("  {label:<12} {listed}");
    println!(
        "               ({:+.1}% from hour {from_hour} to {}; the goal is at most {}%)",
        rise * 100.0,
        from_hour + FLAT_HOURS,
        MOST_RISE * 100.0
    );
    rise <= MOST_RISE
}
