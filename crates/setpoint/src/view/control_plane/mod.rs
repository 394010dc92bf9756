//! The control plane's components: the leader, the controllers that run, and their queue metrics.
//!
//! ```
//! let mut run = setpoint::Run::new(1);
//! run.execute("sim manager kill; sleep 30");
//! let [first, second] = run.leadership().replicas;
//! assert_eq!((first.role, second.role), ("Dead", "Leader"));
//! ```

mod charts;
mod components;
mod leadership;

pub use charts::MetricChart;
pub(crate) use components::queue_name;
pub use components::{ClusterComponent, ControllerSummary};
pub use leadership::{LeaderLease, Leadership, ManagerReplicaView};
