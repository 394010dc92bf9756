//! What a control plane needs around it: kubelets, a disk provisioner and a load balancer.
//!
//! They only write status, and are cruder than Setpoint's own. They share no code with it, but what
//! they write is no evidence of what a real kubelet or cloud does.

mod cloud;
mod container;
mod nodes;
mod pod;

pub use cloud::{add_storage_class, tend_cloud};
pub use nodes::Nodes;
