//! Records each workload's pod counts over time, for the timeline. Samples are taken when the run
//! first plays, and are downsampled as it grows.

use std::rc::Rc;

use setpoint_api::Key;
use setpoint_api::kinds::POD;
use setpoint_cluster::Cluster;
use setpoint_insight::index::{ClusterIndex, PodCache, PodInfo, WorkloadInfo};
use setpoint_insight::units::millis;

use crate::state::RunState;

const MAX_SERIES: usize = 64;
const MAX_POINTS: usize = 800;
/// Downsampling divides the run into this many spans, and keeps at most four points in each.
const SPANS: u64 = 100;
const MIN_INTERVAL_MS: u64 = 100;
/// A sample looks at every pod, so large clusters are sampled less often.
const INTERVAL_MS_PER_POD: u64 = 2;

/// The id of the series for all pods together.
pub const ALL_PODS: &str = "";

/// A workload's counts at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimelinePoint {
    /// The simulated time, in milliseconds.
    pub at_ms: u64,
    /// The pods that are wanted.
    pub desired: u64,
    /// Pods that are owned, selected, and neither finished nor terminating.
    pub counted: u64,
    /// Counted pods that are ready.
    pub ready: u64,
    /// Requests to the workload's Services that failed since the previous point.
    pub failed: u64,
}

#[derive(Clone, Default)]
pub struct TimelineRecorder {
    /// The points of each workload, by id. The workload seen longest ago comes first.
    series: Vec<(Rc<str>, Rc<Vec<TimelinePoint>>)>,
    last: LastSample,
    pub pod_cache: PodCache,
}

/// What the last sample was taken from.
#[derive(Clone, Default)]
struct LastSample {
    at_ms: u64,
    version: u64,
    /// How many requests to each Service had failed.
    failures: Vec<(Key, u64)>,
}

impl TimelineRecorder {
    pub fn points(&self, workload: &str) -> &[TimelinePoint] {
        self.series.iter().find(|(id, _)| **id == *workload).map_or(&[], |(_, points)| points)
    }

    /// Takes a sample if moving the clock to `next_ms` would leave the current sampling interval.
    pub fn sample_if_due(&mut self, state: &RunState, next_ms: u64) {
        let now_ms = state.world.now_ms();
        if next_ms > now_ms {
            let pods = state.world.cluster.stored().count(POD) as u64;
            let interval_ms = MIN_INTERVAL_MS.max(pods * INTERVAL_MS_PER_POD);
            if next_ms / interval_ms > now_ms / interval_ms {
                self.sample(state);
            }
        }
    }

    pub fn sample(&mut self, state: &RunState) {
        let before = std::mem::replace(&mut self.last, LastSample::of(state));
        let LastSample { at_ms, version, failures } = &self.last;
        if (*version, failures) == (before.version, &before.failures) {
            return;
        }
        let new_failures = |service: &Key| {
            self.last.failures_of(service).saturating_sub(before.failures_of(service))
        };
        let present = current_points(&state.world.cluster, &self.pod_cache, &new_failures);
        for (id, points) in &mut self.series {
            if present.iter().all(|(other, _)| **other != **id) {
                push_point(
                    points,
                    TimelinePoint { at_ms: *at_ms, ..TimelinePoint::default() },
                    before.at_ms,
                );
            }
        }
        for (id, point) in present {
            let position = self.series.iter().position(|(other, _)| **other == *id);
            let (id, mut points) = position
                .map_or_else(|| (id.into(), Rc::default()), |index| self.series.remove(index));
            push_point(&mut points, point, before.at_ms);
            self.series.push((id, points));
        }
        self.series.drain(..self.series.len().saturating_sub(MAX_SERIES));
    }

    /// Drops all points that are later than this state.
    pub fn truncate(&mut self, state: &RunState) {
        // No version is 0, so the next sample is taken even if nothing more changes.
        self.last = LastSample { version: 0, ..LastSample::of(state) };
        let now_ms = self.last.at_ms;
        for (_, points) in &mut self.series {
            let kept = points.partition_point(|point| point.at_ms < now_ms);
            let straddling = kept.checked_sub(1).zip(points.get(kept)).map(|(last, next)| {
                let last = points[last];
                let share = u128::from(next.failed) * u128::from(now_ms - last.at_ms)
                    / u128::from(next.at_ms - last.at_ms);
                TimelinePoint { at_ms: now_ms, failed: share as u64, ..last }
            });
            let points = Rc::make_mut(points);
            points.truncate(kept);
            points.extend(straddling.filter(|point| point.failed > 0));
        }
    }
}

