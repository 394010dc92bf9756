//! Measures the time of a seek against a full replay, and the memory that history uses.

use std::time::Duration;

use setpoint::{OPENING_SCENE, Origin, Run};
use setpoint_run::RunInternals;

use crate::meter::{HeapMeter, mib, processor_time};

const COMMAND_EVERY_MS: u64 = 10_000;
/// Where to seek after each command: through its reaction, and to just before the next.
const OFFSETS_MS: [u64; 6] = [0, 50, 300, 1000, 2500, 9999];
const MIN_SPEEDUP: f64 = 20.0;

pub fn measure() -> bool {
    let run = measure_memory(30);
    let mut rewound = run.clone();
    rewound.seek(0);
    // This uses no checkpoint and records no chart points, so it is the cheapest possible replay.
    let replay = fastest(3, &rewound, |run| run.advance(run.end_ms()));
    let commands = (0..run.end_ms()).step_by(COMMAND_EVERY_MS as usize);
    let times = commands.flat_map(|at_ms| OFFSETS_MS.map(|offset_ms| at_ms + offset_ms));
    let mut seeks = Vec::from_iter(times.map(|ms| (fastest(2, &run, |run| run.seek(ms)), ms)));
    seeks.sort();
    let (median, _) = seeks[seeks.len() / 2];
    let (worst, worst_ms) = seeks[seeks.len() - 1];
    let speedup = |seek: Duration| replay.div_duration_f64(seek);
    println!("  replay       {replay:.1?}");
    println!("  median seek  {median:.1?}, 1/{:.0} of the replay", speedup(median));
    println!("  worst seek   {worst:.1?}, 1/{:.0} of the replay", speedup(worst));
    println!(
        "               (to {worst_ms} ms, of {} seeks; the goal is 1/{MIN_SPEEDUP})",
        seeks.len()
    );
    if let Ok(fragment) = run.save().to_fragment() {
        println!("  link         {} characters", fragment.len());
    }
    measure_memory(70);
    measure_memory(240);
    speedup(worst) > MIN_SPEEDUP
}

fn measure_memory(minutes: u64) -> Run {
    let heap = HeapMeter::start();
    let run = busy_run(minutes);
    println!("{minutes} minutes of 50 pods, with traffic and a command every ten seconds");
    println!(
        "  memory       {:.1} MiB for the run and its history (checkpoints, estimated: {:.1} MiB)",
        mib(heap.bytes()),
        mib(run.history_bytes() as f64),
    );
    run
}

fn busy_run(minutes: u64) -> Run {
    let mut run = Run::new(1);
    run.submit(OPENING_SCENE, Origin::Scene);
    run.submit("sim traffic web 100; kubectl scale rs web --replicas=50", Origin::Typed);
    run.advance(COMMAND_EVERY_MS);
    for round in 1..minutes * 60_000 / COMMAND_EVERY_MS {
        let pod = "$(kubectl get pods -l app=web -o name | head -1)";
        let command = match round % 8 {
            0 => format!("kubectl delete {pod} --wait=false"),
            1 => "kubectl scale rs web --replicas=45".into(),
            2 => "kubectl scale rs web --replicas=50".into(),
            3 => format!("sim crash {pod}"),
            4 => format!("sim ready {pod} false"),
            5 => format!("kubectl label {pod} app=debug --overwrite"),
            6 => "kubectl delete pods -l app=debug".into(),
            _ => "kubectl get pods -o wide".into(),
        };
        run.submit(&command, Origin::Click);
        run.advance(COMMAND_EVERY_MS);
    }
    assert!(run.transcript().all(|entry| entry.status == Some(0)));
    run
}

/// Returns the shortest CPU time that `action` takes on a copy of the run.
fn fastest(tries: u32, run: &Run, action: impl Fn(&mut Run)) -> Duration {
    let once = |_| {
        let mut copy = run.clone();
        processor_time(|| action(&mut copy))
    };
    (0..tries).map(once).min().unwrap_or_default()
}
