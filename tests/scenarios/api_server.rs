//! The API server: finalizers, generations, resource versions, deletion, Events and admission.

use crate::{TestCluster, workload};

#[test]
fn a_finalizer_holds_an_object_until_it_is_lifted() {
    let mut cluster = TestCluster::new(
        r#"kubectl create configmap held
        kubectl patch configmap held -p '{"metadata":{"finalizers":["example.com/hold"]}}'
        kubectl delete configmap held --wait=false
        sleep 60"#,
    );
    assert_eq!(cluster.field("cm/held", ".metadata.deletionTimestamp"), "2026-01-01T00:00:00Z");
    assert!(
        cluster.expect_error("kubectl create configmap held").contains("object is being deleted")
    );
    cluster.run(r#"kubectl patch configmap held -p '{"metadata":{"finalizers":null}}'"#);
    assert!(cluster.expect_error("kubectl get configmap held").contains("NotFound"));
}

#[test]
fn only_a_change_of_spec_is_a_new_generation_and_a_person_cannot_write_status() {
    let mut cluster = TestCluster::new(&(workload("ReplicaSet", 2, "", "") + "sleep 5"));
    cluster.run(
        r#"kubectl label rs web team=blue; kubectl patch rs web -p '{"status":{"replicas":9}}'"#,
    );
    assert_eq!(cluster.field("rs/web", ".metadata.generation} {.status.replicas"), "1 2");
    cluster.run("kubectl scale rs web --replicas=3");
    assert_eq!(cluster.field("rs/web", ".metadata.generation} {.status.observedGeneration"), "2 1");
}

#[test]
fn a_write_that_changes_nothing_makes_no_new_version() {
    let mut cluster = TestCluster::new(&(workload("ReplicaSet", 2, "", "") + "sleep 5"));
    let version = cluster.field("rs/web", ".metadata.resourceVersion");
    cluster.run("kubectl scale rs web --replicas=2; sleep 5");
    assert_eq!(cluster.field("rs/web", ".metadata.resourceVersion"), version);
}

#[test]
fn fields_that_nothing_simulates_reach_the_pods() {
    let mut cluster = TestCluster::new(
        &(workload("Deployment", 1, "", "securityContext: {fsGroup: 7},") + "sleep 5"),
    );
    assert_eq!(cluster.field("pods", ".spec.securityContext.fsGroup"), "7");
}

#[test]
fn a_huge_count_is_refused_by_every_route_and_changes_nothing() {
    let mut cluster = TestCluster::new(&workload("ReplicaSet", 2, "", ""));
    for command in [
        "kubectl scale rs web --replicas=2000000000",
        r#"kubectl patch rs web -p '{"spec":{"replicas":10001}}'"#,
        &workload("ReplicaSet", 999_999, "", ""),
    ] {
        assert!(cluster.expect_error(command).contains("its limit is 10000"), "{command}");
    }
    assert_eq!(cluster.field("rs/web", ".spec.replicas"), "2");
}

#[test]
fn a_second_delete_can_only_shorten_the_grace_period() {
    let mut cluster = TestCluster::new(
        "kubectl run slow --image=busybox -- sleep 3600
        sleep 5
        kubectl delete pod slow --wait=false
        kubectl delete pod slow --wait=false --grace-period=90",
    );
    assert_eq!(cluster.field("pod/slow", ".metadata.deletionGracePeriodSeconds"), "30");
    cluster.run("kubectl delete pod slow --wait=false --grace-period=10; sleep 9");
    assert_eq!(cluster.count("pods"), 1);
    cluster.advance(2000);
    assert_eq!(cluster.count("pods"), 0);
}

#[test]
fn a_flood_of_events_is_combined_and_all_expire_after_an_hour() {
    let mut cluster = TestCluster::new(&(workload("ReplicaSet", 40, "", "") + "sleep 20"));
    let events = "events --field-selector involvedObject.kind=ReplicaSet";
    assert_eq!(cluster.field(events, ".count"), "1 1 1 1 1 1 1 1 1 16");
    cluster.advance(3_600_000);
    assert_eq!(cluster.count("events"), 0);
}

#[test]
fn a_pod_can_follow_its_new_namespace_at_once_but_needs_the_account_that_it_names() {
    let mut cluster =
        TestCluster::new("kubectl create namespace shop; kubectl run web --image=nginx -n shop");
    cluster.run(&(workload("ReplicaSet", 1, "", "serviceAccountName: robot,") + "sleep 5"));
    assert_eq!(cluster.field("rs/web", ".status.conditions[0].reason"), "FailedCreate");
    cluster.run("kubectl create serviceaccount robot; sleep 15");
    assert_eq!(cluster.field("rs/web", ".status.readyReplicas} {.status.conditions"), "1");
}
