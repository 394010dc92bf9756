//! The three controllers that deal with a failing node, one after the other.
//!
//! The first marks and taints it. The second deletes pods that do not tolerate a taint. The third
//! removes pods whose node no longer exists. None of them moves a pod or makes one.

mod lifecycle;
mod pod_gc;
mod taint_eviction;
mod taints;

use setpoint_api::Object;

pub use lifecycle::NodeLifecycleController;
pub use pod_gc::PodGarbageCollector;
pub use taint_eviction::TaintEvictionController;

fn is_ready(node: &Object) -> bool {
    node.condition("Ready")["status"] == "True"
}
