//! One line about the present state. It names the first gap on the ladder, and foretells nothing.

use serde::Serialize;
use setpoint_api::kinds::DEPLOYMENT;
use setpoint_api::pod;

use super::service::{flow_to, last_failure};
use super::survey::{PodFacts, ServiceFacts, Survey, WorkloadFacts, has};
use super::{EndpointState, Ladder, Tone, counted, workload};

/// The present state in plain words.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// How it stands.
    pub tone: Tone,
    /// `Steady`, `Too few`, `Not ready`…
    pub word: String,
    /// A sentence or two.
    pub text: String,
}

fn status(tone: Tone, word: &str, text: String) -> Status {
    Status { tone, word: word.into(), text }
}

pub(super) fn of_workload(
    survey: &Survey,
    workload: &WorkloadFacts,
    pods: &[&PodFacts],
    services: &[&ServiceFacts],
    ladder: &Ladder,
) -> Status {
    if workload.object.is_deleting() {
        return status(
            Tone::Wait,
            "Deleting",
            "It is being deleted, so it replaces no pods.".into(),
        );
    }
    manager_gap(survey)
        .or_else(|| rollout_gap(survey, workload, pods))
        .or_else(|| count_gap(workload, pods.len()))
        .or_else(|| readiness_gap(survey, pods))
        .or_else(|| endpoint_gap(survey, pods, services))
        .or_else(|| traffic_gap(survey, services))
        .unwrap_or_else(|| steady(survey, workload, pods.len(), ladder))
}

pub(super) fn of_all_pods(
    survey: &Survey,
    pods: &[&PodFacts],
    services: &[&ServiceFacts],
) -> Status {
    let gap = manager_gap(survey)
        .or_else(|| readiness_gap(survey, pods))
        .or_else(|| traffic_gap(survey, services));
    gap.unwrap_or_else(|| match pods.len() {
        0 if survey.pods.iter().any(|pod| pod.object.is_deleting()) => {
            status(Tone::Wait, "Emptying", "The last pods are shutting down.".into())
        }
        0 => status(Tone::Idle, "Empty", "No pod is running.".into()),
        count if survey.workloads.is_empty() => {
            let text = format!(
                "No controller looks after {}. A pod that goes is not replaced.",
                these(count)
            );
            status(Tone::Idle, "Unmanaged", text)
        }
        count => status(Tone::Good, "Steady", format!("{} ready.", pods_are(count))),
    })
}

fn manager_gap(survey: &Survey) -> Option<Status> {
    let text = "The controller manager is stopped. Pods run on, but nothing replaces them or updates endpoints.";
    (!survey.cluster.is_manager_running()).then(|| status(Tone::Bad, "No controllers", text.into()))
}

fn rollout_gap(survey: &Survey, workload: &WorkloadFacts, pods: &[&PodFacts]) -> Option<Status> {
    let current = workload.sets.first()?;
    let new = pods.iter().filter(|pod| pod.object.is_controlled_by(current)).count();
    let old = pods.len() - new;
    if old == 0 {
        return None;
    }
    let mut text = format!("{} from the new template, and {old} from an older one.", pods_are(new));
    let gap = readiness_gap(survey, pods);
    text.extend(gap.iter().flat_map(|gap| [" ", &gap.text]));
    Some(status(gap.map_or(Tone::Wait, |gap| gap.tone), "Rolling out", text))
}

fn count_gap(workload: &WorkloadFacts, count: usize) -> Option<Status> {
    let desired = workload::desired(workload.object);
    let (word, gap) = match count as u64 {
        count if count < desired => ("Too few", format!("{} missing", desired - count)),
        count if count > desired => ("Too many", format!("{} too many", count - desired)),
        _ => return None,
    };
    let text = format!("{} counted and {desired} desired: {gap}.", counted(count, "pod"));
    let refusal = workload.object.condition("ReplicaFailure")["message"].as_str();
    Some(match refusal {
        Some(refusal) => status(Tone::Bad, word, format!("{text} The API server says: {refusal}")),
        None => status(Tone::Wait, word, text),
    })
}

