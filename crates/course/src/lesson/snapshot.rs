//! A snapshot of what a lesson's text may state about a cluster, in a form that can be compared.
//!
//! Generated names, times and statuses are left out, since they differ between any two runs.

use std::collections::{BTreeMap, BTreeSet};

use setpoint_api::kinds::{LEASE, NODE, POD};
use setpoint_api::{Key, Object, Text, Value, pod};
use setpoint_cluster::Cluster;
use setpoint_cluster::words::{capitalized, counted, named};
use setpoint_insight::export::without_assignments;
use setpoint_insight::facts::faults::active_faults;
use setpoint_insight::facts::objects::user_objects_of;
use setpoint_insight::facts::relations::owner_chain;

pub(super) struct ClusterSnapshot {
    objects: BTreeMap<Key, DeclaredObject>,
    /// The targets of each type of fault, keyed by the fault's badge.
    faults: BTreeMap<String, Vec<String>>,
    nodes: usize,
}

/// One thing in which two clusters can differ.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SnapshotKey {
    Object(Key),
    Fault(String),
    Nodes,
}

/// An object that a user created and named, as opposed to one that a controller made.
#[derive(Default, PartialEq)]
struct DeclaredObject {
    is_deleting: bool,
    replicas: Option<i64>,
    /// The object's fields, without its metadata and the values that the cluster assigned.
    content: Vec<(Text, Value)>,
    finalizers: Vec<Value>,
    /// The labels of a pod or a node, which selectors read. Other kinds' labels are ignored.
    labels: Value,
    /// How many active pods the object owns, directly or through other objects.
    pods: usize,
    requests_per_second: u32,
}

impl ClusterSnapshot {
    pub fn of(cluster: &Cluster) -> ClusterSnapshot {
        let stored = cluster.stored();
        let kinds = stored.kinds().filter(|kind| **kind != LEASE);
        let all = kinds.flat_map(|kind| user_objects_of(cluster, kind));
        let declared = all.filter(|object| is_declared(object));
        let mut objects = BTreeMap::from_iter(
            declared.map(|object| (object.key().clone(), DeclaredObject::of(object))),
        );
        for pod in stored.list(POD).filter(|pod| pod::is_active(pod)) {
            let root = owner_chain(stored, stored.controller_of(pod)).last();
            if let Some(workload) = root.and_then(|root| objects.get_mut(root.key())) {
                workload.pods += 1;
            }
        }
        for flow in cluster.flows() {
            if let Some(service) = objects.get_mut(&flow.service) {
                service.requests_per_second += flow.per_second;
            }
        }
        let mut faults = BTreeMap::<String, Vec<String>>::new();
        for fault in active_faults(cluster, usize::MAX) {
            faults.entry(fault.badge).or_default().push(fault.victim);
        }
        ClusterSnapshot { objects, faults, nodes: stored.count(NODE) }
    }

    /// Returns where this snapshot differs from `expected`. An extra object is not a difference.
    pub fn differences(&self, expected: &ClusterSnapshot) -> BTreeSet<SnapshotKey> {
        let objects = expected.objects.keys().cloned().map(SnapshotKey::Object);
        let faults =
            expected.faults.keys().chain(self.faults.keys()).cloned().map(SnapshotKey::Fault);
        let all = objects.chain(faults).chain([SnapshotKey::Nodes]);
        all.filter(|item| self.describe_difference(item, expected).is_some()).collect()
    }

    /// Describes how `item` differs from `expected`, if it does. The sentence is in the past tense,
    /// since it is still on screen when the cluster has moved on.
    pub fn describe_difference(
        &self,
        item: &SnapshotKey,
        expected: &ClusterSnapshot,
    ) -> Option<String> {
        match item {
            SnapshotKey::Object(key) => {
                let expected = expected.objects.get(key)?;
                let difference = match self.objects.get(key) {
                    Some(actual) => actual.describe_difference(expected)?,
                    None => "was gone".into(),
                };
                Some(format!("{} {difference}.", capitalized(&named(key))))
            }
            SnapshotKey::Fault(badge) => {
                let actual = self.faults.get(badge).map_or(&[][..], Vec::as_slice);
                let expected = expected.faults.get(badge).map_or(&[][..], Vec::as_slice);
                // Only the number is compared, since the pod or node may differ from run to run.
                let (prefix, more, fewer) = match actual.len().cmp(&expected.len()) {
                    std::cmp::Ordering::Equal => return None,
                    std::cmp::Ordering::Greater => ("A fault was added", actual, expected),
                    std::cmp::Ordering::Less => ("A fault was lifted", expected, actual),
                };
                let target = more.iter().find(|target| !fewer.contains(target)).or(more.first())?;
                Some(format!("{prefix}: {target}, {badge}."))
            }
            SnapshotKey::Nodes => (self.nodes != expected.nodes).then(|| {
                let nodes = counted(self.nodes, "node");
                format!("The cluster had {nodes}, and the step expects {}.", expected.nodes)
            }),
        }
    }
}

fn is_declared(object: &Object) -> bool {
    object.controller().is_none()
        && object["metadata"]["generateName"].is_null()
        && object.annotation("pv.kubernetes.io/provisioned-by").is_none()
}

impl DeclaredObject {
    fn of(object: &Object) -> DeclaredObject {
        let manifest = without_assignments(object);
        let content = manifest.entries().filter(|(field, _)| **field != "metadata");
        let is_selected = [POD, NODE].contains(&object.kind());
        DeclaredObject {
            is_deleting: object.is_deleting(),
            replicas: object["spec"]["replicas"].as_int(),
            content: content.map(|(field, value)| (field.clone(), value.clone())).collect(),
            finalizers: object.finalizers().to_vec(),
            labels: if is_selected { object.labels().clone() } else { Value::default() },
            ..DeclaredObject::default()
        }
    }

    /// Describes the most important difference, as the rest of a sentence about the object.
    fn describe_difference(&self, expected: &DeclaredObject) -> Option<String> {
        let replicas = self.replicas.zip(expected.replicas);
        Some(if self == expected {
            return None;
        } else if self.is_deleting && !expected.is_deleting {
            "was being deleted".into()
        } else if let Some((actual, expected)) = replicas.filter(|(one, other)| one != other) {
            format!("asked for {}, and the step expects {expected}", counted(actual, "pod"))
        } else if self.requests_per_second != expected.requests_per_second {
            let requests = counted(self.requests_per_second, "request");
            let expected = expected.requests_per_second;
            format!("got {requests} a second, and the step expects {expected}")
        } else if self.pods != expected.pods {
            format!("had {}, and the step expects {}", counted(self.pods, "pod"), expected.pods)
        } else {
            "had been changed".into()
        })
    }
}
