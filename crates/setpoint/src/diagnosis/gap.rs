//! The ways in which an object can fall short, and who would have to act on each.

use setpoint_api::kinds::{PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, POD};
use setpoint_api::{Key, Object, job, pod, storage};
use setpoint_cluster::Failure;
use setpoint_cluster::{BALANCER_FINALIZER, is_awaiting_clean_up};
use setpoint_cluster::{FOREGROUND_FINALIZER, ORPHAN_FINALIZER, TRACKING_FINALIZER};

use super::housekeeping::Chore;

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
    /// A volume could not be deleted or recycled.
    Unreclaimed(&'a Object),
    /// A node is out, or does not report that it is ready.
    NotReady(&'a Object),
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

    /// The object that falls short.
    pub fn key(&self) -> &Key {
        match *self {
            Gap::Missing(key) => key,
            Gap::Lingering(object)
            | Gap::Count { owner: object, .. }
            | Gap::Rollout { deployment: object, .. }
            | Gap::Unreported(object)
            | Gap::Outdated { set: object, .. }
            | Gap::NameTaken { pod: object, .. }
            | Gap::Unbound(object)
            | Gap::Unreclaimed(object)
            | Gap::NotReady(object)
            | Gap::Unready(object)
            | Gap::Unmet(object)
            | Gap::Untended(object, _)
            | Gap::SelectsNothing(object)
            | Gap::Unlisted(object)
            | Gap::Unrouted(object)
            | Gap::Failing { service: object, .. } => object.key(),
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
            Gap::Lingering(object) => {
                let (_, controller) =
                    guard_of(object).filter(|(name, _)| object.has_finalizer(name))?;
                (controller.into(), object)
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
            Gap::NotReady(node) => (format!("kubelet/{}", node.name()), node),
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

/// The finalizer that Kubernetes puts on objects of this kind, and the controller that removes it.
pub fn guard_of(object: &Object) -> Option<(&'static str, &'static str)> {
    match object.kind() {
        PERSISTENT_VOLUME_CLAIM => Some((storage::CLAIM_PROTECTION, "pvcprotection")),
        PERSISTENT_VOLUME => Some((storage::VOLUME_PROTECTION, "pvprotection")),
        POD => Some((TRACKING_FINALIZER, "job")),
        _ => None,
    }
}

/// A pod whose kubelet has yet to say that its containers have stopped.
pub fn is_in_grace(object: &Object) -> bool {
    object["metadata"]["deletionGracePeriodSeconds"].int() > 0
}

fn is_collectors(object: &Object) -> bool {
    object.has_finalizer(FOREGROUND_FINALIZER) || object.has_finalizer(ORPHAN_FINALIZER)
}
