//! The controller manager's leader election, and API server outages.

use setpoint::{OPENING_SCENE, Run};
use setpoint_insight::facts::leadership::Leadership;
use setpoint_run::RunInternals;
use setpoint_viewmodel::view::View;

use super::{TestCluster, workload};

const LEASE: &str = "lease/kube-controller-manager -n kube-system";
const PODS: &str = "pods -n kube-system -l component=kube-controller-manager";

impl TestCluster {
    fn roles(&self) -> [&'static str; 2] {
        Leadership::of(self.0.cluster()).replicas.map(|replica| replica.role)
    }

    fn log_of(&mut self, replica: &str) -> String {
        self.run(&format!("kubectl logs -n kube-system kube-controller-manager-{replica}"))
    }
}

#[test]
fn routine_renewals_are_seen_but_are_no_events() {
    let mut cluster = TestCluster::new("sleep 3601");
    assert_eq!(cluster.field(LEASE, ".spec.renewTime"), "2026-01-01T01:00:00.000000Z");
    assert_eq!(cluster.0.ms_to_next_event(), None);
    let view = View::of(&cluster.0);
    assert!(view.happenings.is_empty() && view.pods.is_empty() && view.not_drawn.is_empty());

    let flags = r#"-w --request-timeout=6s -o jsonpath='{.spec.renewTime}{"\n"}'"#;
    let times = cluster.run(&format!("kubectl get {LEASE} {flags}"));
    assert_eq!(Vec::from_iter(times.lines().map(|time| &time[17..19])), ["00", "02", "04", "06"]);
    cluster.advance(3000);
    assert_eq!(cluster.0.ms_to_next_event(), None);
    assert!(cluster.expect_error(&format!("kubectl get {LEASE} -w")).contains("for ever"));
}

#[test]
fn a_watch_shows_each_write_once_however_many_events_lie_between() {
    let mut cluster = TestCluster::new("kubectl run web --image=nginx");
    let flags = r#"-w --request-timeout=20s -o jsonpath='{.metadata.resourceVersion}{"\n"}'"#;
    let versions = cluster.run(&format!("kubectl get pods {flags}"));
    let versions = Vec::from_iter(versions.lines().map(|line| line.parse::<u64>().unwrap()));
    assert!(versions.len() > 2 && versions.is_sorted_by(|a, b| a < b), "{versions:?}");
}

#[test]
fn the_standby_catches_up_on_what_nobody_told_it() {
    let mut cluster = TestCluster::new(OPENING_SCENE);
    assert!(cluster.log_of("1").contains("successfully acquired lease"));
    assert!(cluster.log_of("2").ends_with("leader lease kube-system/kube-controller-manager..."));
    cluster
        .run("sim manager kill; kubectl scale rs web --replicas=4; kubectl run bare --image=nginx");
    cluster.advance(12_000);
    assert_eq!(cluster.count("pods -l app=web"), 3);
    assert_eq!(cluster.field("pod/bare", ".status.phase"), "Running", "the rest carries on");

    cluster.advance(15_000);
    assert_eq!((cluster.count("pods -l app=web"), cluster.roles()), (4, ["Dead", "Leader"]));
    assert_eq!(cluster.field(LEASE, ".spec.leaseTransitions"), "1");
    assert_eq!(cluster.field(PODS, ".status.containerStatuses[0].ready"), "false true");
    let newest =
        "kubectl get pods -l app=web --sort-by=.metadata.creationTimestamp -o name | tail -1";
    let why = cluster.run(&format!("sim why $({newest})"));
    for link in ["took over Lease", "had seen no renewal", "filled its empty caches", "afresh"] {
        assert!(why.contains(link), "no {link:?} in {why}");
    }
}

