//! EndpointSlices, Endpoints and load balancers.

use crate::{TestCluster, sorted, workload};

fn served(replicas: u32) -> TestCluster {
    TestCluster::new(
        &(workload("ReplicaSet", replicas, "", "") + "kubectl expose rs web --port=80; sleep 15"),
    )
}

#[test]
fn slices_hold_a_hundred_endpoints_and_go_when_they_empty() {
    let mut cluster = served(120);
    assert_eq!(cluster.count("endpointslices"), 2);
    assert_eq!(
        cluster.field("endpointslices", ".endpoints[*].conditions.ready").matches("true").count(),
        120
    );
    cluster.run("kubectl scale rs web --replicas=0; sleep 20");
    assert_eq!(cluster.count("endpointslices"), 1);
}

#[test]
fn a_deleted_slice_is_made_again() {
    let mut cluster = served(2);
    cluster.run("kubectl delete endpointslices --all; sleep 2");
    assert_eq!(cluster.field("endpointslices", ".endpoints[*].conditions.ready"), "true true");
}

#[test]
fn endpoints_left_behind_while_the_manager_was_stopped_are_cleared_away() {
    let mut cluster = served(1);
    cluster.run("sim manager stop; kubectl delete service web; sleep 5");
    assert_eq!(cluster.count("endpoints,endpointslices"), 2);
    cluster.run("sim manager start; sleep 5");
    assert_eq!(cluster.count("endpoints,endpointslices"), 0);
}

#[test]
fn a_load_balancer_takes_a_while_and_is_cleaned_up_before_its_service_goes() {
    let mut cluster = served(1);
    cluster.run("kubectl expose rs web --name=outer --port=80 --type=LoadBalancer; sleep 1");
    assert!(cluster.run("kubectl get service outer").contains("<pending>"));
    cluster.advance(4000);
    assert_eq!(cluster.field("svc/outer", ".status.loadBalancer.ingress[0].ip"), "203.0.113.1");
    cluster.run("kubectl delete service outer");
    assert_eq!(cluster.count("events --field-selector reason=DeletedLoadBalancer"), 1);
}

#[test]
fn with_the_cloud_down_an_address_stays_pending_until_a_retry_succeeds() {
    let mut cluster = served(1);
    cluster.run("sim cloud down; kubectl expose rs web --name=outer --port=80 --type=LoadBalancer");
    cluster.advance(60_000);
    assert!(cluster.run("kubectl get service outer").contains("<pending>"));
    cluster.expect_event("failed to ensure load balancer");
    assert!(cluster.run("sim faults").ends_with("sim cloud up"));
    cluster.run("sim cloud up; sleep 30");
    assert_eq!(cluster.field("svc/outer", ".status.loadBalancer.ingress[0].ip"), "203.0.113.1");
}

#[test]
fn a_slice_that_is_edited_by_hand_is_put_right_and_the_proxy_follows() {
    let slice = "$(kubectl get endpointslices -l kubernetes.io/service-name=web -o name)";
    let patch = |edit: &str| format!("kubectl patch {slice} --type=json -p '[{edit}]'");
    let mut cluster = served(3);
    let addresses = cluster.field("pods", ".status.podIP");
    for manual_edit in [
        patch(r#"{"op":"copy","from":"/endpoints/0","path":"/endpoints/-"}"#),
        patch(r#"{"op":"add","path":"/endpoints/0","value":{"addresses":["10.1.1.1"]}}"#),
        patch(r#"{"op":"remove","path":"/endpoints/1"}"#),
        patch(r#"{"op":"replace","path":"/ports/0/port","value":81}"#),
        format!("kubectl label {slice} kubernetes.io/service-name=other --overwrite"),
        format!("sim restart endpointslice; sim restart proxy; kubectl delete {slice}"),
    ] {
        cluster.run(&format!("{manual_edit}; sleep 5"));
        let listed = cluster.run(&format!("kubectl get {slice} -o jsonpath='{{..addresses[*]}}'"));
        assert_eq!(sorted(&listed), sorted(&addresses), "after {manual_edit}");
        let answers = "for i in $(seq 12); do curl -s web; done | grep -c '<h1>'";
        assert_eq!(cluster.run(answers), "12", "after {manual_edit}");
    }
}
