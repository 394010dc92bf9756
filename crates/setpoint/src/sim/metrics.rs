//! `sim metrics`: the work queues' series in Prometheus's text format.
//!
//! Names, help texts and buckets are those of component-base/metrics/prometheus/workqueue.

use std::time::Duration;

use setpoint_api::Time;
use setpoint_cluster::{Histogram, Inside, MANAGER, Process};

use super::Call;
use crate::view::control_plane::queue_name;

/// Each bucket's bound as Go prints it, and its place in [`Histogram::at_most`].
const BUCKETS: [(&str, usize); 10] = [
    ("1e-08", 0),
    ("1e-07", 0),
    ("1e-06", 0),
    ("9.999999999999999e-06", 0),
    ("9.999999999999999e-05", 0),
    ("0.001", 1),
    ("0.01", 2),
    ("0.1", 3),
    ("1", 4),
    ("10", 5),
];

enum Reading {
    Counter(fn(Inside) -> u64),
    Gauge(fn(Inside, Time) -> String),
    Histogram(fn(Inside) -> Histogram),
}

const SERIES: [(&str, &str, Reading); 7] = [
    (
        "adds_total",
        "Total number of adds handled by workqueue",
        Reading::Counter(|it| it.metrics().adds),
    ),
    ("depth", "Current depth of workqueue", Reading::Gauge(|it, _| it.metrics().depth.to_string())),
    (
        "longest_running_processor_seconds",
        "How many seconds has the longest running processor for workqueue been running.",
        Reading::Gauge(|it, now| {
            seconds(it.running().map(|it| now - it.started).max().unwrap_or_default())
        }),
    ),
    (
        "queue_duration_seconds",
        "How long in seconds an item stays in workqueue before being requested.",
        Reading::Histogram(|it| it.metrics().queue_duration),
    ),
    (
        "retries_total",
        "Total number of retries handled by workqueue",
        Reading::Counter(|it| it.metrics().retries),
    ),
    (
        "unfinished_work_seconds",
        "How many seconds of work has done that is in progress and hasn't been observed by \
         work_duration. Large values indicate stuck threads. One can deduce the number of stuck \
         threads by observing the rate at which this increases.",
        Reading::Gauge(|it, now| seconds(it.running().map(|it| now - it.started).sum())),
    ),
    (
        "work_duration_seconds",
        "How long in seconds processing an item from workqueue takes.",
        Reading::Histogram(|it| it.metrics().work_duration),
    ),
];

pub(super) fn report(call: &mut Call, arguments: &[&str]) -> Result<String, String> {
    let target = call.controller(arguments.first().unwrap_or(&MANAGER))?;
    let mut loops = call.cluster.controllers_called(&target)?;
    loops.retain(|inside| inside.is_running());
    if loops.is_empty() {
        return Err(format!(
            "{target:?} is not running, so it has no queue; `sim manager` says who leads"
        ));
    }
    let has_other_series = |it: &Inside| {
        matches!(it.profile().process, Process::Scheduler | Process::Kubelet | Process::Proxy)
    };
    if loops.iter().any(has_other_series) {
        call.notices.push(
            "The real scheduler, kubelet and proxy report their work under other names, which are \
             not simulated."
                .into(),
        );
    }
    let mut lines = Vec::new();
    for (name, help, reading) in &SERIES {
        let name = format!("workqueue_{name}");
        lines.push(format!("# HELP {name} [ALPHA] {help}\n# TYPE {name} {}", reading.sort()));
        for inside in &loops {
            reading.print(&name, *inside, call.cluster.now(), &mut lines);
        }
    }
    Ok(lines.join("\n"))
}

impl Reading {
    fn sort(&self) -> &'static str {
        match self {
            Reading::Counter(_) => "counter",
            Reading::Gauge(_) => "gauge",
            Reading::Histogram(_) => "histogram",
        }
    }

    fn print(&self, name: &str, inside: Inside, now: Time, lines: &mut Vec<String>) {
        let label = format!("name={:?}", queue_name(&inside.profile().name));
        match self {
            Reading::Counter(read) => lines.push(format!("{name}{{{label}}} {}", read(inside))),
            Reading::Gauge(read) => lines.push(format!("{name}{{{label}}} {}", read(inside, now))),
            Reading::Histogram(read) => {
                let Histogram { at_most, count, sum } = read(inside);
                let buckets = BUCKETS.iter().map(|&(bound, place)| (bound, at_most[place]));
                for (bound, count) in buckets.chain([("+Inf", count)]) {
                    lines.push(format!("{name}_bucket{{{label},le=\"{bound}\"}} {count}"));
                }
                lines.push(format!("{name}_sum{{{label}}} {}", seconds(sum)));
                lines.push(format!("{name}_count{{{label}}} {count}"));
            }
        }
    }
}

/// `0`, `1.5`, `0.025`
fn seconds(duration: Duration) -> String {
    let padded = format!("{}.{:03}", duration.as_secs(), duration.subsec_millis());
    padded.trim_end_matches('0').trim_end_matches('.').into()
}
