//! The scheduler's cache of what the pods on each node request. Actual usage plays no part.

use std::ops::{Add, Sub};

use setpoint_api::quantity::Quantity;
use setpoint_api::{Object, OrdMap, Text, Value, pod};

use super::topology::has_required_anti_affinity;

/// Amounts are clamped to this, which is far more than any node has but cannot overflow a sum.
const MAX_AMOUNT: i64 = 1 << 46;

/// For scoring, a pod that requests no CPU or memory counts as requesting this much.
const DEFAULT_REQUESTS: Resources = Resources { pods: 1, cpu_millis: 100, memory_bytes: 200 << 20 };

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    pub pods: i64,
    pub cpu_millis: i64,
    pub memory_bytes: i64,
}

impl Resources {
    pub fn requested_by(pod: &Object) -> Resources {
        let requests = |container: &Value| Resources::of(&container["resources"]["requests"]);
        // Init containers run one at a time, alongside the sidecars that started before them.
        let mut sidecars = Resources::default();
        let mut peak = Resources::default();
        for container in pod["spec"]["initContainers"].items() {
            peak = peak.max(sidecars + requests(container));
            if container["restartPolicy"] == "Always" {
                sidecars = sidecars + requests(container);
            }
        }
        let running =
            pod["spec"]["containers"].items().iter().map(requests).fold(sidecars, Add::add);
        Resources { pods: 1, ..running.max(peak).max(requests(&pod["spec"])) }
    }

    pub fn allocatable_on(node: &Object) -> Resources {
        Resources::of(&node["status"]["allocatable"])
    }

    /// Returns the names of the resources for which `self` exceeds `free`.
    pub fn insufficient_in<'a>(self, free: Resources) -> impl Iterator<Item = &'a str> {
        let amounts = [
            ("pods", self.pods, free.pods),
            ("cpu", self.cpu_millis, free.cpu_millis),
            ("memory", self.memory_bytes, free.memory_bytes),
        ];
        amounts
            .into_iter()
            .filter(|(_, needed, free)| *needed > 0 && needed > free)
            .map(|(name, ..)| name)
    }

    fn of(list: &Value) -> Resources {
        let amount = |name: &str, unit: fn(Quantity) -> i64| {
            Quantity::of(&list[name]).map_or(0, unit).clamp(0, MAX_AMOUNT)
        };
        Resources {
            pods: amount("pods", Quantity::units),
            cpu_millis: amount("cpu", Quantity::millis),
            memory_bytes: amount("memory", Quantity::units),
        }
    }

    fn max(self, other: Resources) -> Resources {
        self.zip(other, i64::max)
    }

    fn zip(self, other: Resources, combine: fn(i64, i64) -> i64) -> Resources {
        Resources {
            pods: combine(self.pods, other.pods),
            cpu_millis: combine(self.cpu_millis, other.cpu_millis),
            memory_bytes: combine(self.memory_bytes, other.memory_bytes),
        }
    }
}

impl Add for Resources {
    type Output = Resources;

    fn add(self, other: Resources) -> Resources {
        self.zip(other, i64::saturating_add)
    }
}

impl Sub for Resources {
    type Output = Resources;

    fn sub(self, other: Resources) -> Resources {
        self.zip(other, i64::saturating_sub)
    }
}

/// The totals of the pods on one node.
#[derive(Clone, Default)]
pub struct NodeInfo {
    pub allocatable: Resources,
    pub requested: Resources,
    /// The requests with `DEFAULT_REQUESTS` in place of zeros, for scoring.
    non_zero_requested: Resources,
    /// The number of pods for each controller UID and for each host port.
    counts: OrdMap<Text, i64>,
}

impl NodeInfo {
    /// Returns the mean percentage of CPU and memory that is not requested.
    pub fn least_allocated_score(&self) -> i64 {
        let capacity = self.allocatable;
        let percent = (capacity - self.non_zero_requested)
            .zip(capacity, |free, all| free.max(0) * 100 / all.max(1));
        i64::midpoint(percent.cpu_millis, percent.memory_bytes)
    }

    /// Returns how many of the node's pods have this controller UID or this host port.
    pub fn count(&self, key: &str) -> i64 {
        self.counts.get(key).copied().unwrap_or(0)
    }

