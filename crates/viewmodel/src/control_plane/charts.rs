//! Charts of a work queue's metrics over the last two minutes.

use std::time::Duration;

use setpoint_cluster::{Cluster, Histogram, MetricsInterval};
use setpoint_insight::facts::controllers::queue_name;
use setpoint_insight::units::format_duration;

/// One metric of one work queue.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MetricChart {
    /// The chart's heading, such as `Keys waiting`.
    pub title: &'static str,
    /// The Prometheus series, such as `workqueue_depth{name="replicaset"}`.
    pub series: String,
    /// The current value, in words.
    pub reading: String,
    /// One point for every 2 s, oldest first. Each is a count, or milliseconds.
    pub points: Vec<u32>,
    /// The highest point, in words.
    pub peak: String,
}

impl MetricChart {
    /// The charts of the controller's work queue. Empty if there is no such controller.
    pub fn of_queue(cluster: &Cluster, controller: &str) -> Vec<MetricChart> {
        let Some(found) = cluster.controller(controller) else { return Vec::new() };
        let metrics = found.metrics();
        let queue = queue_name(controller);
        let recent = Vec::from_iter(metrics.recent(cluster.now()));
        let chart = |title,
                     name: &str,
                     reading,
                     point: fn(&MetricsInterval) -> u32,
                     peak: fn(u32) -> String| {
            let points = Vec::from_iter(recent.iter().map(point));
            let peak = peak(points.iter().copied().max().unwrap_or(0));
            MetricChart {
                title,
                series: format!("workqueue_{name}{{name={queue:?}}}"),
                reading,
                points,
                peak,
            }
        };
        let rate = |count| format!("{count} in 2 s");
        let length = |ms: u32| format_duration(Duration::from_millis(ms.into()));
        vec![
            chart(
                "Keys waiting",
                "depth",
                format!("{} now", metrics.depth),
                |interval| interval.depth,
                |depth| depth.to_string(),
            ),
            chart(
                "Keys added",
                "adds_total",
                format!("{} in all", metrics.adds),
                |interval| interval.adds,
                rate,
            ),
            chart(
                "Wait for a worker",
                "queue_duration_seconds",
                mean(&metrics.queue_duration),
                |interval| interval.longest_wait_ms,
                length,
            ),
            chart(
                "Reconcile time",
                "work_duration_seconds",
                mean(&metrics.work_duration),
                |interval| interval.longest_work_ms,
                length,
            ),
            chart(
                "Retries and timers",
                "retries_total",
                format!("{} in all", metrics.retries),
                |interval| interval.retries,
                rate,
            ),
        ]
    }
}

fn mean(histogram: &Histogram) -> String {
    match (histogram.sum.as_millis() as u64).checked_div(histogram.count) {
        Some(ms) => {
            format!("mean {}", format_duration(Duration::from_millis(ms)))
        }
        None => "none yet".into(),
    }
}