fn readiness_gap(survey: &Survey, pods: &[&PodFacts]) -> Option<Status> {
    let unready: Vec<_> =
        pods.iter().map(|pod| pod.object).filter(|pod| !pod::is_ready(pod)).collect();
    let failing = unready.iter().find(|pod| super::pod::state(pod).1 == Tone::Bad);
    let worst = failing.or(unready.first())?;
    let mut text = super::pod::trouble(survey, worst)?;
    if unready.len() > 1 {
        text += &format!(" In all, {} not ready.", pods_are(unready.len()));
    } else if super::pod::is_running(worst) && worst.controller().is_some() {
        text += " It still counts, so it is not replaced.";
    }
    Some(status(if failing.is_some() { Tone::Bad } else { Tone::Wait }, "Not ready", text))
}

/// All of `pods` are ready by now.
fn endpoint_gap(survey: &Survey, pods: &[&PodFacts], services: &[&ServiceFacts]) -> Option<Status> {
    services.iter().filter(|_| !pods.is_empty()).find_map(|service| {
        let (name, fence) = (service.object.name(), service.fence?);
        if survey.is_vacant(fence) {
            let selector = &survey.fences[fence].selector;
            let text = format!("The pods are ready, but Service `{name}` selects `{selector}`, which none of them has.");
            return Some(status(Tone::Bad, "No endpoints", text));
        }
        let is_listed = |pod: &PodFacts| service.listed.get(pod.object.uid().as_str()) == Some(&EndpointState::Ready);
        let missing = pods.iter().find(|pod| has(pod.fences, fence) && !is_listed(pod))?;
        let text = format!("`{}` is ready, but Service `{name}` does not list it as ready.", missing.object.name());
        Some(status(Tone::Wait, "Not listed", text))
    })
}

fn traffic_gap(survey: &Survey, services: &[&ServiceFacts]) -> Option<Status> {
    services.iter().find_map(|service| {
        let flow = flow_to(survey.cluster, &service.object).filter(|flow| flow.per_second > 0)?;
        flow.samples().next_back()?.failure.as_ref()?;
        let text = format!(
            "The last request to Service `{}` failed ({}).",
            service.object.name(),
            last_failure(flow)?
        );
        Some(status(Tone::Bad, "Failing", text))
    })
}

fn steady(survey: &Survey, workload: &WorkloadFacts, count: usize, ladder: &Ladder) -> Status {
    let mut text = match ladder.endpoints.value {
        _ if count == 0 => "No pods are desired, and none are counted.".into(),
        None => {
            format!("{} ready, as desired. No Service selects {}.", pods_are(count), them(count))
        }
        Some(served) if served == count as u64 => {
            format!("{} ready and serving, as desired.", pods_are(count))
        }
        Some(served) => {
            format!("{} ready, as desired, but a Service lists only {served}.", pods_are(count))
        }
    };
    if ladder.requests.tone == Tone::Bad {
        text += " Some requests failed in the last 10 seconds.";
    }
    text.extend(outsider(survey, workload));
    status(Tone::Good, "Steady", text)
}

/// Explains a pod that is inside the workload's fence, and still is not one of its replicas.
fn outsider(survey: &Survey, workload: &WorkloadFacts) -> Option<String> {
    let fence = workload.fence?;
    let is_its_own =
        |pod: &PodFacts| pod.workload.is_some_and(|at| survey.workloads[at].id == workload.id);
    let mut inside =
        survey.pods.iter().filter(|pod| has(pod.fences, fence) && pod::is_active(pod.object));
    let outsider = inside.find(|pod| !is_its_own(pod))?.object;
    let why = match outsider.controller() {
        Some(_) => "has another owner",
        None if workload.object.kind() == DEPLOYMENT => {
            "is not adopted: ReplicaSets also select on `pod-template-hash`"
        }
        None => "is not adopted yet",
    };
    Some(format!(" `{}` matches too, but {why}.", outsider.name()))
}

fn pods_are(count: usize) -> String {
    format!("{} {}", counted(count, "pod"), if count == 1 { "is" } else { "are" })
}

fn them(count: usize) -> &'static str {
    if count == 1 { "it" } else { "them" }
}

fn these(count: usize) -> String {
    if count == 1 { "this pod".into() } else { format!("these {count} pods") }
}
