//! Slots and version badges, for pods that are not interchangeable. A slot is a StatefulSet's
//! ordinal or a DaemonSet's node.

use serde::Serialize;
use setpoint_api::kinds::{
    CONTROLLER_REVISION, DAEMON_SET, DEPLOYMENT, NODE, PERSISTENT_VOLUME_CLAIM, POD,
    REPLICATION_CONTROLLER, STATEFUL_SET,
};
use setpoint_api::{Key, Object, Value, pod, revision};
use setpoint_cluster::{Store, daemon_nodes};
use setpoint_insight::index::{PodInfo, WorkloadInfo};

use super::workload::split_image;
use super::{Badge, Lane, ViewIndex};

const MAX_SLOTS: i64 = 32;
const MAX_EMPTY_SLOTS: usize = 6;
const MAX_TAG_BYTES: usize = 12;

/// A fixed position in a [`LaneGroup`](super::LaneGroup).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum SlotView {
    /// A slot with a pod, given by its id.
    Taken(String),
    /// A slot without a pod.
    Vacant {
        /// The name of the slot's future pod, or of its node.
        name: String,
        /// Why the slot is empty.
        reason: String,
    },
}

pub(super) struct PodSlot<'a> {
    name: String,
    pub pods: Vec<&'a Object>,
    pub claims: Vec<&'a Object>,
    /// Why the slot has no pod, if it has none.
    reason: String,
}

/// The slots of a StatefulSet or a DaemonSet, in order. Other kinds have none.
pub(super) fn of<'a>(view_index: &ViewIndex<'a>, workload: &WorkloadInfo) -> Vec<PodSlot<'a>> {
    let store = view_index.cluster.stored();
    let set = workload.object;
    match set.kind() {
        STATEFUL_SET => stateful_set_slots(store, set),
        DAEMON_SET => daemon_set_slots(
            store,
            set,
            view_index.pods_of(workload).map(|info| info.object).collect(),
        ),
        _ => Vec::new(),
    }
}

/// Puts the pods into their slots, in each group that has slots. Empty slots replace the planned pods.
pub(super) fn add_slots(view_index: &ViewIndex, lanes: &mut [Lane]) {
    for workload in &view_index.workloads {
        let slots = of(view_index, workload);
        let fence = view_index.fence_id(workload.fence);
        let Some(fence) = fence.filter(|_| !slots.is_empty()) else { continue };
        let mut groups = lanes.iter_mut().flat_map(|lane| &mut lane.groups);
        let Some(group) = groups.find(|group| group.fences.contains(&fence)) else { continue };
        let mut rest = group.pods.clone();
        let mut seats = Vec::new();
        let mut vacancies = 0;
        for PodSlot { name, pods, reason, .. } in slots {
            let is_here = |id: &mut String| pods.iter().any(|pod| pod.uid().as_str() == id);
            seats.extend(rest.extract_if(.., is_here).map(SlotView::Taken));
            if pods.is_empty() && vacancies < MAX_EMPTY_SLOTS {
                vacancies += 1;
                seats.push(SlotView::Vacant { name, reason });
            }
        }
        seats.extend(rest.into_iter().map(SlotView::Taken));
        group.seats = seats;
        group.planned_pods.clear();
        group.footnote.take_if(|_| group.pods.is_empty());
    }
}

/// The pod's slot, and then its version if there is more than one to tell apart.
pub(super) fn badges(view_index: &ViewIndex, info: &PodInfo) -> Vec<Badge> {
    let Some(workload) = info.workload.map(|index| &view_index.workloads[index]) else {
        return Vec::new();
    };
    let pod = info.object;
    let set = workload.object;
    let slot = match set.kind() {
        STATEFUL_SET => pod.name().rsplit('-').next(),
        DAEMON_SET => pod::node(pod),
        DEPLOYMENT => {
            return vec![version(workload.sets[info.set], workload.sets[0])];
        }
        REPLICATION_CONTROLLER => return Vec::from_iter(tag(pod, set)),
        _ => return Vec::new(),
    };
    let all = || view_index.cluster.stored().dependents(CONTROLLER_REVISION, set.uid());
    let hash = pod.labels()[revision::REVISION_HASH].as_str();
    let own = all().find(|entry| hash.is_some_and(|hash| entry.name().ends_with(hash)));
    let latest = all().max_by_key(|entry| revision::number(entry)).filter(|_| all().count() > 1);
    let slot = slot.map(|slot| Badge { text: slot.into(), is_former: false });
    slot.into_iter().chain(own.zip(latest).map(|(own, latest)| version(own, latest))).collect()
}

