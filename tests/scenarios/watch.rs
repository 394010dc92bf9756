//! Watches, and the one view of the cluster that every client has.

use setpoint_run::RunInternals;

use crate::TestCluster;

const VERSION_AND_RENEWAL: &str =
    r#"-o jsonpath='{.metadata.resourceVersion} {.spec.renewTime}{"\n"}'"#;
const NODE_LEASE: &str = "lease/node-1 -n kube-node-lease";

#[test]
fn both_ways_to_watch_events_print_each_new_one() {
    for command in ["get events -w", "events -w", "events -w --for deployment/web"] {
        let mut cluster =
            TestCluster::new("kubectl create deployment web --image=nginx --replicas=2");
        let watched = cluster.run(&format!("kubectl {command} --no-headers --request-timeout=10s"));
        let listed = cluster.run(&format!("kubectl {} --no-headers", command.replace(" -w", "")));
        assert!(watched.contains("ScalingReplicaSet"), "{command}: {watched}");
        assert_eq!(watched.lines().count(), listed.lines().count(), "{command}");
    }
}

#[test]
fn a_watch_sees_an_event_expire_when_its_hour_is_up() {
    let mut cluster = TestCluster::new("kubectl create deployment web --image=nginx; sleep 10");
    let count = cluster.count("events --field-selector involvedObject.kind=Pod");
    let watched = cluster.run(
        "kubectl get events --field-selector involvedObject.kind=Pod --watch-only \
         --output-watch-events --no-headers --request-timeout=2h",
    );
    let rows = Vec::from_iter(watched.lines().map(|row| Vec::from_iter(row.split_whitespace())));
    assert_eq!(rows.len(), count);
    assert!(count > 0 && rows.iter().all(|row| row[..2] == ["DELETED", "60m"]), "{watched}");
}

#[test]
fn a_lease_never_changes_under_one_resource_version() {
    for lease in [NODE_LEASE, "lease/kube-controller-manager -n kube-system"] {
        let mut cluster = TestCluster::new("sleep 10");
        let get = format!("kubectl get {lease} {VERSION_AND_RENEWAL}");
        let first = cluster.run(&get);
        assert_eq!(cluster.run(&get), first);
        let later = cluster.run(&format!("sleep 60; {get}"));
        let (first, later) = (first.split_once(' ').unwrap(), later.split_once(' ').unwrap());
        assert!(first.0 != later.0 && first.1 != later.1, "{first:?} {later:?}");
        cluster.advance(1000);
        assert_eq!(cluster.0.ms_to_next_event(), None);
    }
}

#[test]
fn a_watch_sees_each_renewal_of_a_nodes_lease_until_the_node_stops() {
    let mut cluster = TestCluster::new("");
    let watch = format!("kubectl get {NODE_LEASE} -w --request-timeout=35s {VERSION_AND_RENEWAL}");
    let watched = cluster.run(&watch);
    let seconds = watched.lines().map(|line| &line.split_once(' ').unwrap().1[17..19]);
    assert_eq!(Vec::from_iter(seconds), ["00", "10", "20", "30"]);
    assert_eq!(
        cluster.run(&format!("sim node node-1 down >/dev/null; {watch}")).lines().count(),
        1
    );
}

#[test]
fn reading_the_leaders_lease_does_not_change_when_the_standby_takes_over() {
    let takeover = |between: &str| {
        let mut cluster = TestCluster::new(&format!("sleep 31; {between}; sleep 30"));
        cluster.run("sim manager kill; sleep 60");
        cluster.field("lease/kube-controller-manager -n kube-system", ".spec.acquireTime")
    };
    assert_eq!(takeover("kubectl get leases -A"), takeover("kubectl get pods"));
}

#[test]
fn controllers_see_the_mirror_pods_that_kubectl_sees() {
    let mut cluster =
        TestCluster::new("kubectl create quota all -n kube-system --hard=pods=10; sleep 1");
    assert_eq!(cluster.field("quota/all -n kube-system", ".status.used.pods"), "2");

    let pod = "pod/kube-controller-manager-1 -n kube-system";
    let uid = cluster.field(pod, ".metadata.uid");
    cluster.run(&format!("kubectl label {pod} seen=yes; kubectl delete {pod}; sleep 5"));
    assert_ne!(cluster.field(pod, ".metadata.uid"), uid);
    assert_eq!(cluster.field(pod, ".status.containerStatuses[0].restartCount"), "0");
    let unmark = format!("kubectl annotate {pod} kubernetes.io/config.mirror-");
    assert!(cluster.expect_error(&unmark).contains("may not remove or update mirror pod"));
}

