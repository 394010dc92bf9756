//! What the schema table does not say: which types get views, and which values a string may have.

/// The kinds that get views, together with every type that they contain.
pub const KINDS: &[&str] = &[
    "v1.ConfigMap",
    "v1.ControllerRevision",
    "v1.CronJob",
    "v1.DaemonSet",
    "v1.Deployment",
    "v1.EndpointSlice",
    "v1.Endpoints",
    "v1.Job",
    "v1.Namespace",
    "v1.Node",
    "v1.PersistentVolume",
    "v1.PersistentVolumeClaim",
    "v1.Pod",
    "v1.PodDisruptionBudget",
    "v1.ReplicaSet",
    "v1.ResourceQuota",
    "v1.Secret",
    "v1.Service",
    "v1.StatefulSet",
    "v1.StorageClass",
    "v1.Workload",
    "v1beta1.PodMetricsList",
    "v2.HorizontalPodAutoscaler",
];

/// The types that get views although no kind contains them.
pub const OTHER_ROOTS: &[&str] = &["v1.PartialObjectMetadata"];

/// The volume sources that are simulated. The others get no view, and read as plain JSON.
pub const VOLUME_SOURCES: &[&str] = &[
    "v1.ConfigMapVolumeSource",
    "v1.DownwardAPIVolumeSource",
    "v1.EmptyDirVolumeSource",
    "v1.HostPathVolumeSource",
    "v1.PersistentVolumeClaimVolumeSource",
    "v1.ProjectedVolumeSource",
    "v1.SecretVolumeSource",
];

/// Types whose Go name belongs to a type of another package too.
pub const RENAMED: &[(&str, &str)] = &[("v1.EndpointPort'", "EndpointSlicePort")];

/// Pointer fields that read as plain values and not as an `Option`. Either the API server always
/// fills them in, or nil means the same as zero.
pub const PLAIN_POINTERS: &[(&str, &[&str])] = &[
    ("ConfigMapEnvSource", &["optional"]),
    ("ConfigMapKeySelector", &["optional"]),
    ("ConfigMapProjection", &["optional"]),
    ("ConfigMapVolumeSource", &["optional"]),
    ("ContainerStatus", &["started"]),
    ("CronJobSpec", &["failedJobsHistoryLimit", "successfulJobsHistoryLimit", "suspend"]),
    ("DeploymentSpec", &["progressDeadlineSeconds", "replicas", "revisionHistoryLimit"]),
    ("HorizontalPodAutoscalerSpec", &["minReplicas"]),
    ("JobSpec", &["backoffLimit", "parallelism", "suspend"]),
    ("OwnerReference", &["blockOwnerDeletion", "controller"]),
    ("PodSpec", &["terminationGracePeriodSeconds"]),
    ("ReplicaSetSpec", &["replicas"]),
    ("SecretEnvSource", &["optional"]),
    ("SecretKeySelector", &["optional"]),
    ("SecretProjection", &["optional"]),
    ("SecretVolumeSource", &["optional"]),
    ("StatefulSetSpec", &["replicas"]),
    ("WorkloadSpec", &["revisionHistoryLimit"]),
];

/// The string types that become enums, with their values. Go keeps these as constants, which its
/// reflection tables do not list.
pub const ENUMS: &[(&str, &[&str])] = &[
    ("CompletionMode", &["NonIndexed", "Indexed"]),
    ("ConcurrencyPolicy", &["Allow", "Forbid", "Replace"]),
    ("ConditionStatus", &["True", "False", "Unknown"]),
    ("ContainerRestartPolicy", &["Always", "OnFailure", "Never"]),
    ("DaemonSetUpdateStrategyType", &["RollingUpdate", "OnDelete"]),
    ("DeploymentStrategyType", &["RollingUpdate", "Recreate"]),
    ("HPAScalingPolicyType", &["Pods", "Percent"]),
    ("MetricSourceType", &["ContainerResource", "External", "Object", "Pods", "Resource"]),
    ("NodeInclusionPolicy", &["Honor", "Ignore"]),
    ("NodeSelectorOperator", &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]),
    ("PersistentVolumeClaimPhase", &["Pending", "Bound", "Lost"]),
    ("PersistentVolumeClaimRetentionPolicyType", &["Retain", "Delete"]),
    ("PersistentVolumePhase", &["Pending", "Available", "Bound", "Released", "Failed"]),
    ("PersistentVolumeReclaimPolicy", &["Retain", "Delete", "Recycle"]),
    ("PodFailurePolicyAction", &["FailJob", "FailIndex", "Ignore", "Count"]),
    ("PodFailurePolicyOnExitCodesOperator", &["In", "NotIn"]),
    ("PodManagementPolicyType", &["OrderedReady", "Parallel"]),
    ("PodPhase", &["Pending", "Running", "Succeeded", "Failed", "Unknown"]),
    ("PodReplacementPolicy", &["TerminatingOrFailed", "Failed"]),
    ("PullPolicy", &["Always", "IfNotPresent", "Never"]),
    ("RestartPolicy", &["Always", "OnFailure", "Never"]),
    ("ScalingPolicySelect", &["Max", "Min", "Disabled"]),
    ("ServiceType", &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]),
    ("StatefulSetUpdateStrategyType", &["RollingUpdate", "OnDelete"]),
    ("TaintEffect", &["NoSchedule", "PreferNoSchedule", "NoExecute"]),
    ("TerminationMessagePolicy", &["File", "FallbackToLogsOnError"]),
    ("TolerationOperator", &["Equal", "Exists"]),
    ("UnsatisfiableConstraintAction", &["DoNotSchedule", "ScheduleAnyway"]),
    ("VolumeBindingMode", &["Immediate", "WaitForFirstConsumer"]),
];
