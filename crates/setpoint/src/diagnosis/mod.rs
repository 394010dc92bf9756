//! Will waiting help? A verdict on each workload, bare pod and Service.
//!
//! A copy of the cluster is run 30 minutes ahead, with nobody touching it. What still falls short
//! then is put to a table of rules, which name the cause. In sentences, names stand in `backticks`.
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
mod forecast;
mod gap;
mod goal;
mod housekeeping;
mod leadership;
mod present;
mod projection;
mod relations;
mod remarks;
mod rules;
mod service;
mod sets;
mod verdict;
mod workload;

use serde::Serialize;
use setpoint_api::Key;

use crate::Run;
pub(crate) use custom::is_unmanaged;
#[doc(hidden)]
pub use forecast::Forecast;
pub(crate) use housekeeping::contents;
pub(crate) use present::{pod_trouble, unforeseen};
pub(crate) use projection::{HORIZON, Projection};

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
}

/// A cause or a remark.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What sort it is: `image-pull`. The wording may change between releases; this does not.
    pub code: String,
    /// What is the matter.
    pub text: String,
    /// A command that shows it, and changes nothing.
    pub reveal: Option<String>,
    /// The object to change, as kubectl takes it, if the cure lies in an object.
    pub change: Option<String>,
    /// What to do.
    pub advice: Option<String>,
}

impl Finding {
    fn new(code: &str, text: String) -> Finding {
        let text = setpoint_cluster::words::capitalised(&text);
        Finding { code: code.into(), text, reveal: None, change: None, advice: None }
    }

    fn revealed_by(self, command: String) -> Finding {
        Finding { reveal: Some(command), ..self }
    }

    fn advise(self, advice: impl Into<String>) -> Finding {
        Finding { advice: Some(advice.into()), ..self }
    }

    fn change(self, object: &Key, advice: impl Into<String>) -> Finding {
        Finding { change: Some(object.to_string()), ..self.advise(advice) }
    }
}

impl Run {
    /// The verdict on every workload, bare pod and Service, and whatever is stuck being deleted.
    /// It returns when the forecast is done.
    pub fn diagnose(&self) -> Vec<Diagnosis> {
        Projection::complete(self.cluster(), None).diagnose_all(self.cluster())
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
