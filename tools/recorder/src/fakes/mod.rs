//! Fakes of what a control plane needs around it: kubelets, a volume provisioner and a load
//! balancer.
//!
//! They only write status, and are cruder than Setpoint's own. They share no code with Setpoint,
//! but what they write is still no evidence of what a real kubelet or cloud does.

mod cloud;
mod container;
mod nodes;
mod pod;

pub use cloud::{add_storage_class, sync_cloud};
pub use nodes::FakeNodes;
