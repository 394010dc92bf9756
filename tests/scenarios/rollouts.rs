//! Rollouts under traffic, and `kubectl rollout`.

use crate::{TestCluster, workload};

/// How many requests fail while three pods are replaced under steady traffic.
fn failures_in_a_rollout(container: &str) -> String {
    let deployment =
        workload("Deployment", 3, "", "").replace("image:", &format!("{container} image:"));
    let mut cluster =
        TestCluster::new(&(deployment + "kubectl expose deployment web --port=80; sleep 20"));
    cluster.run("sim traffic web 200; kubectl rollout restart deployment/web");
    cluster.run("kubectl rollout status deployment/web; sleep 10");
    let report = cluster.run("sim traffic | grep 'in all'");
    report.rsplit(", ").next().unwrap_or_default().into()
}

#[test]
fn a_rollout_drops_requests_unless_old_pods_linger_after_routing_lets_go() {
    let probe = "readinessProbe: {httpGet: {port: 80}, periodSeconds: 1},";
    assert_ne!(failures_in_a_rollout(probe), "0 failed");
    let lingering = format!("{probe} lifecycle: {{preStop: {{sleep: {{seconds: 5}}}}}},");
    assert_eq!(failures_in_a_rollout(&lingering), "0 failed");
}

#[test]
fn a_bad_release_takes_a_healthy_pod_and_stays_until_someone_undoes_it() {
    for (unavailable, left) in [(1, "2"), (0, "3")] {
        let strategy = format!("strategy: {{rollingUpdate: {{maxUnavailable: {unavailable}}}}},");
        let mut cluster = TestCluster::new(&(workload("Deployment", 3, &strategy, "") + "sleep 5"));
        cluster.run("kubectl set image deployment/web web=does-not-exist");
        assert!(
            cluster.expect_error("kubectl rollout status deploy/web").contains("progress deadline")
        );
        cluster.advance(600_000);
        assert_eq!(cluster.field("deploy/web", ".status.availableReplicas"), left);
        cluster.run("kubectl rollout undo deploy/web; sleep 1; kubectl rollout status deploy/web");
        assert_eq!(cluster.field("deploy/web", ".status.availableReplicas"), "3");
    }
}

#[test]
fn status_follows_several_workloads_in_turn() {
    let mut cluster = TestCluster::new(
        &(workload("Deployment", 1, "", "") + "kubectl create deploy b --image=nginx"),
    );
    assert_eq!(
        cluster.run("kubectl rollout status deployments | grep success"),
        "deployment \"b\" successfully rolled out\ndeployment \"web\" successfully rolled out"
    );
}
