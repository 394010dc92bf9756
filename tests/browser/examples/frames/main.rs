//! Measures what the page costs Chromium's main thread, and fails if a target is missed.
//!
//! It takes the folder of a built site, or else uses `dist/`. Costs are the thread's CPU time. The
//! page budgets its frames by wall time, so on a busy machine it does less in each frame, and the
//! output warns of that.

mod meter;
mod sandbox;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{env, thread};

use meter::Measurement;
use sandbox::Sandbox;
use setpoint_browser_tests::in_checkout;

const MAX_RATIO: f64 = 3.0;
const MIN_CORE_SHARE: f64 = 0.7;
/// A longer task makes the page feel slow to respond to a key or a click.
const MAX_TASK_MS: f64 = 100.0;
/// Longer than the page's slowest timer, which saves the run once after its last change.
const PAUSE: Duration = Duration::from_secs(12);

type SandboxAction = fn(&Sandbox);

/// Actions that are run one after another on the paused cluster of 1,000 pods.
const LONG_WORK: [(&str, SandboxAction); 9] = [
    ("skip, as a rollout starts", |sandbox| {
        sandbox.enter("kubectl rollout restart deployment/web");
        sandbox.press("Skip");
    }),
    ("sim diagnose", |sandbox| sandbox.enter("sim diagnose")),
    ("print every pod as YAML", |sandbox| sandbox.enter("kubectl get pods -o yaml")),
    ("a loop of 300 kubectl commands", |sandbox| {
        sandbox.enter("for i in $(seq 300); do kubectl create configmap c$i; done");
    }),
    ("scale to 2,000 and fast-forward", |sandbox| {
        sandbox.fast_forward("kubectl scale deployment/web --replicas=2000; sleep 20");
    }),
    ("step back", |sandbox| sandbox.press("Back")),
    ("undo", |sandbox| sandbox.press("Undo")),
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
    println!("ratio {ratio:.2} (target: at most {MAX_RATIO})");
    if large.share_of_core < MIN_CORE_SHARE {
        let percent = large.share_of_core * 100.0;
        println!(
            "The machine is busy: the page had {percent:.0}% of a core. Measure again when it is quiet."
        );
    }
    misses.extend((ratio > MAX_RATIO).then_some("the ratio"));
    let longest_ms = small.longest_task_ms.max(large.longest_task_ms);
    misses.extend((longest_ms > MAX_TASK_MS).then_some("a task in a rollout"));

    sandbox.press("Pause");
    meter::until_quiet(&sandbox.page);
    thread::sleep(PAUSE);
    let paused = meter::measure(&sandbox.page, || thread::sleep(PAUSE));
    println!(
        "\nPaused for {PAUSE:?}: {} timers, animation frames and restylings (target: none)",
        paused.wakeups
    );
    misses.extend((paused.wakeups > 0).then_some("the paused page"));

    println!("\nLong work at 1,000 pods (target: no task over {MAX_TASK_MS} ms)");
    println!("{:32}  ms in all  longest task, ms", "");
    for (name, action) in LONG_WORK {
        let Measurement { all_tasks_ms, longest_task_ms, .. } =
            meter::measure(&sandbox.page, || {
                action(&sandbox);
                meter::until_quiet(&sandbox.page);
            });
        println!("{name:32}  {all_tasks_ms:9.0}  {longest_task_ms:16.0}");
        misses.extend((longest_task_ms > MAX_TASK_MS).then_some(name));
    }

    if misses.is_empty() {
        return ExitCode::SUCCESS;
    }
    println!("\nMissed: {}", misses.join("; "));
    ExitCode::FAILURE
}

fn roll_out(sandbox: &Sandbox, pods: u32) -> Measurement {
    let reading = meter::measure(&sandbox.page, || sandbox.roll_out(pods));
    let Measurement { frames, cpu_ms, script_ms, style_ms, layout_ms, wall_ms, .. } = reading;
    let other_ms = cpu_ms - script_ms - style_ms - layout_ms;
    let [all, script, style, layout, other] =
        [cpu_ms, script_ms, style_ms, layout_ms, other_ms].map(|ms| ms / frames);
    let rate = frames * 1000.0 / wall_ms;
    let speed = reading.simulated_ms / wall_ms;
    println!(
        "{pods:5}  {all:10.1}  {script:6.1}  {style:5.1}  {layout:6.1}  {other:5.1}  {rate:8.1}  \
         {speed:4.2}×  {:16.0}",
        reading.longest_task_ms
    );
    reading
}
