//! Gaps between the desired and the actual state, and the controller that would close each one.

use setpoint_api::kinds::{PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, POD};
use setpoint_api::{Key, Object, job, pod, storage};
use setpoint_cluster::{
    BALANCER_FINALIZER, FOREGROUND_FINALIZER, ORPHAN_FINALIZER, RequestFailure, TRACKING_FINALIZER,
    is_awaiting_clean_up,
};

use super::housekeeping::ControllerDuty;

/// One way in which an object differs from its desired state.
pub enum Gap<'a> {
    /// The object is being deleted, or its owners are gone.
    AwaitingDeletion(&'a Object),
    WrongCount {
        owner: &'a Object,
        counted: i64,
        desired: i64,
    },
    /// Not all replicas belong to the ReplicaSet that has the Deployment's current template.
    Rollout {
        deployment: &'a Object,
        current: Option<&'a Object>,
    },
    /// A rollout depends on this ReplicaSet's status, which is out of date.
    StaleStatus(&'a Object),
    /// This many pods of a StatefulSet or a DaemonSet are due to be replaced.
    Outdated {
        set: &'a Object,
        pods: usize,
    },
    /// A pod that the StatefulSet does not control has the name of one of its pods.
    NameTaken {
        set: &'a Object,
        pod: &'a Object,
    },
    /// A claim has no volume.
    ClaimUnbound(&'a Object),
    /// A volume could not be deleted or recycled.
    ReclaimFailed(&'a Object),
    /// A node is down or unreachable, or does not report that it is ready.
    NodeNotReady(&'a Object),
    PodNotReady(&'a Object),
    /// A Job has not succeeded, a CronJob is off its schedule, or an autoscaler is not at rest.
    Unmet(&'a Object),
    /// A controller has not done one of its routine duties for the object.
    DutyPending(&'a Object, &'static ControllerDuty),
    SelectsNothing(&'a Object),
    /// The Service's EndpointSlices do not match its ready pods.
    StaleEndpoints(&'a Object),
    /// The proxy's routes do not match the Service's EndpointSlices.
    StaleRoutes(&'a Object),
    /// A request that is routed by the EndpointSlices would fail.
    RequestsFail {
        service: &'a Object,
        failure: RequestFailure,
        pod: Option<&'a Object>,
    },
    /// Clients call a Service that does not exist.
    ServiceMissing(&'a Key),
}

impl Gap<'_> {
    pub fn unmet(&self, kind: &str) -> Option<&Object> {
        match self {
            Gap::Unmet(object) if object.kind() == kind => Some(object),
            _ => None,
        }
    }

    /// The object that has the gap.
    pub fn key(&self) -> &Key {
        match *self {
            Gap::ServiceMissing(key) => key,
            Gap::AwaitingDeletion(object)
            | Gap::WrongCount { owner: object, .. }
            | Gap::Rollout { deployment: object, .. }
            | Gap::StaleStatus(object)
            | Gap::Outdated { set: object, .. }
            | Gap::NameTaken { pod: object, .. }
            | Gap::ClaimUnbound(object)
            | Gap::ReclaimFailed(object)
            | Gap::NodeNotReady(object)
            | Gap::PodNotReady(object)
            | Gap::Unmet(object)
            | Gap::DutyPending(object, _)
            | Gap::SelectsNothing(object)
            | Gap::StaleEndpoints(object)
            | Gap::StaleRoutes(object)
            | Gap::RequestsFail { service: object, .. } => object.key(),
        }
    }

    /// The controller that would have to act next, and the key that it would reconcile.
    pub fn awaited_reconcile(&self) -> Option<(String, &Key)> {
        let kubelet = |pod| Some(format!("kubelet/{}", pod::node(pod)?));
        let (controller, object) = match *self {
            Gap::AwaitingDeletion(object) if is_in_grace_period(object) => {
                (kubelet(object)?, object)
            }
            Gap::AwaitingDeletion(object) if !object.is_deleting() || has_gc_finalizer(object) => {
                ("garbagecollector".into(), object)
            }
            Gap::AwaitingDeletion(object) if is_awaiting_clean_up(object) => {
                ("namespace".into(), object)
            }
            Gap::AwaitingDeletion(object) if object.has_finalizer(BALANCER_FINALIZER) => {
                ("loadbalancer".into(), object)
            }
            Gap::AwaitingDeletion(object) => {
                let (_, controller) =
                    built_in_finalizer(object).filter(|(name, _)| object.has_finalizer(name))?;
                (controller.into(), object)
            }
            Gap::DutyPending(object, duty) => (duty.controller.into(), object),
            Gap::WrongCount { owner, .. }
            | Gap::StaleStatus(owner)
            | Gap::Outdated { set: owner, .. }
            | Gap::NameTaken { set: owner, .. }
            | Gap::Rollout { deployment: owner, .. } => (owner.kind().to_ascii_lowercase(), owner),
            Gap::PodNotReady(pod) if !pod::is_finished(pod) => {
                (kubelet(pod).unwrap_or("scheduler".into()), pod)
            }
            Gap::RequestsFail {
                failure: RequestFailure::ContainerStopped | RequestFailure::PodGone,
                pod,
                ..
            } => (kubelet(pod?)?, pod?),
            Gap::ClaimUnbound(claim) if storage::needs_provisioning(claim) => {
                ("provisioner".into(), claim)
            }
            Gap::ClaimUnbound(claim) => ("persistentvolume".into(), claim),
            Gap::NodeNotReady(node) => (format!("kubelet/{}", node.name()), node),
            Gap::StaleEndpoints(service) => ("endpointslice".into(), service),
            Gap::Unmet(object) if job::finished_condition(object).is_none() => {
                (object.kind().to_ascii_lowercase(), object)
            }
            Gap::StaleRoutes(service) => ("proxy".into(), service),
            _ => return None,
        };
        Some((controller, object.key()))
    }
}

/// The finalizer that Kubernetes puts on objects of this kind, and the controller that removes it.
pub fn built_in_finalizer(object: &Object) -> Option<(&'static str, &'static str)> {
    match object.kind() {
        PERSISTENT_VOLUME_CLAIM => Some((storage::CLAIM_PROTECTION, "pvcprotection")),
        PERSISTENT_VOLUME => Some((storage::VOLUME_PROTECTION, "pvprotection")),
        POD => Some((TRACKING_FINALIZER, "job")),
        _ => None,
    }
}

/// Whether this is a deleted pod whose kubelet has not yet reported that its containers stopped.
pub fn is_in_grace_period(object: &Object) -> bool {
    object["metadata"]["deletionGracePeriodSeconds"].int() > 0
}

fn has_gc_finalizer(object: &Object) -> bool {
    object.has_finalizer(FOREGROUND_FINALIZER) || object.has_finalizer(ORPHAN_FINALIZER)
}
