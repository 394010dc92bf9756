//! One pass over the store that finds what belongs to what. The rest of the view reads this.

use std::collections::BTreeMap;

use setpoint_api::kinds::{self, CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, POD, REPLICA_SET};
use setpoint_api::kinds::{REPLICATION_CONTROLLER, SERVICE, STATEFUL_SET};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Text, map, pod};
use setpoint_cluster::Cluster;

use super::service::{self, EndpointState};
use super::{Fence, counted, custom, panel, unsigned, workload};
use crate::diagnosis::Projection;

pub const WORKLOADS: [&str; 7] =
    [DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, DAEMON_SET, CRON_JOB, JOB];

/// Together they keep the number of fences within the bits of a [`FenceSet`].
const MOST_WORKLOADS: usize = 30;
const MOST_SERVICES: usize = 30;

/// One bit for each of [`Survey::fences`].
pub type FenceSet = u64;

pub struct Survey<'a> {
    pub cluster: &'a Cluster,
    /// The only one to look at, if not all.
    pub namespace: Option<&'a str>,
    /// Where the cluster is heading, if that has been worked out.
    pub projection: Option<&'a Projection>,
    pub workloads: Vec<WorkloadFacts<'a>>,
    pub services: Vec<ServiceFacts<'a>>,
    pub fences: Vec<Fence>,
    /// Oldest first.
    pub pods: Vec<PodFacts<'a>>,
    workloads_left_out: usize,
    services_left_out: usize,
}

/// Whatever makes pods, unless a Deployment or a CronJob manages it, and any custom object.
pub struct WorkloadFacts<'a> {
    pub id: String,
    pub object: &'a Object,
    /// What owns its pods: a Deployment's ReplicaSets or a CronJob's Jobs, latest first, or else itself.
    pub sets: Vec<&'a Object>,
    pub fence: Option<usize>,
    /// How many pods it wants, if its kind is a custom one.
    pub custom_desire: Option<u64>,
}

impl WorkloadFacts<'_> {
    /// How many pods it wants now. Only some kinds are told so in `spec.replicas`.
    pub fn desired(&self) -> u64 {
        match self.object.kind() {
            DAEMON_SET => unsigned(self.object["status"]["desiredNumberScheduled"].int()),
            JOB | CRON_JOB => self.sets.iter().map(|job| panel::pods_wanted(job)).sum(),
            _ => self.custom_desire.unwrap_or_else(|| workload::desired(self.object)),
        }
    }
}

pub struct ServiceFacts<'a> {
    pub id: String,
    /// A bare name, if clients still call a Service that has been deleted.
    pub object: Object,
    pub fence: Option<usize>,
    /// The fence that it is drawn with: its own or, failing that, its namesake's.
    pub home: Option<usize>,
    /// The pods that its EndpointSlices list, by UID.
    pub listed: BTreeMap<&'a str, EndpointState>,
}

pub struct PodFacts<'a> {
    pub object: &'a Object,
    pub fences: FenceSet,
    pub workload: Option<usize>,
    /// Its controller counts it as a replica: it is owned, still selected, and active.
    pub is_counted: bool,
}

impl<'a> Survey<'a> {
    pub fn of(cluster: &'a Cluster, namespace: Option<&'a str>) -> Survey<'a> {
        let store = cluster.stored();
        let is_here = |object: &Object| is_in(namespace, object);
        let is_managed = |set: &Object| {
            store.controller_of(set).is_some_and(|owner| set_kind(owner) == Some(set.kind()))
        };
        let workloads =
            custom::all(cluster).chain(WORKLOADS.iter().flat_map(|kind| store.list(kind)));
        let workloads = oldest_first(workloads.filter(|it| is_here(it) && !is_managed(it)));
        let is_called = |service: &Object| service::flow_to(cluster, service).is_some();
        let stored =
            oldest_first(store.list(SERVICE).filter(|it| !is_built_in(it) || is_called(it)));
        let deleted =
            cluster.flows().map(|flow| &flow.service).filter(|key| store.get(key).is_none());
        let services: Vec<Object> =
            stored.into_iter().cloned().chain(deleted.map(stand_in)).filter(is_here).collect();

