//! What "as desired" means for each kind, as the list of ways in which an object falls short.

use setpoint_api::kinds::{
    AUTOSCALER, CRON_JOB, DAEMON_SET, DEPLOYMENT, ENDPOINT_SLICE, JOB, NAMESPACE, NODE,
    PERSISTENT_VOLUME_CLAIM, POD, REPLICA_SET, REPLICATION_CONTROLLER, RESOURCE_QUOTA, SECRET,
    SERVICE, STATEFUL_SET,
};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, job, map, pod, revision, storage};
use setpoint_cluster::{BALANCER_FINALIZER, SERVICE_NAME_LABEL, is_awaiting_clean_up};
use setpoint_cluster::{Cluster, Failure, Store};
use setpoint_cluster::{FOREGROUND_FINALIZER, ORPHAN_FINALIZER};

use super::housekeeping::{self, Chore};
use super::{autoscaler, batch, sets};

/// Owner references can be made to form a ring, so following them needs an end.
const MAX_OWNER_DEPTH: usize = 4;

type Goal = for<'a> fn(&'a Cluster, &'a Object, &mut Vec<Gap<'a>>);

/// A new kind of workload adds its row here.
const GOALS: &[(&str, Goal)] = &[
    (DEPLOYMENT, of_deployment),
    (REPLICA_SET, of_set),
    (REPLICATION_CONTROLLER, of_set),
    (STATEFUL_SET, sets::of_stateful_set),
    (DAEMON_SET, sets::of_daemon_set),
    (PERSISTENT_VOLUME_CLAIM, of_claim),
    (POD, of_pod),
    (SERVICE, of_service),
    (NAMESPACE, housekeeping::of_namespace),
    (RESOURCE_QUOTA, housekeeping::of_quota),
    (SECRET, housekeeping::of_secret),
    (JOB, batch::of_job),
    (CRON_JOB, batch::of_cron_job),
    (AUTOSCALER, autoscaler::of_autoscaler),
];

