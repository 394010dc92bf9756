//! The Deployment controller.

use crate::{TestCluster, sorted, workload};

const SIZES: &str = ".spec.replicas";

fn running(replicas: u32, more: &str) -> TestCluster {
    TestCluster::new(&(workload("Deployment", replicas, more, "") + "sleep 10"))
}

fn sum(numbers: &str) -> u32 {
    numbers.split_whitespace().flat_map(str::parse::<u32>).sum()
}

#[test]
fn a_rollout_stays_between_its_bounds() {
    let mut cluster = running(10, "");
    cluster.run("kubectl set image deployment/web web=nginx:1.28");
    for _ in 0..200 {
        cluster.advance(50);
        assert!(sum(&cluster.field("rs", SIZES)) <= 13);
        let pods = cluster.run("kubectl get pods");
        assert!(
            pods.lines().filter(|pod| pod.contains("1/1") && pod.contains("Running")).count() >= 8,
            "{pods}"
        );
    }
    assert_eq!(sorted(&cluster.field("rs", SIZES)), ["0", "10"]);
    assert_eq!(
        cluster.field("deploy/web", ".status.updatedReplicas} {.status.availableReplicas"),
        "10 10"
    );
}

#[test]
fn a_bad_image_stalls_and_scaling_then_keeps_the_proportions() {
    let mut cluster = running(10, "strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 2}},");
    cluster.run("kubectl set image deployment/web web=does-not-exist; sleep 20");
    assert_eq!(sorted(&cluster.field("rs", SIZES)), ["5", "8"]);
    cluster.run("kubectl scale deployment web --replicas=15; sleep 20");
    assert_eq!(sorted(&cluster.field("rs", SIZES)), ["11", "7"]);
    cluster.advance(610_000);
    let reason = r#".status.conditions[?(@.type=="Progressing")].reason"#;
    assert_eq!(cluster.field("deploy/web", reason), "ProgressDeadlineExceeded");
}

#[test]
fn recreate_never_has_two_versions_at_once() {
    let mut cluster = running(3, "strategy: {type: Recreate},");
    cluster.run("kubectl set image deployment/web web=nginx:1.28");
    for _ in 0..100 {
        cluster.advance(50);
        let images = cluster.field("pods", ".spec.containers[0].image");
        assert!(!(images.contains("1.27") && images.contains("1.28")), "{images}");
    }
    assert_eq!(cluster.field("pods", ".spec.containers[0].image"), ["nginx:1.28"; 3].join(" "));
}

#[test]
fn an_earlier_template_gets_its_old_set_back_under_a_new_revision() {
    let mut cluster = running(1, "");
    cluster.run("kubectl set image deployment/web web=nginx:1.28; sleep 10");
    cluster.run("kubectl set image deployment/web web=nginx:1.27; sleep 10");
    let revisions =
        cluster.field("rs", r".metadata.annotations.deployment\.kubernetes\.io/revision");
    assert_eq!(sorted(&revisions), ["2", "3"]);
}

#[test]
fn deleting_in_the_foreground_keeps_the_owner_until_its_pods_are_gone() {
    let mut cluster = running(2, "");
    cluster.run("kubectl delete deployment web --cascade=foreground --wait=false; sleep 0.8");
    assert_eq!(["deploy", "rs", "pods"].map(|kind| cluster.count(kind)), [1, 1, 2]);
    cluster.advance(5000);
    assert_eq!(cluster.count("deploy,rs,pods"), 0);
}

#[test]
fn recreate_gets_past_an_ended_pod_that_a_finalizer_keeps_by_the_progress_deadline() {
    let mut cluster = running(1, "strategy: {type: Recreate},");
    cluster.run(
        r#"kubectl patch $(kubectl get pods -o name) -p '{"metadata":{"finalizers":["a.b/c"]}}'"#,
    );
    cluster.run("kubectl set image deployment/web web=nginx:1.28; sleep 60");
    assert_eq!(cluster.count("rs"), 1);
    cluster.advance(600_000);
    assert_eq!(cluster.field("deployment/web", ".status.readyReplicas"), "1");
}
