//! Injected faults, and how controllers behave under them and recover.

use setpoint::{OPENING_SCENE, Run};
use setpoint_insight::inside::ControllerView;
use setpoint_run::RunInternals;
use setpoint_viewmodel::view::View;

use crate::{TestCluster, workload};

/// A settled ReplicaSet `web` that wants no pods, with these faults.
fn idle_set(faults: &str) -> TestCluster {
    TestCluster::new(&format!("{}sleep 3\n{faults}", workload("ReplicaSet", 0, "", "")))
}

impl TestCluster {
    fn scale(&mut self, replicas: u32, seconds: &str) {
        self.run(&format!("kubectl scale rs web --replicas={replicas}\nsleep {seconds}"));
    }

    /// What each reconcile counted since the desired count last changed.
    fn counts(&self) -> Vec<u64> {
        let reconciles = ControllerView::of(self.0.cluster(), "replicaset")
            .and_then(|inside| inside.reconciles(None));
        let row = reconciles.map(|reconciles| reconciles.row).unwrap_or_default();
        row.iter()
            .flat_map(|reconcile| reconcile.numbers.iter().filter_map(|_| reconcile.counted))
            .collect()
    }

    fn count_events(&mut self, reason: &str) -> usize {
        self.count(&format!("events --field-selector reason={reason}"))
    }

    fn count_ready_pods(&mut self) -> usize {
        self.run("kubectl get pods").matches("1/1").count()
    }

    fn failed_requests(&self) -> u64 {
        View::of(&self.0).services[0].traffic.failed
    }
}

#[test]
fn with_expectations_counts_of_0_1_1_2_create_exactly_two_pods() {
    let mut cluster = idle_set("sim lag replicaset 2s --one-by-one");
    cluster.scale(2, "6.05");
    assert_eq!(cluster.counts(), [0, 1, 1, 2]);
    cluster.run("sleep 120");
    assert_eq!((cluster.count_events("SuccessfulCreate"), cluster.count_ready_pods()), (2, 2));
}

#[test]
fn without_expectations_counts_of_0_1_1_2_create_four_pods() {
    let mut cluster = idle_set("sim lag replicaset 2s --one-by-one\nsim expectations rs off");
    cluster.scale(2, "6.05");
    assert_eq!((cluster.counts(), cluster.count("pods")), (vec![0, 1, 1, 2], 4));
    cluster.run("sim heal\nsleep 10");
    assert_eq!((cluster.count("pods"), cluster.count_ready_pods()), (2, 2));
}

#[test]
fn the_counts_follow_from_the_mechanism_whatever_the_seed_lag_or_goal() {
    for (seed, lag, goal, counts) in
        [(2, 1, 2, &[0, 1, 1, 2][..]), (3, 7, 2, &[0, 1, 1, 2]), (4, 2, 3, &[0, 1, 1, 2, 2, 3])]
    {
        let mut cluster = TestCluster(Run::new(seed));
        cluster.run(&workload("ReplicaSet", 0, "", ""));
        cluster.run(&format!("sleep 9\nsim lag rs {lag} --one-by-one"));
        cluster.scale(goal, "60");
        assert!(cluster.counts().starts_with(counts), "seed {seed}: {:?}", cluster.counts());
    }
}

#[test]
fn a_plain_lag_overshoots_only_without_expectations() {
    let created = ["on", "off"].map(|expectations| {
        let mut cluster = idle_set(&format!("sim lag rs 2s\nsim expectations rs {expectations}"));
        cluster.scale(2, "5");
        cluster.count("pods")
    });
    assert!(created[0] == 2 && created[1] > 2, "{created:?}");
}

#[test]
fn lifting_a_lag_delivers_what_it_held_back() {
    let mut cluster = idle_set("sim lag manager 5m");
    cluster.scale(2, "60");
    assert_eq!(cluster.count("pods"), 0);
    cluster.run("sim lag manager off\nsleep 5");
    assert_eq!(cluster.count_ready_pods(), 2);
}

#[test]
fn a_watch_that_falls_too_far_behind_catches_up() {
    let mut cluster = idle_set("sim lag rs 1m --one-by-one");
    cluster.scale(60, "130");
    let counted = cluster.counts().pop().unwrap();
    assert!(counted > 40, "at one a minute it would have heard of 1 pod, not {counted}");
}