    /// Adds the pod if `sign` is 1, or removes it if `sign` is -1.
    fn apply(&mut self, pod: &Object, sign: i64) {
        let requested = Resources::requested_by(pod);
        let non_zero = requested
            .zip(DEFAULT_REQUESTS, |amount, nominal| if amount == 0 { nominal } else { amount });
        let combine = if sign > 0 { Resources::add } else { Resources::sub };
        self.requested = combine(self.requested, requested);
        self.non_zero_requested = combine(self.non_zero_requested, non_zero);
        let owner =
            pod.controller().filter(|_| !pod.is_deleting()).map(|owner| owner.0["uid"].text());
        for key in host_ports(pod).chain(owner) {
            match self.count(&key) + sign {
                0 => drop(self.counts.remove(&key)),
                count => self.counts.insert(key, count),
            }
        }
    }
}

pub fn host_ports(pod: &Object) -> impl Iterator<Item = Text> {
    let ports =
        pod["spec"]["containers"].items().iter().flat_map(|container| container["ports"].items());
    ports.filter_map(|port| {
        Some(format!("{}/{}", port["hostPort"].as_int()?, port["protocol"].str()).into())
    })
}

#[derive(Clone, Default)]
pub struct SchedulerCache {
    by_node: OrdMap<Text, NodeInfo>,
    /// The node and the counted version of each bound or assumed pod, keyed by UID.
    pods: OrdMap<Text, (Text, Object)>,
    /// The subset of `pods` with required anti-affinity, which every incoming pod must respect.
    anti_affinity_pods: OrdMap<Text, (Text, Object)>,
}

impl SchedulerCache {
    /// Every node in the informer's cache has an entry.
    pub fn node_info(&self, node: &str) -> Option<&NodeInfo> {
        self.by_node.get(node)
    }

    pub fn update_node(&mut self, node: &Object) {
        let node_info = self.node_info(node.name()).cloned().unwrap_or_default();
        let node_info = NodeInfo { allocatable: Resources::allocatable_on(node), ..node_info };
        self.by_node.insert(node.key().name.clone(), node_info);
    }

    /// Returns each pod with the name of its node.
    pub fn pods(&self) -> impl Iterator<Item = &(Text, Object)> {
        self.pods.values()
    }

    pub fn pods_with_required_anti_affinity(&self) -> impl Iterator<Item = &(Text, Object)> {
        self.anti_affinity_pods.values()
    }

    pub fn contains(&self, pod: &Object) -> bool {
        self.pods.contains_key(pod.uid())
    }

    pub fn add(&mut self, pod: &Object, node: &str) {
        // Most pod updates change only the status, which does not affect the totals.
        let is_counted = self.pods.get(pod.uid()).is_some_and(|(counted_node, counted)| {
            counted_node == node
                && (counted.is_deleting(), counted.controller(), &counted["spec"])
                    == (pod.is_deleting(), pod.controller(), &pod["spec"])
        });
        if !is_counted {
            self.remove(pod);
            self.apply(node, pod, 1);
        }
        if has_required_anti_affinity(pod) {
            self.anti_affinity_pods.insert(pod.uid().clone(), (node.into(), pod.clone()));
        }
        self.pods.insert(pod.uid().clone(), (node.into(), pod.clone()));
    }

    /// Removes the pod, and returns whether it had been counted.
    pub fn remove(&mut self, pod: &Object) -> bool {
        let Some((node, counted)) = self.pods.get(pod.uid()).cloned() else { return false };
        self.apply(&node, &counted, -1);
        self.anti_affinity_pods.remove(pod.uid());
        self.pods.remove(pod.uid())
    }

    /// Removes an assumed pod, unless the informer has since shown it as bound.
    pub fn forget_assumed(&mut self, pod: &Object) {
        if self.pods.get(pod.uid()).is_some_and(|(_, counted)| pod::node(counted).is_none()) {
            self.remove(pod);
        }
    }

    fn apply(&mut self, node: &str, pod: &Object, sign: i64) {
        let mut node_info = self.node_info(node).cloned().unwrap_or_default();
        node_info.apply(pod, sign);
        self.by_node.insert(node.into(), node_info);
    }
}