#[test]
fn a_leader_that_is_cut_off_exits_before_another_may_lead() {
    let mut cluster = TestCluster::new("sleep 10; sim manager cut; sleep 11");
    assert_eq!(cluster.roles(), ["Leader", "Standby"]);
    cluster.advance(3000);
    assert_eq!(cluster.roles(), ["Standby", "Standby"]);
    assert!(cluster.log_of("1 --previous").ends_with(r#""leaderelection lost""#));
    assert_eq!(cluster.field(PODS, ".status.containerStatuses[0].restartCount"), "1 0");
    cluster.run("sleep 120; sim manager reconnect; sleep 30");
    assert_eq!((cluster.roles(), cluster.0.ms_to_next_event()), (["Standby", "Leader"], None));
    let why = cluster.run(&format!("sim why {LEASE}"));
    assert!(why.contains("gave up leading") && why.contains("2 took it over"), "{why}");
}

#[test]
fn a_deleted_lease_is_made_again_and_may_give_two_leaders_for_a_moment() {
    let mut overlaps = 0;
    for seed in 0..12 {
        let mut cluster = TestCluster(Run::new(seed));
        cluster.run(&format!("{OPENING_SCENE}\nsleep 20; kubectl delete {LEASE}; sleep 3"));
        assert_eq!(cluster.field(LEASE, ".spec.leaseTransitions"), "0");
        overlaps += u32::from(cluster.roles() == ["Deposed", "Leader"]);
        cluster.run("kubectl scale rs web --replicas=5; sleep 60");
        assert!(matches!(cluster.roles(), ["Leader", "Standby"] | ["Standby", "Leader"]));
        assert_eq!(cluster.count("pods"), 5, "seed {seed}");
    }
    assert!((1..12).contains(&overlaps), "{overlaps}");
}

#[test]
fn deleting_a_mirror_pod_or_draining_its_node_stops_nothing() {
    let mut cluster = TestCluster::new("");
    assert!(cluster.notices(&format!("kubectl delete {PODS}")).contains("only mirrors"));
    cluster.run("kubectl drain control-plane");
    assert_eq!((cluster.count(PODS), cluster.roles()), (2, ["Leader", "Standby"]));
}

#[test]
fn without_the_api_server_pods_serve_on_and_nothing_else_happens() {
    let mut cluster = TestCluster::new(&format!("{OPENING_SCENE}\nsim apiserver down; sleep 600"));
    assert!(cluster.expect_error("kubectl get pods").contains("6443 was refused"));
    assert!(cluster.expect_error("sim nodes 5").contains("sim apiserver up"));
    cluster.run("kubectl create deployment a --image=nginx --dry-run=client -o yaml");
    assert!(cluster.run("curl -s web").contains("nginx"));
    assert_eq!(cluster.roles(), ["Standby", "Standby"]);

    cluster.run("sim apiserver up; kubectl scale rs web --replicas=4; sleep 120");
    assert_eq!(cluster.field("rs/web", ".status.readyReplicas"), "4");
    assert!(!cluster.field("events", ".reason").contains("NodeNotReady"));
}

/// The last renewal is up to 2 s old. The standby sees it up to 4.4 s late, waits 15 s, and looks
/// again within 4.4 s.
#[test]
fn whenever_a_rollout_loses_its_leader_takeover_is_in_bounds_and_the_rollout_ends_well() {
    for seed in 0..24 {
        let fault = ["kill", "cut"][seed as usize % 2];
        let mut cluster = TestCluster(Run::new(seed));
        cluster.run(&workload("Deployment", 4, "", ""));
        cluster.run("sleep 10; kubectl set image deploy/web web=nginx:1.28");
        // The delay is cubed, so that many faults fall among the rollout's first requests.
        cluster.advance((u64::from(seed.wrapping_mul(2_654_435_761)) % 200).pow(3) / 1000);
        cluster.run(&format!("sim manager {fault}"));

        let fault_ms = cluster.0.now_ms();
        let mut takeover = None;
        while let Some(ms) = cluster.0.ms_to_next_event() {
            cluster.advance(ms);
            let roles = cluster.roles();
            assert!(
                roles[1] != "Leader" || !["Leader", "Deposed"].contains(&roles[0]),
                "seed {seed}"
            );
            if roles[1] == "Leader" {
                takeover.get_or_insert(cluster.0.now_ms() - fault_ms);
            }
        }
        assert!(matches!(takeover, Some(13_000..=23_800)), "seed {seed}: {takeover:?}");
        let images = cluster.field("pods", ".spec.containers[0].image");
        assert_eq!(images, ["nginx:1.28"; 4].join(" "), "seed {seed}");
        assert_eq!(cluster.field("deploy/web", ".status.availableReplicas"), "4", "seed {seed}");
        assert_eq!(cluster.count("rs"), 2, "seed {seed}");
    }
}

#[test]
fn a_back_off_is_written_as_go_writes_it() {
    let mut cluster = TestCluster::new("sim manager flap");
    let path = ".status.containerStatuses[0].state.waiting.message";
    let mut messages = (0..60).map(|_| {
        cluster.advance(30_000);
        cluster.field("pods -n kube-system", path)
    });
    assert!(messages.any(|message| message.contains("back-off 1m20s restarting")));
}
