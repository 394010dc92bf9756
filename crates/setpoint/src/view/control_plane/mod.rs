//! The control plane as programs: who leads, which loops run, and how their queues fare.
//!
//! ```
//! let mut run = setpoint::Run::new(1);
//! run.execute("sim manager kill; sleep 30");
//! let [first, second] = run.leadership().replicas;
//! assert_eq!((first.role, second.role), ("Dead", "Leader"));
//! ```

mod charts;
mod leadership;
mod roster;

pub use charts::Chart;
pub use leadership::{Leadership, Lease, Replica};
pub(crate) use roster::queue_name;
pub use roster::{Loop, Program};
