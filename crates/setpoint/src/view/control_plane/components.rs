//! Lists every controller, grouped by the component that it runs in.

use setpoint_cluster::{ControlLoopInspector, Fault, Process, WatchScope};

use crate::Run;
use crate::view::Tone;

/// The limit for one component. It matters for the kubelets of a large cluster.
const MAX_CONTROLLERS: usize = 40;

const COMPONENTS: [(Process, &str); 6] = [
    (Process::ControllerManager, "kube-controller-manager"),
    (Process::Scheduler, "kube-scheduler"),
    (Process::CloudControllerManager, "cloud-controller-manager"),
    (Process::Provisioner, "Volume provisioner"),
    (Process::Proxy, "kube-proxy"),
    (Process::Kubelet, "kubelet"),
];

/// Each row has a controller's name, the name of its work queue upstream if that differs, and what
/// it writes.
const CONTROLLER_INFO: &[(&str, &str, &str)] = &[
    ("deployment", "", "ReplicaSet, Deployment status"),
    ("replicaset", "", "Pod, ReplicaSet status"),
    ("replicationcontroller", "replicationmanager", "Pod, ReplicationController status"),
    ("statefulset", "", "Pod, PersistentVolumeClaim, ControllerRevision, StatefulSet status"),
    ("daemonset", "", "Pod, ControllerRevision, DaemonSet status"),
    ("job", "", "Pod, Job status"),
    ("cronjob", "", "Job, CronJob status"),
    ("horizontalpodautoscaler", "", "a workload's replicas, HorizontalPodAutoscaler status"),
    ("ttl-after-finished", "ttl_jobs_to_delete", "Job deletions"),
    ("endpointslice", "endpoint_slice", "EndpointSlice"),
    ("endpoints", "endpoint", "Endpoints"),
    (
        "garbagecollector",
        "garbage_collector_attempt_to_delete",
        "deletions of any kind, owner references, finalizers",
    ),
    ("nodelifecycle", "node_lifecycle_controller", "Node status and taints, Pod status"),
    ("tainteviction", "noexec_taint_pod", "Pod deletions"),
    ("podgc", "orphaned_pods_nodes", "Pod deletions"),
    ("disruption", "", "PodDisruptionBudget status"),
    ("serviceaccount", "", "ServiceAccount"),
    ("serviceaccount-token", "serviceaccount_tokens_service", "Secret"),
    ("namespace", "", "deletions of any kind, Namespace status and finalizer"),
    ("resourcequota", "resourcequota_primary", "ResourceQuota status"),
    ("rootca", "root_ca_cert_publisher", "ConfigMap"),
    ("persistentvolume", "claims", "PersistentVolume, PersistentVolumeClaim"),
    ("pvcprotection", "", "PersistentVolumeClaim finalizers"),
    ("pvprotection", "", "PersistentVolume finalizers"),
    ("loadbalancer", "service", "Service status and finalizers"),
    ("provisioner", "", "PersistentVolume"),
    ("scheduler", "", "a Pod's node"),
    ("proxy", "", "only its own routing rules"),
    ("kubelet", "", "Pod status, Node status, Lease"),
];

/// A Kubernetes component, such as kube-scheduler. The kubelets of all nodes count as one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClusterComponent {
    /// The component's name, such as `kube-controller-manager`.
    pub name: &'static str,
    pub controllers: Vec<ControllerSummary>,
}

/// One controller's row in the list of components.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ControllerSummary {
    /// The name that commands take, such as `replicaset`.
    pub name: String,
    /// The display name, such as `ReplicaSet controller`.
    pub title: String,
    /// The kinds that the controller watches, such as `ReplicaSet, Pod`.
    pub watches: String,
    /// What the controller writes, such as `Pod, ReplicaSet status`.
    pub writes: &'static str,
    /// A word or two, such as `idle`, `working` or `paused`.
    pub state: &'static str,
    pub tone: Tone,
    /// How many keys are waiting in the work queue.
    pub depth: u32,
}

#[doc(hidden)]
impl Run {
    /// The components of the cluster, starting with the controller manager.
    pub fn components(&self) -> Vec<ClusterComponent> {
        let name_of = |controller: &ControlLoopInspector| match controller.config().process {
            Process::DeposedManager => "kube-controller-manager, deposed",
            process => {
                COMPONENTS.iter().find(|row| row.0 == process).map_or("Your own", |row| row.1)
            }
        };
        let mut components = Vec::from(
            COMPONENTS.map(|(_, name)| ClusterComponent { name, controllers: Vec::new() }),
        );
        for controller in self.cluster().controllers() {
            match components.iter_mut().find(|component| component.name == name_of(&controller)) {
                Some(component) if component.controllers.len() == MAX_CONTROLLERS => {}
                Some(component) => component.controllers.push(describe(controller)),
                None => components.push(ClusterComponent {
                    name: name_of(&controller),
                    controllers: vec![describe(controller)],
                }),
            }
        }
        components
    }
}

/// The `name` label of the controller's series.
pub(crate) fn queue_name(controller: &str) -> &str {
    let info = CONTROLLER_INFO.iter().find(|info| info.0 == controller && !info.1.is_empty());
    info.map_or(controller, |info| info.1)
}

fn describe(controller: ControlLoopInspector) -> ControllerSummary {
    let config = controller.config();
    let is_slow =
        controller.faults().iter().any(|active| matches!(active.fault, Fault::Slow { .. }));
    let (state, tone) = match controller.running().next() {
        _ if controller.restarts_at().is_some() => ("restarting", Tone::Wait),
        _ if !controller.is_running() => ("not running", Tone::Bad),
        _ if controller.is_cut_off() => ("cut off", Tone::Bad),
        _ if controller.faults().iter().any(|active| active.fault == Fault::Pause) => {
            ("paused", Tone::Bad)
        }
        Some(_) if is_slow => ("working slowly", Tone::Wait),
        Some(_) => ("working", Tone::Good),
        None => ("idle", Tone::Idle),
    };
    let info =
        CONTROLLER_INFO.iter().find(|info| config.name.split('/').any(|part| part == info.0));
    ControllerSummary {
        name: config.name.to_string(),
        title: config.title.to_string(),
        watches: match &config.watch {
            WatchScope::Kinds(kinds) => {
                Vec::from_iter(kinds.iter().map(|kind| kind.as_str())).join(", ")
            }
            WatchScope::Everything => "every kind".into(),
            WatchScope::Node(_) => "its Node, its Pods, and what they refer to".into(),
        },
        writes: info.map_or("", |info| info.2),
        state,
        tone,
        depth: controller.metrics().depth,
    }
}
