//! Counts the objects that the cluster holds and the lanes leave out.

use std::cell::LazyCell;

use setpoint_api::Object;
use setpoint_api::kinds::{self, POD, SERVICE};
use setpoint_cluster::words::counted;
use setpoint_insight::facts::objects::user_objects_of;
use setpoint_insight::facts::workloads::WORKLOADS;

use super::{ViewIndex, slots};

/// The kinds that are drawn, besides the workloads. Some appear as a part of another object's card.
const DRAWN: [&str; 5] =
    [POD, SERVICE, kinds::CONTROLLER_REVISION, kinds::LIMIT_RANGE, kinds::RESOURCE_QUOTA];

/// What is beyond the limits of a view, such as `2 more workloads`.
pub(super) fn beyond_limits(view_index: &ViewIndex, pods_left_out: usize) -> Vec<String> {
    in_words(&[
        (view_index.workloads_left_out, "more workload"),
        (view_index.services_left_out, "more Service"),
        (pods_left_out, "more pod"),
    ])
}

pub(super) fn counts(view_index: &ViewIndex, pods_left_out: usize) -> Vec<String> {
    let mut counts = Vec::new();
    let slots = || view_index.workloads.iter().flat_map(|workload| slots::of(view_index, workload));
    let claims = LazyCell::new(|| Vec::from_iter(slots().flat_map(|slot| slot.claims)));
    let is_on_a_card = |object: &Object| match object.kind() {
        kinds::PERSISTENT_VOLUME_CLAIM => claims.iter().any(|claim| claim.key() == object.key()),
        kinds::HPA => is_on_its_target(view_index, object),
        _ => false,
    };
    let kinds =
        view_index.cluster.kinds().iter().filter(|kind| kind.namespaced && kind.custom().is_none());
    for kind in
        kinds.filter(|kind| !DRAWN.iter().chain(&WORKLOADS).any(|drawn| kind.name == *drawn))
    {
        let all = user_objects_of(view_index.cluster, &kind.name)
            .filter(|object| view_index.covers(object));
        counts.push((all.filter(|object| !is_on_a_card(object)).count(), &*kind.name));
    }
    [beyond_limits(view_index, pods_left_out), in_words(&counts)].concat()
}

fn in_words(counts: &[(usize, &str)]) -> Vec<String> {
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    counts.map(|(count, noun)| counted(*count, noun)).collect()
}

fn is_on_its_target(view_index: &ViewIndex, autoscaler: &Object) -> bool {
    let target = &autoscaler["spec"]["scaleTargetRef"];
    let target = autoscaler.key().sibling(target["kind"].str(), target["name"].str());
    WORKLOADS.contains(&&*target.kind)
        && view_index.workloads.iter().any(|workload| *workload.object.key() == target)
}
