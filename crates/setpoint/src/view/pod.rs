//! A pod, as its card shows it.

use serde::Serialize;
use setpoint_api::kinds::pod::status_word;
use setpoint_api::{Object, pod, revision, storage};
use setpoint_cluster::Cluster;

use super::survey::{PodFacts, Survey};
use super::{Badge, Label, Tone, counted, faults, intent, slots, unsigned};
use crate::diagnosis::pod_trouble;

/// How the keys of the labels that controllers add begin. `job-name` is worth showing.
const GENERATED: [&str; 7] = [
    revision::TEMPLATE_HASH,
    revision::REVISION_HASH,
    "pod-template-generation",
    "controller-uid",
    "batch.kubernetes.io/",
    "apps.kubernetes.io/pod-index",
    "statefulset.kubernetes.io/",
];

/// A pod as the API server stores it, with what its node and its controller know of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Pod {
    /// Its UID: a pod made again under the same name is another pod.
    pub id: String,
    /// The namespace that it is in.
    pub namespace: String,
    /// Its name in the cluster.
    pub name: String,
    /// kubectl's STATUS, but with `Running` told apart as `Ready` or `Not ready`.
    pub state: String,
    /// How it stands.
    pub tone: Tone,
    /// By key, but with the one that a Deployment adds last.
    pub labels: Vec<Label>,
    /// Its slot and its version, where it has them.
    pub badges: Vec<Badge>,
    /// Once it is scheduled.
    pub node: Option<String>,
    /// Once its node has set it up.
    pub ip: Option<String>,
    /// Its controller: `ReplicaSet web`.
    pub owner: Option<String>,
    /// Its controller's name alone.
    pub owner_name: Option<String>,
    /// The id of the workload that it belongs to.
    pub workload: Option<String>,
    /// The ids of the fences that it is inside.
    pub fences: Vec<String>,
    /// A few words on what sets it apart: `no owner, no traffic`.
    pub note: Option<String>,
    /// Why it is not ready, as a sentence.
    pub trouble: Option<String>,
    /// `sim ready` is failing its readiness check.
    pub is_held_unready: bool,
    /// A few words on a fault of its kubelet, or of the scheduler that it waits for.
    pub fault: Option<String>,
    /// It exists, but the cache of the controller that owns it does not show it yet.
    pub is_unseen: bool,
    /// Its deletion has been asked for.
    pub is_terminating: bool,
}

impl Pod {
    /// The labels that a person gave it.
    pub fn own_labels(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().filter(|label| !GENERATED.iter().any(|key| label.key.starts_with(key)))
    }
}

pub(super) fn describe(survey: &Survey, facts: &PodFacts) -> Pod {
    let object = facts.object;
    let (state, tone) = state(object);
    let mut labels = Label::all_of(object.labels());
    if let Some(at) = labels.iter().position(|label| label.key == revision::TEMPLATE_HASH) {
        labels[at..].rotate_left(1);
    }
    Pod {
        id: object.uid().to_string(),
        namespace: object.namespace().into(),
        name: object.name().into(),
        state,
        tone,
        labels,
        badges: slots::badges(survey, facts),
        node: pod::node(object).map(Into::into),
        ip: pod::ip(object).map(Into::into),
        owner: object.controller().map(|owner| format!("{} {}", owner.kind(), owner.name())),
        owner_name: object.controller().map(|owner| owner.name().into()),
        workload: facts.workload.map(|at| survey.workloads[at].id.clone()),
        fences: survey.fence_ids(facts.fences),
        note: note(survey, facts),
        trouble: trouble(survey, object),
        is_held_unready: is_held_unready(survey.cluster, object),
        fault: faults::on_pod(survey.cluster, object),
        is_unseen: intent::is_unseen(survey.cluster, object),
        is_terminating: object.is_deleting(),
    }
}

pub(super) fn state(object: &Object) -> (String, Tone) {
    let word = status_word(object);
    let tone = match word.as_str() {
        "Running" if pod::is_ready(object) => return ("Ready".into(), Tone::Good),
        "Running" => return ("Not ready".into(), Tone::Wait),
        _ if object.is_deleting() => return ("Terminating".into(), Tone::Idle),
        "Pending" if is_unschedulable(object) => Tone::Bad,
        "Pending" | "ContainerCreating" | "PodInitializing" | "SchedulingGated" => Tone::Wait,
        progress if progress.starts_with("Init:") && progress.contains('/') => Tone::Wait,
        "Completed" => Tone::Idle,
        _ => Tone::Bad,
    };
    (word, tone)
}

/// Unlike the phase `Running`, this is false between the crashes of a crash loop.
pub(crate) fn is_running(object: &Object) -> bool {
    let containers = object["status"]["containerStatuses"].items();
    !containers.is_empty() && containers.iter().all(|each| !each["state"]["running"].is_null())
}

fn trouble(survey: &Survey, object: &Object) -> Option<String> {
    let is_fine = pod::is_ready(object) && !object.is_deleting();
    (!is_fine).then(|| format!("`{}` {}.", object.name(), pod_trouble(survey.cluster, object)))
}

fn note(survey: &Survey, facts: &PodFacts) -> Option<String> {
    let object = facts.object;
    let statuses = object["status"]["containerStatuses"].items();
    let restarts: u64 = statuses.iter().map(|each| unsigned(each["restartCount"].int())).sum();
    let is_old = slots::badges(survey, facts).iter().any(|badge| badge.is_former);
    Some(match object.controller() {
        None if facts.listed_by != 0 => "no owner, still an endpoint".into(),
        None => "no owner, no traffic".into(),
        Some(owner) if facts.workload.is_none() => {
            format!("owner: {} {}", owner.kind(), owner.name())
        }
        Some(_) if pod::is_finished(object) => "finished, kept for its logs".into(),
        Some(_) if !facts.is_counted() => "no longer counted".into(),
        Some(_) if is_old => "old template".into(),
        Some(_) if restarts > 0 => counted(restarts, "restart"),
        Some(_) => format!("claim {}", storage::claims_of(object).next()?.name),
    })
}

fn is_unschedulable(object: &Object) -> bool {
    object.condition("PodScheduled")["reason"] == "Unschedulable"
}

pub(super) fn is_held_unready(cluster: &Cluster, object: &Object) -> bool {
    cluster.sandbox(object).is_some_and(|sandbox| sandbox.is_held_unready())
}
