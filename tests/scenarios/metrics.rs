//! The work queues' metrics.

use setpoint_run::RunInternals;
use setpoint_viewmodel::control_plane::MetricChart;

use super::TestCluster;

const EIGHT_DEPLOYMENTS: &str =
    "for n in 1 2 3 4 5 6 7 8; do kubectl create deployment web$n --image=nginx; done; sleep 10";

impl TestCluster {
    #[track_caller]
    fn metric(&mut self, series: &str, labels: &str) -> f64 {
        let name = format!("workqueue_{series}{{name=\"replicaset\"{labels}}} ");
        let text = self.run("sim metrics");
        let value = text.lines().find_map(|line| line.strip_prefix(&name)?.parse().ok());
        assert!(value.is_some(), "no {name}in {text}");
        value.unwrap_or_default()
    }
}

#[test]
fn a_slowed_controller_shows_a_queue_while_every_pod_is_still_ready() {
    let mut cluster = TestCluster::new(EIGHT_DEPLOYMENTS);
    let adds = cluster.metric("adds_total", "");
    assert_eq!(cluster.metric("depth", ""), 0.0);
    assert_eq!(cluster.metric("work_duration_seconds_count", ""), adds);

    cluster.run("sim slow rs 20s; kubectl annotate rs --all a=1; sleep 1");
    assert_eq!(cluster.metric("depth", ""), 3.0, "five workers are busy");
    cluster.run("kubectl annotate rs --all b=1; kubectl annotate rs --all c=1; sleep 1");
    assert_eq!((cluster.metric("depth", ""), cluster.metric("adds_total", "")), (8.0, adds + 13.0));
    assert_eq!(cluster.metric("longest_running_processor_seconds", ""), 1.95);
    assert_eq!(MetricChart::of_queue(cluster.0.cluster(), "replicaset")[0].points.last(), Some(&8));
    assert_eq!(cluster.field("deploy", ".status.readyReplicas"), ["1"; 8].join(" "));

    cluster.advance(300_000);
    let within = |cluster: &mut TestCluster, bound: &str| {
        cluster.metric("work_duration_seconds_bucket", &format!(",le=\"{bound}\""))
    };
    assert_eq!((within(&mut cluster, "10"), within(&mut cluster, "+Inf")), (adds, adds + 13.0));
    assert_eq!(MetricChart::of_queue(cluster.0.cluster(), "replicaset")[0].points, [0; 60]);
}

#[test]
fn failures_count_as_retries_and_a_new_leader_counts_from_nothing() {
    let mut cluster =
        TestCluster::new("sim fail rs 100; kubectl create deployment web --image=nginx; sleep 5");
    assert!(cluster.metric("retries_total", "") > 5.0);
    cluster.run("sim heal; sim manager kill");
    assert!(cluster.expect_error("sim metrics").contains("is not running"));
    cluster.advance(30_000);
    assert_eq!(cluster.metric("retries_total", ""), 0.0);
}
