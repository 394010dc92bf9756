//! The status line, which says whether waiting will help.

use serde::Serialize;
use setpoint_api::kinds::NAMESPACE;
use setpoint_api::{Key, pod};
use setpoint_insight::diagnosis::{self, Diagnosis, Finding, Verdict};
use setpoint_insight::facts::services::flow_to;
use setpoint_insight::index::{ServiceInfo, WorkloadInfo};
use setpoint_insight::tone::Tone;
use setpoint_insight::why::Question;

use super::{View, ViewIndex};

/// Without a workload, the line is chosen from among this many pods.
const MAX_BARE_PODS: usize = 30;

/// The codes of the remarks that explain why a wait is long.
const DELAY_CODES: [&str; 3] = ["leader-flapping", "leader-changing", "controller-slow"];

/// A verdict, ready to show.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct VerdictView {
    pub tone: Tone,
    /// The verdict in a word, such as `Converged` or `Stuck`. It is `Checking` until a forecast is
    /// ready.
    pub word: String,
    /// The verdict in a sentence or two.
    pub lead: String,
    /// `lead`, followed by the first cause or remark.
    pub text: String,
    /// A command that shows the first cause.
    pub reveal: Option<String>,
    /// All causes, and then all remarks.
    pub findings: Vec<Finding>,
    /// The object that the verdict is about.
    #[serde(skip)]
    pub subject: Option<Question>,
    #[serde(skip)]
    verdict: Option<Verdict>,
}

impl View {
    /// The verdict on what a question is about, if the view holds one.
    pub fn status_of(&self, question: &Question) -> Option<&VerdictView> {
        let mut all = self.verdicts().chain([&self.summary.status]);
        all.find(|status| status.subject.as_ref() == Some(question))
    }

    pub(super) fn verdicts(&self) -> impl Iterator<Item = &VerdictView> {
        let workloads = self.workloads.iter().map(|workload| &workload.verdict);
        let services = self.services.iter().map(|service| &service.verdict);
        workloads
            .chain(services)
            .chain(self.namespaces.iter().filter_map(|namespace| namespace.verdict.as_ref()))
    }
}

pub(super) fn of(view_index: &ViewIndex, key: &Key) -> VerdictView {
    let subject = Some(Question::object(&key.kind, &key.namespace, &key.name));
    let Some(known) = &view_index.verdicts else {
        return VerdictView { subject, ..VerdictView::default() };
    };
    let mut known = known.borrow_mut();
    known.iter().find(|status| status.subject == subject).cloned().unwrap_or_else(|| {
        let status = diagnose_status(view_index, key, subject);
        known.push(status.clone());
        status
    })
}

fn diagnose_status(view_index: &ViewIndex, key: &Key, subject: Option<Question>) -> VerdictView {
    let Some(projection) = view_index.projection else {
        let text = diagnosis::describe_without_forecast(view_index.cluster, key);
        let word = "Checking".into();
        let lead = text.clone();
        return VerdictView { word, lead, text, subject, ..VerdictView::default() };
    };
    let Diagnosis { verdict, text: lead, causes, remarks, .. } =
        projection.diagnose(view_index.cluster, key);
    let remark = remarks.first().filter(|remark| {
        verdict == Verdict::Converged || DELAY_CODES.contains(&remark.code.as_str())
    });
    let mut text = lead.clone();
    text.extend(causes.first().or(remark).iter().flat_map(|finding| [" ", &finding.text]));
    VerdictView {
        tone: diagnosis::tone_of(verdict),
        word: match verdict {
            Verdict::Unknown if diagnosis::is_unmanaged(view_index.cluster, key) => {
                "Unmanaged".into()
            }
            _ => verdict.word().into(),
        },
        lead,
        text,
        reveal: causes.first().and_then(|cause| cause.reveal.clone()),
        findings: [causes, remarks].concat(),
        subject,
        verdict: Some(verdict),
    }
}

/// The ladder includes the clients' requests, so its status is the worst of the workload's and its
/// Services'.
pub(super) fn of_workload(
    view_index: &ViewIndex,
    workload: &WorkloadInfo,
    services: &[&ServiceInfo],
) -> VerdictView {
    let is_needed = |service: &&&ServiceInfo| {
        workload.desired() > 0 || flow_to(view_index.cluster, &service.object).is_some()
    };
    let services = services.iter().filter(is_needed).map(|service| service.object.key());
    worst(view_index, of(view_index, workload.object.key()), &mut { services })
}

pub(super) fn of_all_pods(view_index: &ViewIndex) -> VerdictView {
    let pods = || view_index.pods.iter().map(|pod| pod.object);
    let (word, text) = match view_index.pods.iter().filter(|pod| pod.summary.is_active).count() {
        _ if !view_index.workloads.is_empty() => return VerdictView::default(),
        0 => ("Empty", "No pod is running.".into()),
        count => {
            let these = if count == 1 { "this pod".into() } else { format!("these {count} pods") };
            let text =
                format!("No controller looks after {these}. A pod that goes is not replaced.");
            ("Unmanaged", text)
        }
    };
    let baseline = VerdictView {
        word: word.into(),
        text,
        verdict: Some(Verdict::Converged),
        ..VerdictView::default()
    };
    let unready_first = pods().filter(|pod| !pod::is_ready(pod)).chain(pods()).take(MAX_BARE_PODS);
    let services = view_index.services.iter().map(|service| &service.object);
    let terminating = view_index.cluster.stored().list(NAMESPACE).filter(|namespace| {
        namespace.is_deleting()
            && view_index.namespace.is_none_or(|chosen| chosen == namespace.name())
    });
    worst(
        view_index,
        baseline,
        &mut unready_first
            .chain(services)
            .chain(terminating.take(MAX_BARE_PODS))
            .map(|object| object.key()),
    )
}

fn worst(
    view_index: &ViewIndex,
    first: VerdictView,
    others: &mut dyn Iterator<Item = &Key>,
) -> VerdictView {
    let others = others.map(|key| of(view_index, key));
    others.fold(first, |worst, other| if other.verdict > worst.verdict { other } else { worst })
}
