//! What in a pod spec is only stored, though it could change what a real cluster does.

use super::all_containers;
use crate::Value;

pub fn spec_notices(spec: &Value) -> Vec<String> {
    let has = |name: &str| !spec[name].is_null();
    let any = |test: &dyn Fn(&Value) -> bool| all_containers(spec).any(test);
    let volumes = spec["volumes"].items();
    let has_volume = |source: &str| volumes.iter().any(|volume| !volume[source].is_null());

    crate::kinds::applicable(&[
        (
            any(&has_remote_check),
            "The `host` of a probe or hook is not simulated: the request goes to the pod itself.",
        ),
        (
            has("hostAliases") || has("dnsConfig") || spec["hostNetwork"].is_true(),
            "hostAliases, dnsConfig and hostNetwork are not simulated: the pod has an address of \
             its own, and the cluster's DNS.",
        ),
        (
            has_volume("hostPath") || has_volume("nfs") || has_volume("csi"),
            "Volumes from outside the cluster are not simulated: each starts empty, like an emptyDir.",
        ),
        (
            has_volume("ephemeral"),
            "Ephemeral volumes are not simulated: the pod starts without a claim being made.",
        ),
        (
            has_volume("persistentVolumeClaim"),
            "The contents of persistent volumes are not simulated: each pod finds its own empty.",
        ),
        (
            has("priorityClassName"),
            "Priority is not simulated: the class is not looked up, and no pod preempts another.",
        ),
        (
            has("resources") || has("resourceClaims"),
            "A pod's own resources and resource claims are not simulated: only its containers' \
             requests count.",
        ),
        (
            has("runtimeClassName"),
            "Runtime classes are not simulated: the pod starts even if its class is missing.",
        ),
        (
            any(&|container| !container["restartPolicyRules"].is_null())
                || spec["containers"].items().iter().any(|it| !it["restartPolicy"].is_null()),
            "A container's own restart policy is not simulated: the pod's applies.",
        ),
    ])
}

fn has_remote_check(container: &Value) -> bool {
    let hooks = container["lifecycle"].entries().iter().map(|(_, hook)| hook);
    let probes = ["startupProbe", "livenessProbe", "readinessProbe"].map(|name| &container[name]);
    let mut targets =
        hooks.chain(probes).flat_map(|check| [&check["httpGet"], &check["tcpSocket"]]);
    targets.any(|target| !target["host"].is_null())
}
