//! The controllers of kube-controller-manager and cloud-controller-manager, and the volume
//! provisioner.

mod autoscaler;
mod availability;
mod claim;
mod cron_job;
mod daemon_set;
mod deployment;
mod disruption;
mod finalizer;
mod garbage_collector;
mod history;
mod job;
mod legacy_token;
mod load_balancer;
mod namespace;
mod namespace_defaults;
mod nodes;
mod pod_control;
mod replica_set;
mod resource_quota;
mod service;
mod stateful_set;
mod template_hash;
mod ttl_after_finished;
pub mod volume;

use std::rc::Rc;

use crate::runtime::Component;
pub use daemon_set::daemon_nodes;
pub use deployment::rollout_bounds;
pub use job::TRACKING_FINALIZER;
pub use legacy_token::token_account;
pub use load_balancer::BALANCER_FINALIZER;
pub use namespace::is_awaiting_clean_up;
pub use namespace_defaults::NamespaceDefault;
pub use resource_quota::counted_quota;
pub use service::{SERVICE_NAME_LABEL, endpoints_changed};

/// Every controller. Of two that are due at the same time, the earlier in this list goes first.
pub fn built_in<D>() -> Vec<Rc<dyn Component<D>>> {
    vec![
        Rc::new(deployment::DeploymentController),
        Rc::new(replica_set::ReplicaSetController::REPLICA_SETS),
        Rc::new(replica_set::ReplicaSetController::REPLICATION_CONTROLLERS),
        Rc::new(job::JobController::default()),
        Rc::new(cron_job::CronJobController),
        Rc::new(autoscaler::HpaController::default()),
        Rc::new(ttl_after_finished::TtlAfterFinishedController),
        Rc::new(service::EndpointSliceController::default()),
        Rc::new(service::EndpointsController::default()),
        Rc::new(garbage_collector::GarbageCollector::default()),
        Rc::new(nodes::NodeLifecycleController::default()),
        Rc::new(nodes::TaintEvictionController::default()),
        Rc::new(nodes::PodGarbageCollector::default()),
        Rc::new(disruption::DisruptionController),
        Rc::new(NamespaceDefault::SERVICE_ACCOUNT),
        Rc::new(NamespaceDefault::ROOT_CERTIFICATE),
        Rc::new(load_balancer::LoadBalancerController::default()),
        Rc::new(stateful_set::StatefulSetController),
        Rc::new(daemon_set::DaemonSetController::default()),
        Rc::new(volume::PersistentVolumeController),
        Rc::new(volume::ProtectionController::Claims),
        Rc::new(volume::ProtectionController::Volumes),
        Rc::new(volume::Provisioner),
        Rc::new(namespace::NamespaceController),
        Rc::new(resource_quota::ResourceQuotaController),
        Rc::new(legacy_token::TokenController),
        Rc::new(service::EndpointSliceMirroringController::default()),
    ]
}
