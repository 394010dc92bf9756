//! A work queue's last two minutes, as a dashboard would draw them.

use std::time::Duration;

use setpoint_cluster::{Histogram, Interval};

use super::queue_name;
use crate::Run;
use crate::view::loops::to_a_tenth;

/// One series of one queue.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chart {
    /// `Keys waiting`
    pub title: &'static str,
    /// `workqueue_depth{name="replicaset"}`
    pub series: String,
    /// What the series says now, in words.
    pub reading: String,
    /// One for every 2 s of the last 2 minutes, oldest first: a count, or milliseconds.
    pub points: Vec<u32>,
    /// What the highest point stands for, in words.
    pub peak: String,
}

#[doc(hidden)]
impl Run {
    /// The charts of the controller's queue. None if there is no such controller.
    pub fn charts(&self, controller: &str) -> Vec<Chart> {
        let Some(inside) = self.cluster().controller(controller) else { return Vec::new() };
        let (metrics, queue) = (inside.metrics(), queue_name(controller));
        let recent = Vec::from_iter(metrics.recent(self.cluster().now()));
        let chart =
            |title, name: &str, reading, point: fn(&Interval) -> u32, peak: fn(u32) -> String| {
                let points = Vec::from_iter(recent.iter().map(point));
                let peak = peak(points.iter().copied().max().unwrap_or(0));
                Chart {
                    title,
                    series: format!("workqueue_{name}{{name={queue:?}}}"),
                    reading,
                    points,
                    peak,
                }
            };
        let rate = |count| format!("{count} in 2 s");
        let length = |ms: u32| to_a_tenth(Duration::from_millis(ms.into()));
        vec![
            chart(
                "Keys waiting",
                "depth",
                format!("{} now", metrics.depth),
                |it| it.depth,
                |it| it.to_string(),
            ),
            chart(
                "Keys added",
                "adds_total",
                format!("{} in all", metrics.adds),
                |it| it.adds,
                rate,
            ),
            chart(
                "Wait for a worker",
                "queue_duration_seconds",
                mean(&metrics.queue_duration),
                |it| it.longest_wait_ms,
                length,
            ),
            chart(
                "Reconcile time",
                "work_duration_seconds",
                mean(&metrics.work_duration),
                |it| it.longest_work_ms,
                length,
            ),
            chart(
                "Retries and timers",
                "retries_total",
                format!("{} in all", metrics.retries),
                |it| it.retries,
                rate,
            ),
        ]
    }
}

fn mean(histogram: &Histogram) -> String {
    match (histogram.sum.as_millis() as u64).checked_div(histogram.count) {
        Some(ms) => {
            format!("mean {}", to_a_tenth(Duration::from_millis(ms)))
        }
        None => "none yet".into(),
    }
}
