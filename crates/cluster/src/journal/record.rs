//! What a reconcile keeps of its own reasoning.

use std::rc::Rc;

use setpoint_api::{Key, Reason, Reply, Text, Time};

use super::Actor;
use crate::faults::{ActiveFault, Fault};
use crate::store::Change;
use crate::words::{counted, named};

/// Why a key was put in a work queue. The reconcile is never told: this is for the learner.
#[derive(Clone)]
pub enum Trigger {
    Watch {
        by: Actor,
        change: Change,
        written: Time,
    },
    /// The controller started, and listed what there is.
    Listing,
    Retry,
    Timer,
    /// Something on the controller's own machine.
    Local,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Comparison {
    Counts { desired: i64, counted: i64 },
    Text(Text),
}

#[derive(Clone)]
pub struct Record {
    /// Counts this controller's reconciles.
    pub number: u64,
    pub key: Key,
    pub started: Time,
    /// The first few of `wake_count`.
    pub triggers: Rc<[Trigger]>,
    pub wake_count: u32,
    /// The oldest write that its cache still lacked, if it lacked any.
    pub cache_is_behind_since: Option<Time>,
    /// What the controller was suffering from.
    pub faults: Box<[ActiveFault]>,
    /// The faults that kept its key waiting: a pause, or what failed its earlier attempts.
    pub delayed_by: Box<[ActiveFault]>,
    pub observed: Vec<Text>,
    pub comparison: Option<Comparison>,
    /// Why it did what it did, where the comparison does not say.
    pub decision: Option<Text>,
    pub steps: Vec<Step>,
    pub outcome: Outcome,
}

/// One request.
#[derive(Clone)]
pub struct Step {
    /// `Adopt`
    pub verb: &'static str,
    /// Without a name until the server has generated one.
    pub target: Key,
    pub because: Option<Text>,
    /// Reads and status writes are bookkeeping. They change nothing that runs.
    pub is_bookkeeping: bool,
    pub refusal: Option<Reason>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Running,
    Done,
    Failed(Text),
    /// It failed too often, and will not be tried again until something changes.
    GaveUp(Text),
}

/// A record in words. Names and labels stand in backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reasoning {
    pub woken_by: Vec<String>,
    pub observed: Vec<String>,
    pub comparison: Option<Comparison>,
    pub actions: Vec<String>,
}

impl Record {
    pub fn acts(&self) -> bool {
        self.steps.iter().any(|step| !step.is_bookkeeping)
    }

    /// The faults that failed a request of this reconcile.
    pub fn faults_that_struck(&self) -> impl Iterator<Item = &ActiveFault> {
        let met = |reason| self.steps.iter().any(|step| step.refusal == Some(reason));
        self.faults.iter().filter(move |active| match active.fault {
            Fault::FailRequests { .. } => met(Reason::InternalError),
            Fault::LoseReplies { .. } => met(Reason::Timeout),
            _ => false,
        })
    }

    pub fn reasoning(&self) -> Reasoning {
        let mut woken_by: Vec<String> = self.triggers.iter().map(Trigger::describe).collect();
        let unlisted = (self.wake_count as usize).saturating_sub(woken_by.len());
        if unlisted > 0 {
            woken_by.push(format!("and {}, merged in the queue", counted(unlisted, "more event")));
        }
        // A conflict that the next request mended is routine, and would only distract.
        let is_last = |index: usize| index + 1 == self.steps.len();
        let steps = self.steps.iter().enumerate();
        let shown = steps.filter(|(index, step)| {
            !step.is_bookkeeping || step.refusal.is_none() || is_last(*index)
        });
        let mut actions: Vec<String> = self
            .decision
            .iter()
            .map(Text::to_string)
            .chain(shown.map(|(_, step)| step.describe()))
            .collect();
        match &self.outcome {
            Outcome::Failed(error) => actions.push(format!("Try again later: {error}")),
            Outcome::GaveUp(error) => {
                actions.push(format!("Give up until something changes: {error}"))
            }
            Outcome::Running | Outcome::Done => {}
        }
        Reasoning {
            woken_by,
            observed: self.observed.iter().map(Text::to_string).collect(),
            comparison: self.comparison.clone(),
            actions,
        }
    }
}

impl Trigger {
    pub fn describe(&self) -> String {
        match self {
            Trigger::Watch { by, change, .. } => {
                format!("{} {}", by.title(), change.describe())
            }
            Trigger::Listing => "It started, and listed everything that it watches".into(),
            Trigger::Retry => "Its last attempt failed".into(),
            Trigger::Timer => "It had asked to look again".into(),
            Trigger::Local => "Something changed on its node".into(),
        }
    }
}

impl Step {
    pub(crate) fn note(&mut self, reply: &Reply) {
        match reply {
            Ok(object) => self.target = object.key().clone(),
            Err(error) => self.refusal = Some(error.reason),
        }
    }

    pub fn creates(&self, kind: &str) -> bool {
        self.verb == "Create" && self.target.kind == kind
    }

    pub fn describe(&self) -> String {
        let target = match self.target.name.as_str() {
            "" => format!("a new {}", self.target.kind),
            _ => named(&self.target),
        };
        let because = self.because.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        let refusal =
            self.refusal.map(|reason| format!(" (failed: {reason:?})")).unwrap_or_default();
        format!("{} {target}{because}{refusal}", self.verb)
    }
}
