use crate::{Story, sorted, workload};

fn served(replicas: u32) -> Story {
    Story::new(
        &(workload("ReplicaSet", replicas, "", "") + "kubectl expose rs web --port=80; sleep 15"),
    )
}

#[test]
fn slices_hold_a_hundred_endpoints_and_go_when_they_empty() {
    let mut story = served(120);
    assert_eq!(story.count("endpointslices"), 2);
    assert_eq!(
        story.field("endpointslices", ".endpoints[*].conditions.ready").matches("true").count(),
        120
    );
    story.run("kubectl scale rs web --replicas=0; sleep 20");
    assert_eq!(story.count("endpointslices"), 1);
}

#[test]
fn a_deleted_slice_is_made_again() {
    let mut story = served(2);
    story.run("kubectl delete endpointslices --all; sleep 2");
    assert_eq!(story.field("endpointslices", ".endpoints[*].conditions.ready"), "true true");
}

#[test]
fn endpoints_left_behind_while_the_manager_was_stopped_are_cleared_away() {
    let mut story = served(1);
    story.run("sim manager stop; kubectl delete service web; sleep 5");
    assert_eq!(story.count("endpoints,endpointslices"), 2);
    story.run("sim manager start; sleep 5");
    assert_eq!(story.count("endpoints,endpointslices"), 0);
}

#[test]
fn a_load_balancer_takes_a_while_and_is_cleaned_up_before_its_service_goes() {
    let mut story = served(1);
    story.run("kubectl expose rs web --name=outer --port=80 --type=LoadBalancer; sleep 1");
    assert!(story.run("kubectl get service outer").contains("<pending>"));
    story.advance(4000);
    assert_eq!(story.field("svc/outer", ".status.loadBalancer.ingress[0].ip"), "203.0.113.1");
    story.run("kubectl delete service outer");
    assert_eq!(story.count("events --field-selector reason=DeletedLoadBalancer"), 1);
}

#[test]
fn with_the_cloud_down_an_address_stays_pending_until_a_retry_succeeds() {
    let mut story = served(1);
    story.run("sim cloud down; kubectl expose rs web --name=outer --port=80 --type=LoadBalancer");
    story.advance(60_000);
    assert!(story.run("kubectl get service outer").contains("<pending>"));
    story.expect_event("failed to ensure load balancer");
    assert!(story.run("sim faults").ends_with("sim cloud up"));
    story.run("sim cloud up; sleep 30");
    assert_eq!(story.field("svc/outer", ".status.loadBalancer.ingress[0].ip"), "203.0.113.1");
}

#[test]
fn a_slice_that_is_edited_by_hand_is_put_right_and_the_proxy_follows() {
    let slice = "$(kubectl get endpointslices -l kubernetes.io/service-name=web -o name)";
    let patch = |edit: &str| format!("kubectl patch {slice} --type=json -p '[{edit}]'");
    let mut story = served(3);
    let addresses = story.field("pods", ".status.podIP");
    for meddling in [
        patch(r#"{"op":"copy","from":"/endpoints/0","path":"/endpoints/-"}"#),
        patch(r#"{"op":"add","path":"/endpoints/0","value":{"addresses":["10.1.1.1"]}}"#),
        patch(r#"{"op":"remove","path":"/endpoints/1"}"#),
        patch(r#"{"op":"replace","path":"/ports/0/port","value":81}"#),
        format!("kubectl label {slice} kubernetes.io/service-name=other --overwrite"),
        format!("sim restart endpointslice; sim restart proxy; kubectl delete {slice}"),
    ] {
        story.run(&format!("{meddling}; sleep 5"));
        let listed = story.run(&format!("kubectl get {slice} -o jsonpath='{{..addresses[*]}}'"));
        assert_eq!(sorted(&listed), sorted(&addresses), "after {meddling}");
        let answers = "for i in $(seq 12); do curl -s web; done | grep -c '<h1>'";
        assert_eq!(story.run(answers), "12", "after {meddling}");
    }
}
