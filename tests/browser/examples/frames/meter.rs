//! Reads the main thread's work from Chromium's own counters and trace.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use setpoint_browser_tests::Page;

/// They hold `RunTask`, and the events of [`WAKINGS`].
pub const CATEGORIES: &str = "disabled-by-default-devtools.timeline,devtools.timeline";
const WAKINGS: [&str; 3] = ["TimerFire", "FireAnimationFrame", "UpdateLayoutTree"];

/// Each new picture of a run that plays shows another time.
const COUNT_FRAMES: &str = "
    window.counter?.disconnect();
    window.pictures = 0;
    window.counter = new MutationObserver(() => window.pictures++);
    counter.observe(root.querySelector('[data-clock]'), { attributeFilter: ['data-clock'] })";
const CLOCK: &str = "return +root?.querySelector('[data-clock]')?.dataset.clock || 0";

/// What went on while something was done. All times but `wall_ms` and `simulated_ms` are CPU time.
#[derive(Clone, Copy)]
pub struct Reading {
    pub frames: f64,
    pub wall_ms: f64,
    pub simulated_ms: f64,
    pub cpu_ms: f64,
    pub script_ms: f64,
    pub style_ms: f64,
    pub layout_ms: f64,
    /// Unlike `cpu_ms`, this holds across a reload.
    pub all_tasks_ms: f64,
    pub longest_task_ms: f64,
    pub wakings: usize,
    /// The part of its tasks' time for which the thread had a core. On a quiet machine it is near 1.
    pub share_of_core: f64,
}

pub fn measure(page: &Page, act: impl FnOnce()) -> Reading {
    main_thread_events(page);
    page.evaluate::<()>(COUNT_FRAMES);
    let (before, clock_ms, started) = (counters(page), page.evaluate::<f64>(CLOCK), Instant::now());
    act();
    let (after, wall_ms) = (counters(page), started.elapsed().as_secs_f64() * 1000.0);
    let (frames, simulated_ms) =
        (page.evaluate("return window.pictures ?? 0"), page.evaluate::<f64>(CLOCK) - clock_ms);
    let [cpu_ms, script_ms, style_ms, layout_ms] = [0, 1, 2, 3].map(|at| after[at] - before[at]);

    let trace = main_thread_events(page);
    let wakings = trace.iter().filter(|event| WAKINGS.iter().any(|name| event["name"] == *name));
    let tasks = trace.iter().filter(|event| event["name"] == "RunTask");
    let elapsed_ms: f64 =
        tasks.clone().filter_map(|task| Some(task["dur"].as_f64()? / 1000.0)).sum();
    let tasks_ms = tasks.filter_map(|task| Some(task["tdur"].as_f64()? / 1000.0));
    Reading {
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
        wakings: wakings.count(),
    }
}

/// All since the last call. The driver hands them over late, so it is asked until a mark has come.
fn main_thread_events(page: &Page) -> Vec<Value> {
    let mark: String =
        page.evaluate("const mark = `${Date.now()}`; console.timeStamp(mark); return mark");
    let (mut events, mut marked) = (Vec::new(), None);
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
    // Not the time in all tasks: in a large page, asking for the counters would itself count.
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
        let metric = all["metrics"].as_array().into_iter().flatten().find(|it| it["name"] == name);
        metric.and_then(|it| it["value"].as_f64()).unwrap_or(f64::NAN) * 1000.0
    })
}
