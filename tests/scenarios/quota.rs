//! ResourceQuotas and LimitRanges.

use crate::{TestCluster, pod};

fn limited(hard: &str) -> TestCluster {
    TestCluster::new(&format!("kubectl create quota team {hard}; sleep 1"))
}

#[test]
fn admission_refuses_with_the_manager_stopped_but_only_the_controller_gives_back() {
    let mut cluster = limited("--hard=secrets=1");
    cluster.run("sim manager stop; kubectl create secret generic one; kubectl delete secret one");
    assert!(cluster.expect_error("kubectl create secret generic two").contains("used: secrets=1"));
    cluster.run("sim manager start; sleep 30; kubectl create secret generic two");
}

#[test]
fn a_dry_run_is_refused_alike_and_charges_nothing() {
    let mut cluster = limited("--hard=pods=1");
    cluster.run("kubectl run one --image=nginx --dry-run=server; kubectl run two --image=nginx");
    assert!(
        cluster.expect_error("kubectl run one --image=nginx --dry-run=server").contains("exceeded")
    );
}

#[test]
fn a_finished_pod_is_free() {
    let mut cluster = limited("--hard=pods=1,count/pods=5");
    cluster.run("kubectl run once --image=busybox --restart=Never -- true; sleep 5");
    assert_eq!(cluster.field("quota/team", ".status.used"), r#"{"count/pods":"1","pods":"0"}"#);
}

#[test]
fn a_pod_stuck_on_a_dead_node_is_not_charged_for_ever() {
    let mut cluster = limited("--hard=pods=1");
    cluster.run("kubectl run app --image=nginx; sleep 3");
    let node = cluster.field("pod/app", ".spec.nodeName");
    cluster.run(&format!("sim node {node} off; kubectl delete pod app --wait=false; sleep 20"));
    assert_eq!(cluster.field("quota/team", ".status.used.pods"), "1");
    cluster.advance(400_000);
    assert_eq!(
        (cluster.count("pods"), &*cluster.field("quota/team", ".status.used.pods")),
        (1, "0")
    );
}

#[test]
fn a_scope_leaves_other_pods_alone() {
    let mut cluster = limited("--hard=pods=0 --scopes=BestEffort");
    cluster
        .run(&pod("", "{containers: [{name: a, image: nginx, resources: {requests: {cpu: 1}}}]}"));
    assert!(cluster.expect_error("kubectl run plain --image=nginx").contains("exceeded quota"));
}

#[test]
fn an_update_is_charged_for_what_it_adds() {
    let mut cluster = limited("--hard=services.loadbalancers=0");
    cluster.run("kubectl create service clusterip web --tcp=80");
    let error =
        cluster.expect_error(r#"kubectl patch service web -p '{"spec":{"type":"LoadBalancer"}}'"#);
    assert!(error.contains("requested: services.loadbalancers=1"), "{error}");
}

#[test]
fn bad_quotas_and_limit_ranges_are_refused_by_field() {
    let mut cluster = TestCluster::new("");
    assert!(
        cluster.expect_error("kubectl create quota team --hard=pod=1").contains("spec.hard[pod]")
    );
    let error = cluster.expect_error(
        "kubectl apply -f - <<EOF
{apiVersion: v1, kind: LimitRange, metadata: {name: odd}, spec: {limits: [{type: Pod, min: {cpu: 2}, max: {cpu: 1}}]}}
EOF",
    );
    assert!(error.contains("min value 2 is greater than max value 1"), "{error}");
}
