//! Lists every controller, grouped by the component that it runs in.

use setpoint_cluster::{Cluster, ControlLoopInspector, Fault, Process, WatchScope};
use setpoint_insight::tone::Tone;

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

/// What each controller writes, by its name.
const WRITES: &[(&str, &str)] = &[
    ("deployment", "ReplicaSet, Deployment status"),
    ("replicaset", "Pod, ReplicaSet status"),
    ("replicationcontroller", "Pod, ReplicationController status"),
    ("statefulset", "Pod, PersistentVolumeClaim, ControllerRevision, StatefulSet status"),
    ("daemonset", "Pod, ControllerRevision, DaemonSet status"),
    ("job", "Pod, Job status"),
    ("cronjob", "Job, CronJob status"),
    ("horizontalpodautoscaler", "a workload's replicas, HorizontalPodAutoscaler status"),
    ("ttl-after-finished", "Job deletions"),
    ("endpointslice", "EndpointSlice"),
    ("endpointslicemirroring", "EndpointSlice"),
    ("endpoints", "Endpoints"),
    ("garbagecollector", "deletions of any kind, owner references, finalizers"),
    ("nodelifecycle", "Node status and taints, Pod status"),
    ("tainteviction", "Pod deletions"),
    ("podgc", "Pod deletions"),
    ("disruption", "PodDisruptionBudget status"),
    ("serviceaccount", "ServiceAccount"),
    ("serviceaccount-token", "Secret"),
    ("namespace", "deletions of any kind, Namespace status and finalizer"),
    ("resourcequota", "ResourceQuota status"),
    ("rootca", "ConfigMap"),
    ("persistentvolume", "PersistentVolume, PersistentVolumeClaim"),
    ("pvcprotection", "PersistentVolumeClaim finalizers"),
    ("pvprotection", "PersistentVolume finalizers"),
    ("loadbalancer", "Service status and finalizers"),
    ("provisioner", "PersistentVolume"),
    ("scheduler", "a Pod's node"),
    ("proxy", "only its own routing rules"),
    ("kubelet", "Pod status, Node status, Lease"),
];

/// A Kubernetes component, such as kube-scheduler. The kubelets of all nodes count as one.
#[derive(Clone, Debug, PartialEq)]
pub struct ClusterComponent {
    /// The component's name, such as `kube-controller-manager`.
    pub name: &'static str,
    pub controllers: Vec<ControllerSummary>,
}

/// One controller's row in the list of components.
#[derive(Clone, Debug, Default, PartialEq)]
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

impl ClusterComponent {
    /// The components of the cluster, starting with the controller manager.
    pub fn all(cluster: &Cluster) -> Vec<ClusterComponent> {
        let name_of = |controller: &ControlLoopInspector| match controller.config().process {
            Process::DeposedManager => "kube-controller-manager, deposed",
            process => {
                COMPONENTS.iter().find(|row| row.0 == process).map_or("Your own", |row| row.1)
            }
        };
        let mut components = Vec::from(
            COMPONENTS.map(|(_, name)| ClusterComponent { name, controllers: Vec::new() }),
        );
        for controller in cluster.controllers() {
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
    let writes = WRITES.iter().find(|(name, _)| config.name.split('/').any(|part| part == *name));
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
        writes: writes.map_or("", |(_, writes)| writes),
        state,
        tone,
        depth: controller.metrics().depth,
    }
}
