//! What in a pod spec is only stored, though it could change what a real cluster does.

use super::all_containers;
use crate::Value;

pub fn spec_notices(spec: &Value) -> Vec<String> {
    let has = |name: &str| !spec[name].is_null();
    let any = |test: &dyn Fn(&Value) -> bool| all_containers(spec).any(test);
    let any_has = |name: &str| any(&|container| !container[name].is_null());
    let volumes = spec["volumes"].items();
    let has_volume = |source: &str| volumes.iter().any(|volume| !volume[source].is_null());

    crate::kinds::applicable(&[
        (
            any_has("command") || any_has("args"),
            "A container's command is not run. It lasts as long as its sleeps add up to, or for \
             ever with `while true`, then ends with its `exit N`.",
        ),
        (
            has("initContainers"),
            "Init containers are not simulated: the pod does not wait for them.",
        ),
        (
            any_has("readinessProbe"),
            "A readiness probe is timed but not run: it passes, unless it is the command `false`. \
             To fail it, use `sim ready POD false`.",
        ),
        (
            any_has("livenessProbe") || any_has("startupProbe"),
            "Liveness and startup probes are not simulated: they never delay or restart a container.",
        ),
        (
            any(&has_unsimulated_hook),
            "Lifecycle hooks are not run. Of them, only a preStop sleep is simulated.",
        ),
        (
            any(&reads_configuration) || has_volume("configMap") || has_volume("secret"),
            "References to ConfigMaps and Secrets are not followed: the pod starts even if one is \
             missing.",
        ),
        (
            has_volume("ephemeral"),
            "Ephemeral volumes are not simulated: the pod starts without a claim being made.",
        ),
        (
            has("priorityClassName"),
            "Priority is not simulated: the class is not looked up, and no pod preempts another.",
        ),
        (
            has("activeDeadlineSeconds"),
            "activeDeadlineSeconds is not simulated: the pod outlives its deadline.",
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

fn has_unsimulated_hook(container: &Value) -> bool {
    let (post_start, pre_stop) =
        (&container["lifecycle"]["postStart"], &container["lifecycle"]["preStop"]);
    !post_start.is_null() || !pre_stop.is_null() && pre_stop["sleep"].is_null()
}

fn reads_configuration(container: &Value) -> bool {
    let is_reference =
        |source: &Value| !source["configMapKeyRef"].is_null() || !source["secretKeyRef"].is_null();
    !container["envFrom"].is_null()
        || container["env"].items().iter().any(|variable| is_reference(&variable["valueFrom"]))
}
