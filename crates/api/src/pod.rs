//! Helpers for reading a pod, shared by several components.

pub use crate::object::{MIRROR_ANNOTATION, is_mirror};
use crate::quantity::Quantity;
use crate::typed::{
    ConditionStatus, Container, ContainerRestartPolicy, Node, Pod, PodCondition, PodManifest,
    PodPhase, PodSpec, PodStatus, Taint, TaintEffect, Toleration, TolerationOperator,
};
use crate::{Object, Time, Value, build};

impl Container {
    /// Whether this init container is a sidecar, which keeps running beside the main containers.
    pub fn is_sidecar(&self) -> bool {
        self.restart_policy() == ContainerRestartPolicy::Always
    }
}

impl PodSpec {
    /// Iterates over the containers that run once the pod has initialised: the main containers, and
    /// then the sidecars.
    pub fn containers_and_sidecars(&self) -> impl Iterator<Item = &Container> + Clone {
        let sidecars = self.init_containers().iter().filter(|container| container.is_sidecar());
        self.containers().iter().chain(sidecars)
    }
}

/// Returns the phase to print. A client can store any text there, so this is not a `PodPhase`.
pub fn phase(pod: &Object) -> &str {
    pod["status"]["phase"].str()
}

pub fn has_phase(pod: &Object, phase: PodPhase) -> bool {
    Pod::of(pod).status().phase() == phase
}

pub fn ready_condition(pod: &Object) -> &PodCondition {
    Pod::of(pod).status().condition("Ready")
}

/// Whether the pod's phase is `Succeeded` or `Failed`.
pub fn is_finished(pod: &Object) -> bool {
    pod.pod_fields().is_finished
}

/// Whether the pod counts as a replica: it is neither finished nor being deleted. It need not be
/// running.
pub fn is_active(pod: &Object) -> bool {
    !is_finished(pod) && !pod.is_deleting()
}

pub fn is_ready(pod: &Object) -> bool {
    pod.pod_fields().is_ready
}

/// Returns when the pod last became ready, if it is ready now.
pub fn ready_since(pod: &Object) -> Option<Time> {
    pod.pod_fields().ready_since
}

pub fn node(pod: &Object) -> Option<&str> {
    pod.pod_fields().node.as_deref()
}

pub fn ip(pod: &Object) -> Option<&str> {
    Some(Pod::of(pod).status().pod_ip()).filter(|ip| !ip.is_empty())
}

/// Iterates over a pod spec's containers, and then its init containers.
pub fn containers(spec: &Value) -> impl Iterator<Item = &Value> + Clone {
    let spec = PodSpec::of(spec);
    spec.containers().items().iter().chain(spec.init_containers().items())
}

/// Returns a pod's effective request or limit for a resource: the most that its containers have at
/// one time. `list` is `requests` or `limits`. The result is `None` if no container sets the
/// resource.
pub fn effective_resource(spec: &Value, list: &str, resource: &str) -> Option<Quantity> {
    let spec = PodSpec::of(spec);
    let plus = |sum: Option<Quantity>, container: &Container| {
        let amount = Quantity::of(&container.resources()[list][resource]);
        amount.map(|amount| sum.unwrap_or_default() + amount).or(sum)
    };
    // Init containers run one at a time, beside the sidecars that came before them.
    let mut sidecars = None;
    let mut peak = None;
    for container in spec.init_containers() {
        peak = peak.max(plus(sidecars, container));
        if container.is_sidecar() {
            sidecars = plus(sidecars, container);
        }
    }
    peak.max(spec.containers().iter().fold(sidecars, plus))
}

/// The pod's tolerations that match this taint.
pub fn tolerations_of<'a>(
    pod: &'a Value,
    taint: &'a Value,
) -> impl Iterator<Item = &'a Toleration> {
    let taint = Taint::of(taint);
    PodManifest::of(pod).spec().tolerations().iter().filter(|toleration| {
        let key = toleration.key();
        let effect = toleration.effect();
        (key.is_empty() || key == taint.key())
            && (effect == TaintEffect::Unset || effect == taint.effect())
            && (toleration.operator() == TolerationOperator::Exists
                || toleration.value() == taint.value())
    })
}

pub fn tolerates(pod: &Value, taint: &Value) -> bool {
    tolerations_of(pod, taint).next().is_some()
}

pub fn untolerated_taints<'a>(pod: &'a Value, node: &'a Object) -> impl Iterator<Item = &'a Taint> {
    Node::of(node).spec().taints().iter().filter(|taint| !tolerates(pod, taint))
}

/// Returns the status patch that adds a `DisruptionTarget` condition, which says why the cluster is
/// about to delete the pod.
pub fn disruption_target_patch(reason: &str, message: &str, now: Time) -> Value {
    let condition = build!(PodCondition {
        type_: "DisruptionTarget",
        status: ConditionStatus::True,
        reason,
        message,
        last_transition_time: now,
    });
    build!(PodManifest { status: build!(PodStatus { conditions: [condition] }) }).into()
}
