//! Node Leases, node failures, taints and drains.

use crate::{TestCluster, sorted, workload};

const READY: &str = r#".status.conditions[?(@.type=="Ready")].status"#;

fn one_pod_a_node() -> TestCluster {
    TestCluster::new(
        &(workload("Deployment", 3, "", "") + "kubectl expose deployment web --port=80; sleep 10"),
    )
}

fn evicting_taints(cluster: &mut TestCluster) -> usize {
    cluster.field("nodes", ".spec.taints[*].effect").matches("NoExecute").count()
}

#[test]
fn a_lease_is_renewed_every_ten_seconds_until_its_node_goes_silent() {
    let mut cluster = TestCluster::new("sleep 25; sim node node-1 down; sleep 20");
    let mut renewed =
        |node: &str| cluster.field(&format!("lease/{node} -n kube-node-lease"), ".spec.renewTime");
    assert_eq!(
        [renewed("node-1"), renewed("node-2")],
        ["2026-01-01T00:00:20.000000Z", "2026-01-01T00:00:40.000000Z"]
    );
}

#[test]
fn a_silent_node_is_not_ready_after_fifty_seconds_and_its_pods_are_replaced_five_minutes_later() {
    let mut cluster = one_pod_a_node();
    cluster.run("sim node node-1 down; sleep 50");
    assert_eq!(cluster.field("node/node-1", READY), "True");
    cluster.advance(6000);
    assert_eq!(cluster.field("node/node-1", READY), "Unknown");
    cluster.advance(295_000);
    assert_eq!(
        (cluster.count("pods"), cluster.field("deploy/web", ".status.readyReplicas")),
        (3, "2".into())
    );
    cluster.advance(15_000);
    assert_eq!(
        (cluster.count("pods"), cluster.field("deploy/web", ".status.readyReplicas")),
        (4, "3".into())
    );
    cluster.advance(3_600_000);
    assert_eq!(cluster.run("kubectl get pods | grep -c Terminating"), "1");
    cluster.run("sim node node-1 up; sleep 5");
    assert_eq!(cluster.count("pods"), 3);
}

#[test]
fn the_out_of_service_taint_clears_pods_that_no_kubelet_will_confirm() {
    let mut cluster = one_pod_a_node();
    cluster.run("sim node node-1 off; sleep 60");
    cluster.run(
        "kubectl taint node node-1 node.kubernetes.io/out-of-service=gone:NoExecute; sleep 25",
    );
    assert_eq!(cluster.count("pods --field-selector spec.nodeName=node-1"), 0);
}

#[test]
fn requests_fail_on_a_node_without_power_and_not_on_one_that_is_only_cut_off() {
    for (outage, fails) in [("down", false), ("off", true)] {
        let mut cluster = one_pod_a_node();
        cluster.run(&format!("sim traffic web 5; sim node node-1 {outage}; sleep 30"));
        assert_eq!(
            !cluster.run("sim traffic | grep 'last 10'").ends_with(" 0 failed"),
            fails,
            "{outage}"
        );
        cluster.advance(45_000);
        assert!(cluster.run("sim traffic | grep 'last 10'").ends_with(" 0 failed"), "{outage}");
    }
}

#[test]
fn containers_start_afresh_when_the_power_comes_back() {
    let mut cluster = one_pod_a_node();
    cluster.run("sim node node-1 off; sleep 70; sim node node-1 up; sleep 10");
    assert_eq!(
        cluster.field(
            "pods --field-selector spec.nodeName=node-1",
            ".status.containerStatuses[0].restartCount"
        ),
        "1"
    );
    assert_eq!(cluster.field("deploy/web", ".status.readyReplicas"), "3");
}

