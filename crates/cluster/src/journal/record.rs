//! The record that a reconcile keeps of what it observed, decided and requested.

use std::rc::Rc;

use setpoint_api::store::Change;
use setpoint_api::{Key, Reply, Status, StatusReason, Text, Time};

use super::{Actor, EntryRef};
use crate::faults::Fault;
use crate::words::{counted, named};

/// Why a key was put in a work queue. The reconcile is never told: this is for the learner.
#[derive(Clone)]
pub enum Trigger {
    Watch {
        by: Actor,
        change: Change,
        written: Time,
    },
    /// The controller started, and listed the existing objects.
    Listing,
    Retry,
    Timer,
    /// Something happened on the controller's own machine.
    Local,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Comparison {
    Counts { desired: i64, counted: i64 },
    Text(Text),
}

#[derive(Clone)]
pub struct ReconcileRecord {
    /// The sequence number among this controller's reconciles.
    pub number: u64,
    pub key: Key,
    pub started: Time,
    /// The first few of the `wake_count` triggers.
    pub triggers: Rc<[Trigger]>,
    pub wake_count: u32,
    /// The time of the oldest write that was missing from the cache, if any was.
    pub cache_is_behind_since: Option<Time>,
    /// The faults that the controller had when the reconcile began.
    pub faults: Box<[ActiveFault]>,
    /// The faults that kept the key waiting: a pause, or those that failed its earlier attempts.
    pub delayed_by: Box<[ActiveFault]>,
    pub observed: Vec<Text>,
    pub comparison: Option<Comparison>,
    /// The reason for the actions, where the comparison does not explain them.
    pub decision: Option<Text>,
    pub detail: Option<ReconcileDetail>,
    pub requests: Vec<RequestRecord>,
    pub outcome: ReconcileOutcome,
}

/// What a controller found, where the API shows it only inside a message.
#[derive(Clone)]
pub enum ReconcileDetail {
    Scheduling(Rc<SchedulingAttempt>),
    /// The autoscaler could not compute a count from a metric.
    MetricFailed {
        /// The resource that a container does not request, if that is the reason.
        missing_request: Option<Text>,
    },
}

/// What the scheduler found when it tried to place a pod.
#[derive(Default)]
pub struct SchedulingAttempt {
    /// A sentence for each reason for which nodes were rejected.
    pub ruled_out: Vec<String>,
    /// Why the chosen node won, if one did.
    pub why_chosen: Option<&'static str>,
    /// Whether one of the pod's claims has no volume, or can get none on some node.
    pub lacks_volume: bool,
}

/// A fault, with the command that injected it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActiveFault {
    /// A controller's name, `kubelet` for all kubelets, `manager` or `all`.
    pub target: Text,
    pub fault: Fault,
    pub cause: EntryRef,
}

/// One request that a reconcile sent.
#[derive(Clone)]
pub struct RequestRecord {
    /// The action, as shown to the learner: `Adopt`.
    pub verb: &'static str,
    /// The name is empty until the server has generated one.
    pub target: Key,
    /// The replica counts before and after, if the request scales an object.
    pub scaling: Option<(i64, i64)>,
    pub because: Option<Text>,
    /// Reads and status writes are bookkeeping. They change nothing that runs.
    pub is_bookkeeping: bool,
    pub is_read: bool,
    pub error: Option<Rc<Status>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReconcileOutcome {
    Running,
    Done,
    Failed(Text),
    /// The reconcile failed too often, and is not retried until something changes.
    GaveUp(Text),
}

/// A reconcile record as sentences. Names and labels are in backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reasoning {
    pub woken_by: Vec<String>,
    pub observed: Vec<String>,
    pub comparison: Option<Comparison>,
    pub actions: Vec<String>,
}

impl ReconcileRecord {
    pub fn has_actions(&self) -> bool {
        self.requests.iter().any(|request| !request.is_bookkeeping)
    }

