//! What the pods on each node have asked for. Only requests count, never real use.

use std::ops::{Add, Sub};

use setpoint_api::quantity::Quantity;
use setpoint_api::{Object, OrdMap, Text, Value, pod};

use super::neighbours::shuns_others;

/// Far more than any node has, and far less than would overflow a sum.
const MAX_AMOUNT: i64 = 1 << 46;

/// For choosing among nodes, a pod that requests nothing still weighs this much.
const NOMINAL: Resources = Resources { pods: 1, cpu_millis: 100, memory_bytes: 200 << 20 };

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    pub pods: i64,
    pub cpu_millis: i64,
    pub memory_bytes: i64,
}

impl Resources {
    pub fn requested_by(pod: &Object) -> Resources {
        let requests = |container: &Value| Resources::of(&container["resources"]["requests"]);
        // Init containers run one at a time, beside the sidecars that came before them.
        let (mut sidecars, mut peak) = (Resources::default(), Resources::default());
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

    /// The resources of which this needs more than `free` has.
    pub fn lacking_in<'a>(self, free: Resources) -> impl Iterator<Item = &'a str> {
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

/// The sums for one node.
#[derive(Clone, Default)]
pub struct Load {
    pub capacity: Resources,
    pub requested: Resources,
    weight: Resources,
    counts: OrdMap<Text, i64>,
}

impl Load {
    /// The mean of CPU and memory left, in percent.
    pub fn room_left(&self) -> i64 {
        let capacity = self.capacity;
        let percent =
            (capacity - self.weight).zip(capacity, |free, all| free.max(0) * 100 / all.max(1));
        i64::midpoint(percent.cpu_millis, percent.memory_bytes)
    }

    /// How many of its pods have this controller's UID, or this host port.
    pub fn count(&self, what: &str) -> i64 {
        self.counts.get(what).copied().unwrap_or(0)
    }

    /// Adds the pod, or with a `sign` of -1 takes it away.
    fn tally(&mut self, pod: &Object, sign: i64) {
        let requested = Resources::requested_by(pod);
        let weight =
            requested.zip(NOMINAL, |amount, nominal| if amount == 0 { nominal } else { amount });
        let combine = if sign > 0 { Resources::add } else { Resources::sub };
        (self.requested, self.weight) =
            (combine(self.requested, requested), combine(self.weight, weight));
        let owner =
            pod.controller().filter(|_| !pod.is_deleting()).map(|owner| owner.0["uid"].text());
        for what in host_ports(pod).chain(owner) {
            match self.count(&what) + sign {
                0 => drop(self.counts.remove(&what)),
                count => self.counts.insert(what, count),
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
pub struct Loads {
    by_node: OrdMap<Text, Load>,
    /// By UID: where each pod was counted, and as what.
    placed: OrdMap<Text, (Text, Object)>,
    /// Those of them with required anti-affinity, which every other pod must respect.
    shunners: OrdMap<Text, (Text, Object)>,
}

impl Loads {
    /// Every node in the cache has one.
    pub fn on(&self, node: &str) -> Option<&Load> {
        self.by_node.get(node)
    }

    pub fn measure(&mut self, node: &Object) {
        let load = self.on(node.name()).cloned().unwrap_or_default();
        let load = Load { capacity: Resources::allocatable_on(node), ..load };
        self.by_node.insert(node.key().name.clone(), load);
    }

    /// Each pod with its node.
    pub fn placed(&self) -> impl Iterator<Item = &(Text, Object)> {
        self.placed.values()
    }

    pub fn placed_shunners(&self) -> impl Iterator<Item = &(Text, Object)> {
        self.shunners.values()
    }

    pub fn holds(&self, pod: &Object) -> bool {
        self.placed.contains_key(pod.uid())
    }

    pub fn add(&mut self, pod: &Object, node: &str) {
        // Most news of a pod is of its status, which weighs nothing.
        let is_counted = self.placed.get(pod.uid()).is_some_and(|(its_node, counted)| {
            its_node == node
                && (counted.is_deleting(), counted.controller(), &counted["spec"])
                    == (pod.is_deleting(), pod.controller(), &pod["spec"])
        });
        if !is_counted {
            self.remove(pod);
            self.tally(node, pod, 1);
        }
        if shuns_others(pod) {
            self.shunners.insert(pod.uid().clone(), (node.into(), pod.clone()));
        }
        self.placed.insert(pod.uid().clone(), (node.into(), pod.clone()));
    }

    /// Whether it had been counted.
    pub fn remove(&mut self, pod: &Object) -> bool {
        let Some((node, counted)) = self.placed.get(pod.uid()).cloned() else { return false };
        self.tally(&node, &counted, -1);
        self.shunners.remove(pod.uid());
        self.placed.remove(pod.uid())
    }

    /// Takes back a placement that the cache never confirmed.
    pub fn retract(&mut self, pod: &Object) {
        if self.placed.get(pod.uid()).is_some_and(|(_, counted)| pod::node(counted).is_none()) {
            self.remove(pod);
        }
    }

    fn tally(&mut self, node: &str, pod: &Object, sign: i64) {
        let mut load = self.on(node).cloned().unwrap_or_default();
        load.tally(pod, sign);
        self.by_node.insert(node.into(), load);
    }
}