#[test]
fn nodes_are_emptied_ten_seconds_apart_and_not_at_all_when_most_are_silent() {
    let mut cluster = TestCluster::new("sim node node-1 down; sim node node-2 down; sleep 62");
    assert_eq!(evicting_taints(&mut cluster), 1);
    cluster.advance(10_000);
    assert_eq!(evicting_taints(&mut cluster), 2);
    cluster.run("sim node node-3 down; sleep 120");
    assert_eq!(evicting_taints(&mut cluster), 2);
    cluster.run("sim node control-plane down; sleep 120");
    assert_eq!(evicting_taints(&mut cluster), 0);
}

#[test]
fn new_workers_take_pending_pods_and_the_pods_of_removed_ones_are_replaced() {
    let mut cluster =
        TestCluster::new(&("sim nodes 1\n".to_owned() + &workload("Deployment", 0, "", "")));
    cluster.run("kubectl set resources deployment web --requests=cpu=2; sleep 1; kubectl scale deployment web --replicas=4; sleep 10");
    assert_eq!(cluster.field("deploy/web", ".status.readyReplicas"), "2");
    cluster.run("sim nodes 5; sleep 15");
    assert_eq!(cluster.field("deploy/web", ".status.readyReplicas"), "4");
    cluster.run("sim nodes 2; sleep 90");
    assert_eq!(
        sorted(&cluster.field("pods", ".spec.nodeName")),
        ["node-1", "node-1", "node-2", "node-2"]
    );
    assert_eq!(cluster.count("leases -n kube-node-lease"), 3);
    assert!(cluster.expect_error("sim nodes 251").contains("at most 250"));
}

#[test]
fn a_drain_takes_pods_one_at_a_time_as_their_budget_allows() {
    let mut cluster = TestCluster::new(&(workload("Deployment", 6, "", "") + "sleep 10"));
    let budget = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, \
        spec: {maxUnavailable: 10%, selector: {matchLabels: {app: web}}}}";
    cluster.run(&format!("echo '{budget}' | kubectl apply -f -; sleep 1"));
    assert_eq!(
        cluster.field("pdb/web", ".status.desiredHealthy} {.status.disruptionsAllowed"),
        "5 1"
    );
    assert_eq!(cluster.run("kubectl drain node-1 2>&1 | grep -c 'will retry'"), "1");
    assert_eq!(cluster.count("pods --field-selector spec.nodeName=node-1"), 0);
}

#[test]
fn a_request_to_a_node_without_power_is_traced_to_the_power_cut() {
    let mut cluster = one_pod_a_node();
    let chain = cluster
        .run("sim traffic web 10; sim node node-2 off; sleep 10; sim why svc/web --failed-request");
    assert!(chain.contains("lost power") && chain.contains("whose node has no power"), "{chain}");
}

#[test]
fn a_deleted_node_registers_again_when_it_is_asked_for() {
    for command in ["sim node node-2 up", "sim nodes 3"] {
        let mut cluster =
            TestCluster::new(&format!("kubectl delete node node-2; sleep 5; {command}; sleep 90"));
        assert_eq!(cluster.field("node/node-2", READY), "True", "{command}");
    }
}

#[test]
fn a_kubelet_corrects_a_false_report_of_its_node() {
    let unknown = r#"{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}"#;
    let mut cluster =
        TestCluster::new(&format!("kubectl patch node node-1 --subresource=status -p '{unknown}'"));
    cluster.advance(11_000);
    assert_eq!(
        cluster.field("node/node-1", r#".status.conditions[?(@.type=="Ready")].status"#),
        "True"
    );
    assert_eq!(cluster.field("node/node-1", ".spec.taints"), "");
}

#[test]
fn a_kubelet_stops_a_pod_that_another_has_declared_failed() {
    let mut cluster = TestCluster::new("kubectl run app --image=nginx; sleep 5");
    cluster.run(r#"kubectl patch pod app --subresource=status -p '{"status":{"phase":"Failed"}}'"#);
    cluster.advance(5000);
    assert_eq!(cluster.field("pod/app", ".status.phase"), "Failed");
    assert_eq!(
        cluster.field("pod/app", ".status.containerStatuses[0].state.terminated.exitCode"),
        "0"
    );
}
