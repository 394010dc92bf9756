//! Diagnoses a HorizontalPodAutoscaler: whether it works, what blocks it, and who else sets its
//! target's replica count.

use setpoint_api::autoscaler::scale_target;
use setpoint_api::kinds::HPA;
use setpoint_api::patch::LAST_APPLIED;
use setpoint_api::{Key, Object, Value, json};
use setpoint_cluster::words::{counted, named};
use setpoint_cluster::{Cluster, ReconcileDetail};
use setpoint_shell::quote;

use super::gap::Gap;
use super::remarks::RECENT;
use super::remedy::{Remedy, RemedyCommand, pod_spec_path};
use super::rules::DiagnosisCase;
use super::{Finding, Verdict, kubectl};
use crate::facts::relations::desired;

/// An autoscaler is as desired when it can read its metrics and its target has the count it wants.
pub fn autoscaler_gaps<'a>(cluster: &'a Cluster, autoscaler: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let count = cluster.stored().get(&scale_target(autoscaler)).map(desired);
    // The scale-down stabilisation window applies even at `minReplicas`, where it has no effect.
    let is_at_minimum = count == autoscaler["spec"]["minReplicas"].as_int();
    let is_at_rest = is_at_desired_count(cluster, autoscaler)
        && (autoscaler.condition("AbleToScale")["reason"] == "ReadyForNewScale" || is_at_minimum);
    gaps.extend((!is_at_rest).then_some(Gap::Unmet(autoscaler)));
}

/// Whether the autoscaler works now, and does not scale during the whole forecast.
pub fn keeps_its_count(case: &DiagnosisCase, key: &Key) -> bool {
    let both = case.present.stored().get(key).zip(case.future.stored().get(key));
    both.is_some_and(|(now, later)| {
        is_at_desired_count(case.present, now)
            && ["lastScaleTime", "desiredReplicas"]
                .iter()
                .all(|field| now["status"][*field] == later["status"][*field])
    })
}

fn is_at_desired_count(cluster: &Cluster, autoscaler: &Object) -> bool {
    let count = cluster.stored().get(&scale_target(autoscaler)).map(desired);
    blocking_condition(autoscaler).is_none()
        && autoscaler.condition("ScalingActive")["status"] == "True"
        && count == Some(autoscaler["status"]["desiredReplicas"].int())
}

pub fn state(autoscaler: &Object, is_at_rest: bool) -> String {
    let workload = named(&scale_target(autoscaler));
    let pods = counted(autoscaler["status"]["desiredReplicas"].int(), "pod");
    match autoscaler.condition("AbleToScale")["reason"].str() {
        _ if is_at_rest => format!("it holds {workload} at {pods}"),
        "" => "it has yet to make its first pass".into(),
        _ if blocking_condition(autoscaler).is_some() => {
            format!("it cannot work out a count for {workload}")
        }
        "ScaleDownStabilized" => {
            format!("the load has dropped, but it keeps {pods} for now in case that does not last")
        }
        _ => format!("it is adjusting the count of {workload}"),
    }
}

pub fn blocked(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let autoscaler = gap.unmet(HPA)?;
    let key = autoscaler.key();
    let target = scale_target(autoscaler);
    let condition = blocking_condition(autoscaler)?;
    let workload = named(&target);
    let message = condition["message"].str();
    let detail = message.rsplit(": ").next().unwrap_or(message);
    let finding = match (condition["reason"].str(), missing_request(case.future, key)) {
        ("FailedGetResourceMetric" | "FailedGetContainerResourceMetric", Some(resource)) => {
            let text = format!(
                "its target is a percentage of the {resource} that pods request, and a container of \
                 {workload} requests none. So it shows `<unknown>`, and leaves the count alone."
            );
            Finding::new("autoscaler-no-requests", text)
                .change(&target, "Give every container a request, of about what it usually needs.")
                .at_field(&format!(
                    "{}.containers[*].resources.requests.{resource}",
                    pod_spec_path(&target)
                ))
                .remedy(add_missing_requests(case, &target, resource).unwrap_or_default())
        }
        ("FailedGetScale", _) => Finding::new(
            "autoscaler-no-target",
            format!("it cannot find the count of {workload}: {detail}."),
        )
        .change(key, "Correct `scaleTargetRef`, or create what it names.")
        .at_field("spec.scaleTargetRef"),
        ("ScalingDisabled", _) => Finding::new(
            "autoscaler-off",
            format!("{workload} is scaled to 0, which switches autoscaling off."),
        )
        .change(&target, "Scale it to 1 or more.")
        .at_field("spec.replicas")
        .remedy([RemedyCommand::kubectl("scale", &target, " --replicas=1")]),
        ("AmbiguousSelector", _) => Finding::new(
            "autoscaler-rival",
            format!("{workload} has several autoscalers, so none of them acts."),
        )
        .change(key, "Keep one, with all the metrics in it."),
        ("FailedUpdateScale", _) => {
            Finding::new("autoscaler-refused", format!("its new count is refused: {detail}."))
                .change(key, "Lower `maxReplicas`.")
                .at_field("spec.maxReplicas")
        }
        _ => {
            Finding::new("autoscaler-no-metrics", format!("it has no figures to go by: {detail}."))
                .advise(format!(
                    "It needs a CPU or memory metric, and pods of {workload} that are ready."
                ))
        }
    };
    Some(finding.revealed_by(kubectl("describe", key, "")))
}

