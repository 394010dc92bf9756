//! Whether memory stops growing while a cluster goes about its routine.

use setpoint::{OPENING_SCENE, Run};

use crate::meter::{HeapMeter, mib};

const HOURS: usize = 12;
/// By then the first Events have expired, and every bounded list is full.
const SETTLED_HOUR: usize = 4;
/// Checkpoints are meant to pile up, as far as their bound.
const MOST_HISTORY_MIB: f64 = 128.0;
const HOUR_MS: u64 = 3_600_000;
/// The timeline saws up and down by less than this.
const MOST_RISE: f64 = 0.02;

const ROUTINE: &str = "
    kubectl scale rs web --replicas=10; sleep 5; sim traffic web 100
    kubectl create cronjob report --image=busybox --schedule='* * * * *' -- sleep 10";

pub fn measure() -> bool {
    println!("{HOURS} hours of 100 requests a second and a Job a minute: MiB after each");
    let alone = levels("alone", Run::drop_checkpoints);
    let with_history = levels("with history", |_| {});
    let highest = |levels: &[f64]| levels.iter().copied().fold(0.0, f64::max);
    let rise = highest(&alone[SETTLED_HOUR..]) / alone[SETTLED_HOUR - 1] - 1.0;
    println!(
        "  rise         {:.1}% alone after hour {SETTLED_HOUR} (the goals are {}%, and {MOST_HISTORY_MIB} MiB with history)",
        rise * 100.0,
        MOST_RISE * 100.0
    );
    rise <= MOST_RISE && highest(&with_history) <= MOST_HISTORY_MIB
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
    assert!(run.execute(latest)[0].stdout.starts_with("2026-01-01T11:59"));
    println!("  {label:<12} {}", levels.map(|level| format!("{level:.2}")).join(" "));
    levels
}
