//! Pods that are not interchangeable: each has a slot that it alone can fill, or a version.

use serde::Serialize;
use setpoint_api::kinds::{
    CONTROLLER_REVISION, DAEMON_SET, DEPLOYMENT, NODE, PERSISTENT_VOLUME_CLAIM, POD,
    REPLICATION_CONTROLLER, STATEFUL_SET,
};
use setpoint_api::{Key, Object, Value, pod, revision};
use setpoint_cluster::{Store, daemon_posts};

use super::survey::{PodFacts, Survey, WorkloadFacts};
use super::workload::split;
use super::{Badge, Lane};

const MOST_SLOTS: i64 = 32;
const MOST_VACANCIES: usize = 6;
const LONGEST_TAG: usize = 12;

/// A fixed place in a [`Group`](super::Group).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Seat {
    /// The id of the pod in it.
    Taken(String),
    /// A slot without a pod.
    Vacant {
        /// The name of its pod to be, or of its node.
        name: String,
        /// Why it is empty.
        reason: String,
    },
}

pub(super) struct Slot<'a> {
    name: String,
    pub pods: Vec<&'a Object>,
    pub claims: Vec<&'a Object>,
    /// Why it has no pod, if it has none.
    reason: String,
}

/// In order. Other kinds have none.
pub(super) fn of<'a>(survey: &Survey<'a>, workload: &WorkloadFacts) -> Vec<Slot<'a>> {
    let (store, set) = (survey.cluster.stored(), workload.object);
    match set.kind() {
        STATEFUL_SET => numbered(store, set),
        DAEMON_SET => on_nodes(store, set, survey.pods_of(workload).map(|it| it.object).collect()),
        _ => Vec::new(),
    }
}

/// Seats the pods of each group that has slots in it. The empty ones stand in for ghosts.
pub(super) fn add_seats(survey: &Survey, lanes: &mut [Lane]) {
    for workload in &survey.workloads {
        let (slots, fence) = (of(survey, workload), survey.fence_id(workload.fence));
        let Some(fence) = fence.filter(|_| !slots.is_empty()) else { continue };
        let mut groups = lanes.iter_mut().flat_map(|lane| &mut lane.groups);
        let Some(group) = groups.find(|group| group.fences.contains(&fence)) else { continue };
        let mut rest = group.pods.clone();
        let (mut seats, mut vacancies) = (Vec::new(), 0);
        for Slot { name, pods, reason, .. } in slots {
            let is_here = |id: &mut String| pods.iter().any(|pod| pod.uid().as_str() == id);
            seats.extend(rest.extract_if(.., is_here).map(Seat::Taken));
            if pods.is_empty() && vacancies < MOST_VACANCIES {
                vacancies += 1;
                seats.push(Seat::Vacant { name, reason });
            }
        }
        seats.extend(rest.into_iter().map(Seat::Taken));
        group.seats = seats;
        group.ghosts.clear();
        group.footnote.take_if(|_| group.pods.is_empty());
    }
}

/// The pod's slot, and then its version if there is more than one to tell apart.
pub(super) fn badges(survey: &Survey, facts: &PodFacts) -> Vec<Badge> {
    let Some(workload) = facts.workload.map(|at| &survey.workloads[at]) else { return Vec::new() };
    let (pod, set) = (facts.object, workload.object);
    let slot = match set.kind() {
        STATEFUL_SET => pod.name().rsplit('-').next(),
        DAEMON_SET => pod::node(pod),
        DEPLOYMENT => {
            return vec![version(workload.sets[facts.set], workload.sets[0])];
        }
        REPLICATION_CONTROLLER => return Vec::from_iter(tag(pod, set)),
        _ => return Vec::new(),
    };
    let all = || survey.cluster.stored().dependents(CONTROLLER_REVISION, set.uid());
    let hash = pod.labels()[revision::REVISION_HASH].as_str();
    let its = all().find(|it| hash.is_some_and(|hash| it.name().ends_with(hash)));
    let latest = all().max_by_key(|it| revision::number(it)).filter(|_| all().count() > 1);
    let slot = slot.map(|slot| Badge { text: slot.into(), is_former: false });
    slot.into_iter().chain(its.zip(latest).map(|(its, latest)| version(its, latest))).collect()
}

/// Of a ReplicaSet or a ControllerRevision, by its number in `kubectl rollout history`.
pub(super) fn version(its: &Object, latest: &Object) -> Badge {
    Badge { text: format!("v{}", revision::number(its)), is_former: its.uid() != latest.uid() }
}

/// A ReplicationController keeps no revisions, so the tag of the first image stands for one.
fn tag(pod: &Object, controller: &Object) -> Option<Badge> {
    let image = |holder: &Value| holder["spec"]["containers"][0]["image"].text();
    let (its, wanted) = (image(pod), image(&controller["spec"]["template"]));
    let tag = split(&its).1;
    (1..=LONGEST_TAG)
        .contains(&tag.len())
        .then(|| Badge { text: tag.into(), is_former: its != wanted })
}

fn numbered<'a>(store: &'a Store, set: &Object) -> Vec<Slot<'a>> {
    let spec = &set["spec"];
    let is_ordered = spec["podManagementPolicy"] != "Parallel";
    let (mut slots, mut awaited) = (Vec::new(), None);
    for index in 0..MOST_SLOTS {
        let name = format!("{}-{}", set.name(), spec["ordinals"]["start"].int() + index);
        let namesake = store.get(&set.key().sibling(POD, &name));
        let pod = namesake.filter(|pod| pod.is_controlled_by(set));
        let claims = Vec::from_iter(spec["volumeClaimTemplates"].items().iter().filter_map(|it| {
            let claim = format!("{}-{name}", it["metadata"]["name"].str());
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
        reason.extend(claims.first().map(|it| format!(" Its claim `{}` is kept.", it.name())));
        if awaited.is_none() && !pod.is_some_and(|pod| pod::is_ready(pod) && !pod.is_deleting()) {
            awaited = Some(name.clone());
        }
        slots.push(Slot { name, pods: Vec::from_iter(pod), claims, reason });
    }
    slots
}

fn on_nodes<'a>(store: &'a Store, set: &Object, pods: Vec<&'a Object>) -> Vec<Slot<'a>> {
    let (posts, _) = daemon_posts(store, set, pods);
    let slots = posts.into_iter().map(|post| {
        let node = store.get(&Key::new(NODE, "", post.node));
        let mut taints = node.into_iter().flat_map(|node| {
            pod::untolerated_taints(&set["spec"]["template"], node)
                .filter(|taint| taint["effect"] != "PreferNoSchedule")
                // The controller itself adds a toleration for a cordon.
                .filter(|taint| taint["key"] != "node.kubernetes.io/unschedulable")
        });
        let reason = match taints.next() {
            _ if post.is_wanted => "is about to get its pod.".into(),
            Some(taint) if post.is_selected => {
                format!("gets none: its taint `{}` is not tolerated.", taint["key"].str())
            }
            _ => "gets none: the template's node selector or affinity leaves it out.".into(),
        };
        Slot { name: post.node.into(), pods: post.pods, claims: Vec::new(), reason }
    });
    slots.collect()
}
