//! Decides whether a pod is available: ready for at least its owner's `minReadySeconds`. Rollouts
//! count available pods.

use std::time::Duration;

use setpoint_api::typed::Workload;
use setpoint_api::{Object, Time, pod};

use crate::runtime::Reconcile;

/// Checks one owner's pods against a fixed time, so that every replay of a reconcile gets the same
/// answer.
#[derive(Clone, Copy)]
pub struct Availability {
    min_ready: Duration,
    now: Time,
}

impl Availability {
    /// Also requeues the owner for when its next pod becomes available, since no watch event
    /// reports that.
    pub fn new(reconcile: &mut Reconcile, owner: &Object, pods: &[Object]) -> Availability {
        let seconds = Workload::of(owner).spec().min_ready_seconds();
        let min_ready = Duration::from_secs(seconds.unsigned_abs());
        let now = reconcile.now();
        let moments = pods.iter().filter_map(pod::ready_since).map(|since| since + min_ready);
        if let Some(next) = moments.filter(|at| *at > now).min() {
            reconcile.requeue_after(next - now);
        }
        Availability { min_ready, now }
    }

    pub fn is_available(self, pod: &Object) -> bool {
        pod::ready_since(pod).is_some_and(|since| since + self.min_ready <= self.now)
    }
}
