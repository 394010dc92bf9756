//! Indexes the store in one pass, to find what belongs to what. The views and the timeline read
//! this index.

mod fence;
mod pod_cache;

use std::collections::BTreeMap;
use std::rc::Rc;

use setpoint_api::kinds::{CRON_JOB, DAEMON_SET, JOB, POD, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Value, map, revision};
use setpoint_cluster::Cluster;

use crate::facts::objects::{id_of, is_built_in};
use crate::facts::services::{EndpointState, endpoints_of, flow_to};
use crate::facts::workloads::{
    WORKLOADS, custom_pods_wanted, custom_resources, pods_wanted, set_kind, spec_replicas,
};
use crate::units::unsigned;
pub use fence::Fence;
pub use pod_cache::{PodCache, PodSummary};

/// Together these two limits keep the number of fences within the bits of a [`FenceSet`].
const MAX_WORKLOADS: usize = 30;
const MAX_SERVICES: usize = 30;

/// One bit for each of [`ClusterIndex::fences`].
pub type FenceSet = u64;

pub struct ClusterIndex<'a> {
    pub cluster: &'a Cluster,
    pub pod_cache: &'a PodCache,
    /// The namespace that the index is limited to, if any.
    pub namespace: Option<&'a str>,
    pub workloads: Vec<WorkloadInfo<'a>>,
    pub services: Vec<ServiceInfo<'a>>,
    pub fences: Vec<Fence>,
    /// The pods, oldest first, with those of the default namespace before the rest.
    pub pods: Vec<PodInfo<'a>>,
    pub workloads_left_out: usize,
    pub services_left_out: usize,
}

/// A custom resource, or an object that creates pods and is not managed by a Deployment or a
/// CronJob.
pub struct WorkloadInfo<'a> {
    pub id: String,
    pub object: &'a Object,
    /// The direct owners of its pods: a Deployment's ReplicaSets or a CronJob's Jobs, latest first,
    /// or else the workload itself.
    pub sets: Vec<&'a Object>,
    pub fence: Option<usize>,
    /// How many pods the workload wants, if it is a custom resource.
    pub custom_desired: Option<u64>,
}

impl WorkloadInfo<'_> {
    /// How many pods the workload wants now. Only some kinds have this in `spec.replicas`.
    pub fn desired(&self) -> u64 {
        match self.object.kind() {
            DAEMON_SET => unsigned(self.object["status"]["desiredNumberScheduled"].int()),
            JOB | CRON_JOB => self.sets.iter().map(|job| pods_wanted(job)).sum(),
            _ => self.custom_desired.unwrap_or_else(|| spec_replicas(self.object)),
        }
    }
}

pub struct ServiceInfo<'a> {
    pub id: String,
    /// The Service, or a placeholder with only its name if it is deleted and clients still call it.
    pub object: Object,
    pub fence: Option<usize>,
    /// The fence that the Service is drawn with: its own, or else that of a workload of the same
    /// name.
    pub lane_fence: Option<usize>,
    /// All the endpoints in the Service's EndpointSlices.
    pub endpoints: Vec<(&'a Value, EndpointState)>,
}

pub struct PodInfo<'a> {
    pub object: &'a Object,
    pub summary: Rc<PodSummary>,
    pub fences: FenceSet,
    pub workload: Option<usize>,
    /// The index of the pod's owner in that workload's `sets`.
    pub set: usize,
    /// One bit for each of [`ClusterIndex::services`] that lists the pod as an endpoint.
    pub listed_by: u64,
    /// One bit for each Service that lists the pod as a ready endpoint.
    pub served_by: u64,
    is_selected_by_owner: bool,
}

impl PodInfo<'_> {
    /// Whether the pod's controller counts it as a replica: it is owned, still selected, and
    /// active.
    pub fn is_counted(&self) -> bool {
        self.is_selected_by_owner && self.summary.is_active
    }
}

