//! The ReplicaSet controller.

use crate::{TestCluster, sorted, workload};

#[test]
fn pods_are_created_in_batches_that_double() {
    let mut cluster = TestCluster::new(&workload("ReplicaSet", 20, "", ""));
    let mut counts = vec![0];
    for _ in 0..60 {
        cluster.advance(5);
        counts.push(cluster.count("pods"));
    }
    counts.dedup();
    assert_eq!(counts, [0, 1, 3, 7, 15, 20]);
}

#[test]
fn a_failed_create_is_tried_once_per_reconcile_and_not_once_per_pod() {
    let mut cluster =
        TestCluster::new(&workload("ReplicaSet", 50, "", "serviceAccountName: nobody,"));
    cluster.advance(90);
    assert_eq!(cluster.field("events", ".count"), "1");
}

#[test]
fn a_replacement_has_a_new_name_and_a_new_address() {
    let mut cluster = TestCluster::new(&(workload("ReplicaSet", 1, "", "") + "sleep 5"));
    let identity = |cluster: &mut TestCluster| {
        ["metadata.name", "metadata.uid", "status.podIP"]
            .map(|path| cluster.field("pods", &format!(".{path}")))
    };
    let before = identity(&mut cluster);
    cluster.run("kubectl delete pods --all; sleep 5");
    let after = identity(&mut cluster);
    assert!(
        before.iter().zip(&after).all(|(old, new)| old != new && !new.is_empty()),
        "{before:?} {after:?}"
    );
}

#[test]
fn scaling_a_deployment_down_thins_out_the_most_crowded_node() {
    let mut cluster = TestCluster::new(&(workload("Deployment", 4, "", "") + "sleep 5"));
    cluster.run("kubectl scale deployment web --replicas=3; sleep 5");
    assert_eq!(sorted(&cluster.field("pods", ".spec.nodeName")), ["node-1", "node-2", "node-3"]);
}

#[test]
fn a_pod_becomes_available_after_min_ready_seconds_with_no_event_to_say_so() {
    let mut cluster =
        TestCluster::new(&(workload("ReplicaSet", 1, "minReadySeconds: 20,", "") + "sleep 15"));
    assert_eq!(cluster.field("rs/web", ".status.readyReplicas}/{.status.availableReplicas"), "1/");
    cluster.advance(10_000);
    assert_eq!(cluster.field("rs/web", ".status.availableReplicas"), "1");
}

#[test]
fn names_do_not_depend_on_what_else_happens() {
    let names = |prelude: &str| {
        TestCluster::new(&(prelude.to_owned() + &workload("ReplicaSet", 3, "", "") + "sleep 5"))
            .field("pods -l app=web", ".metadata.name")
    };
    let busy =
        "kubectl create deployment other --image=nginx; kubectl expose deployment other --port=80
        sim traffic other 50; sleep 7\n";
    assert_eq!(names(""), names(busy));
}
