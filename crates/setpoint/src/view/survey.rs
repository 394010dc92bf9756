//! One pass over the store that finds what belongs to what. The rest of the view reads this.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use setpoint_api::kinds::{CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, POD, REPLICA_SET};
use setpoint_api::kinds::{REPLICATION_CONTROLLER, SERVICE, STATEFUL_SET};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Value, map, revision};
use setpoint_cluster::Cluster;

use super::not_drawn::is_built_in;
use super::roll::{Roll, Vitals};
use super::service::{self, EndpointState};
use super::{Fence, Status, custom, panel, unsigned, workload};
use crate::diagnosis::Projection;
use crate::state::State;

pub const WORKLOADS: [&str; 7] =
    [DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET, DAEMON_SET, CRON_JOB, JOB];

/// Together they keep the number of fences within the bits of a [`FenceSet`].
const MOST_WORKLOADS: usize = 30;
const MOST_SERVICES: usize = 30;

/// One bit for each of [`Survey::fences`].
pub type FenceSet = u64;

pub struct Survey<'a> {
    pub cluster: &'a Cluster,
    pub roll: &'a Roll,
    /// The only one to look at, if not all.
    pub namespace: Option<&'a str>,
    /// Where the cluster is heading, if that has been worked out.
    pub projection: Option<&'a Projection>,
    /// Those given so far, if any are wanted. One looks at every pod, so it is worked out once.
    pub verdicts: Option<RefCell<Vec<Status>>>,
    pub workloads: Vec<WorkloadFacts<'a>>,
    pub services: Vec<ServiceFacts<'a>>,
    pub fences: Vec<Fence>,
    /// Oldest first.
    pub pods: Vec<PodFacts<'a>>,
    pub workloads_left_out: usize,
    pub services_left_out: usize,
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
    /// All that its EndpointSlices list.
    pub endpoints: Vec<(&'a Value, EndpointState)>,
}

pub struct PodFacts<'a> {
    pub object: &'a Object,
    pub vitals: Rc<Vitals>,
    pub fences: FenceSet,
    pub workload: Option<usize>,
    /// Which of that workload's sets owns it.
    pub set: usize,
    /// One bit for each of [`Survey::services`] that lists it, and for each that lists it as ready.
    pub listed_by: u64,
    pub served_by: u64,
    is_selected_by_owner: bool,
}

impl PodFacts<'_> {
    /// Its controller counts it as a replica: it is owned, still selected, and active.
    pub fn is_counted(&self) -> bool {
        self.is_selected_by_owner && self.vitals.is_active
    }
}

impl<'a> Survey<'a> {
    /// It lacks endpoints until [`Survey::add_endpoints`].
    pub fn of(state: &'a State, namespace: Option<&'a str>) -> Survey<'a> {
        let cluster = &state.world.cluster;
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
            roll: &state.roll,
            namespace,
            projection: None,
            verdicts: None,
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
            let fence = survey.add_fence(Fence::of(&object));
            let namesake =
                survey.workloads.iter().find(|workload| are_namesakes(workload.object, &object));
            let home = fence.or_else(|| namesake?.fence);
            let (id, endpoints) = (id_of(&object), Vec::new());
            survey.services.push(ServiceFacts { id, object, fence, home, endpoints });
        }
        survey.add_pods();
        survey
    }

    pub fn add_endpoints(&mut self) {
        for (at, service) in self.services.iter_mut().enumerate() {
            let all = service::endpoints_of(self.cluster, &service.object);
            service.endpoints = all.map(|each| (each, EndpointState::of(each))).collect();
            let by_uid =
                service.endpoints.iter().map(|(it, is)| (it["targetRef"]["uid"].str(), *is));
            let by_uid = BTreeMap::from_iter(by_uid);
            for pod in &mut self.pods {
                let state = by_uid.get(pod.object.uid().as_str());
                pod.listed_by |= u64::from(state.is_some()) << at;
                pod.served_by |= u64::from(state == Some(&EndpointState::Ready)) << at;
            }
        }
    }

    pub fn covers(&self, object: &Object) -> bool {
        is_in(self.namespace, object)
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
        let counted = self.pods_of(workload).filter(|pod| pod.is_counted());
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
        for (at, workload) in self.workloads.iter().enumerate() {
            let sets = workload.sets.iter().enumerate();
            owners.extend(sets.map(|(place, set)| (set.uid().as_str(), (at, place))));
        }
        let store = self.cluster.stored();
        for (object, vitals) in store.list(POD).zip(self.roll.call(store)) {
            let facts = match self.pods.last() {
                _ if !self.covers(object) => continue,
                // Pods come by name, so most follow one of the same template.
                Some(last) if last.vitals.family == vitals.family => {
                    PodFacts { object, vitals, ..*last }
                }
                _ => {
                    let owner =
                        vitals.family.owner.as_deref().and_then(|uid| owners.get(uid)).copied();
                    self.place_pod(object, vitals, owner)
                }
            };
            self.pods.push(facts);
        }
        self.pods.sort_by_cached_key(|it| (it.object.namespace() != "default", it.vitals.created));
    }

    /// `owner` is the place of its workload, and of its set in that.
    fn place_pod(
        &self,
        object: &'a Object,
        vitals: Rc<Vitals>,
        owner: Option<(usize, usize)>,
    ) -> PodFacts<'a> {
        let fences = self.fences.iter().enumerate();
        let inside =
            fences.filter(|(_, it)| it.namespace == object.namespace() && it.holds(object));
        let selects = |(workload, set): (usize, usize)| {
            let workload = &self.workloads[workload];
            workload.custom_desire.is_some()
                || Selector::of(workload.sets[set]).is_some_and(|it| it.matches(object.labels()))
        };
        PodFacts {
            object,
            fences: inside.fold(0, |set, (at, _)| set | 1 << at),
            workload: owner.map(|(workload, _)| workload),
            set: owner.map_or(0, |(_, set)| set),
            listed_by: 0,
            served_by: 0,
            is_selected_by_owner: owner.is_some_and(selects),
            vitals,
        }
    }
}

pub fn has(set: FenceSet, fence: usize) -> bool {
    set >> fence & 1 == 1
}

fn is_in(namespace: Option<&str>, object: &Object) -> bool {
    namespace.is_none_or(|namespace| namespace == object.namespace())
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
    sets.sort_by_key(|set| std::cmp::Reverse((revision::number(set), set.created())));
    sets
}

/// Those of the default namespace come first. The sort is stable, so names break ties.
fn oldest_first<'a>(objects: impl Iterator<Item = &'a Object>) -> Vec<&'a Object> {
    let mut objects: Vec<&Object> = objects.collect();
    objects.sort_by_cached_key(|object| (object.namespace() != "default", object.created()));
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
