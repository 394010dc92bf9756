//! The three controllers that deal with a failing node, one after the other.
//!
//! The first marks and taints it. The second deletes pods that do not tolerate a taint. The third
//! removes pods whose node no longer exists. None of them moves a pod or makes one.

mod lifecycle;
mod pod_gc;
mod taint_eviction;
mod taints;

use setpoint_api::{Object, Time};

pub use lifecycle::NodeLifecycleController;
pub use pod_gc::PodGarbageCollector;
pub use taint_eviction::TaintEvictionController;

fn is_ready(node: &Object) -> bool {
    node.condition("Ready")["status"] == "True"
}

/// These controllers poll. Waking at the first tick that could find something is the same.
fn first_tick_after(time: Time, period_seconds: i64) -> Time {
    let period = period_seconds * 1000;
    Time::from_millis((time.millis() / period + 1) * period)
}