#[test]
fn a_paused_controller_merges_its_events_and_acts_once_on_the_last_state() {
    let mut cluster = idle_set("sim pause rs");
    [5, 1, 3].into_iter().for_each(|replicas| cluster.scale(replicas, "1"));
    assert_eq!(cluster.count("pods"), 0);
    assert!(cluster.run("sim inside rs").contains("[waiting, merged ×3] ReplicaSet web"));
    cluster.run("sim resume rs\nsleep 5");
    assert_eq!((cluster.count_events("SuccessfulCreate"), cluster.count_ready_pods()), (3, 3));
}

#[test]
fn a_restart_between_two_requests_leaves_work_that_the_next_life_finishes() {
    let mut cluster = idle_set("sim restart rs --after 1");
    cluster.scale(3, "1");
    assert_eq!(cluster.count("pods"), 1);
    let inside = cluster.run("sim inside rs");
    assert!(inside.contains("It has died") && inside.contains("0 (dies)"), "{inside}");
    assert_eq!(cluster.run("sim faults"), "no fault is in force");
    cluster.run("sleep 6");
    assert_eq!((cluster.count("pods"), cluster.count_ready_pods()), (3, 3));
}

#[test]
fn a_disarmed_restart_never_strikes() {
    let mut cluster = idle_set("sim restart rs --after 1\nsim restart rs --after=off");
    cluster.scale(3, "1");
    assert_eq!(cluster.count("pods"), 3);
}

#[test]
fn restarting_everything_disturbs_no_pod_and_no_request() {
    let mut cluster = TestCluster::new(OPENING_SCENE);
    let before = cluster.run("kubectl get pods,rs,endpointslices -o yaml");
    cluster.run("sim restart all\nsleep 20");
    assert_eq!(cluster.run("kubectl get pods,rs,endpointslices -o yaml"), before);
    assert_eq!(cluster.failed_requests(), 0);
}

#[test]
fn failing_requests_are_retried_with_back_off_until_they_get_through() {
    let mut cluster = idle_set("sim fail rs 100%");
    cluster.scale(2, "3");
    assert_eq!(cluster.count("pods"), 0);
    assert!(cluster.run("sim inside rs").contains("[backing off] ReplicaSet web"));
    cluster.run("sim fail rs off\nsleep 10");
    assert_eq!((cluster.count("pods"), cluster.count_ready_pods()), (2, 2));
}

#[test]
fn lost_replies_make_a_surplus_that_is_then_deleted() {
    let mut cluster = idle_set("sim lose rs 50");
    cluster.scale(8, "20");
    cluster.run("sim lose rs off\nsleep 20");
    assert!(cluster.count_events("FailedCreate") > 0 && cluster.count_events("Scheduled") > 8);
    assert_eq!((cluster.count("pods"), cluster.count_ready_pods()), (8, 8));
}

#[test]
fn expectations_are_no_help_when_a_creation_seems_to_have_failed() {
    let mut cluster = idle_set("sim lose rs 100\nsim lag rs 1s");
    cluster.scale(1, "2");
    assert!(cluster.count("pods") > 3);
    cluster.run("sim heal\nsleep 10");
    assert_eq!((cluster.count("pods"), cluster.count_ready_pods()), (1, 1));
}

#[test]
fn a_lagging_proxy_sends_requests_to_a_pod_that_is_gone() {
    const KILL: &str = "kubectl delete $(kubectl get pods -o name | head -1)\nsleep 15";
    let mut cluster = TestCluster::new(&format!("{OPENING_SCENE}sim lag proxy 10s\n{KILL}"));
    let failed = cluster.failed_requests();
    assert!((10..=25).contains(&failed), "a third of 10 s at 5 a second, not {failed}");
    cluster.run(&format!("sim lag proxy off\n{KILL}"));
    assert!(cluster.failed_requests() - failed <= 1);
}

#[test]
fn pods_wait_for_a_paused_scheduler_and_then_for_a_paused_kubelet() {
    let mut cluster = idle_set("sim pause scheduler\nsim pause kubelet");
    cluster.scale(1, "5");
    assert_eq!(cluster.field("pods", ".spec.nodeName"), "");
    cluster.run("sim resume scheduler\nsleep 5");
    assert_eq!(cluster.field("pods", ".status.phase"), "Pending");
    cluster.run("sim resume kubelet\nsleep 5");
    assert_eq!(cluster.count_ready_pods(), 1);
}