    pub fn scheduling_attempt(&self) -> Option<&SchedulingAttempt> {
        match &self.detail {
            Some(ReconcileDetail::Scheduling(attempt)) => Some(attempt),
            _ => None,
        }
    }

    /// The faults that failed a request of this reconcile.
    pub fn faults_that_failed_requests(&self) -> impl Iterator<Item = &ActiveFault> {
        let failed_with =
            |reason| self.requests.iter().any(|request| request.error_reason() == Some(reason));
        self.faults.iter().filter(move |active| match active.fault {
            Fault::FailRequests { .. } => failed_with(StatusReason::InternalError),
            Fault::LoseReplies { .. } => failed_with(StatusReason::Timeout),
            _ => false,
        })
    }

    pub fn reasoning(&self) -> Reasoning {
        let mut woken_by: Vec<String> = self.triggers.iter().map(Trigger::describe).collect();
        let unlisted = (self.wake_count as usize).saturating_sub(woken_by.len());
        if unlisted > 0 {
            woken_by.push(format!("and {}, merged in the queue", counted(unlisted, "more event")));
        }
        // A conflict that the next request resolved is routine, and would only distract. So would
        // the dozens of lists that show what a namespace holds.
        let is_last = |index: usize| index + 1 == self.requests.len();
        let requests = self.requests.iter().enumerate();
        let shown = requests.filter(|(index, request)| {
            request.verb != RequestRecord::LIST
                && (!request.is_bookkeeping || request.error.is_none() || is_last(*index))
        });
        let mut actions: Vec<String> = self
            .decision
            .iter()
            .map(Text::to_string)
            .chain(shown.map(|(_, request)| request.describe()))
            .collect();
        match &self.outcome {
            ReconcileOutcome::Failed(error) => actions.push(format!("Try again later: {error}")),
            ReconcileOutcome::GaveUp(error) => {
                actions.push(format!("Give up until something changes: {error}"))
            }
            ReconcileOutcome::Running | ReconcileOutcome::Done => {}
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
                format!("{} {}", by.title(), super::describe_change(change))
            }
            Trigger::Listing => "It started, and listed everything that it watches".into(),
            Trigger::Retry => "Its last attempt failed".into(),
            Trigger::Timer => "It had asked to look again".into(),
            Trigger::Local => "Something changed on its node".into(),
        }
    }
}

impl RequestRecord {
    // The verbs that explanations tell apart.
    pub const CREATE: &str = "Create";
    pub const DELETE: &str = "Delete";
    pub const DELETE_COLLECTION: &str = "Delete every";
    pub const LIST: &str = "List every";
    pub const ADOPT: &str = "Adopt";
    pub const RELEASE: &str = "Release";

    pub(crate) fn record_reply(&mut self, reply: &Reply) {
        match reply {
            // A list has no name.
            Ok(object) if object.name().is_empty() => {}
            Ok(object) => self.target = object.key().clone(),
            Err(error) => self.error = Some(Rc::new(error.clone())),
        }
    }

    fn error_reason(&self) -> Option<StatusReason> {
        self.error.as_ref().map(|error| error.reason)
    }

    pub fn creates(&self, kind: &str) -> bool {
        self.verb == RequestRecord::CREATE && self.target.kind == kind
    }

    pub fn describe(&self) -> String {
        let target = match self.target.name.as_str() {
            "" if [Self::LIST, Self::DELETE_COLLECTION].contains(&self.verb) => {
                self.target.kind.to_string()
            }
            "" => format!("a new {}", self.target.kind),
            _ => named(&self.target),
        };
        let scaling = self.scaling.map(|(from, to)| format!("from {from} to {to}, "));
        let scaling = scaling.unwrap_or_default();
        let because =
            self.because.as_ref().map(|why| format!(": {scaling}{why}")).unwrap_or_default();
        let error =
            self.error_reason().map(|reason| format!(" (failed: {reason:?})")).unwrap_or_default();
        format!("{} {target}{because}{error}", self.verb)
    }
}
