//! Ways to break a controller on purpose. Each lasts until it is lifted.

use std::fmt;
use std::mem::discriminant;
use std::time::Duration;

use setpoint_api::Text;

use crate::journal::Cause;
use crate::runtime::{Process, Profile};
use crate::words::span;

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
    /// It dies once this many more of its writes have reached the API server, and starts afresh.
    Restart { after_writes: u32 },
    /// This share of its requests is refused without effect.
    FailRequests { percent: u8 },
    /// This share takes effect, but the controller is told that it failed.
    LoseReplies { percent: u8 },
    /// It acts on its cache even while its own writes are missing from it.
    NoExpectations,
    /// The cloud makes and deletes no load balancer.
    CloudDown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActiveFault {
    /// A controller's name, `kubelet` for all of those, `manager` or `all`.
    pub target: Text,
    pub fault: Fault,
    /// The command that set it.
    pub cause: Cause,
}

impl Fault {
    /// A controller has at most one fault of each sort.
    pub fn is_same_sort(&self, other: &Fault) -> bool {
        discriminant(self) == discriminant(other)
    }
}

/// What is wrong with the controller, as a clause: `its watch lags by 10 s`.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fault::Lag { delay, one_by_one } => {
                let pace = if *one_by_one { " for each event in turn" } else { "" };
                write!(f, "its watch lags by {}{pace}", span(*delay))
            }
            Fault::Pause => f.write_str("it is paused"),
            Fault::Slow { delay } => write!(f, "each reconcile takes {} longer", span(*delay)),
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

impl Profile {
    /// Its name, with all kubelets taken as one.
    pub fn family(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    pub fn answers_to(&self, target: &str) -> bool {
        [ALL_CONTROLLERS, &self.name, self.family()].contains(&target)
            || (target == MANAGER && self.process == Process::ControllerManager)
    }

    /// Why the fault would do nothing to this controller, as a predicate.
    pub fn immunity_to(&self, fault: Fault) -> Option<&'static str> {
        match fault {
            Fault::NoExpectations if !self.keeps_expectations => {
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

/// The faults of one controller.
#[derive(Clone, Default)]
pub struct Faults(Vec<ActiveFault>);

impl Faults {
    pub fn all(&self) -> &[ActiveFault] {
        &self.0
    }

    pub fn set(&mut self, active: ActiveFault) {
        self.lift(&active.fault);
        self.0.push(active);
    }

    pub fn lift(&mut self, sort: &Fault) -> Option<ActiveFault> {
        let index = self.0.iter().position(|active| active.fault.is_same_sort(sort))?;
        Some(self.0.remove(index))
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.0.iter().any(|active| active.fault == fault)
    }

    /// Counts a write towards a restart, and gives the fault's cause when it strikes.
    pub fn count_write(&mut self) -> Option<Cause> {
        let mut armed = self.lift(&Fault::Restart { after_writes: 0 })?;
        match &mut armed.fault {
            Fault::Restart { after_writes: left @ 2.. } => *left -= 1,
            _ => return Some(armed.cause),
        }
        self.0.push(armed);
        None
    }
}
