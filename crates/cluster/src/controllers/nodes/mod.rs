//! The three controllers that handle a failing node, in the order in which they act.
//!
//! The node lifecycle controller marks and taints the node. The taint eviction controller deletes
//! pods that do not tolerate a taint. The pod garbage collector removes pods whose node no longer
//! exists. None of them moves or creates a pod.

mod lifecycle;
mod pod_gc;
mod taint_eviction;
mod taints;

pub use lifecycle::NodeLifecycleController;
pub use pod_gc::PodGarbageCollector;
pub use taint_eviction::TaintEvictionController;
