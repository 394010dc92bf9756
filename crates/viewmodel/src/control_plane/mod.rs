//! The control plane's components: the controllers that run, and their queue metrics.

mod charts;
mod components;

pub use charts::MetricChart;
pub use components::{ClusterComponent, ControllerSummary};
