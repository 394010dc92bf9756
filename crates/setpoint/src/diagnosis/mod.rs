//! Will waiting help? A verdict on each workload, bare pod and Service.
//!
//! A copy of the cluster is run up to a day ahead, with nobody touching it. What still falls short
//! then, or keeps failing, is put to a table of rules, which name the cause. Commands that might fix
//! it are tried on another copy. In sentences, names stand in `backticks`.
//!
//! ```
//! use setpoint::diagnosis::Verdict;
//!
//! let mut run = setpoint::Run::new(1);
//! run.execute("kubectl create deployment web --image=nginx:does-not-exist");
//! let web = run.diagnose().remove(0);
//! assert_eq!((web.verdict, web.causes[0].code.as_str()), (Verdict::Stuck, "image-pull"));
//! ```

mod autoscaler;
mod batch;
mod custom;
mod fight;
mod finding;
mod forecast;
mod gap;
mod goal;
mod housekeeping;
mod inquiry;
mod leadership;
mod milestone;
mod motion;
mod outlook;
mod present;
mod projection;
mod relations;
mod remarks;
mod remedy;
mod rules;
mod service;
mod sets;
mod stale_config;
mod track;
mod trial;
mod trouble;
mod unsimulated;
mod verdict;
mod workload;

use serde::Serialize;
use setpoint_api::Key;

use crate::Run;
#[doc(hidden)]
pub use crate::sim::without_fixes;
pub(crate) use custom::is_unmanaged;
pub use finding::Finding;
#[doc(hidden)]
pub use forecast::{FixSearch, Forecast};
pub(crate) use housekeeping::contents;
pub(crate) use inquiry::{Inquiry, Scope};
pub(crate) use present::{pod_trouble, unforeseen};
pub(crate) use projection::{HORIZON, Projection};
pub(crate) use service::departure;
pub(crate) use trouble::Trouble;

/// Whether waiting will help. The worst is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// It is as desired.
    Converged,
    /// It will be as desired, and stay so, if nobody intervenes.
    Converging,
    /// The forecast cannot tell.
    Unknown,
    /// It will not get there, or not stay there, until somebody changes something.
    Stuck,
    /// What is done for it keeps being undone.
    Fighting,
}

impl Verdict {
    /// `Converged`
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

/// The verdict on one object, with its grounds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnosis {
    /// As kubectl takes it: `deployment/web`.
    pub object: String,
    /// Empty for a kind that has none.
    pub namespace: String,
    /// Whether waiting will help.
    pub verdict: Verdict,
    /// The verdict in a sentence or two, up to where the causes take over.
    pub text: String,
    /// While it is converging, the simulated time that this will take.
    pub wait_ms: Option<u64>,
    /// Why it is stuck or fighting. The first is the one to mend first.
    pub causes: Vec<Finding>,
    /// What may surprise a learner, though it is no cause.
    pub remarks: Vec<Finding>,
    /// Commands that were seen to put it right. There are none where only its author knows a value.
    pub fix: Option<Fix>,
}

/// Commands that put an object right on a copy of the cluster.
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
    /// To be typed in the terminal, in this order.
    pub commands: Vec<String>,
    /// What came of them: `Tried on a copy: ready after 12 s`.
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

    /// What a fix would have to remove: the causes, or without any, the remarks.
    fn treatable(&self) -> &[Finding] {
        if self.verdict == Verdict::Converged { &self.remarks } else { &self.causes }
    }

    fn remedies(&self) -> impl DoubleEndedIterator<Item = &remedy::Remedy> {
        self.treatable().iter().flat_map(|finding| &finding.remedies)
    }
}

impl Run {
    /// The verdict on every workload, bare pod and Service, and on anything else that is in trouble.
    /// It returns when the forecast is done, and the fixes have been tried.
    pub fn diagnose(&self) -> Vec<Diagnosis> {
        let mut inquiry = Inquiry::new(self.cluster(), Scope::All, self.terminal_namespace());
        while !inquiry.advance(u32::MAX) {}
        inquiry.into_diagnoses()
    }

    fn terminal_namespace(&self) -> &str {
        self.state().world.config.namespace.as_deref().unwrap_or("default")
    }
}

pub(crate) fn is_as_desired(cluster: &setpoint_cluster::Cluster, key: &Key) -> bool {
    goal::gaps(cluster, key).is_empty()
}

/// `kubectl describe pod/web -n shop`, with any flags in between.
fn kubectl(verb: &str, key: &Key, flags: &str) -> String {
    format!("kubectl {verb} {}{flags}{}", crate::quote(&key.to_string()), within(key))
}

fn within(key: &Key) -> String {
    crate::view::commands::within(&key.namespace)
}