        let mut survey = Survey {
            cluster,
            namespace,
            projection: None,
            workloads: Vec::new(),
            services: Vec::new(),
            fences: Vec::new(),
            pods: Vec::new(),
            workloads_left_out: workloads.len().saturating_sub(MOST_WORKLOADS),
            services_left_out: services.len().saturating_sub(MOST_SERVICES),
        };
        for object in workloads.into_iter().take(MOST_WORKLOADS) {
            let sets = sets_of(cluster, object);
            let custom_desire = custom::desired(cluster, object);
            let fence = survey.add_fence(match object.kind() {
                _ if custom_desire.is_some() => custom::fence(cluster, object),
                CRON_JOB => Some(Fence::around_jobs(object, &sets)),
                _ => Fence::of(object),
            });
            survey.workloads.push(WorkloadFacts {
                id: id_of(object),
                object,
                sets,
                fence,
                custom_desire,
            });
        }
        for object in services.into_iter().take(MOST_SERVICES) {
            let endpoints = service::endpoints_of(cluster, &object);
            let listed = endpoints
                .map(|each| (each["targetRef"]["uid"].str(), EndpointState::of(each)))
                .collect();
            let fence = survey.add_fence(Fence::of(&object));
            let namesake =
                survey.workloads.iter().find(|workload| are_namesakes(workload.object, &object));
            let home = fence.or_else(|| namesake?.fence);
            survey.services.push(ServiceFacts { id: id_of(&object), object, fence, home, listed });
        }
        survey.add_pods();
        survey
    }

    pub fn workload(&self, id: &str) -> Option<&WorkloadFacts<'a>> {
        self.workloads.iter().find(|workload| workload.id == id)
    }

    pub fn service(&self, id: &str) -> Option<&ServiceFacts<'a>> {
        self.services.iter().find(|service| service.id == id)
    }

    pub fn pods_of<'s>(
        &'s self,
        workload: &'s WorkloadFacts,
    ) -> impl Iterator<Item = &'s PodFacts<'a>> {
        let index = self.workloads.iter().position(|each| each.id == workload.id);
        let is_through = move |at: usize| {
            workload.custom_desire.is_some()
                && self.workloads[at].object.is_controlled_by(workload.object)
        };
        self.pods
            .iter()
            .filter(move |pod| pod.workload == index || pod.workload.is_some_and(is_through))
    }

    /// The Services that select this workload's pods, or were plainly meant to.
    pub fn services_of(&self, workload: &WorkloadFacts) -> Vec<&ServiceFacts<'a>> {
        let counted = self.pods_of(workload).filter(|pod| pod.is_counted);
        let reached = counted.fold(0, |all, pod| all | pod.fences);
        let template = &workload.object["spec"]["template"]["metadata"]["labels"];
        let serves = |service: &&ServiceFacts| {
            let is_namesake = are_namesakes(&service.object, workload.object);
            let Some(fence) = service.fence else { return is_namesake };
            service.object.namespace() == workload.object.namespace()
                && (has(reached, fence)
                    || self.fences[fence].matches(template)
                    || is_namesake && self.is_vacant(fence))
        };
        self.services.iter().filter(serves).collect()
    }

    pub fn is_vacant(&self, fence: usize) -> bool {
        !self.pods.iter().any(|pod| has(pod.fences, fence))
    }

    pub fn fence_id(&self, fence: Option<usize>) -> Option<String> {
        fence.map(|fence| self.fences[fence].id.clone())
    }

    pub fn fence_ids(&self, set: FenceSet) -> Vec<String> {
        (0..self.fences.len())
            .filter(|at| has(set, *at))
            .map(|at| self.fences[at].id.clone())
            .collect()
    }

    pub fn not_drawn(&self, pods_left_out: usize) -> Vec<String> {
        let mut tallies = vec![
            (self.workloads_left_out, "more workload"),
            (self.services_left_out, "more Service"),
            (pods_left_out, "more pod"),
        ];
        for kind in self.cluster.kinds().iter().filter(|it| it.namespaced && it.custom().is_none())
        {
            let drawn = [
                POD,
                SERVICE,
                kinds::CONTROLLER_REVISION,
                kinds::AUTOSCALER,
                kinds::LIMIT_RANGE,
                kinds::RESOURCE_QUOTA,
            ];
            if !drawn.iter().chain(&WORKLOADS).any(|drawn| kind.name == *drawn) {
                let all = made_by_learner(self.cluster, &kind.name)
                    .filter(|it| is_in(self.namespace, it));
                tallies.push((all.filter(|it| !self.is_claim_of_slot(it)).count(), &kind.name));
            }
        }
        tallies
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(*count, noun))
            .collect()
    }

    fn is_claim_of_slot(&self, object: &Object) -> bool {
        let slots = self.workloads.iter().flat_map(|workload| super::slots::of(self, workload));
        object.kind() == kinds::PERSISTENT_VOLUME_CLAIM
            && slots.flat_map(|slot| slot.claims).any(|claim| claim.key() == object.key())
    }

    /// Equal selectors in one namespace share a fence.
    fn add_fence(&mut self, fence: Option<Fence>) -> Option<usize> {
        let fence = fence?;
        let known = self.fences.iter().position(|known| known.id == fence.id);
        Some(known.unwrap_or_else(|| {
            self.fences.push(fence);
            self.fences.len() - 1
        }))
    }

    fn add_pods(&mut self) {
        let mut owners: BTreeMap<&str, (usize, Option<Selector>)> = BTreeMap::new();
        for (at, workload) in self.workloads.iter().enumerate() {
            owners.extend(
                workload.sets.iter().map(|set| (set.uid().as_str(), (at, Selector::of(set)))),
            );
        }
        let pods = self.cluster.stored().list(POD).filter(|pod| is_in(self.namespace, pod));
        for object in oldest_first(pods) {
            let inside =
                self.fences.iter().enumerate().filter(|(_, fence)| {
                    fence.namespace == object.namespace() && fence.holds(object)
                });
            let owner = object.controller().and_then(|owner| owners.get(owner.uid()));
            let selector = owner.and_then(|(_, selector)| selector.as_ref());
            let is_custom =
                owner.is_some_and(|(at, _)| self.workloads[*at].custom_desire.is_some());
            self.pods.push(PodFacts {
                object,
                fences: inside.fold(0, |set, (at, _)| set | 1 << at),
                workload: owner.map(|(at, _)| *at),
                is_counted: pod::is_active(object)
                    && (is_custom || selector.is_some_and(|its| its.matches(object.labels()))),
            });
        }
    }
}

