//! Faults that can be injected into a controller. Each lasts until it is removed.

use std::fmt;
use std::mem::discriminant;
use std::time::Duration;

use crate::config::{ControllerConfig, Process};
use crate::words::format_exact_duration;

/// The target that means every controller.
pub const ALL_CONTROLLERS: &str = "all";

/// The target that means every loop of the controller manager.
pub const MANAGER: &str = "manager";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Watch events arrive this late. `one_by_one` also keeps each kind's events this far apart.
    ///
    /// The real manager's controllers share their caches, so one of them never lags alone.
    Lag { delay: Duration, one_by_one: bool },
    /// No reconcile starts. The cache and the queue go on filling.
    Pause,
    /// Each reconcile holds its worker this much longer.
    Slow { delay: Duration },
    /// The controller crashes and restarts once this many more of its writes have reached the API
    /// server.
    Restart { after_writes: u32 },
    /// This percentage of requests fails without effect.
    FailRequests { percent: u8 },
    /// This percentage of requests takes effect, but the controller gets an error.
    LoseReplies { percent: u8 },
    /// The controller acts on its cache even while its own writes are missing from it.
    NoExpectations,
    /// The cloud provider neither creates nor deletes load balancers.
    CloudDown,
}

impl Fault {
    /// Whether the faults are the same variant. A controller has at most one fault of each type.
    pub fn is_same_type(&self, other: &Fault) -> bool {
        discriminant(self) == discriminant(other)
    }
}

/// What is wrong with the controller, as a clause: `its watch lags by 10 s`.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fault::Lag { delay, one_by_one } => {
                let pace = if *one_by_one { " for each event in turn" } else { "" };
                write!(f, "its watch lags by {}{pace}", format_exact_duration(*delay))
            }
            Fault::Pause => f.write_str("it is paused"),
            Fault::Slow { delay } => {
                write!(f, "each reconcile takes {} longer", format_exact_duration(*delay))
            }
            Fault::Restart { after_writes: 1 } => {
                f.write_str("it will restart after its next write")
            }
            Fault::Restart { after_writes } => {
                write!(f, "it will restart after {after_writes} more writes")
            }
            Fault::FailRequests { percent } => write!(f, "{percent}% of its requests fail"),
            Fault::LoseReplies { percent } => write!(f, "{percent}% of the replies to it are lost"),
            Fault::NoExpectations => f.write_str("its expectations are off"),
            Fault::CloudDown => f.write_str("the cloud refuses its requests"),
        }
    }
}

impl ControllerConfig {
    /// The name without its instance: `kubelet` for `kubelet/node-1`.
    pub fn base_name(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    pub fn matches_target(&self, target: &str) -> bool {
        [ALL_CONTROLLERS, &self.name, self.base_name()].contains(&target)
            || (target == MANAGER && self.process == Process::ControllerManager)
    }

    /// Why the fault would not affect this controller, as a verb phrase to follow its name.
    pub fn why_unaffected_by(&self, fault: Fault) -> Option<&'static str> {
        match fault {
            Fault::NoExpectations if !self.uses_expectations => {
                Some("keeps no expectations; only controllers that count pods do")
            }
            Fault::CloudDown if self.process != Process::CloudControllerManager => {
                Some("asks nothing of the cloud")
            }
            Fault::FailRequests { .. }
            | Fault::LoseReplies { .. }
            | Fault::Restart { after_writes: 1.. }
                if self.process == Process::Proxy =>
            {
                Some("only watches, and sends the API server no requests")
            }
            _ => None,
        }
    }
}
