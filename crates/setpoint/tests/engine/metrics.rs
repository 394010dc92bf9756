//! The work queues' metrics.

use super::Story;

const EIGHT_DEPLOYMENTS: &str =
    "for n in 1 2 3 4 5 6 7 8; do kubectl create deployment web$n --image=nginx; done; sleep 10";

impl Story {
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
    let mut story = Story::new(EIGHT_DEPLOYMENTS);
    let adds = story.metric("adds_total", "");
    assert_eq!(story.metric("depth", ""), 0.0);
    assert_eq!(story.metric("work_duration_seconds_count", ""), adds);

    story.run("sim slow rs 20s; kubectl annotate rs --all a=1; sleep 1");
    assert_eq!(story.metric("depth", ""), 3.0, "five workers are busy");
    story.run("kubectl annotate rs --all b=1; kubectl annotate rs --all c=1; sleep 1");
    assert_eq!((story.metric("depth", ""), story.metric("adds_total", "")), (8.0, adds + 13.0));
    assert_eq!(story.metric("longest_running_processor_seconds", ""), 1.95);
    assert_eq!(story.0.charts("replicaset")[0].points.last(), Some(&8));
    assert_eq!(story.field("deploy", ".status.readyReplicas"), ["1"; 8].join(" "));

    story.advance(300_000);
    let within = |story: &mut Story, bound: &str| {
        story.metric("work_duration_seconds_bucket", &format!(",le=\"{bound}\""))
    };
    assert_eq!((within(&mut story, "10"), within(&mut story, "+Inf")), (adds, adds + 13.0));
    assert_eq!(story.0.charts("replicaset")[0].points, [0; 60]);
}

#[test]
fn failures_count_as_retries_and_a_new_leader_counts_from_nothing() {
    let mut story =
        Story::new("sim fail rs 100; kubectl create deployment web --image=nginx; sleep 5");
    assert!(story.metric("retries_total", "") > 5.0);
    story.run("sim heal; sim manager kill");
    assert!(story.refusal("sim metrics").contains("is not running"));
    story.advance(30_000);
    assert_eq!(story.metric("retries_total", ""), 0.0);
}
