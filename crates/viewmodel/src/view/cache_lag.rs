//! Where a controller's view differs from the API server's: pods that are requested but not stored,
//! pods that are stored but not cached, and what the controller believes meanwhile.

use std::rc::Rc;

use serde::Serialize;
use setpoint_api::Object;
use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_cluster::words::counted;
use setpoint_cluster::{Cluster, Comparison, ControlLoopInspector, ReconcileRecord, RequestStage};
use setpoint_insight::facts::workloads::spec_replicas;
use setpoint_insight::index::{PodSummary, WorkloadInfo};
use setpoint_insight::units::unsigned;

use super::{Density, Lane, ViewIndex};

const MAX_PLANNED_CARDS: usize = 4;
const MAX_PLANNED_PODS: usize = 12;

/// A pod that a controller means to create, and that the API server does not store yet. The page
/// draws it as a faint outline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlannedPod {
    /// The name of the pod's future owner. The API server will generate the pod's own name.
    pub owner_name: String,
    /// Whether the create request has been sent. If not, it waits for earlier ones to succeed.
    pub is_requested: bool,
}

/// Puts each workload's planned pods after its pods.
pub(super) fn add_planned_pods(view_index: &ViewIndex, lanes: &mut [Lane]) {
    for workload in &view_index.workloads {
        let mut planned_pods = workload
            .sets
            .iter()
            .flat_map(|set| planned_pods_of(view_index.cluster, set))
            .peekable();
        let Some(fence) = planned_pods.peek().and_then(|_| view_index.fence_id(workload.fence))
        else {
            continue;
        };
        for lane in lanes.iter_mut() {
            let max =
                if lane.density == Density::Cards { MAX_PLANNED_CARDS } else { MAX_PLANNED_PODS };
            if let Some(group) = lane.groups.iter_mut().rfind(|group| group.fences.contains(&fence))
            {
                group.planned_pods.extend(
                    planned_pods.by_ref().take(max.saturating_sub(group.planned_pods.len())),
                );
                group.footnote.take_if(|_| group.pods.is_empty());
            }
        }
    }
}

fn planned_pods_of(cluster: &Cluster, set: &Object) -> impl Iterator<Item = PlannedPod> {
    let tally = controller_of(cluster, set.kind()).and_then(|controller| {
        let record = controller.running().find(|record| record.key == *set.key())?;
        let requested = controller.requests().filter(|request| {
            request.reconcile == record.number
                && request.stage != RequestStage::FromServer
                && request.record.creates(POD)
        });
        Some((requested.count(), planned(record)))
    });
    let (requested, planned) = tally.unwrap_or_default();
    (0..requested + planned).map(move |index| PlannedPod {
        owner_name: set.name().into(),
        is_requested: index < requested,
    })
}

/// How many pods the later batches of a slow start will create.
fn planned(record: &ReconcileRecord) -> usize {
    let creations = || record.requests.iter().filter(|step| step.creates(POD));
    match (&record.comparison, creations().count()) {
        (Some(Comparison::Counts { desired, counted }), asked @ 1..)
            if creations().all(|step| step.error.is_none()) =>
        {
            (unsigned(desired - counted) as usize).saturating_sub(asked)
        }
        _ => 0,
    }
}

/// Whether the pod is missing from the cache of the controller that owns it.
pub(super) fn is_unseen(cluster: &Cluster, pod: &Object) -> bool {
    let controller = pod.controller().and_then(|owner| controller_of(cluster, owner.kind()));
    controller.is_some_and(|controller| {
        controller.cache().get(pod.key()).is_none_or(|seen| seen.uid() != pod.uid())
    })
}

/// Short sentences on what the workload's controllers have wrong, and what they are waiting for.
pub(super) fn lag_notes(view_index: &ViewIndex, workload: &WorkloadInfo) -> Vec<String> {
    let cluster = view_index.cluster;
    if workload.custom_desired.is_some() {
        // Only a custom resource's own controller knows what it counts.
        return Vec::new();
    }
    let mut notes = Vec::from_iter(stale_desired_count(cluster, workload.object));
    let Some(controller) = workload.sets.first().and_then(|set| controller_of(cluster, set.kind()))
    else {
        return notes;
    };
    if controller.watch_events().next().is_some() {
        let cached = view_index.pod_cache.summarize(controller.cache());
        let believed: usize = workload.sets.iter().map(|set| count_replicas(&cached, set)).sum();
        let actual = view_index.pods_of(workload).filter(|pod| pod.is_counted()).count();
        if believed != actual {
            notes.push(format!("Believes it has {}, but has {actual}", counted(believed, "pod")));
        }
    }
    let mut expectations = controller.expectations();
    let awaited = expectations.find(|(key, _)| workload.sets.iter().any(|set| set.key() == *key));
    notes.extend(awaited.map(|(_, expected)| format!("Waits to see {expected}")));
    notes
}

fn stale_desired_count(cluster: &Cluster, object: &Object) -> Option<String> {
    let cached = controller_of(cluster, object.kind())?.cache().get(object.key());
    match cached.filter(|cached| cached.uid() == object.uid()).map(spec_replicas) {
        None => Some(format!("Its controller has not heard of this {} yet", object.kind())),
        Some(believed) if believed == spec_replicas(object) => None,
        Some(1) => Some("Believes that 1 is desired".into()),
        Some(believed) => Some(format!("Believes that {believed} are desired")),
    }
}

fn count_replicas(pods: &[Rc<PodSummary>], set: &Object) -> usize {
    let Some(selector) = Selector::of(set) else { return 0 };
    let groups = pods.chunk_by(|one, next| one.identity == next.identity).filter(|pods| {
        let identity = &pods[0].identity;
        identity.owner.as_ref() == Some(set.uid()) && selector.matches(&identity.labels)
    });
    groups.flatten().filter(|pod| pod.is_active).count()
}

/// The controller for this kind, unless it is not running and so has no cache.
fn controller_of<'a>(cluster: &'a Cluster, kind: &str) -> Option<ControlLoopInspector<'a>> {
    cluster.controllers().find(|controller| {
        controller.is_running() && controller.config().name.eq_ignore_ascii_case(kind)
    })
}
