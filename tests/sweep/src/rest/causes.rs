//! A verdict of "stuck" names a cause, and the cluster bears that cause out.
//!
//! Without this, a controller's bug could hide behind any excuse that the verdict found for it.

use setpoint::diagnosis::{Diagnosis, Verdict};
use setpoint_api::kinds::*;
use setpoint_api::{Object, job, pod, storage};
use setpoint_cluster::{Cluster, Health};

use crate::{Check, ensure};

pub fn check(cluster: &Cluster, diagnoses: &[Diagnosis]) -> Check {
    const RULE: &str = "true-cause";
    for Diagnosis { object, verdict, causes, .. } in diagnoses {
        let needs_cause = matches!(verdict, Verdict::Stuck | Verdict::Fighting);
        ensure!(RULE, needs_cause != causes.is_empty(), "{object} is {verdict:?} with {causes:?}");
        for cause in causes {
            ensure!(
                RULE,
                is_borne_out(cluster, &cause.code),
                "{object}: {}: {}",
                cause.code,
                cause.text
            );
        }
    }
    Ok(())
}

/// No fault is in force by now, so a cause that blames one is false.
fn is_borne_out(cluster: &Cluster, code: &str) -> bool {
    let store = cluster.stored();
    let any = |kind: &str, holds: &dyn Fn(&Object) -> bool| store.list(kind).any(holds);
    let exists = |kind: &str| store.count(kind) > 0;
    let has_image =
        |image: &str| any(POD, &|it| pod::containers(&it["spec"]).any(|it| it["image"] == image));
    let is_ill =
        |pod: &Object| cluster.sandbox(pod).is_some_and(|it| it.health() != Health::Healthy);
    let lacks = |kind: &str, name: &str| !any(kind, &|it| it.name() == name);
    match code {
        "image-pull" => has_image("nginx:does-not-exist"),
        "exits-and-restarts" | "crash-loop" => has_image("busybox"),
        "probe-kills-slow-start" => any(POD, &|it| it.annotation("setpoint.dev/startup").is_some()),
        "readiness-probe" | "app-failing" => any(POD, &is_ill),
        "missing-config" => lacks(CONFIG_MAP, "settings"),
        "pod-failed" => any(POD, &|it| pod::phase(it) == "Failed"),
        "unschedulable" => any(POD, &|it| pod::node(it).is_none()),
        "finalizer" => store
            .kinds()
            .any(|kind| any(kind, &|it| it.is_deleting() && it.has_finalizer("example.com/hold"))),
        "namespace-held" => any(NAMESPACE, &Object::is_deleting),
        "deployment-paused" => any(DEPLOYMENT, &|it| it["spec"]["paused"].is_true()),
        "rollout-stalled" => [DEPLOYMENT, DAEMON_SET, STATEFUL_SET].into_iter().any(exists),
        "quota-exceeded" | "quota-needs-amounts" => exists(RESOURCE_QUOTA),
        "limit-range" | "creation-refused" => exists(LIMIT_RANGE),
        "account-missing" => lacks(SERVICE_ACCOUNT, "robot"),
        "order-blocked" | "broken-pod-kept" | "name-taken" => exists(STATEFUL_SET),
        "claim-missing" => any(POD, &|it| {
            storage::claims_of(it).any(|key| store.get(&key).is_none_or(Object::is_deleting))
        }),
        "claim-unbound" => any(PERSISTENT_VOLUME_CLAIM, &|it| it["status"]["phase"] != "Bound"),
        "volume-failed" => any(PERSISTENT_VOLUME, &|volume| volume["status"]["phase"] == "Failed"),
        "storage-in-use" => [PERSISTENT_VOLUME_CLAIM, PERSISTENT_VOLUME]
            .iter()
            .any(|kind| any(kind, &Object::is_deleting)),
        "job-failed" => any(JOB, &|it| job::holds(it, "Failed").is_some()),
        "job-suspended" => {
            [JOB, CRON_JOB].iter().any(|kind| any(kind, &|it| it["spec"]["suspend"].is_true()))
        }
        "jobs-piling-up" => any(CRON_JOB, &|it| it["spec"]["concurrencyPolicy"] == "Allow"),
        "recreate-wedged" => any(DEPLOYMENT, &|it| it["spec"]["strategy"]["type"] == "Recreate"),
        "controller-gave-up" => exists(RESOURCE_QUOTA),
        // An autoscaler can swing for ever among pods that request different amounts.
        "fight" if exists(AUTOSCALER) => true,
        // Placing a pod takes no account of how long it tolerates a taint.
        "fight" => {
            any(NODE, &|it| it["spec"]["taints"].find("key", "repair")["effect"] == "NoExecute")
        }
        "owner-unknown" => !exists(DEFINITION),
        "job-idle" => any(JOB, &|it| it["spec"]["parallelism"].int() == 0),
        "autoscaler-no-requests"
        | "autoscaler-no-metrics"
        | "autoscaler-no-target"
        | "autoscaler-off" => exists(AUTOSCALER),
        "selects-nothing" => any(SERVICE, &|service| {
            !any(POD, &|it| pod::is_active(it) && crate::invariants::selects(service, it))
        }),
        "port-closed" | "port-misnamed" => any(SERVICE, &|it| {
            it.name() != "kubernetes" && it["spec"]["ports"][0]["targetPort"].int() != 80
        }),
        "service-gone" => cluster.flows().any(|flow| store.get(&flow.service).is_none()),
        _ => false,
    }
}
