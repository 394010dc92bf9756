//! The StatefulSet controller.

use crate::{TestCluster, workload};

const CLAIMS: &str = "volumeClaimTemplates: [{metadata: {name: data}, \
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],";
const NAMES: &str = ".metadata.name";
const IMAGES: &str = ".spec.containers[0].image";

fn running(replicas: u32, more: &str) -> TestCluster {
    TestCluster::new(
        &(workload("StatefulSet", replicas, more, "") + "kubectl rollout status sts/web"),
    )
}

#[test]
fn a_rollout_goes_from_the_highest_and_takes_one_pod_down_at_a_time() {
    let mut cluster = running(3, "podManagementPolicy: Parallel,");
    cluster.run("kubectl set image sts/web web=nginx:1.28");
    for _ in 0..150 {
        cluster.advance(100);
        let pods = cluster.run("kubectl get pods");
        let serving = pods.lines().filter(|pod| pod.contains("1/1") && pod.contains("Running"));
        assert!(serving.count() >= 2, "{pods}");
        assert!(cluster.field("pods", IMAGES).split(' ').is_sorted());
    }
    assert_eq!(cluster.field("pods", IMAGES), ["nginx:1.28"; 3].join(" "));
}

#[test]
fn min_ready_seconds_spaces_the_pods_out() {
    let mut cluster =
        TestCluster::new(&(workload("StatefulSet", 2, "minReadySeconds: 20,", "") + "sleep 19"));
    assert_eq!(cluster.field("pods", NAMES), "web-0");
    cluster.advance(6000);
    assert_eq!(
        cluster.field("sts/web", ".status.readyReplicas} {.status.availableReplicas"),
        "2 1"
    );
}

#[test]
fn names_stand_in_for_expectations_when_the_cache_lags_and_replies_are_lost() {
    let mut cluster = TestCluster::new("sim lag statefulset 3s; sim lose statefulset 30");
    cluster.run(&(workload("StatefulSet", 3, CLAIMS, "") + "sleep 90"));
    assert_eq!(cluster.field("pods", NAMES), "web-0 web-1 web-2");
    assert_eq!(["pvc", "pv", "controllerrevisions"].map(|kind| cluster.count(kind)), [3, 3, 1]);
}

#[test]
fn moving_the_first_ordinal_adds_at_the_top_and_removes_at_the_bottom() {
    let mut cluster = running(2, "");
    cluster.run(r#"kubectl patch sts web -p '{"spec":{"ordinals":{"start":1}}}'; sleep 10"#);
    assert_eq!(cluster.field("pods", NAMES), "web-1 web-2");
}

#[test]
fn a_pod_waits_for_its_deleted_claim_to_go_and_then_gets_a_new_one() {
    let mut cluster = running(1, CLAIMS);
    let before = cluster.field("pv", NAMES);
    cluster.run("kubectl delete pvc data-web-0 --wait=false; kubectl delete pod web-0; sleep 10");
    assert_eq!(cluster.field("sts/web", ".status.readyReplicas"), "1");
    assert_eq!(cluster.count("pv"), 1);
    assert_ne!(cluster.field("pv", NAMES), before);
}

#[test]
fn a_pod_on_a_silent_node_is_not_replaced_until_it_is_forced_out() {
    let mut cluster = running(1, "");
    let node = cluster.field("pod/web-0", ".spec.nodeName");
    cluster.run(&format!("sim node {node} down; sleep 600"));
    assert!(cluster.run("kubectl get pod web-0").contains("Terminating"));
    cluster.run("kubectl delete pod web-0 --force --grace-period=0; sleep 5");
    assert_ne!(cluster.field("pod/web-0", ".spec.nodeName"), node);
}

#[test]
fn a_finished_pod_gives_way_to_a_namesake() {
    let mut cluster = TestCluster::new(
        "kubectl run web-0 --image=busybox --restart=Never --labels=app=web; sleep 5",
    );
    cluster.run(&(workload("StatefulSet", 1, "", "") + "sleep 5"));
    assert_eq!(cluster.field("pods", IMAGES), "nginx:1.27");
}

#[test]
fn whenever_the_manager_dies_it_picks_up_where_the_objects_say() {
    for moment in (50..5000).step_by(450) {
        let mut cluster = TestCluster::new(&workload("StatefulSet", 2, CLAIMS, ""));
        cluster.advance(moment);
        cluster.run(
            "sim manager stop; kubectl set image sts/web web=httpd; sleep 1; sim manager start",
        );
        cluster.run("kubectl rollout status sts/web --timeout=60s; sleep 10");
        assert_eq!(cluster.field("pods", IMAGES), "httpd httpd", "at {moment} ms");
        assert_eq!(cluster.field("pvc,pv", ".status.phase"), ["Bound"; 4].join(" "));
    }
}