pub fn has(set: FenceSet, fence: usize) -> bool {
    set >> fence & 1 == 1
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

fn is_in(namespace: Option<&str>, object: &Object) -> bool {
    namespace.is_none_or(|namespace| namespace == object.namespace())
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

pub fn revision(set: &Object) -> u64 {
    set.annotation("deployment.kubernetes.io/revision")
        .and_then(|text| text.parse().ok())
        .unwrap_or(0)
}

/// The kind through which this one has its pods.
pub fn set_kind(workload: &Object) -> Option<&'static str> {
    match workload.kind() {
        DEPLOYMENT => Some(REPLICA_SET),
        CRON_JOB => Some(JOB),
        _ => None,
    }
}

fn sets_of<'a>(cluster: &'a Cluster, workload: &'a Object) -> Vec<&'a Object> {
    let Some(kind) = set_kind(workload) else { return vec![workload] };
    let sets = cluster.stored().dependents(kind, workload.uid());
    let mut sets: Vec<&Object> = sets.filter(|set| set.is_controlled_by(workload)).collect();
    sets.sort_by_key(|set| std::cmp::Reverse((revision(set), set.created())));
    sets
}

/// Those of the default namespace come first. The sort is stable, so names break ties.
fn oldest_first<'a>(objects: impl Iterator<Item = &'a Object>) -> Vec<&'a Object> {
    let mut objects: Vec<&Object> = objects.collect();
    // Timestamps sort as text.
    let created = |object: &Object| -> Text { object["metadata"]["creationTimestamp"].text() };
    objects.sort_by_cached_key(|object| (object.namespace() != "default", created(object)));
    objects
}

fn are_namesakes(one: &Object, other: &Object) -> bool {
    (one.namespace(), one.name()) == (other.namespace(), other.name())
}

fn stand_in(key: &Key) -> Object {
    Object::new(
        map! { "kind" => &key.kind, "metadata" => map! { "namespace" => &key.namespace, "name" => &key.name } },
    )
}

pub fn id_of(object: &Object) -> String {
    format!("{}/{}", object.namespace(), object.key())
}
