//! The DaemonSet controller.

use crate::{TestCluster, sorted, workload};

const NODES: &str = ".spec.nodeName";

fn daemon_set(more: &str, pod: &str) -> String {
    workload("DaemonSet", 0, more, pod).replace("replicas: 0, ", "") + "sleep 5"
}

#[test]
fn it_follows_the_nodes_as_they_come_and_go() {
    let mut cluster = TestCluster::new(&daemon_set("", ""));
    cluster.run("sim nodes 4; sleep 15");
    assert_eq!(sorted(&cluster.field("pods", NODES)), ["node-1", "node-2", "node-3", "node-4"]);
    cluster.run("sim nodes 2; sleep 90");
    assert_eq!(sorted(&cluster.field("pods", NODES)), ["node-1", "node-2"]);
    assert_eq!(cluster.field("ds/web", ".status.desiredNumberScheduled"), "2");
}

#[test]
fn no_execute_removes_its_pod_and_no_schedule_only_marks_it() {
    let mut cluster = TestCluster::new(&daemon_set("", ""));
    cluster.run(
        "kubectl taint node node-1 a:NoExecute; kubectl taint node node-2 a:NoSchedule; sleep 5",
    );
    assert_eq!(sorted(&cluster.field("pods", NODES)), ["node-2", "node-3"]);
    assert_eq!(cluster.field("ds/web", ".status.numberMisscheduled"), "1");
}

#[test]
fn its_pod_outstays_a_silent_node() {
    let mut cluster = TestCluster::new(&daemon_set("", ""));
    cluster.run("sim node node-1 down; sleep 600");
    assert_eq!(cluster.count("pods"), 3);
    assert_eq!(cluster.field("pods", ".metadata.deletionTimestamp"), "");
}

#[test]
fn a_percentage_of_unavailable_nodes_rounds_up() {
    let mut cluster = TestCluster::new(&daemon_set(
        "updateStrategy: {rollingUpdate: {maxUnavailable: 34%}},",
        "",
    ));
    cluster.run("kubectl set image ds/web web=does-not-exist; sleep 20");
    assert_eq!(cluster.field("ds/web", ".status.numberAvailable"), "1");
}

#[test]
fn a_lagging_cache_does_not_double_its_pods() {
    let mut cluster = TestCluster::new("sim lag daemonset 4s");
    cluster.run(&(daemon_set("", "") + "; kubectl label node node-1 a=b; sleep 30"));
    assert_eq!(cluster.count("events --field-selector reason=SuccessfulCreate"), 3);
}

#[test]
fn pods_that_the_kubelet_keeps_rejecting_are_tried_ever_more_slowly() {
    let too_big = daemon_set("", "nodeName: node-1,")
        .replace("name: web, image", "resources: {requests: {cpu: 99}}, name: web, image");
    let mut cluster = TestCluster::new(&(too_big + "; sleep 100"));
    let attempts = cluster.count("events --field-selector reason=FailedDaemonPod");
    assert!((5..=8).contains(&attempts), "{attempts}");
}
