//! A pod is available once it has been ready for its owner's `minReadySeconds`. Rollouts go by that.

use std::time::Duration;

use setpoint_api::{Object, Time, pod};

use crate::runtime::Reconcile;

/// Judges one owner's pods at one instant, so that a reconcile keeps to one opinion as it is replayed.
#[derive(Clone, Copy)]
pub struct Availability {
    min_ready: Duration,
    now: Time,
}

impl Availability {
    /// Also sets a timer, since no watch event marks the moment that a pod has waited long enough.
    pub fn watch(run: &mut Reconcile, owner: &Object, pods: &[Object]) -> Availability {
        let min_ready = Duration::from_secs(owner["spec"]["minReadySeconds"].int().unsigned_abs());
        let now = run.now();
        let moments = pods.iter().filter_map(pod::ready_since).map(|since| since + min_ready);
        if let Some(next) = moments.filter(|at| *at > now).min() {
            run.requeue_after(next - now);
        }
        Availability { min_ready, now }
    }

    pub fn of(self, pod: &Object) -> bool {
        pod::ready_since(pod).is_some_and(|since| since + self.min_ready <= self.now)
    }
}

/// A count as a status holds it: Go leaves most zeros out.
pub fn unless_zero(count: usize) -> Option<i64> {
    (count > 0).then_some(count as i64)
}
