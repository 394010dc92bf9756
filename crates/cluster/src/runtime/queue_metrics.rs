//! client-go's work queue metrics, and the last two minutes of them for a chart.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use setpoint_api::Time;

/// The metrics of one work queue. They are reset when the process restarts.
#[derive(Clone, Default)]
pub struct QueueMetrics {
    /// The number of keys waiting for a worker, excluding those that are delayed or being
    /// processed.
    pub depth: u32,
    /// An add that merges with a waiting key does not count.
    pub adds: u64,
    /// Every delayed add counts, whether or not something failed.
    pub retries: u64,
    pub queue_duration: Histogram,
    pub work_duration: Histogram,
    /// Only the intervals in which something happened are kept, so an idle queue costs nothing.
    intervals: Rc<VecDeque<MetricsInterval>>,
}

#[derive(Clone, Copy, Default)]
pub struct Histogram {
    /// How many observations were at most each of [`Histogram::BOUNDS_MS`].
    pub at_most: [u64; 6],
    pub count: u64,
    pub sum: Duration,
}

/// What happened to a queue between two scrapes.
#[derive(Clone, Copy, Default)]
pub struct MetricsInterval {
    number: i64,
    depth_before: u32,
    /// The depth at the end of the interval.
    pub depth: u32,
    pub adds: u32,
    pub retries: u32,
    pub longest_wait_ms: u32,
    pub longest_work_ms: u32,
}

impl Histogram {
    /// The clock counts milliseconds, so the first bucket stands for upstream's five finer ones.
    pub const BOUNDS_MS: [u128; 6] = [0, 1, 10, 100, 1000, 10_000];

    /// Records a duration, and returns it in milliseconds.
    fn observe(&mut self, duration: Duration) -> u32 {
        for (count, bound) in self.at_most.iter_mut().zip(Histogram::BOUNDS_MS) {
            *count += u64::from(duration.as_millis() <= bound);
        }
        self.count += 1;
        self.sum += duration;
        duration.as_millis().try_into().unwrap_or(u32::MAX)
    }
}

impl QueueMetrics {
    pub const INTERVAL_MS: i64 = 2000;
    pub const INTERVALS: i64 = 60;

    /// The latest intervals, oldest first. The last one is still open.
    pub fn recent(&self, now: Time) -> impl Iterator<Item = MetricsInterval> {
        let last = now.millis() / Self::INTERVAL_MS;
        (last + 1 - Self::INTERVALS..=last).map(|number| {
            match self
                .intervals
                .get(self.intervals.partition_point(|interval| interval.number < number))
            {
                Some(interval) if interval.number == number => *interval,
                next => {
                    let depth = next.map_or(self.depth, |next| next.depth_before);
                    MetricsInterval { depth, ..MetricsInterval::default() }
                }
            }
        })
    }

    pub(super) fn count_add(&mut self, now: Time) {
        self.adds += 1;
        self.update_interval(now, self.depth + 1, &|interval| interval.adds += 1);
    }

    pub(super) fn count_retry(&mut self, now: Time) {
        self.retries += 1;
        self.update_interval(now, self.depth, &|interval| interval.retries += 1);
    }

    pub(super) fn count_take(&mut self, added: Time, now: Time) {
        let ms = self.queue_duration.observe(now - added);
        let depth = self.depth.saturating_sub(1);
        self.update_interval(now, depth, &|interval| {
            interval.longest_wait_ms = interval.longest_wait_ms.max(ms)
        });
    }

    pub(super) fn count_work(&mut self, taken: Time, now: Time) {
        let ms = self.work_duration.observe(now - taken);
        self.update_interval(now, self.depth, &|interval| {
            interval.longest_work_ms = interval.longest_work_ms.max(ms)
        });
    }

    fn update_interval(&mut self, now: Time, depth: u32, update: &dyn Fn(&mut MetricsInterval)) {
        let number = now.millis() / Self::INTERVAL_MS;
        let intervals = Rc::make_mut(&mut self.intervals);
        if intervals.back().is_none_or(|last| last.number < number) {
            intervals.retain(|interval| interval.number > number - Self::INTERVALS);
            intervals.push_back(MetricsInterval {
                number,
                depth_before: self.depth,
                ..MetricsInterval::default()
            });
        }
        self.depth = depth;
        if let Some(interval) = intervals.back_mut() {
            interval.depth = depth;
            update(interval);
        }
    }
}