#[test]
fn whatever_was_broken_a_healed_cluster_reaches_its_goal() {
    const FAULTS: [&str; 7] = [
        "lag {} 3s",
        "lag {} 1s --one-by-one",
        "pause {}",
        "restart {}",
        "restart {} --after 2",
        "fail {} 50",
        "lose {} 50",
    ];
    let targets = ["all", "manager", "kubelet", "scheduler"];
    let faults = targets.iter().flat_map(|target| FAULTS.map(|fault| fault.replace("{}", target)));
    for (seed, fault) in (0..).zip(faults) {
        let mut cluster = TestCluster(Run::new(seed));
        cluster.run(&format!(
            "kubectl create deployment web --image=nginx:1.26 --replicas=3
            kubectl expose deployment web --port=80
            sleep 0.3
            sim {fault}
            kubectl set image deployment/web nginx=nginx:1.27
            sleep 15
            sim heal
            sleep 60"
        ));
        let images = cluster.field("pods", ".spec.containers[0].image");
        assert_eq!(images, ["nginx:1.27"; 3].join(" "), "sim {fault}");
        let endpoints =
            cluster.field("endpointslices -l app=web", ".endpoints[*].conditions.ready");
        assert_eq!(endpoints, "true true true", "sim {fault}");
    }
}

#[test]
fn each_listed_fault_goes_with_the_command_beside_it() {
    let mut cluster = TestCluster::new(OPENING_SCENE);
    cluster.run(
        "sim lag all 1.5s; sim pause gc; sim restart deploy --after 3; sim fail kubelet 10
        sim lose kubelet/node-1 20; sim expectations rc off; sim manager stop
        sim ready $(kubectl get pods -o name | head -1) false",
    );
    let listing = cluster.run("sim faults");
    assert!(
        listing
            .contains("Every controller: its watch lags by 1.5 s\n  to lift it: sim lag all off")
    );
    let mut healed = TestCluster(cluster.0.clone());
    assert_eq!(healed.run("sim heal\nsim faults"), "lifted 8 faults\nno fault is in force");

    let lift_commands = listing.lines().filter_map(|line| line.strip_prefix("  to lift it: "));
    for (lift_command, left) in lift_commands.zip((0..8).rev()) {
        cluster.run(lift_command);
        assert_eq!(View::of(&cluster.0).faults.len(), left, "{lift_command}");
    }
}

#[test]
fn a_fault_lifted_from_one_of_a_group_is_listed_for_the_others_alone() {
    let listing = TestCluster::new("sim pause all\nsim resume rs").run("sim faults");
    assert!(listing.contains("Every kubelet: it is paused") && listing.contains("Scheduler:"));
    assert!(!listing.contains("Every controller") && !listing.contains("ReplicaSet"), "{listing}");
}

#[test]
fn faults_that_no_real_cluster_has_say_so() {
    for (command, is_unreal) in [
        ("sim lag rs 2s", true),
        ("sim restart deployment", true),
        ("sim expectations all off", true),
        ("sim lag manager 2s", false),
        ("sim lag proxy 2s", false),
        ("sim lag rs off", false),
    ] {
        let notices = Run::new(1).execute(command).remove(0).notices;
        assert_eq!(notices.concat().contains("teaching fault"), is_unreal, "{command}");
    }
}

#[test]
fn a_mistake_names_its_cause_and_breaks_nothing() {
    let mut cluster = TestCluster::new("");
    for (command, expected) in [
        ("sim pause web", "no controller is called \"web\"; choose "),
        ("sim inside kubelet/nowhere", "kubelet/NODE, manager or all"),
        ("sim lag rs soon", "from 100ms to 10m"),
        ("sim lag rs 11m", "from 100ms to 10m"),
        ("sim lag rs -2s", "from 100ms to 10m"),
        ("sim lag rs", "use `sim lag CONTROLLER DURATION|off [--one-by-one]`"),
        ("sim lag rs 2s --one-by-one=no", "takes no value"),
        ("sim pause rs --after 2", "--after is not a flag of `sim pause CONTROLLER`"),
        ("sim restart rs --after", "flag needs an argument: --after"),
        ("sim restart rs --after 0", "from 1 to 1000"),
        ("sim fail rs 101", "up to 100"),
        ("sim lose proxy 50", "sends the API server no requests"),
        ("sim expectations scheduler off", "keeps no expectations"),
        ("sim expectations rs maybe", "expected off or on"),
    ] {
        let error = cluster.expect_error(command);
        assert!(error.contains(expected), "{command}: {error}");
    }
    assert_eq!(cluster.run("sim faults\nsim manager stop >/dev/null"), "no fault is in force");
    assert!(cluster.expect_error("sim restart rs").contains("is not running"));
}