impl<'a> ClusterIndex<'a> {
    /// Builds the index. It has no endpoints until [`ClusterIndex::add_endpoints`] is called.
    pub fn of(
        cluster: &'a Cluster,
        pod_cache: &'a PodCache,
        namespace: Option<&'a str>,
    ) -> ClusterIndex<'a> {
        let store = cluster.stored();
        let is_here = |object: &Object| is_in(namespace, object);
        let is_managed = |set: &Object| {
            store.controller_of(set).is_some_and(|owner| set_kind(owner) == Some(set.kind()))
        };
        let workloads =
            custom_resources(cluster).chain(WORKLOADS.iter().flat_map(|kind| store.list(kind)));
        let workloads =
            oldest_first(workloads.filter(|object| is_here(object) && !is_managed(object)));
        let is_called = |service: &Object| flow_to(cluster, service).is_some();
        let stored = oldest_first(
            store.list(SERVICE).filter(|service| !is_built_in(service) || is_called(service)),
        );
        let deleted =
            cluster.flows().map(|flow| &flow.service).filter(|key| store.get(key).is_none());
        let services: Vec<Object> =
            stored.into_iter().cloned().chain(deleted.map(placeholder)).filter(is_here).collect();

        let mut index = ClusterIndex {
            cluster,
            pod_cache,
            namespace,
            workloads: Vec::new(),
            services: Vec::new(),
            fences: Vec::new(),
            pods: Vec::new(),
            workloads_left_out: workloads.len().saturating_sub(MAX_WORKLOADS),
            services_left_out: services.len().saturating_sub(MAX_SERVICES),
        };
        for object in workloads.into_iter().take(MAX_WORKLOADS) {
            let sets = sets_of(cluster, object);
            let custom_desire = custom_pods_wanted(cluster, object);
            let fence = index.add_fence(match object.kind() {
                _ if custom_desire.is_some() => fence::fence_of_custom(cluster, object),
                CRON_JOB => Some(Fence::around_jobs(object, &sets)),
                _ => Fence::of(object),
            });
            index.workloads.push(WorkloadInfo {
                id: id_of(object),
                object,
                sets,
                fence,
                custom_desired: custom_desire,
            });
        }
        for object in services.into_iter().take(MAX_SERVICES) {
            let fence = index.add_fence(Fence::of(&object));
            let same_name =
                index.workloads.iter().find(|workload| have_same_name(workload.object, &object));
            let home = fence.or_else(|| same_name?.fence);
            let id = id_of(&object);
            let endpoints = Vec::new();
            index.services.push(ServiceInfo { id, object, fence, lane_fence: home, endpoints });
        }
        index.add_pods();
        index
    }

    pub fn add_endpoints(&mut self) {
        for (index, service) in self.services.iter_mut().enumerate() {
            let all = endpoints_of(self.cluster, &service.object);
            service.endpoints =
                all.map(|endpoint| (endpoint, EndpointState::of(endpoint))).collect();
            let by_uid = service
                .endpoints
                .iter()
                .map(|(endpoint, state)| (endpoint["targetRef"]["uid"].str(), *state));
            let by_uid = BTreeMap::from_iter(by_uid);
            for pod in &mut self.pods {
                let state = by_uid.get(pod.object.uid().as_str());
                pod.listed_by |= u64::from(state.is_some()) << index;
                pod.served_by |= u64::from(state == Some(&EndpointState::Ready)) << index;
            }
        }
    }

    pub fn covers(&self, object: &Object) -> bool {
        is_in(self.namespace, object)
    }

    pub fn workload(&self, id: &str) -> Option<&WorkloadInfo<'a>> {
        self.workloads.iter().find(|workload| workload.id == id)
    }

    pub fn service(&self, id: &str) -> Option<&ServiceInfo<'a>> {
        self.services.iter().find(|service| service.id == id)
    }

    pub fn pods_of<'s>(
        &'s self,
        workload: &'s WorkloadInfo,
    ) -> impl Iterator<Item = &'s PodInfo<'a>> {
        let index = self.workloads.iter().position(|other| other.id == workload.id);
        let is_controlled = move |owner: usize| {
            workload.custom_desired.is_some()
                && self.workloads[owner].object.is_controlled_by(workload.object)
        };
        self.pods
            .iter()
            .filter(move |pod| pod.workload == index || pod.workload.is_some_and(is_controlled))
    }

    /// The Services that select this workload's pods, or were plainly meant to.
    pub fn services_of(&self, workload: &WorkloadInfo) -> Vec<&ServiceInfo<'a>> {
        let counted = self.pods_of(workload).filter(|pod| pod.is_counted());
        let reached = counted.fold(0, |all, pod| all | pod.fences);
        let template = &workload.object["spec"]["template"]["metadata"]["labels"];
        let serves = |service: &&ServiceInfo| {
            let has_same_name = have_same_name(&service.object, workload.object);
            let Some(fence) = service.fence else { return has_same_name };
            service.object.namespace() == workload.object.namespace()
                && (has_fence(reached, fence)
                    || self.fences[fence].matches(template)
                    || has_same_name && self.is_fence_empty(fence))
        };
        self.services.iter().filter(serves).collect()
    }

    pub fn is_fence_empty(&self, fence: usize) -> bool {
        !self.pods.iter().any(|pod| has_fence(pod.fences, fence))
    }

    pub fn fence_id(&self, fence: Option<usize>) -> Option<String> {
        fence.map(|fence| self.fences[fence].id.clone())
    }

    pub fn fence_ids(&self, set: FenceSet) -> Vec<String> {
        (0..self.fences.len())
            .filter(|index| has_fence(set, *index))
            .map(|index| self.fences[index].id.clone())
            .collect()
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
        let mut owners = BTreeMap::new();
        for (index, workload) in self.workloads.iter().enumerate() {
            let sets = workload.sets.iter().enumerate();
            owners.extend(sets.map(|(set_index, set)| (set.uid().as_str(), (index, set_index))));
        }
        let store = self.cluster.stored();
        for (object, summary) in store.list(POD).zip(self.pod_cache.refresh(store)) {
            let info = match self.pods.last() {
                _ if !self.covers(object) || object.is_control_plane_pod() => continue,
                // Pods are listed by name, so most follow a pod from the same template.
                Some(last) if last.summary.identity == summary.identity => {
                    PodInfo { object, summary, ..*last }
                }
                _ => {
                    let owner =
                        summary.identity.owner.as_deref().and_then(|uid| owners.get(uid)).copied();
                    self.pod_info(object, summary, owner)
                }
            };
            self.pods.push(info);
        }
        self.pods
            .sort_by_cached_key(|pod| (pod.object.namespace() != "default", pod.summary.created));
    }

    /// `owner` holds the index of the pod's workload, and the index of its owner in that workload's
    /// `sets`.
    fn pod_info(
        &self,
        object: &'a Object,
        summary: Rc<PodSummary>,
        owner: Option<(usize, usize)>,
    ) -> PodInfo<'a> {
        let fences = self.fences.iter().enumerate();
        let inside = fences
            .filter(|(_, fence)| fence.namespace == object.namespace() && fence.contains(object));
        let selects = |(workload, set): (usize, usize)| {
            let workload = &self.workloads[workload];
            workload.custom_desired.is_some()
                || Selector::of(workload.sets[set])
                    .is_some_and(|selector| selector.matches(object.labels()))
        };
        PodInfo {
            object,
            fences: inside.fold(0, |set, (index, _)| set | 1 << index),
            workload: owner.map(|(workload, _)| workload),
            set: owner.map_or(0, |(_, set)| set),
            listed_by: 0,
            served_by: 0,
            is_selected_by_owner: owner.is_some_and(selects),
            summary,
        }
    }
}

