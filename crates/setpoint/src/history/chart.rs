//! Each workload's figures over time, noted as the run first plays and thinned as it grows.

use std::rc::Rc;

use setpoint_api::Key;
use setpoint_api::kinds::POD;

use crate::state::State;
use crate::view::Point;
use crate::view::timeline::figures;

const MOST_SERIES: usize = 64;
const MOST_POINTS: usize = 800;
/// Thinning keeps at most four points in each of this many spans.
const SPANS: u64 = 100;
const FINEST_GRAIN_MS: u64 = 100;
/// A sample looks at every pod, so large clusters are sampled less often.
const GRAIN_MS_PER_POD: u64 = 2;

#[derive(Clone, Default)]
pub(crate) struct Chart {
    /// By workload, those seen longest ago first.
    series: Vec<(Rc<str>, Rc<Vec<Point>>)>,
    last: Sampled,
}

/// What the last sample was taken from.
#[derive(Clone, Default)]
struct Sampled {
    at_ms: u64,
    version: u64,
    /// How many requests to each Service had failed.
    failures: Vec<(Key, u64)>,
}

impl Chart {
    pub fn points(&self, workload: &str) -> &[Point] {
        self.series.iter().find(|(id, _)| **id == *workload).map_or(&[], |(_, points)| points)
    }

    /// Samples the state if it is the last of its grain of time, as the clock is about to move on.
    pub fn sample_if_due(&mut self, state: &State, next_ms: u64) {
        let now_ms = state.world.now_ms();
        if next_ms > now_ms {
            let pods = state.world.cluster.stored().count(POD) as u64;
            let grain_ms = FINEST_GRAIN_MS.max(pods * GRAIN_MS_PER_POD);
            if next_ms / grain_ms > now_ms / grain_ms {
                self.sample(state);
            }
        }
    }

    pub fn sample(&mut self, state: &State) {
        let before = std::mem::replace(&mut self.last, Sampled::of(state));
        let Sampled { at_ms, version, failures } = &self.last;
        if (*version, failures) == (before.version, &before.failures) {
            return;
        }
        let new_failures = |service: &Key| {
            self.last.failures_of(service).saturating_sub(before.failures_of(service))
        };
        let present = figures(state, &new_failures);
        for (id, points) in &mut self.series {
            if present.iter().all(|(other, _)| **other != **id) {
                extend(points, Point { at_ms: *at_ms, ..Point::default() }, before.at_ms);
            }
        }
        for (id, point) in present {
            let place = self.series.iter().position(|(other, _)| **other == *id);
            let (id, mut points) =
                place.map_or_else(|| (id.into(), Rc::default()), |at| self.series.remove(at));
            extend(&mut points, point, before.at_ms);
            self.series.push((id, points));
        }
        self.series.drain(..self.series.len().saturating_sub(MOST_SERIES));
    }

    /// Forgets all that came after this state.
    pub fn cut(&mut self, state: &State) {
        // No version is 0, so the next sample is taken even if nothing more changes.
        self.last = Sampled { version: 0, ..Sampled::of(state) };
        let now_ms = self.last.at_ms;
        for (_, points) in &mut self.series {
            let kept = points.partition_point(|point| point.at_ms < now_ms);
            let straddling = kept.checked_sub(1).zip(points.get(kept)).map(|(last, next)| {
                let last = points[last];
                let share = u128::from(next.failed) * u128::from(now_ms - last.at_ms)
                    / u128::from(next.at_ms - last.at_ms);
                Point { at_ms: now_ms, failed: share as u64, ..last }
            });
            let points = Rc::make_mut(points);
            points.truncate(kept);
            points.extend(straddling.filter(|point| point.failed > 0));
        }
    }
}

impl Sampled {
    fn of(state: &State) -> Sampled {
        let cluster = &state.world.cluster;
        let failures = cluster.flows().map(|flow| (flow.service.clone(), flow.total().failed));
        let (at_ms, version) = (state.world.now_ms(), cluster.version());
        Sampled { at_ms, version, failures: failures.collect() }
    }

    fn failures_of(&self, service: &Key) -> u64 {
        self.failures.iter().find(|(key, _)| key == service).map_or(0, |(_, failed)| *failed)
    }
}

fn extend(points: &mut Rc<Vec<Point>>, point: Point, previous_sample_ms: u64) {
    let last = points.last().copied();
    if last.is_some_and(|last| point == Point { at_ms: point.at_ms, failed: 0, ..last }) {
        return;
    }
    let points = Rc::make_mut(points);
    // Without this, the failures would seem to be spread over the calm before them.
    if let Some(last) = last.filter(|last| point.failed > 0 && last.at_ms < previous_sample_ms) {
        points.push(Point { at_ms: previous_sample_ms, failed: 0, ..last });
    }
    points.push(point);
    if points.len() > MOST_POINTS {
        *points = thinned(points, point.at_ms / SPANS + 1);
    }
}

/// Keeps each span's ends, its deepest dip and its highest peak, and every failure in the count.
fn thinned(points: &[Point], span_ms: u64) -> Vec<Point> {
    let mut kept = Vec::new();
    for span in points.chunk_by(|one, other| one.at_ms / span_ms == other.at_ms / span_ms) {
        let dip = (0..span.len()).min_by_key(|at| span[*at].ready);
        let peak = (0..span.len()).max_by_key(|at| span[*at].counted);
        let mut failed = 0;
        for (at, point) in span.iter().enumerate() {
            failed += point.failed;
            if [Some(0), dip, peak, Some(span.len() - 1)].contains(&Some(at)) {
                kept.push(Point { failed: std::mem::take(&mut failed), ..*point });
            }
        }
    }
    kept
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
            let point = Point { at_ms: second * 1000, desired: 6, counted, ready, failed: 2 };
            extend(&mut points, point, point.at_ms - 1000);
            assert!(points.len() <= MOST_POINTS);
        }
        assert!(points.iter().any(|point| (point.at_ms, point.ready) == (77_000, 0)));
        assert!(points.iter().any(|point| (point.at_ms, point.counted) == (1_234_000, 99)));
        assert_eq!(points.iter().map(|point| point.failed).sum::<u64>(), 10_000);
    }
}
