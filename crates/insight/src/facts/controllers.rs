//! Which controllers there are, and what they and their work queues are called.

use setpoint_cluster::{ALL_CONTROLLERS, Cluster, MANAGER, Process};

/// Names a controller or a group of them, as the singular subject of a sentence.
pub fn title_of(cluster: &Cluster, target: &str) -> String {
    match (target, cluster.controller(target)) {
        (_, Some(controller)) => controller.config().title.to_string(),
        (ALL_CONTROLLERS, _) => "Every controller".into(),
        (MANAGER, _) => "Controller manager".into(),
        (name, _) if cluster.copies_of(name).next().is_some() => format!("Every copy of {name}"),
        (family, _) => format!("Every {family}"),
    }
}

/// What Kubernetes calls the controller's work queue: the `name` label of its metrics.
pub fn queue_name(controller: &str) -> &str {
    match controller {
        "replicationcontroller" => "replicationmanager",
        "ttl-after-finished" => "ttl_jobs_to_delete",
        "endpointslice" => "endpoint_slice",
        "endpointslicemirroring" => "endpoint_slice_mirroring",
        "endpoints" => "endpoint",
        "garbagecollector" => "garbage_collector_attempt_to_delete",
        "nodelifecycle" => "node_lifecycle_controller",
        "tainteviction" => "noexec_taint_pod",
        "podgc" => "orphaned_pods_nodes",
        "serviceaccount-token" => "serviceaccount_tokens_service",
        "resourcequota" => "resourcequota_primary",
        "rootca" => "root_ca_cert_publisher",
        "persistentvolume" => "claims",
        "loadbalancer" => "service",
        same => same,
    }
}

/// How many nodes there are besides the control plane, by their kubelets.
pub fn worker_count(cluster: &Cluster) -> usize {
    let processes = cluster.controllers().map(|controller| controller.config().process);
    processes.filter(|process| *process == Process::Kubelet).count().saturating_sub(1)
}
