//! Says whether waiting will help. A copy of the cluster is run ahead, and whatever is still not as
//! desired is checked against a table of rules, which name the cause and suggest a fix.

mod activity;
mod autoscaler;
mod batch;
mod custom;
mod desired_state;
mod diagnoser;
mod fight;
mod finding;
mod forecast;
mod gap;
mod housekeeping;
mod leadership;
mod milestone;
mod outlook;
mod present;
mod projection;
mod remarks;
mod remedy;
mod rules;
mod service;
mod sets;
mod stale_config;
mod terminal;
mod track;
mod trial;
mod trouble;
mod unsimulated;
mod verdict;
mod workload;

use serde::Serialize;
use setpoint_api::Key;

use crate::tone::Tone;
pub use custom::is_unmanaged;
pub use diagnoser::{Diagnoser, DiagnosisScope};
pub use finding::Finding;
pub use forecast::{FixSearch, Forecast};
pub use housekeeping::contents;
pub use present::{describe_without_forecast, pod_trouble};
pub use projection::{HORIZON, Projection};
pub use service::last_pod_removal;
pub use terminal::{FixTerminal, RunningScript, StartScript};
pub use trouble::Trouble;

/// Whether waiting will help. Verdicts are ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The object is as desired.
    Converged,
    /// The object will reach its desired state and stay there, if nobody intervenes.
    Converging,
    /// The forecast cannot tell.
    Unknown,
    /// The object will not reach or keep its desired state until somebody changes something.
    Stuck,
    /// What is done for the object keeps being undone.
    Fighting,
}

impl Verdict {
    /// The verdict's name, such as `Converged`.
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Converged => "Converged",
            Verdict::Converging => "Converging",
            Verdict::Unknown => "Unknown",
            Verdict::Stuck => "Stuck",
            Verdict::Fighting => "Fighting",
        }
    }
}

/// How good or bad a verdict is.
pub fn tone_of(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Converged => Tone::Good,
        Verdict::Converging => Tone::Wait,
        Verdict::Unknown => Tone::Idle,
        Verdict::Stuck | Verdict::Fighting => Tone::Bad,
    }
}

/// The verdict on one object, with the reasons for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnosis {
    /// The object, written as kubectl takes it: `deployment/web`.
    pub object: String,
    /// The object's namespace. It is empty for a cluster-scoped kind.
    pub namespace: String,
    /// Whether waiting will help.
    pub verdict: Verdict,
    /// The verdict in a sentence or two. The details are in `causes`.
    pub text: String,
    /// For a converging object, the simulated time until it is as desired.
    pub wait_ms: Option<u64>,
    /// Why the object is stuck or fighting, in the order in which to fix the causes.
    pub causes: Vec<Finding>,
    /// Things that may surprise a learner, but are not causes.
    pub remarks: Vec<Finding>,
    /// Commands that fixed the object on a copy. There are none if the fix needs a value that only
    /// the manifest's author knows.
    pub fix: Option<Fix>,
}

/// Commands that fixed an object on a copy of the cluster.
///
/// ```
/// let mut run = setpoint::Run::new(1);
/// run.execute("sim pause scheduler; kubectl run web --image=nginx");
/// assert_eq!(run.diagnose()[0].fix.as_ref().unwrap().commands, ["sim resume scheduler"]);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Fix {
    /// The commands to type in the terminal, in this order.
    pub commands: Vec<String>,
    /// Their result, such as `Tried on a copy: ready after 12 s`.
    pub text: String,
    /// The simulated time from the first command until the object was as desired.
    pub wait_ms: u64,
}

impl Diagnosis {
    fn blank(key: &Key) -> Diagnosis {
        Diagnosis {
            object: key.to_string(),
            namespace: key.namespace.to_string(),
            verdict: Verdict::Unknown,
            text: String::new(),
            wait_ms: None,
            causes: Vec::new(),
            remarks: Vec::new(),
            fix: None,
        }
    }

    /// The findings that a fix must remove: the remarks of a converged object, or else the causes.
    fn findings_to_fix(&self) -> &[Finding] {
        if self.verdict == Verdict::Converged { &self.remarks } else { &self.causes }
    }

    fn remedies(&self) -> impl DoubleEndedIterator<Item = &remedy::Remedy> {
        self.findings_to_fix().iter().flat_map(|finding| &finding.remedies)
    }
}

pub fn is_as_desired(cluster: &setpoint_cluster::Cluster, key: &Key) -> bool {
    desired_state::gaps(cluster, key).is_empty()
}

/// Builds a command such as `kubectl describe pod/web -n shop`, with any flags before `-n`.
fn kubectl(verb: &str, key: &Key, flags: &str) -> String {
    format!(
        "kubectl {verb} {}{flags}{}",
        setpoint_shell::quote(&key.to_string()),
        namespace_flag(key)
    )
}

fn namespace_flag(key: &Key) -> String {
    crate::command_line::namespace_flag(&key.namespace)
}