pub fn has_fence(set: FenceSet, fence: usize) -> bool {
    set >> fence & 1 == 1
}

fn is_in(namespace: Option<&str>, object: &Object) -> bool {
    namespace.is_none_or(|namespace| namespace == object.namespace())
}

fn sets_of<'a>(cluster: &'a Cluster, workload: &'a Object) -> Vec<&'a Object> {
    let Some(kind) = set_kind(workload) else { return vec![workload] };
    let sets = cluster.stored().dependents(kind, workload.uid());
    let mut sets: Vec<&Object> = sets.filter(|set| set.is_controlled_by(workload)).collect();
    sets.sort_by_key(|set| std::cmp::Reverse((revision::number(set), set.created())));
    sets
}

/// Objects in the default namespace come first. The sort is stable, so names break ties.
fn oldest_first<'a>(objects: impl Iterator<Item = &'a Object>) -> Vec<&'a Object> {
    let mut objects: Vec<&Object> = objects.collect();
    objects.sort_by_cached_key(|object| (object.namespace() != "default", object.created()));
    objects
}

fn have_same_name(one: &Object, other: &Object) -> bool {
    (one.namespace(), one.name()) == (other.namespace(), other.name())
}

fn placeholder(key: &Key) -> Object {
    Object::new(
        map! { "kind" => &key.kind, "metadata" => map! { "namespace" => &key.namespace, "name" => &key.name } },
    )
}