#[test]
fn mirror_pods_are_unready_while_their_node_is_down_and_are_not_evicted() {
    let mut cluster = TestCluster::new("sim node control-plane down; sleep 600");
    let ready = r#".status.conditions[?(@.type=="Ready")].status"#;
    assert_eq!(cluster.field("pods -n kube-system", ready), "False False");
    cluster.run("sim node control-plane up; sleep 10");
    assert_eq!(cluster.field("pods -n kube-system", ready), "True True");
}

#[test]
fn a_wait_ends_at_a_renewal_or_an_expiry_and_a_plain_read_schedules_nothing() {
    let mut cluster = TestCluster::new("sleep 25; kubectl get leases,events -A");
    assert_eq!(cluster.0.ms_to_next_event(), None);
    let renewed = "jsonpath='{.spec.renewTime}'=2026-01-01T00:00:30.000000Z";
    cluster.run(&format!("kubectl wait --for={renewed} {NODE_LEASE} --timeout=60s"));
    assert_eq!(cluster.0.now_ms(), 30_000);

    cluster.run("kubectl run app --image=nginx; sleep 10");
    cluster.run("kubectl wait --for=delete events --field-selector reason=Scheduled --timeout=2h");
    assert_eq!(cluster.0.now_ms() / 1000, 3630);
}

#[test]
fn a_watch_sees_every_write_of_a_step_that_makes_more_than_the_log_keeps() {
    let mut cluster = TestCluster::new(
        "kubectl create namespace a; kubectl create deployment web -n a --image=nginx --replicas=300
         sleep 100",
    );
    let count = cluster.count("events -n a");
    let watched = cluster.run(
        "kubectl delete namespace a --wait=false
         kubectl get events -n a --watch-only --output-watch-events --request-timeout=5m",
    );
    assert!(count > 1000, "{count}");
    assert_eq!(watched.lines().filter(|row| row.starts_with("DELETED")).count(), count);
}

#[test]
fn a_kubelet_overwrites_a_patched_lease_only_at_its_next_renewal() {
    let patch = format!(
        r#"kubectl patch {NODE_LEASE} --type=merge \
           -p '{{"spec":{{"holderIdentity":"me","renewTime":"2020-01-01T00:00:00.000000Z"}}}}'"#
    );
    let patched = "2020-01-01T00:00:00.000000Z";
    let mut cluster = TestCluster::new(&format!("{patch}; sleep 9"));
    assert_eq!(cluster.field(NODE_LEASE, ".spec.renewTime"), patched);
    cluster.advance(1000);
    assert_eq!(cluster.field(NODE_LEASE, ".spec.renewTime"), "2026-01-01T00:00:10.000000Z");

    cluster.run(&format!("sleep 15; sim node node-1 off; sleep 100; {patch}; sleep 100"));
    assert_eq!(cluster.field(NODE_LEASE, ".spec.renewTime"), patched);
    assert_eq!(cluster.field(NODE_LEASE, ".spec.holderIdentity"), "me");
}

#[test]
fn only_a_live_kubelet_creates_its_deleted_lease_again_at_its_next_renewal() {
    let leases = "leases -n kube-node-lease";
    let mut cluster =
        TestCluster::new(&format!("sim node node-2 off; sleep 3; kubectl delete {leases} --all"));
    cluster.advance(6000);
    assert_eq!(cluster.count(leases), 0);
    cluster.advance(1000);
    assert_eq!(cluster.field(leases, ".metadata.name"), "control-plane node-1 node-3");
    assert_eq!(cluster.field(NODE_LEASE, ".spec.renewTime"), "2026-01-01T00:00:10.000000Z");

    cluster.run("kubectl delete node node-3; sleep 1000");
    assert_eq!(cluster.field(leases, ".metadata.name"), "control-plane node-1");
    assert_eq!(cluster.0.ms_to_next_event(), None);
}
