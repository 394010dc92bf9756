//! One line that says whether waiting will help.

use serde::Serialize;
use setpoint_api::kinds::NAMESPACE;
use setpoint_api::{Key, pod};

use super::service::flow_to;
use super::survey::{ServiceFacts, Survey, WorkloadFacts};
use super::{Tone, View};
use crate::diagnosis::{self, Diagnosis, Finding, Verdict};
use crate::why::Question;

/// Without a workload, the line is chosen from among this many pods.
const MOST_BARE_PODS: usize = 30;

/// The remarks that say why a wait is long.
const DELAYS: [&str; 3] = ["leader-flapping", "leader-changing", "controller-slow"];

/// A verdict, ready to show.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// How it stands.
    pub tone: Tone,
    /// `Converged`, `Stuck`… It is `Checking` until a forecast holds.
    pub word: String,
    /// The verdict in a sentence or two.
    pub lead: String,
    /// The same, and then the first cause or remark.
    pub text: String,
    /// A command that shows the first cause.
    pub reveal: Option<String>,
    /// All causes, and then all remarks.
    pub findings: Vec<Finding>,
    /// The object that it is about.
    #[serde(skip)]
    pub subject: Option<Question>,
    #[serde(skip)]
    verdict: Option<Verdict>,
}

impl View {
    /// The verdict on what a question is about, if the view holds one.
    pub fn status_of(&self, question: &Question) -> Option<&Status> {
        let mut all = self.verdicts().chain([&self.summary.status]);
        all.find(|status| status.subject.as_ref() == Some(question))
    }

    pub(super) fn verdicts(&self) -> impl Iterator<Item = &Status> {
        let workloads = self.workloads.iter().map(|workload| &workload.verdict);
        let services = self.services.iter().map(|service| &service.verdict);
        workloads.chain(services).chain(self.namespaces.iter().filter_map(|it| it.verdict.as_ref()))
    }
}

pub(super) fn of(survey: &Survey, key: &Key) -> Status {
    let subject = Some(Question::object(&key.kind, &key.namespace, &key.name));
    let Some(given) = &survey.verdicts else { return Status { subject, ..Status::default() } };
    let mut given = given.borrow_mut();
    given.iter().find(|status| status.subject == subject).cloned().unwrap_or_else(|| {
        let status = judge(survey, key, subject);
        given.push(status.clone());
        status
    })
}

fn judge(survey: &Survey, key: &Key, subject: Option<Question>) -> Status {
    let Some(projection) = survey.projection else {
        let text = diagnosis::unforeseen(survey.cluster, key);
        let (word, lead) = ("Checking".into(), text.clone());
        return Status { word, lead, text, subject, ..Status::default() };
    };
    let Diagnosis { verdict, text: lead, causes, remarks, .. } =
        projection.diagnose(survey.cluster, key);
    let remark = remarks
        .first()
        .filter(|it| verdict == Verdict::Converged || DELAYS.contains(&it.code.as_str()));
    let mut text = lead.clone();
    text.extend(causes.first().or(remark).iter().flat_map(|finding| [" ", &finding.text]));
    Status {
        tone: match verdict {
            Verdict::Converged => Tone::Good,
            Verdict::Converging => Tone::Wait,
            Verdict::Unknown => Tone::Idle,
            Verdict::Stuck | Verdict::Fighting => Tone::Bad,
        },
        word: match verdict {
            Verdict::Unknown if diagnosis::is_unmanaged(survey.cluster, key) => "Unmanaged".into(),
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

/// The ladder reaches down to the clients, so its line is the worst of a workload's and its Services'.
pub(super) fn of_workload(
    survey: &Survey,
    workload: &WorkloadFacts,
    services: &[&ServiceFacts],
) -> Status {
    let is_missed = |service: &&&ServiceFacts| {
        workload.desired() > 0 || flow_to(survey.cluster, &service.object).is_some()
    };
    let services = services.iter().filter(is_missed).map(|service| service.object.key());
    worst(survey, of(survey, workload.object.key()), &mut { services })
}

pub(super) fn of_all_pods(survey: &Survey) -> Status {
    let pods = || survey.pods.iter().map(|pod| pod.object);
    let (word, text) = match survey.pods.iter().filter(|pod| pod.vitals.is_active).count() {
        _ if !survey.workloads.is_empty() => return Status::default(),
        0 => ("Empty", "No pod is running.".into()),
        count => {
            let these = if count == 1 { "this pod".into() } else { format!("these {count} pods") };
            let text =
                format!("No controller looks after {these}. A pod that goes is not replaced.");
            ("Unmanaged", text)
        }
    };
    let calm =
        Status { word: word.into(), text, verdict: Some(Verdict::Converged), ..Status::default() };
    let troubled = pods().filter(|pod| !pod::is_ready(pod)).chain(pods()).take(MOST_BARE_PODS);
    let services = survey.services.iter().map(|service| &service.object);
    let terminating =
        survey.cluster.stored().list(NAMESPACE).filter(|it| {
            it.is_deleting() && survey.namespace.is_none_or(|chosen| chosen == it.name())
        });
    worst(
        survey,
        calm,
        &mut troubled
            .chain(services)
            .chain(terminating.take(MOST_BARE_PODS))
            .map(|object| object.key()),
    )
}

fn worst(survey: &Survey, first: Status, others: &mut dyn Iterator<Item = &Key>) -> Status {
    let others = others.map(|key| of(survey, key));
    others.fold(first, |worst, other| if other.verdict > worst.verdict { other } else { worst })
}
