//! Every loop, by the program that it is part of.

use setpoint_cluster::{Fault, Inside, Process, Watch};

use crate::Run;
use crate::view::Tone;

/// Of a large cluster's kubelets, only the first are listed.
const MOST_LOOPS: usize = 40;

const PROGRAMS: [(Process, &str); 6] = [
    (Process::ControllerManager, "kube-controller-manager"),
    (Process::Scheduler, "kube-scheduler"),
    (Process::CloudControllerManager, "cloud-controller-manager"),
    (Process::Provisioner, "Volume provisioner"),
    (Process::Proxy, "kube-proxy"),
    (Process::Kubelet, "kubelet"),
];

/// A loop's name, the name of its queue upstream if that differs, and what it writes.
const DUTIES: &[(&str, &str, &str)] = &[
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

/// A process, or one for each node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Program {
    /// `kube-controller-manager`
    pub name: &'static str,
    /// The loops in it.
    pub loops: Vec<Loop>,
}

/// One controller, from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Loop {
    /// As commands take it: `replicaset`.
    pub name: String,
    /// `ReplicaSet controller`
    pub title: String,
    /// `ReplicaSet, Pod`
    pub watches: String,
    /// `Pod, ReplicaSet status`
    pub writes: &'static str,
    /// `idle`, `working`, `paused`…
    pub state: &'static str,
    /// How it stands.
    pub tone: Tone,
    /// How many keys wait in its queue.
    pub depth: u32,
}

#[doc(hidden)]
impl Run {
    /// The programs that make up the cluster, the controller manager first.
    pub fn programs(&self) -> Vec<Program> {
        let name_of = |inside: &Inside| match inside.profile().process {
            Process::DeposedManager => "kube-controller-manager, deposed",
            process => PROGRAMS.iter().find(|it| it.0 == process).map_or("Your own", |it| it.1),
        };
        let mut programs = Vec::from(PROGRAMS.map(|(_, name)| Program { name, loops: Vec::new() }));
        for inside in self.cluster().controllers() {
            match programs.iter_mut().find(|program| program.name == name_of(&inside)) {
                Some(program) if program.loops.len() == MOST_LOOPS => {}
                Some(program) => program.loops.push(describe(inside)),
                None => {
                    programs.push(Program { name: name_of(&inside), loops: vec![describe(inside)] })
                }
            }
        }
        programs
    }
}

/// The `name` label of the controller's series.
pub(crate) fn queue_name(controller: &str) -> &str {
    let duty = DUTIES.iter().find(|duty| duty.0 == controller && !duty.1.is_empty());
    duty.map_or(controller, |duty| duty.1)
}

fn describe(inside: Inside) -> Loop {
    let profile = inside.profile();
    let is_slow = inside.faults().iter().any(|active| matches!(active.fault, Fault::Slow { .. }));
    let (state, tone) = match inside.running().next() {
        _ if inside.restarts_at().is_some() => ("restarting", Tone::Wait),
        _ if !inside.is_running() => ("not running", Tone::Bad),
        _ if inside.is_cut_off() => ("cut off", Tone::Bad),
        _ if inside.faults().iter().any(|active| active.fault == Fault::Pause) => {
            ("paused", Tone::Bad)
        }
        Some(_) if is_slow => ("working slowly", Tone::Wait),
        Some(_) => ("working", Tone::Good),
        None => ("idle", Tone::Idle),
    };
    let duty = DUTIES.iter().find(|duty| profile.name.split('/').any(|part| part == duty.0));
    Loop {
        name: profile.name.to_string(),
        title: profile.title.to_string(),
        watches: match &profile.watch {
            Watch::Kinds(kinds) => Vec::from_iter(kinds.iter().map(|it| it.as_str())).join(", "),
            Watch::Everything => "every kind".into(),
            Watch::Node(_) => "its Node, its Pods, and what they refer to".into(),
        },
        writes: duty.map_or("", |duty| duty.2),
        state,
        tone,
        depth: inside.metrics().depth,
    }
}
