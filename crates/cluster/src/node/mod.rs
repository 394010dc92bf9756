//! What happens on the nodes: the truth that pod statuses only report.

mod container;
mod kubelet;
mod news;
mod program;
mod sandbox;
mod status;

pub use kubelet::Kubelet;
pub use sandbox::Sandbox;
