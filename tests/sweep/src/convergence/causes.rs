//! Checks that a Stuck or Fighting verdict names a cause, and that the cluster's state supports it.
//!
//! Without this check, a controller's bug could hide behind any cause that the diagnosis gave for
//! it.

use setpoint::diagnosis::{Diagnosis, Verdict};
use setpoint_api::kinds::*;
use setpoint_api::{Object, job, pod, storage};
use setpoint_cluster::{Cluster, Health};

use crate::{CheckResult, ensure};

pub fn check(cluster: &Cluster, diagnoses: &[Diagnosis]) -> CheckResult {
    const RULE: &str = "true-cause";
    for Diagnosis { object, verdict, causes, .. } in diagnoses {
        let needs_cause = matches!(verdict, Verdict::Stuck | Verdict::Fighting);
        ensure!(RULE, needs_cause != causes.is_empty(), "{object} is {verdict:?} with {causes:?}");
        for cause in causes {
            ensure!(
                RULE,
                is_supported(cluster, &cause.code),
                "{object}: {}: {}",
                cause.code,
                cause.text
            );
        }
    }
    Ok(())
}

/// Whether the cluster holds the mistake that this cause blames. All faults have been lifted by
/// now, so a cause that blames a fault is false.
fn is_supported(cluster: &Cluster, code: &str) -> bool {
    let store = cluster.stored();
    let any = |kind: &str, holds: &dyn Fn(&Object) -> bool| store.list(kind).any(holds);
    let exists = |kind: &str| store.count(kind) > 0;
    let has_image = |image: &str| {
        any(POD, &|pod| pod::containers(&pod["spec"]).any(|container| container["image"] == image))
    };
    let is_unhealthy = |pod: &Object| {
        cluster.sandbox(pod).is_some_and(|sandbox| sandbox.health() != Health::Healthy)
    };
    let lacks = |kind: &str, name: &str| !any(kind, &|object| object.name() == name);
    match code {
        "image-pull" => has_image("nginx:does-not-exist"),
        "exits-and-restarts" | "crash-loop" => has_image("busybox"),
        "probe-kills-slow-start" => {
            any(POD, &|pod| pod.annotation("setpoint.dev/startup").is_some())
        }
        "readiness-probe" | "app-failing" => any(POD, &is_unhealthy),
        "missing-config" => lacks(CONFIG_MAP, "settings"),
        "pod-failed" => any(POD, &|pod| pod::phase(pod) == "Failed"),
        "unschedulable" => any(POD, &|pod| pod::node(pod).is_none()),
        "finalizer" => store.kinds().any(|kind| {
            any(kind, &|object| object.is_deleting() && object.has_finalizer("example.com/hold"))
        }),
        "namespace-held" => any(NAMESPACE, &Object::is_deleting),
        "deployment-paused" => {
            any(DEPLOYMENT, &|deployment| deployment["spec"]["paused"].is_true())
        }
        "rollout-stalled" => [DEPLOYMENT, DAEMON_SET, STATEFUL_SET].into_iter().any(exists),
        "quota-exceeded" | "quota-needs-amounts" => exists(RESOURCE_QUOTA),
        "limit-range" | "creation-refused" => exists(LIMIT_RANGE),
        "account-missing" => lacks(SERVICE_ACCOUNT, "robot"),
        "order-blocked" | "broken-pod-kept" | "name-taken" => exists(STATEFUL_SET),
        "claim-missing" => any(POD, &|pod| {
            storage::claims_of(pod).any(|key| store.get(&key).is_none_or(Object::is_deleting))
        }),
        "claim-unbound" => {
            any(PERSISTENT_VOLUME_CLAIM, &|claim| claim["status"]["phase"] != "Bound")
        }
        "volume-failed" => any(PERSISTENT_VOLUME, &|volume| volume["status"]["phase"] == "Failed"),
        "storage-in-use" => [PERSISTENT_VOLUME_CLAIM, PERSISTENT_VOLUME]
            .iter()
            .any(|kind| any(kind, &Object::is_deleting)),
        "job-failed" => any(JOB, &|job| job::true_condition(job, "Failed").is_some()),
        "job-suspended" => [JOB, CRON_JOB]
            .iter()
            .any(|kind| any(kind, &|object| object["spec"]["suspend"].is_true())),
        "jobs-piling-up" => {
            any(CRON_JOB, &|cron_job| cron_job["spec"]["concurrencyPolicy"] == "Allow")
        }
        "recreate-wedged" => {
            any(DEPLOYMENT, &|deployment| deployment["spec"]["strategy"]["type"] == "Recreate")
        }
        "controller-gave-up" => exists(RESOURCE_QUOTA),
        // An HPA can oscillate for ever when pods request different amounts.
        "fight" if exists(HPA) => true,
        // The scheduler ignores `tolerationSeconds`, so a pod can be scheduled and evicted over and
        // over.
        "fight" => {
            any(NODE, &|node| node["spec"]["taints"].find("key", "repair")["effect"] == "NoExecute")
        }
        "owner-unknown" => !exists(CRD),
        "job-idle" => any(JOB, &|job| job["spec"]["parallelism"].int() == 0),
        "autoscaler-no-requests"
        | "autoscaler-no-metrics"
        | "autoscaler-no-target"
        | "autoscaler-off" => exists(HPA),
        "selects-nothing" => any(SERVICE, &|service| {
            !any(POD, &|pod| pod::is_active(pod) && crate::invariants::selects(service, pod))
        }),
        "port-closed" | "port-misnamed" => any(SERVICE, &|service| {
            service.name() != "kubernetes" && service["spec"]["ports"][0]["targetPort"].int() != 80
        }),
        "service-gone" => cluster.flows().any(|flow| store.get(&flow.service).is_none()),
        _ => false,
    }
}
