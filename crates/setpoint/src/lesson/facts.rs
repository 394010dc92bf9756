//! What a lesson's text may state about a cluster, in a form in which two clusters can be compared.
//!
//! Generated names, times and statuses are left out, since they differ between any two runs.

use std::collections::{BTreeMap, BTreeSet};

use setpoint_api::kinds::{LEASE, NODE, POD};
use setpoint_api::{Key, Object, Text, Value, pod};
use setpoint_cluster::Cluster;
use setpoint_cluster::words::{capitalised, counted, named};

use crate::export::without_assignments;
use crate::view::faults::in_force;
use crate::view::made_by_learner;

/// Owner references can form a ring, so following them needs an end.
const MOST_OWNERS: usize = 5;

pub(super) struct Facts {
    objects: BTreeMap<Key, Declared>,
    /// The victims of each sort of fault, by its badge.
    faults: BTreeMap<String, Vec<String>>,
    nodes: usize,
}

/// One thing in which two clusters can differ.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    Object(Key),
    Fault(String),
    Nodes,
}

/// An object that somebody has named, and no controller has made.
#[derive(Default, PartialEq)]
struct Declared {
    is_deleting: bool,
    replicas: Option<i64>,
    /// All but its metadata, and what the cluster has assigned to it.
    content: Vec<(Text, Value)>,
    finalizers: Vec<Value>,
    /// Only those of pods and nodes, which are what selectors read.
    labels: Value,
    /// The active pods that belong to it, directly or through others.
    pods: usize,
    requests_per_second: u32,
}

impl Facts {
    pub fn of(cluster: &Cluster) -> Facts {
        let stored = cluster.stored();
        let kinds = stored.kinds().filter(|kind| **kind != LEASE);
        let all = kinds.flat_map(|kind| made_by_learner(cluster, kind));
        let declared = all.filter(|object| is_declared(object));
        let mut objects = BTreeMap::from_iter(
            declared.map(|object| (object.key().clone(), Declared::of(object))),
        );
        for pod in stored.list(POD).filter(|pod| pod::is_active(pod)) {
            let first = stored.controller_of(pod);
            let owners = std::iter::successors(first, |owner| stored.controller_of(owner));
            let root = owners.take(MOST_OWNERS).last();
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
        for fault in in_force(cluster, usize::MAX) {
            faults.entry(fault.badge).or_default().push(fault.victim);
        }
        Facts { objects, faults, nodes: stored.count(NODE) }
    }

    /// Where it differs from what is expected. An object that only this one has is no difference.
    pub fn differences(&self, expected: &Facts) -> BTreeSet<Subject> {
        let objects = expected.objects.keys().cloned().map(Subject::Object);
        let faults = expected.faults.keys().chain(self.faults.keys()).cloned().map(Subject::Fault);
        let all = objects.chain(faults).chain([Subject::Nodes]);
        all.filter(|subject| self.contrast(subject, expected).is_some()).collect()
    }

    /// A sentence on how it differs from what is expected, if it does in this. It is in the past
    /// tense, since it is still on screen when the cluster has moved on.
    pub fn contrast(&self, subject: &Subject, expected: &Facts) -> Option<String> {
        match subject {
            Subject::Object(key) => {
                let expected = expected.objects.get(key)?;
                let difference = match self.objects.get(key) {
                    Some(actual) => actual.contrast(expected)?,
                    None => "was gone".into(),
                };
                Some(format!("{} {difference}.", capitalised(&named(key))))
            }
            Subject::Fault(badge) => {
                let actual = self.faults.get(badge).map_or(&[][..], Vec::as_slice);
                let expected = expected.faults.get(badge).map_or(&[][..], Vec::as_slice);
                // Only the number is compared, as a pod or a node may be another from run to run.
                let (lead, more, fewer) = match actual.len().cmp(&expected.len()) {
                    std::cmp::Ordering::Equal => return None,
                    std::cmp::Ordering::Greater => ("A fault was added", actual, expected),
                    std::cmp::Ordering::Less => ("A fault was lifted", expected, actual),
                };
                let victim = more.iter().find(|victim| !fewer.contains(victim)).or(more.first())?;
                Some(format!("{lead}: {victim}, {badge}."))
            }
            Subject::Nodes => (self.nodes != expected.nodes).then(|| {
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

impl Declared {
    fn of(object: &Object) -> Declared {
        let manifest = without_assignments(object);
        let content = manifest.entries().filter(|(field, _)| **field != "metadata");
        let is_selected = [POD, NODE].contains(&object.kind());
        Declared {
            is_deleting: object.is_deleting(),
            replicas: object["spec"]["replicas"].as_int(),
            content: content.map(|(field, value)| (field.clone(), value.clone())).collect(),
            finalizers: object.finalizers().to_vec(),
            labels: if is_selected { object.labels().clone() } else { Value::default() },
            ..Declared::default()
        }
    }

    /// The most telling difference, as the rest of a sentence about the object.
    fn contrast(&self, expected: &Declared) -> Option<String> {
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
