//! Measures what the page costs Chromium's main thread, and fails if a target is missed.
//!
//! Takes the folder of a built site, or else uses `dist/`. Costs are the thread's CPU time. The
//! page's budgets are not, so on a busy machine it does less in each frame, and the figures say so.

mod meter;
mod sandbox;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{env, thread};

use meter::Reading;
use sandbox::Sandbox;
use setpoint_browser_tests::in_checkout;

const MOST_RATIO: f64 = 3.0;
const QUIET_SHARE: f64 = 0.7;
/// A person feels a longer wait for a key or a click.
const LONGEST_TASK_MS: f64 = 100.0;
/// Longer than the page's slowest timer, which saves the run once after its last change.
const PAUSE: Duration = Duration::from_secs(12);

type Act = fn(&Sandbox);

/// Done in turn to the cluster of 1,000 pods, with time stopped.
const LONG_WORK: [(&str, Act); 9] = [
    ("skip, as a rollout starts", |it| {
        it.enter("kubectl rollout restart deployment/web");
        it.press("Skip");
    }),
    ("sim diagnose", |it| it.enter("sim diagnose")),
    ("print every pod as YAML", |it| it.enter("kubectl get pods -o yaml")),
    ("a loop of 300 kubectl commands", |it| {
        it.enter("for i in $(seq 300); do kubectl create configmap c$i; done");
    }),
    ("scale to 2,000 and fast-forward", |it| {
        it.fast_forward("kubectl scale deployment/web --replicas=2000; sleep 20");
    }),
    ("step back", |it| it.press("Back")),
    ("undo", |it| it.press("Undo")),
    ("seek", Sandbox::seek_back),
    ("open the run again", Sandbox::reload),
];

fn main() -> ExitCode {
    let site = env::args_os().nth(1).map_or_else(|| in_checkout("dist"), PathBuf::from);
    let mut misses = Vec::new();

    println!("A rollout played at 1×. A frame is all the work from one picture to the next.");
    println!(" pods  ms a frame  script  style  layout  other  frames/s  speed  longest task, ms");
    let small = roll_out(&Sandbox::with_pods(&site, 30, 3), 30);
    let sandbox = Sandbox::with_pods(&site, 1000, 20);
    let large = roll_out(&sandbox, 1000);
    let ratio = (large.cpu_ms / large.frames) / (small.cpu_ms / small.frames);
    println!("ratio {ratio:.2} (target: at most {MOST_RATIO})");
    if large.share_of_core < QUIET_SHARE {
        let percent = large.share_of_core * 100.0;
        println!(
            "The machine is busy: the page had {percent:.0}% of a core. Measure again when it is quiet."
        );
    }
    misses.extend((ratio > MOST_RATIO).then_some("the ratio"));
    let longest_ms = small.longest_task_ms.max(large.longest_task_ms);
    misses.extend((longest_ms > LONGEST_TASK_MS).then_some("a task in a rollout"));

    sandbox.press("Pause");
    meter::until_quiet(&sandbox.page);
    thread::sleep(PAUSE);
    let paused = meter::measure(&sandbox.page, || thread::sleep(PAUSE));
    println!(
        "\nPaused for {PAUSE:?}: {} timers, animation frames and restylings (target: none)",
        paused.wakings
    );
    misses.extend((paused.wakings > 0).then_some("the paused page"));

    println!("\nLong work at 1,000 pods (target: no task over {LONGEST_TASK_MS} ms)");
    println!("{:32}  ms in all  longest task, ms", "");
    for (name, act) in LONG_WORK {
        let Reading { all_tasks_ms, longest_task_ms, .. } = meter::measure(&sandbox.page, || {
            act(&sandbox);
            meter::until_quiet(&sandbox.page);
        });
        println!("{name:32}  {all_tasks_ms:9.0}  {longest_task_ms:16.0}");
        misses.extend((longest_task_ms > LONGEST_TASK_MS).then_some(name));
    }

    if misses.is_empty() {
        return ExitCode::SUCCESS;
    }
    println!("\nMissed: {}", misses.join("; "));
    ExitCode::FAILURE
}

fn roll_out(sandbox: &Sandbox, pods: u32) -> Reading {
    let reading = meter::measure(&sandbox.page, || sandbox.roll_out(pods));
    let Reading { frames, cpu_ms, script_ms, style_ms, layout_ms, wall_ms, .. } = reading;
    let other_ms = cpu_ms - script_ms - style_ms - layout_ms;
    let [all, script, style, layout, other] =
        [cpu_ms, script_ms, style_ms, layout_ms, other_ms].map(|ms| ms / frames);
    let (rate, speed) = (frames * 1000.0 / wall_ms, reading.simulated_ms / wall_ms);
    println!(
        "{pods:5}  {all:10.1}  {script:6.1}  {style:5.1}  {layout:6.1}  {other:5.1}  {rate:8.1}  \
         {speed:4.2}×  {:16.0}",
        reading.longest_task_ms
    );
    reading
}