/// The badge for a ReplicaSet or a ControllerRevision, with its number in
/// `kubectl rollout history`.
pub(super) fn version(own: &Object, latest: &Object) -> Badge {
    Badge { text: format!("v{}", revision::number(own)), is_former: own.uid() != latest.uid() }
}

/// A ReplicationController keeps no revisions, so the tag of the first image stands for one.
fn tag(pod: &Object, controller: &Object) -> Option<Badge> {
    let image = |holder: &Value| holder["spec"]["containers"][0]["image"].text();
    let own = image(pod);
    let wanted = image(&controller["spec"]["template"]);
    let tag = split_image(&own).1;
    (1..=MAX_TAG_BYTES)
        .contains(&tag.len())
        .then(|| Badge { text: tag.into(), is_former: own != wanted })
}

fn stateful_set_slots<'a>(store: &'a Store, set: &Object) -> Vec<PodSlot<'a>> {
    let spec = &set["spec"];
    let is_ordered = spec["podManagementPolicy"] != "Parallel";
    let mut slots = Vec::new();
    let mut awaited = None;
    for index in 0..MAX_SLOTS {
        let name = format!("{}-{}", set.name(), spec["ordinals"]["start"].int() + index);
        let namesake = store.get(&set.key().sibling(POD, &name));
        let pod = namesake.filter(|pod| pod.is_controlled_by(set));
        let claims =
            Vec::from_iter(spec["volumeClaimTemplates"].items().iter().filter_map(|template| {
                let claim = format!("{}-{name}", template["metadata"]["name"].str());
                store.get(&set.key().sibling(PERSISTENT_VOLUME_CLAIM, &claim))
            }));
        let is_wanted = index < spec["replicas"].int();
        if !is_wanted && pod.is_none() && claims.is_empty() {
            continue;
        }
        let mut reason = match &awaited {
            _ if !is_wanted => "is not wanted now.".into(),
            _ if namesake.is_some() => "is the name of a pod that it does not own.".into(),
            Some(earlier) if is_ordered => format!("waits until `{earlier}` is ready."),
            _ => "is next.".into(),
        };
        reason
            .extend(claims.first().map(|claim| format!(" Its claim `{}` is kept.", claim.name())));
        if awaited.is_none() && !pod.is_some_and(|pod| pod::is_ready(pod) && !pod.is_deleting()) {
            awaited = Some(name.clone());
        }
        slots.push(PodSlot { name, pods: Vec::from_iter(pod), claims, reason });
    }
    slots
}

fn daemon_set_slots<'a>(store: &'a Store, set: &Object, pods: Vec<&'a Object>) -> Vec<PodSlot<'a>> {
    let (posts, _) = daemon_nodes(store, set, pods);
    let slots = posts.into_iter().map(|post| {
        let node = store.get(&Key::new(NODE, "", post.node));
        let mut taints = node.into_iter().flat_map(|node| {
            pod::untolerated_taints(&set["spec"]["template"], node)
                .filter(|taint| taint["effect"] != "PreferNoSchedule")
                // The controller itself adds a toleration for a cordon.
                .filter(|taint| taint["key"] != "node.kubernetes.io/unschedulable")
        });
        let reason = match taints.next() {
            _ if post.should_run => "is about to get its pod.".into(),
            Some(taint) if post.is_selected => {
                format!("gets none: its taint `{}` is not tolerated.", taint["key"].str())
            }
            _ => "gets none: the template's node selector or affinity leaves it out.".into(),
        };
        PodSlot { name: post.node.into(), pods: post.pods, claims: Vec::new(), reason }
    });
    slots.collect()
}
