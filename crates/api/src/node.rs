//! Helpers for reading a Node, shared by several components.

use crate::Object;
use crate::typed::{Node, NodeCondition};

/// The taint of a cordoned node.
pub const UNSCHEDULABLE_TAINT: &str = "node.kubernetes.io/unschedulable";

/// Returns the node's Ready condition, which is empty until its kubelet first reports.
pub fn ready_condition(node: &Object) -> &NodeCondition {
    Node::of(node).status().condition("Ready")
}

pub fn is_ready(node: &Object) -> bool {
    ready_condition(node).is_true()
}
