//! Owns up to what the cluster holds and the lanes leave out.

use std::cell::LazyCell;

use setpoint_api::Object;
use setpoint_api::kinds::{self, POD, SERVICE};
use setpoint_cluster::Cluster;

use super::survey::{Survey, WORKLOADS};
use super::{counted, slots};

/// Beside the workloads. Some are drawn as a part of another's card.
const DRAWN: [&str; 5] =
    [POD, SERVICE, kinds::CONTROLLER_REVISION, kinds::LIMIT_RANGE, kinds::RESOURCE_QUOTA];

pub(super) fn tallies(survey: &Survey, pods_left_out: usize) -> Vec<String> {
    let mut tallies = vec![
        (survey.workloads_left_out, "more workload"),
        (survey.services_left_out, "more Service"),
        (pods_left_out, "more pod"),
    ];
    let slots = || survey.workloads.iter().flat_map(|workload| slots::of(survey, workload));
    let claims = LazyCell::new(|| Vec::from_iter(slots().flat_map(|slot| slot.claims)));
    let is_on_a_card = |object: &Object| match object.kind() {
        kinds::PERSISTENT_VOLUME_CLAIM => claims.iter().any(|claim| claim.key() == object.key()),
        kinds::AUTOSCALER => is_on_its_target(survey, object),
        _ => false,
    };
    let kinds = survey.cluster.kinds().iter().filter(|it| it.namespaced && it.custom().is_none());
    for kind in kinds.filter(|kind| !DRAWN.iter().chain(&WORKLOADS).any(|it| kind.name == *it)) {
        let all = made_by_learner(survey.cluster, &kind.name).filter(|it| survey.covers(it));
        tallies.push((all.filter(|it| !is_on_a_card(it)).count(), &kind.name));
    }
    let tallies = tallies.iter().filter(|(count, _)| *count > 0);
    tallies.map(|(count, noun)| counted(*count, noun)).collect()
}

fn is_on_its_target(survey: &Survey, autoscaler: &Object) -> bool {
    let target = &autoscaler["spec"]["scaleTargetRef"];
    let target = autoscaler.key().sibling(target["kind"].str(), target["name"].str());
    WORKLOADS.contains(&&*target.kind)
        && survey.workloads.iter().any(|it| *it.object.key() == target)
}

/// The objects of a kind, less those that the cluster makes for itself.
pub fn made_by_learner<'a>(
    cluster: &'a Cluster,
    kind: &'a str,
) -> impl Iterator<Item = &'a Object> {
    let is_derived = [kinds::EVENT, kinds::ENDPOINTS, kinds::ENDPOINT_SLICE].contains(&kind);
    let all = (!is_derived).then(|| cluster.stored().list(kind));
    all.into_iter().flatten().filter(|object| !is_built_in(object))
}

pub fn is_built_in(object: &Object) -> bool {
    matches!(
        (object.kind(), object.namespace(), object.name()),
        (SERVICE, "default", "kubernetes")
            | (kinds::SERVICE_ACCOUNT, _, "default")
            | (kinds::CONFIG_MAP, _, "kube-root-ca.crt")
            | (kinds::LEASE, "kube-node-lease", _)
            | (kinds::LEASE, "kube-system", "kube-controller-manager")
    )
}
