//! Where a controller and the API server part ways: pods that are asked for and not stored, pods
//! that are stored and not seen, and what the controller believes meanwhile.

use std::rc::Rc;

use serde::Serialize;
use setpoint_api::Object;
use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_cluster::{Cluster, Comparison, Inside, Leg, Record};

use super::roll::Vitals;
use super::survey::{Survey, WorkloadFacts};
use super::{Density, Lane, counted, unsigned, workload};

const MOST_GHOST_CARDS: usize = 4;
const MOST_GHOSTS: usize = 12;

/// A pod that a controller means to create, and that the API server does not store yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Ghost {
    /// The name of its owner to be. Its own is for the API server to choose.
    pub owner_name: String,
    /// The request is on its way. If not, it waits for earlier ones to succeed.
    pub is_requested: bool,
}

/// Puts each workload's ghosts after its pods.
pub(super) fn add_ghosts(survey: &Survey, lanes: &mut [Lane]) {
    for workload in &survey.workloads {
        let mut ghosts =
            workload.sets.iter().flat_map(|set| ghosts_of(survey.cluster, set)).peekable();
        let Some(fence) = ghosts.peek().and_then(|_| survey.fence_id(workload.fence)) else {
            continue;
        };
        for lane in lanes.iter_mut() {
            let most = if lane.density == Density::Cards { MOST_GHOST_CARDS } else { MOST_GHOSTS };
            if let Some(group) = lane.groups.iter_mut().rfind(|group| group.fences.contains(&fence))
            {
                group.ghosts.extend(ghosts.by_ref().take(most.saturating_sub(group.ghosts.len())));
                group.footnote.take_if(|_| group.pods.is_empty());
            }
        }
    }
}

fn ghosts_of(cluster: &Cluster, set: &Object) -> impl Iterator<Item = Ghost> {
    let tally = controller_of(cluster, set.kind()).and_then(|controller| {
        let record = controller.running().find(|record| record.key == *set.key())?;
        let requested = controller.requests().filter(|it| {
            it.reconcile == record.number && it.leg != Leg::FromServer && it.step.creates(POD)
        });
        Some((requested.count(), planned(record)))
    });
    let (requested, planned) = tally.unwrap_or_default();
    (0..requested + planned)
        .map(move |at| Ghost { owner_name: set.name().into(), is_requested: at < requested })
}

/// The pods of a slow start's later batches.
fn planned(record: &Record) -> usize {
    let creations = || record.steps.iter().filter(|step| step.creates(POD));
    match (&record.comparison, creations().count()) {
        (Some(Comparison::Counts { desired, counted }), asked @ 1..)
            if creations().all(|step| step.refusal.is_none()) =>
        {
            (unsigned(desired - counted) as usize).saturating_sub(asked)
        }
        _ => 0,
    }
}

/// Whether the pod is missing from the cache of the controller that owns it.
pub(super) fn is_unseen(cluster: &Cluster, pod: &Object) -> bool {
    let controller = pod.controller().and_then(|owner| controller_of(cluster, owner.kind()));
    controller
        .is_some_and(|it| it.cache().get(pod.key()).is_none_or(|seen| seen.uid() != pod.uid()))
}

/// What its controllers have wrong, and what they wait for, as short sentences.
pub(super) fn beliefs(survey: &Survey, workload: &WorkloadFacts) -> Vec<String> {
    let cluster = survey.cluster;
    if workload.custom_desire.is_some() {
        // Only its controller knows what it counts.
        return Vec::new();
    }
    let mut beliefs = Vec::from_iter(mistaken_desire(cluster, workload.object));
    let Some(controller) = workload.sets.first().and_then(|set| controller_of(cluster, set.kind()))
    else {
        return beliefs;
    };
    if controller.watch_events().next().is_some() {
        let cached = survey.roll.consult(controller.cache());
        let believed: usize = workload.sets.iter().map(|set| replicas(&cached, set)).sum();
        let actual = survey.pods_of(workload).filter(|pod| pod.is_counted()).count();
        if believed != actual {
            beliefs.push(format!("Believes it has {}, but has {actual}", counted(believed, "pod")));
        }
    }
    let mut expectations = controller.expectations();
    let awaited = expectations.find(|(key, _)| workload.sets.iter().any(|set| set.key() == *key));
    beliefs.extend(awaited.map(|(_, expected)| format!("Waits to see {expected}")));
    beliefs
}

fn mistaken_desire(cluster: &Cluster, object: &Object) -> Option<String> {
    let cached = controller_of(cluster, object.kind())?.cache().get(object.key());
    match cached.filter(|cached| cached.uid() == object.uid()).map(workload::desired) {
        None => Some(format!("Its controller has not heard of this {} yet", object.kind())),
        Some(believed) if believed == workload::desired(object) => None,
        Some(1) => Some("Believes that 1 is desired".into()),
        Some(believed) => Some(format!("Believes that {believed} are desired")),
    }
}

fn replicas(pods: &[Rc<Vitals>], set: &Object) -> usize {
    let Some(selector) = Selector::of(set) else { return 0 };
    let families = pods.chunk_by(|one, next| one.family == next.family).filter(|pods| {
        let family = &pods[0].family;
        family.owner.as_ref() == Some(set.uid()) && selector.matches(&family.labels)
    });
    families.flatten().filter(|pod| pod.is_active).count()
}

/// One that is not running believes nothing.
fn controller_of<'a>(cluster: &'a Cluster, kind: &str) -> Option<Inside<'a>> {
    cluster.controllers().find(|it| it.is_running() && it.profile().name.eq_ignore_ascii_case(kind))
}