/// One way of falling short.
pub enum Gap<'a> {
    /// It is being deleted, or its owners are gone.
    Lingering(&'a Object),
    Count {
        owner: &'a Object,
        counted: i64,
        desired: i64,
    },
    /// The replicas are not all with the ReplicaSet that has the Deployment's template.
    Rollout {
        deployment: &'a Object,
        current: Option<&'a Object>,
    },
    /// A rollout goes by this set's status, which is out of date.
    Unreported(&'a Object),
    /// This many pods of a StatefulSet or a DaemonSet are due to be replaced.
    Outdated {
        set: &'a Object,
        pods: usize,
    },
    /// A stranger has the name of one of a StatefulSet's pods.
    NameTaken {
        set: &'a Object,
        pod: &'a Object,
    },
    /// A claim has no volume.
    Unbound(&'a Object),
    Unready(&'a Object),
    /// A Job has not succeeded, a CronJob is off its schedule, or an autoscaler is not at rest.
    Unmet(&'a Object),
    Untended(&'a Object, &'static Chore),
    SelectsNothing(&'a Object),
    /// The Service's slices do not list just its ready pods.
    Unlisted(&'a Object),
    /// The proxy does not route to just what the slices list.
    Unrouted(&'a Object),
    /// A request that follows the slices would fail.
    Failing {
        service: &'a Object,
        failure: Failure,
        pod: Option<&'a Object>,
    },
    /// Clients call a Service that does not exist.
    Missing(&'a Key),
}

impl Gap<'_> {
    pub fn unmet(&self, kind: &str) -> Option<&Object> {
        match self {
            Gap::Unmet(object) if object.kind() == kind => Some(object),
            _ => None,
        }
    }

    /// The controller that would have to act next, and the key that it would reconcile.
    pub fn awaits(&self) -> Option<(String, &Key)> {
        let kubelet = |pod| Some(format!("kubelet/{}", pod::node(pod)?));
        let (controller, object) = match *self {
            Gap::Lingering(object) if is_in_grace(object) => (kubelet(object)?, object),
            Gap::Lingering(object) if !object.is_deleting() || is_collectors(object) => {
                ("garbagecollector".into(), object)
            }
            Gap::Lingering(it) if is_awaiting_clean_up(it) => ("namespace".into(), it),
            Gap::Lingering(it) if it.has_finalizer(BALANCER_FINALIZER) => {
                ("loadbalancer".into(), it)
            }
            Gap::Untended(object, chore) => (chore.controller.into(), object),
            Gap::Count { owner, .. }
            | Gap::Unreported(owner)
            | Gap::Outdated { set: owner, .. }
            | Gap::NameTaken { set: owner, .. }
            | Gap::Rollout { deployment: owner, .. } => (owner.kind().to_ascii_lowercase(), owner),
            Gap::Unready(pod) if !pod::is_finished(pod) => {
                (kubelet(pod).unwrap_or("scheduler".into()), pod)
            }
            Gap::Failing { failure: Failure::ContainerStopped | Failure::PodGone, pod, .. } => {
                (kubelet(pod?)?, pod?)
            }
            Gap::Unbound(claim) if storage::is_asking(claim) => ("provisioner".into(), claim),
            Gap::Unbound(claim) => ("persistentvolume".into(), claim),
            Gap::Unlisted(service) => ("endpointslice".into(), service),
            Gap::Unmet(object) if job::ending(object).is_none() => {
                (object.kind().to_ascii_lowercase(), object)
            }
            Gap::Unrouted(service) => ("proxy".into(), service),
            _ => return None,
        };
        Some((controller, object.key()))
    }
}

/// Empty if it is as desired. An object that is gone desires nothing.
pub fn gaps<'a>(cluster: &'a Cluster, key: &'a Key) -> Vec<Gap<'a>> {
    let mut gaps = Vec::new();
    let object = cluster.stored().get(key);
    // What is in a deleted namespace has no goal but to go with it.
    let is_swept = |object: &&Object| object.kind() == NAMESPACE || !object.is_deleting();
    let home =
        object.filter(is_swept).and_then(|it| housekeeping::terminating_home(cluster.stored(), it));
    if let Some(namespace) = home {
        let leaving = housekeeping::contents(cluster.stored(), namespace.name())
            .filter(|it| it.is_deleting());
        return [namespace].into_iter().chain(leaving).map(Gap::Lingering).collect();
    }
    match object {
        None if cluster.flows().any(|flow| flow.service == *key) => gaps.push(Gap::Missing(key)),
        None => {}
        Some(object) if is_doomed(cluster.stored(), object) => {
            of_doomed(cluster.stored(), object, MAX_OWNER_DEPTH, &mut gaps)
        }
        Some(object) => {
            if let Some(goal) = goal_of(object.kind()) {
                goal(cluster, object, &mut gaps);
            }
        }
    }
    gaps
}

pub fn has_goal(kind: &str) -> bool {
    goal_of(kind).is_some()
}

/// What gets a verdict without being asked for: workloads, Services, pods that nothing manages,
/// and namespaces that are being deleted.
pub fn subjects(cluster: &Cluster) -> Vec<&Key> {
    let store = cluster.stored();
    let kinds = cluster.kinds().iter().filter(|kind| kind.in_all);
    let objects = kinds.flat_map(|kind| store.list(&kind.name)).filter(|object| {
        let is_built_in = (object.kind(), object.namespace(), object.name())
            == (SERVICE, "default", "kubernetes");
        !is_built_in && store.controller_of(object).is_none_or(|owner| !has_goal(owner.kind()))
    });
    let custom = cluster.kinds().iter().filter(|kind| kind.custom().is_some());
    let leaving = custom.flat_map(|kind| store.list(&kind.name)).filter(|it| it.is_deleting());
    let objects = objects.chain(leaving);
    let called = cluster.flows().map(|flow| &flow.service).filter(|key| store.get(key).is_none());
    let terminating = store.list(NAMESPACE).filter(|namespace| namespace.is_deleting());
    objects.chain(terminating).map(Object::key).chain(called).collect()
}

/// The object at the top of the line of controllers, which is the one for a person to edit.
pub fn top_owner<'a>(store: &'a Store, object: &'a Object) -> &'a Object {
    let line = std::iter::successors(Some(object), |each| store.controller_of(each));
    line.take(MAX_OWNER_DEPTH).last().unwrap_or(object)
}

/// All the pods that it is, owns or selects, whatever state they are in.
pub fn pods_of<'a>(store: &'a Store, object: &'a Object) -> Vec<&'a Object> {
    match (object.kind(), Selector::of(object)) {
        (POD, _) => vec![object],
        (SERVICE, Some(selector)) => store.select(POD, object.namespace(), &selector).collect(),
        (DEPLOYMENT, _) => {
            owned(store, object, REPLICA_SET).flat_map(|set| owned(store, set, POD)).collect()
        }
        (CRON_JOB, _) => owned(store, object, JOB).flat_map(|job| owned(store, job, POD)).collect(),
        _ => owned(store, object, POD).collect(),
    }
}

/// The workloads whose pods the Service would select.
pub fn suppliers<'a>(cluster: &'a Cluster, service: &Object) -> Vec<&'a Object> {
    let Some(selector) = Selector::of(service) else { return Vec::new() };
    let workloads = subjects(cluster).into_iter().filter_map(|key| cluster.stored().get(key));
    let supplies = |workload: &&Object| {
        let labels = &workload["spec"]["template"]["metadata"]["labels"];
        workload.namespace() == service.namespace() && selector.matches(labels)
    };
    workloads.filter(supplies).collect()
}

pub fn desired(owner: &Object) -> i64 {
    owner["spec"]["replicas"].int()
}

/// A pod whose kubelet has yet to say that its containers have stopped.
pub fn is_in_grace(object: &Object) -> bool {
    object["metadata"]["deletionGracePeriodSeconds"].int() > 0
}

fn is_collectors(object: &Object) -> bool {
    object.has_finalizer(FOREGROUND_FINALIZER) || object.has_finalizer(ORPHAN_FINALIZER)
}

fn goal_of(kind: &str) -> Option<Goal> {
    GOALS.iter().find(|(name, _)| *name == kind).map(|(_, goal)| *goal)
}

fn is_doomed(store: &Store, object: &Object) -> bool {
    let mut owners = object.owners().peekable();
    let is_orphaned = owners.peek().is_some()
        && owners.all(|owner| {
            let mut places = [object.namespace(), ""].into_iter();
            store.kinds().any(|kind| kind == owner.kind())
                && !places.any(|namespace| {
                    let found = store.get(&Key::new(owner.kind(), namespace, owner.name()));
                    found.is_some_and(|found| found.uid() == owner.uid())
                })
        });
    object.is_deleting() || is_orphaned
}

fn of_doomed<'a>(store: &'a Store, object: &'a Object, depth: usize, gaps: &mut Vec<Gap<'a>>) {
    gaps.push(Gap::Lingering(object));
    if depth > 0 && object.has_finalizer(FOREGROUND_FINALIZER) {
        for dependent in store.dependents_of_any_kind(object.uid()) {
            of_doomed(store, dependent, depth - 1, gaps);
        }
    }
}

pub fn owned<'a>(
    store: &'a Store,
    owner: &'a Object,
    kind: &str,
) -> impl Iterator<Item = &'a Object> {
    store.dependents(kind, owner.uid()).filter(|object| object.is_controlled_by(owner))
}

/// The pods that a set counts.
pub fn replicas<'a>(store: &'a Store, set: &'a Object) -> Vec<&'a Object> {
    let selector = Selector::of(set);
    let is_selected = |pod: &Object| selector.as_ref().is_some_and(|it| it.matches(pod.labels()));
    owned(store, set, POD).filter(|pod| pod::is_active(pod) && is_selected(pod)).collect()
}

fn of_claim<'a>(_: &'a Cluster, claim: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    gaps.extend((claim["status"]["phase"] != "Bound").then_some(Gap::Unbound(claim)));
}

pub fn of_pod<'a>(cluster: &'a Cluster, pod: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    if is_kept_by_storage(pod) {
        let before = gaps.len();
        let claims = storage::claims_of(pod).filter_map(|key| cluster.stored().get(&key));
        claims.for_each(|claim| of_claim(cluster, claim, gaps));
        if gaps.len() > before {
            return;
        }
    }
    if (!pod::is_ready(pod) || is_stranded(cluster, pod)) && pod::phase(pod) != "Succeeded" {
        gaps.push(Gap::Unready(pod));
    }
}

