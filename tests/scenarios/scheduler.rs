//! The scheduler: resources, selectors, affinity and topology spread.

use crate::{TestCluster, sorted, workload};

#[test]
fn replicas_are_spread_over_the_workers() {
    let mut cluster = TestCluster::new(&(workload("ReplicaSet", 6, "", "") + "sleep 5"));
    assert_eq!(
        sorted(&cluster.field("pods", ".spec.nodeName")),
        ["node-1", "node-1", "node-2", "node-2", "node-3", "node-3"]
    );
}

#[test]
fn a_pod_that_fits_nowhere_says_why_and_runs_once_there_is_room() {
    let mut cluster = TestCluster::new(&workload("Deployment", 0, "", ""));
    cluster.run("kubectl set resources deployment web --requests=cpu=3; sleep 1");
    cluster.run("kubectl scale deployment web --replicas=4; sleep 30");
    let pending = "pods --field-selector status.phase=Pending";
    assert_eq!(
        cluster.field(pending, ".status.conditions[0].message"),
        "0/4 nodes are available: 1 node(s) had untolerated taint(s), 3 Insufficient cpu. \
         no new claims to deallocate, preemption: 0/4 nodes are available: \
         1 Preemption is not helpful for scheduling, 3 No preemption victims found for incoming pod."
    );

    cluster.run("kubectl delete pods --field-selector spec.nodeName=node-2; sleep 15");
    assert_eq!(cluster.count("pods --field-selector status.phase=Running"), 3);
    assert_eq!(cluster.count(pending), 1);
}

#[test]
fn labelling_a_node_lets_a_waiting_pod_in() {
    let mut cluster = TestCluster::new(
        &(workload("ReplicaSet", 1, "", "nodeSelector: {disk: ssd},") + "sleep 30"),
    );
    assert_eq!(cluster.field("pods", ".status.phase"), "Pending");
    cluster.run("kubectl label node node-3 disk=ssd; sleep 5");
    assert_eq!(cluster.field("pods", ".spec.nodeName"), "node-3");
}

#[test]
fn a_tainted_node_still_counts_as_an_empty_domain_of_a_topology_spread() {
    let spread = |policy: &str| {
        let rule = format!(
            "topologySpreadConstraints: [{{maxSkew: 1, topologyKey: kubernetes.io/hostname, nodeTaintsPolicy: {policy}, \
            whenUnsatisfiable: DoNotSchedule, labelSelector: {{matchLabels: {{app: web}}}}}}],"
        );
        TestCluster::new(&(workload("ReplicaSet", 6, "", &rule) + "sleep 20"))
            .field("rs/web", ".status.readyReplicas")
    };
    assert_eq!([spread("Ignore"), spread("Honor")], ["3", "6"]);
}

#[test]
fn a_pod_that_seeks_another_waits_for_it_and_then_joins_it() {
    let rule = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
        [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {run: cache}}}]}},";
    let mut cluster = TestCluster::new(&(workload("ReplicaSet", 2, "", rule) + "sleep 10"));
    assert!(
        cluster
            .field("pods", ".status.conditions[0].message")
            .contains("3 node(s) didn't match pod affinity rules")
    );
    cluster.run("kubectl run cache --image=redis; sleep 15");
    let node = cluster.field("pod/cache", ".spec.nodeName");
    assert_eq!(cluster.count(&format!("pods --field-selector spec.nodeName={node}")), 3);
}

#[test]
fn a_preferred_node_is_chosen_while_it_can_be() {
    let rule = "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, \
        preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}]}},";
    let mut cluster = TestCluster::new(&(workload("ReplicaSet", 1, "", rule) + "sleep 5"));
    assert_eq!(cluster.field("pods", ".spec.nodeName"), "node-2");
    cluster.run("kubectl drain node-2; sleep 5");
    assert_eq!(cluster.field("rs/web", ".status.readyReplicas"), "1");
}

#[test]
fn a_waiting_pod_that_is_relabelled_is_tried_again_only_after_five_minutes() {
    let rule = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
        [{topologyKey: kubernetes.io/os, labelSelector: {matchLabels: {run: noisy}}}]}},";
    let mut cluster = TestCluster::new(&(workload("ReplicaSet", 1, "", rule) + "sleep 5"));
    cluster.run("kubectl run noisy --image=nginx; sleep 5");
    assert_eq!(cluster.field("pod/noisy", ".status.phase"), "Pending");
    cluster.run("kubectl label pod noisy run=quiet --overwrite; sleep 290");
    assert_eq!(cluster.field("pod/noisy", ".status.phase"), "Pending");
    cluster.run("sleep 45");
    assert_eq!(cluster.field("pod/noisy", ".status.phase"), "Running");
}