/// The resource that a container does not request, if that is why a metric last failed.
fn missing_request<'a>(cluster: &'a Cluster, autoscaler: &Key) -> Option<&'a str> {
    match cluster.journal().history(autoscaler)?.last_detail.as_ref()? {
        ReconcileDetail::MetricFailed { missing_request } => missing_request.as_deref(),
        ReconcileDetail::Scheduling(_) => None,
    }
}

/// Commands that add a request to each container without one. A limit counts as a request.
fn add_missing_requests(case: &DiagnosisCase, target: &Key, resource: &str) -> Option<Remedy> {
    let request = match resource {
        "cpu" => "cpu=100m",
        "memory" => "memory=128Mi",
        _ => return None,
    };
    let spec = &case.present.stored().get(target)?["spec"]["template"]["spec"];
    let sidecars =
        spec["initContainers"].items().iter().filter(|init| init["restartPolicy"] == "Always");
    let lacking = spec["containers"].items().iter().chain(sidecars).filter(|container| {
        ["requests", "limits"]
            .iter()
            .all(|field| container["resources"][*field][resource].is_null())
    });
    let set_request = |container: &Value| {
        let flags = format!(" -c {} --requests={request}", quote(container["name"].str()));
        RemedyCommand::kubectl("set resources", target, &flags)
    };
    Some(lacking.map(set_request).collect())
}

/// Remarks that a person sets the replica count too. It applies to the autoscaler and its target.
pub fn count_contested(case: &DiagnosisCase, object: &Object, _: Verdict) -> Option<Finding> {
    let cluster = case.present;
    let store = case.present.stored();
    let is_involved =
        |hpa: &&Object| hpa.key() == object.key() || scale_target(hpa) == *object.key();
    let autoscaler = store.in_namespace(HPA, object.namespace()).find(is_involved)?;
    let workload = store.get(&scale_target(autoscaler))?;
    let key = workload.key();
    let hpa = named(autoscaler.key());
    let manifest = workload.annotation(LAST_APPLIED);
    let applied = manifest.and_then(|text| json::parse(text).ok()?["spec"]["replicas"].as_int());
    let (text, advice) = match applied {
        Some(count) => (
            format!(
                "the manifest of {} sets `replicas: {count}`, and {hpa} sets the same field. Each \
                 apply puts the count back to {count}, until the autoscaler's next pass.",
                named(key)
            ),
            "Take `replicas` out of the manifest, so that the count has one owner. The first apply \
             without it drops the count to 1, once.",
        ),
        None => {
            let mut entries = cluster.journal().history(key)?.entries.iter();
            let change = entries.find(|entry| {
                let counts = entry
                    .change()
                    .and_then(|write| Some([write.before()?, write.after()?].map(desired)));
                entry.actor.is_person()
                    && entry.at > autoscaler.created()
                    && cluster.now() - entry.at < RECENT
                    && counts.is_some_and(|[old, new]| old != new && new > 0)
            })?;
            (
                format!(
                    "{} changed the count of {}, but {hpa} sets it too, and has the last word.",
                    change.actor.title(),
                    named(key)
                ),
                "Change the autoscaler's `minReplicas` and `maxReplicas` instead.",
            )
        }
    };
    let source = if applied.is_some() { key } else { autoscaler.key() };
    let finding = Finding::new("count-contested", text).change(source, advice);
    Some(finding.revealed_by(kubectl("describe", autoscaler.key(), "")))
}

pub fn at_maximum(_: &DiagnosisCase, autoscaler: &Object, _: Verdict) -> Option<Finding> {
    let key = Some(autoscaler.key())
        .filter(|_| autoscaler.condition("ScalingLimited")["reason"] == "TooManyReplicas")?;
    let text =
        "the load calls for more pods than `maxReplicas` allows, so they stay above their target.";
    Some(Finding::new("autoscaler-at-maximum", text.into()).revealed_by(kubectl("get", key, "")))
}

/// The condition that keeps the autoscaler from scaling, if any.
fn blocking_condition(autoscaler: &Object) -> Option<&Value> {
    ["AbleToScale", "ScalingActive"]
        .map(|name| autoscaler.condition(name))
        .into_iter()
        .find(|condition| condition["status"] == "False")
}
