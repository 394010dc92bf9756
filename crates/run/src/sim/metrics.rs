//! `sim metrics`: the work queues' series in Prometheus's text format.
//!
//! Names, help texts and buckets are those of component-base/metrics/prometheus/workqueue.

use std::time::Duration;

use setpoint_api::Time;
use setpoint_cluster::{ControlLoopInspector, Histogram, MANAGER, Process};
use setpoint_insight::facts::controllers::queue_name;

use super::SimCall;

/// Each bucket's upper bound as Go prints it, and its index in a [`Histogram`].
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

enum MetricReader {
    Counter(fn(ControlLoopInspector) -> u64),
    Gauge(fn(ControlLoopInspector, Time) -> String),
    Histogram(fn(ControlLoopInspector) -> Histogram),
}

const SERIES: [(&str, &str, MetricReader); 7] = [
    (
        "adds_total",
        "Total number of adds handled by workqueue",
        MetricReader::Counter(|controller| controller.metrics().adds),
    ),
    (
        "depth",
        "Current depth of workqueue",
        MetricReader::Gauge(|controller, _| controller.metrics().depth.to_string()),
    ),
    (
        "longest_running_processor_seconds",
        "How many seconds has the longest running processor for workqueue been running.",
        MetricReader::Gauge(|controller, now| {
            seconds(controller.running().map(|work| now - work.started).max().unwrap_or_default())
        }),
    ),
    (
        "queue_duration_seconds",
        "How long in seconds an item stays in workqueue before being requested.",
        MetricReader::Histogram(|controller| controller.metrics().queue_duration),
    ),
    (
        "retries_total",
        "Total number of retries handled by workqueue",
        MetricReader::Counter(|controller| controller.metrics().retries),
    ),
    (
        "unfinished_work_seconds",
        "How many seconds of work has done that is in progress and hasn't been observed by \
         work_duration. Large values indicate stuck threads. One can deduce the number of stuck \
         threads by observing the rate at which this increases.",
        MetricReader::Gauge(|controller, now| {
            seconds(controller.running().map(|work| now - work.started).sum())
        }),
    ),
    (
        "work_duration_seconds",
        "How long in seconds processing an item from workqueue takes.",
        MetricReader::Histogram(|controller| controller.metrics().work_duration),
    ),
];

pub(super) fn report(call: &mut SimCall, arguments: &[&str]) -> Result<String, String> {
    let target = call.controller(arguments.first().unwrap_or(&MANAGER))?;
    let mut controllers = call.cluster.controllers_named(&target)?;
    controllers.retain(|controller| controller.is_running());
    if controllers.is_empty() {
        return Err(format!(
            "{target:?} is not running, so it has no queue; `sim manager` says who leads"
        ));
    }
    let has_other_series = |controller: &ControlLoopInspector| {
        matches!(
            controller.config().process,
            Process::Scheduler | Process::Kubelet | Process::Proxy
        )
    };
    if controllers.iter().any(has_other_series) {
        call.notices.push(
            "The real scheduler, kubelet and proxy report their work under other names, which are \
             not simulated."
                .into(),
        );
    }
    let mut lines = Vec::new();
    for (name, help, metric) in &SERIES {
        let name = format!("workqueue_{name}");
        lines.push(format!("# HELP {name} [ALPHA] {help}\n# TYPE {name} {}", metric.metric_type()));
        for controller in &controllers {
            metric.print(&name, *controller, call.cluster.now(), &mut lines);
        }
    }
    Ok(lines.join("\n"))
}

impl MetricReader {
    fn metric_type(&self) -> &'static str {
        match self {
            MetricReader::Counter(_) => "counter",
            MetricReader::Gauge(_) => "gauge",
            MetricReader::Histogram(_) => "histogram",
        }
    }

    fn print(
        &self,
        name: &str,
        controller: ControlLoopInspector,
        now: Time,
        lines: &mut Vec<String>,
    ) {
        let label = format!("name={:?}", queue_name(&controller.config().name));
        match self {
            MetricReader::Counter(read) => {
                lines.push(format!("{name}{{{label}}} {}", read(controller)))
            }
            MetricReader::Gauge(read) => {
                lines.push(format!("{name}{{{label}}} {}", read(controller, now)))
            }
            MetricReader::Histogram(read) => {
                let Histogram { at_most, count, sum } = read(controller);
                let buckets = BUCKETS.iter().map(|&(bound, index)| (bound, at_most[index]));
                for (bound, count) in buckets.chain([("+Inf", count)]) {
                    lines.push(format!("{name}_bucket{{{label},le=\"{bound}\"}} {count}"));
                }
                lines.push(format!("{name}_sum{{{label}}} {}", seconds(sum)));
                lines.push(format!("{name}_count{{{label}}} {count}"));
            }
        }
    }
}

/// Formats seconds without trailing zeros: `0`, `1.5`, `0.025`.
fn seconds(duration: Duration) -> String {
    let padded = format!("{}.{:03}", duration.as_secs(), duration.subsec_millis());
    padded.trim_end_matches('0').trim_end_matches('.').into()
}