impl LastSample {
    fn of(state: &RunState) -> LastSample {
        let cluster = &state.world.cluster;
        let failures = cluster.flows().map(|flow| (flow.service.clone(), flow.total().failed));
        let at_ms = state.world.now_ms();
        let version = cluster.version();
        LastSample { at_ms, version, failures: failures.collect() }
    }

    fn failures_of(&self, service: &Key) -> u64 {
        self.failures.iter().find(|(key, _)| key == service).map_or(0, |(_, failed)| *failed)
    }
}

fn push_point(points: &mut Rc<Vec<TimelinePoint>>, point: TimelinePoint, previous_sample_ms: u64) {
    let last = points.last().copied();
    if last.is_some_and(|last| point == TimelinePoint { at_ms: point.at_ms, failed: 0, ..last }) {
        return;
    }
    let points = Rc::make_mut(points);
    // Without this point, the failures would seem to be spread over the quiet time before them.
    if let Some(last) = last.filter(|last| point.failed > 0 && last.at_ms < previous_sample_ms) {
        points.push(TimelinePoint { at_ms: previous_sample_ms, failed: 0, ..last });
    }
    points.push(point);
    if points.len() > MAX_POINTS {
        *points = downsample(points, point.at_ms / SPANS + 1);
    }
}

/// Keeps each span's first and last points, its fewest ready pods and its most counted pods. The
/// failures of a dropped point are added to the next one that is kept.
fn downsample(points: &[TimelinePoint], span_ms: u64) -> Vec<TimelinePoint> {
    let mut kept = Vec::new();
    for span in points.chunk_by(|one, other| one.at_ms / span_ms == other.at_ms / span_ms) {
        let dip = (0..span.len()).min_by_key(|index| span[*index].ready);
        let peak = (0..span.len()).max_by_key(|index| span[*index].counted);
        let mut failed = 0;
        for (index, point) in span.iter().enumerate() {
            failed += point.failed;
            if [Some(0), dip, peak, Some(span.len() - 1)].contains(&Some(index)) {
                kept.push(TimelinePoint { failed: std::mem::take(&mut failed), ..*point });
            }
        }
    }
    kept
}

/// The current counts of each workload, and of all pods together, by id.
fn current_points(
    cluster: &Cluster,
    pod_cache: &PodCache,
    new_failures: &dyn Fn(&Key) -> u64,
) -> Vec<(String, TimelinePoint)> {
    let index = ClusterIndex::of(cluster, pod_cache, None);
    let at_ms = millis(cluster.now());
    let point = |desired, pods: Vec<&PodInfo>, failed| {
        let ready = pods.iter().filter(|pod| pod.summary.is_ready).count() as u64;
        TimelinePoint { at_ms, desired, counted: pods.len() as u64, ready, failed }
    };
    let mut all = Vec::from_iter(index.workloads.iter().map(|workload| {
        let counted = index.pods_of(workload).filter(|pod| pod.is_counted()).collect();
        let services = index.services_of(workload);
        let failed = services.iter().map(|service| new_failures(service.object.key())).sum();
        (workload.id.clone(), point(workload.desired(), counted, failed))
    }));
    // A custom resource's desired count already includes those of the workloads that it controls.
    let is_top = |workload: &&WorkloadInfo| {
        !index.workloads.iter().any(|other| {
            other.custom_desired.is_some() && workload.object.is_controlled_by(other.object)
        })
    };
    let desired = index.workloads.iter().filter(is_top).map(WorkloadInfo::desired).sum();
    let active = index.pods.iter().filter(|pod| pod.summary.is_active).collect();
    let failed = index.cluster.flows().map(|flow| new_failures(&flow.service)).sum();
    all.push((ALL_PODS.into(), point(desired, active, failed)));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_bounds_the_points_and_loses_no_dip_peak_or_failure() {
        let mut points = Rc::default();
        for second in 1..=5000 {
            let ready = if second == 77 { 0 } else { 5 + second % 2 };
            let counted = if second == 1234 { 99 } else { 6 };
            let point =
                TimelinePoint { at_ms: second * 1000, desired: 6, counted, ready, failed: 2 };
            push_point(&mut points, point, point.at_ms - 1000);
            assert!(points.len() <= MAX_POINTS);
        }
        assert!(points.iter().any(|point| (point.at_ms, point.ready) == (77_000, 0)));
        assert!(points.iter().any(|point| (point.at_ms, point.counted) == (1_234_000, 99)));
        assert_eq!(points.iter().map(|point| point.failed).sum::<u64>(), 10_000);
    }
}