/// Its node is out or deleted, so its status is only the last that was heard.
pub fn is_stranded(cluster: &Cluster, pod: &Object) -> bool {
    pod::node(pod).is_some_and(|node| {
        cluster.outages().any(|(out, ..)| out == node)
            || cluster.stored().get(&Key::new(NODE, "", node)).is_none()
    })
}

/// The scheduler has said that a claim is what keeps it waiting.
fn is_kept_by_storage(pod: &Object) -> bool {
    let message = pod.condition("PodScheduled")["message"].str();
    ["unbound immediate", "available persistent volumes", "non-existent persistentvolume"]
        .iter()
        .any(|words| message.contains(words))
}

fn of_set<'a>(cluster: &'a Cluster, set: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let pods = replicas(cluster.stored(), set);
    let (counted, desired) = (pods.len() as i64, desired(set));
    if counted != desired {
        gaps.push(Gap::Count { owner: set, counted, desired });
    }
    pods.into_iter().for_each(|pod| of_pod(cluster, pod, gaps));
}

fn of_deployment<'a>(cluster: &'a Cluster, deployment: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    let store = cluster.stored();
    let mut sets: Vec<&Object> = owned(store, deployment, REPLICA_SET).collect();
    let alike = sets
        .iter()
        .copied()
        .filter(|set| revision::template(set) == revision::template(deployment));
    let current = alike.min_by_key(|set| set.created());
    if let Some(at) = sets.iter().position(|set| Some(set.key()) == current.map(Object::key)) {
        sets.swap(0, at);
    }
    let total: i64 = sets.iter().copied().map(desired).sum();
    let is_rolling = [current.map_or(0, desired), total] != [desired(deployment); 2];
    gaps.extend(is_rolling.then_some(Gap::Rollout { deployment, current }));
    for set in sets {
        if set.is_deleting() {
            of_doomed(store, set, MAX_OWNER_DEPTH, gaps);
            continue;
        }
        of_set(cluster, set, gaps);
        if is_rolling && is_status_stale(store, set) {
            gaps.push(Gap::Unreported(set));
        }
        if is_rolling && deployment["spec"]["strategy"]["type"] == "Recreate" {
            gaps.extend(owned(store, set, POD).filter(|pod| is_in_grace(pod)).map(Gap::Lingering));
        }
    }
}

