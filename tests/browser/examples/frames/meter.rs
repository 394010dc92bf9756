//! Reads the main thread's work from Chromium's own counters and trace.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use setpoint_browser_tests::Page;

/// The trace categories that hold `RunTask` and the [`WAKEUP_EVENTS`].
pub const CATEGORIES: &str = "disabled-by-default-devtools.timeline,devtools.timeline";
const WAKEUP_EVENTS: [&str; 3] = ["TimerFire", "FireAnimationFrame", "UpdateLayoutTree"];

/// A script that counts frames. Each frame of a playing run shows a different time on the clock.
const COUNT_FRAMES: &str = "
    window.counter?.disconnect();
    window.pictures = 0;
    window.counter = new MutationObserver(() => window.pictures++);
    counter.observe(root.querySelector('[data-clock]'), { attributeFilter: ['data-clock'] })";
const CLOCK: &str = "return +root?.querySelector('[data-clock]')?.dataset.clock || 0";

/// The measurements of one action. All times but `wall_ms` and `simulated_ms` are CPU time.
#[derive(Clone, Copy)]
pub struct Measurement {
    pub frames: f64,
    pub wall_ms: f64,
    pub simulated_ms: f64,
    pub cpu_ms: f64,
    pub script_ms: f64,
    pub style_ms: f64,
    pub layout_ms: f64,
    /// The time in all tasks, from the trace. Unlike `cpu_ms`, it is valid across a reload.
    pub all_tasks_ms: f64,
    pub longest_task_ms: f64,
    pub wakeups: usize,
    /// The fraction of its tasks' wall time for which the thread had a core. On a quiet machine it
    /// is near 1.
    pub share_of_core: f64,
}

pub fn measure(page: &Page, action: impl FnOnce()) -> Measurement {
    main_thread_events(page);
    page.evaluate::<()>(COUNT_FRAMES);
    let before = counters(page);
    let clock_ms = page.evaluate::<f64>(CLOCK);
    let started = Instant::now();
    action();
    let after = counters(page);
    let wall_ms = started.elapsed().as_secs_f64() * 1000.0;
    let frames = page.evaluate("return window.pictures ?? 0");
    let simulated_ms = page.evaluate::<f64>(CLOCK) - clock_ms;
    let [cpu_ms, script_ms, style_ms, layout_ms] =
        [0, 1, 2, 3].map(|index| after[index] - before[index]);

    let trace = main_thread_events(page);
    let wakeups =
        trace.iter().filter(|event| WAKEUP_EVENTS.iter().any(|name| event["name"] == *name));
    let tasks = trace.iter().filter(|event| event["name"] == "RunTask");
    let elapsed_ms: f64 =
        tasks.clone().filter_map(|task| Some(task["dur"].as_f64()? / 1000.0)).sum();
    let tasks_ms = tasks.filter_map(|task| Some(task["tdur"].as_f64()? / 1000.0));
    Measurement {
        frames,
        wall_ms,
        simulated_ms,
        cpu_ms,
        script_ms,
        style_ms,
        layout_ms,
        all_tasks_ms: tasks_ms.clone().sum(),
        share_of_core: tasks_ms.clone().sum::<f64>() / elapsed_ms,
        longest_task_ms: tasks_ms.fold(0.0, f64::max),
        wakeups: wakeups.count(),
    }
}

/// Returns the main thread's trace events since the last call. The driver delivers them late, so
/// this emits a marker and polls until that arrives.
fn main_thread_events(page: &Page) -> Vec<Value> {
    let mark: String =
        page.evaluate("const mark = `${Date.now()}`; console.timeStamp(mark); return mark");
    let mut events = Vec::new();
    let mut marked = None;
    for _ in 0..20 {
        events.extend(page.trace());
        marked = events.iter().find(|event| event["args"]["data"]["message"] == mark).cloned();
        if marked.is_some() {
            break;
        }
    }
    assert!(marked.is_some(), "the trace is incomplete");
    events.retain(|event| marked.as_ref().is_some_and(|mark| mark["tid"] == event["tid"]));
    events
}

/// Waits until the page has finished what it was given, forecasts and animations included.
pub fn until_quiet(page: &Page) {
    const QUIET_MS_A_SECOND: f64 = 2.0;
    // This leaves out the total task time, since in a large page reading the counters would itself
    // add to that.
    let work_ms = || counters(page)[1..].iter().sum::<f64>();
    let mut before = work_ms();
    for _ in 0..120 {
        thread::sleep(Duration::from_secs(1));
        let after = work_ms();
        if (after - before).abs() < QUIET_MS_A_SECOND {
            return;
        }
        before = after;
    }
}

/// The time so far in all tasks, in script, in style and in layout.
fn counters(page: &Page) -> [f64; 4] {
    let all = page.devtools("Performance.getMetrics", json!({}));
    ["TaskDuration", "ScriptDuration", "RecalcStyleDuration", "LayoutDuration"].map(|name| {
        let metric =
            all["metrics"].as_array().into_iter().flatten().find(|metric| metric["name"] == name);
        metric.and_then(|metric| metric["value"].as_f64()).unwrap_or(f64::NAN) * 1000.0
    })
}