fn is_status_stale(store: &Store, set: &Object) -> bool {
    let pods = replicas(store, set);
    let ready = pods.iter().filter(|pod| pod::is_ready(pod)).count();
    ["observedGeneration", "replicas", "readyReplicas"].map(|field| set["status"][field].int())
        != [set.generation(), pods.len() as i64, ready as i64]
}

fn of_service<'a>(cluster: &'a Cluster, service: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    of_routes(cluster, service, gaps);
    gaps.extend(housekeeping::of_balancer(service));
}

/// It has a ready pod, and requests reach just its ready pods, and those answer.
fn of_routes<'a>(cluster: &'a Cluster, service: &'a Object, gaps: &mut Vec<Gap<'a>>) {
    if Selector::of(service).is_none() || service["spec"]["type"] == "ExternalName" {
        return;
    }
    let store = cluster.stored();
    let mut pods = pods_of(store, service);
    let lists_all = service["spec"]["publishNotReadyAddresses"].is_true();
    pods.retain(|pod| pod::is_active(pod) || lists_all && !pod::is_finished(pod));
    let is_fit = |pod: &&&Object| pod::ip(pod).is_some() && (lists_all || pod::is_ready(pod));
    let ready: Vec<&str> = pods.iter().filter(is_fit).map(|pod| pod.name()).collect();
    if pods.is_empty() {
        gaps.push(Gap::SelectsNothing(service));
        let workloads = suppliers(cluster, service).into_iter();
        gaps.extend(workloads.flat_map(|workload| self::gaps(cluster, workload.key())));
    } else if ready.is_empty() {
        gaps.extend(pods.into_iter().map(Gap::Unready));
    }

    let (listed, routable) = endpoints(store, service);
    if listed != ready {
        return gaps.push(Gap::Unlisted(service));
    }
    if ready.is_empty() || matches!(service["spec"]["clusterIP"].str(), "" | "None") {
        return;
    }
    let routes = cluster.routes(service.key());
    let routed = routes.iter().filter_map(|route| Some(route.pod.as_ref()?.name.as_str()));
    if sorted(routed.collect()) != routable {
        return gaps.push(Gap::Unrouted(service));
    }
    gaps.extend(routes.iter().filter_map(|route| {
        let pod = route.pod.as_ref().and_then(|pod| store.get(pod));
        Some(Gap::Failing { service, failure: route.failure?, pod })
    }));
}

/// The pods that its slices list as ready, and those of them for which its first port resolves.
fn endpoints<'a>(store: &'a Store, service: &Object) -> (Vec<&'a str>, Vec<&'a str>) {
    let selector = Selector::from_map(&map! { SERVICE_NAME_LABEL => service.name() });
    let port_name = service["spec"]["ports"][0]["name"].str();
    let (mut listed, mut routable) = (Vec::new(), Vec::new());
    for slice in store.select(ENDPOINT_SLICE, service.namespace(), &selector) {
        let endpoints = slice["endpoints"].items().iter();
        let ready = endpoints.filter(|endpoint| endpoint["conditions"]["ready"].is_true());
        let names = ready.filter_map(|endpoint| endpoint["targetRef"]["name"].as_str());
        if slice["ports"].items().iter().any(|port| port["name"].str() == port_name) {
            routable.extend(names.clone());
        }
        listed.extend(names);
    }
    (sorted(listed), sorted(routable))
}

fn sorted(mut names: Vec<&str>) -> Vec<&str> {
    names.sort_unstable();
    names.dedup();
    names
}
