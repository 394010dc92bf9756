use crate::{Story, sorted, workload};

const READY: &str = r#".status.conditions[?(@.type=="Ready")].status"#;

fn one_pod_a_node() -> Story {
    Story::new(
        &(workload("Deployment", 3, "", "") + "kubectl expose deployment web --port=80; sleep 10"),
    )
}

fn evicting_taints(story: &mut Story) -> usize {
    story.field("nodes", ".spec.taints[*].effect").matches("NoExecute").count()
}

#[test]
fn a_lease_is_renewed_every_ten_seconds_until_its_node_goes_silent() {
    let mut story = Story::new("sleep 25; sim node node-1 down; sleep 20");
    let mut renewed =
        |node: &str| story.field(&format!("lease/{node} -n kube-node-lease"), ".spec.renewTime");
    assert_eq!(
        [renewed("node-1"), renewed("node-2")],
        ["2026-01-01T00:00:20.000000Z", "2026-01-01T00:00:40.000000Z"]
    );
}

#[test]
fn a_silent_node_is_not_ready_after_fifty_seconds_and_its_pods_are_replaced_five_minutes_later() {
    let mut story = one_pod_a_node();
    story.run("sim node node-1 down; sleep 50");
    assert_eq!(story.field("node/node-1", READY), "True");
    story.advance(6000);
    assert_eq!(story.field("node/node-1", READY), "Unknown");
    story.advance(295_000);
    assert_eq!(
        (story.count("pods"), story.field("deploy/web", ".status.readyReplicas")),
        (3, "2".into())
    );
    story.advance(15_000);
    assert_eq!(
        (story.count("pods"), story.field("deploy/web", ".status.readyReplicas")),
        (4, "3".into())
    );
    story.advance(3_600_000);
    assert_eq!(story.run("kubectl get pods | grep -c Terminating"), "1");
    story.run("sim node node-1 up; sleep 5");
    assert_eq!(story.count("pods"), 3);
}

#[test]
fn the_out_of_service_taint_clears_pods_that_no_kubelet_will_confirm() {
    let mut story = one_pod_a_node();
    story.run("sim node node-1 off; sleep 60");
    story.run(
        "kubectl taint node node-1 node.kubernetes.io/out-of-service=gone:NoExecute; sleep 25",
    );
    assert_eq!(story.count("pods --field-selector spec.nodeName=node-1"), 0);
}

#[test]
fn requests_fail_on_a_node_without_power_and_not_on_one_that_is_only_cut_off() {
    for (outage, fails) in [("down", false), ("off", true)] {
        let mut story = one_pod_a_node();
        story.run(&format!("sim traffic web 5; sim node node-1 {outage}; sleep 30"));
        assert_eq!(
            !story.run("sim traffic | grep 'last 10'").ends_with(" 0 failed"),
            fails,
            "{outage}"
        );
        story.advance(45_000);
        assert!(story.run("sim traffic | grep 'last 10'").ends_with(" 0 failed"), "{outage}");
    }
}

#[test]
fn containers_start_afresh_when_the_power_comes_back() {
    let mut story = one_pod_a_node();
    story.run("sim node node-1 off; sleep 70; sim node node-1 up; sleep 10");
    assert_eq!(
        story.field(
            "pods --field-selector spec.nodeName=node-1",
            ".status.containerStatuses[0].restartCount"
        ),
        "1"
    );
    assert_eq!(story.field("deploy/web", ".status.readyReplicas"), "3");
}

#[test]
fn nodes_are_emptied_ten_seconds_apart_and_not_at_all_when_most_are_silent() {
    let mut story = Story::new("sim node node-1 down; sim node node-2 down; sleep 62");
    assert_eq!(evicting_taints(&mut story), 1);
    story.advance(10_000);
    assert_eq!(evicting_taints(&mut story), 2);
    story.run("sim node node-3 down; sleep 120");
    assert_eq!(evicting_taints(&mut story), 2);
    story.run("sim node control-plane down; sleep 120");
    assert_eq!(evicting_taints(&mut story), 0);
}

#[test]
fn new_workers_take_pending_pods_and_the_pods_of_removed_ones_are_replaced() {
    let mut story = Story::new(&("sim nodes 1\n".to_owned() + &workload("Deployment", 0, "", "")));
    story.run("kubectl set resources deployment web --requests=cpu=2; sleep 1; kubectl scale deployment web --replicas=4; sleep 10");
    assert_eq!(story.field("deploy/web", ".status.readyReplicas"), "2");
    story.run("sim nodes 5; sleep 15");
    assert_eq!(story.field("deploy/web", ".status.readyReplicas"), "4");
    story.run("sim nodes 2; sleep 90");
    assert_eq!(
        sorted(&story.field("pods", ".spec.nodeName")),
        ["node-1", "node-1", "node-2", "node-2"]
    );
    assert_eq!(story.count("leases -n kube-node-lease"), 3);
    assert!(story.refusal("sim nodes 251").contains("at most 250"));
}

#[test]
fn a_drain_takes_pods_one_at_a_time_as_their_budget_allows() {
    let mut story = Story::new(&(workload("Deployment", 6, "", "") + "sleep 10"));
    let budget = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, \
        spec: {maxUnavailable: 10%, selector: {matchLabels: {app: web}}}}";
    story.run(&format!("echo '{budget}' | kubectl apply -f -; sleep 1"));
    assert_eq!(
        story.field("pdb/web", ".status.desiredHealthy} {.status.disruptionsAllowed"),
        "5 1"
    );
    assert_eq!(story.run("kubectl drain node-1 2>&1 | grep -c 'will retry'"), "1");
    assert_eq!(story.count("pods --field-selector spec.nodeName=node-1"), 0);
}

#[test]
fn a_request_to_a_node_without_power_is_traced_to_the_power_cut() {
    let mut story = one_pod_a_node();
    let chain = story
        .run("sim traffic web 10; sim node node-2 off; sleep 10; sim why svc/web --failed-request");
    assert!(chain.contains("lost power") && chain.contains("whose node has no power"), "{chain}");
}

#[test]
fn a_deleted_node_registers_again_when_it_is_asked_for() {
    for command in ["sim node node-2 up", "sim nodes 3"] {
        let mut story =
            Story::new(&format!("kubectl delete node node-2; sleep 5; {command}; sleep 90"));
        assert_eq!(story.field("node/node-2", READY), "True", "{command}");
    }
}

#[test]
fn a_kubelet_corrects_a_false_report_of_its_node() {
    let unknown = r#"{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}"#;
    let mut story =
        Story::new(&format!("kubectl patch node node-1 --subresource=status -p '{unknown}'"));
    story.advance(11_000);
    assert_eq!(
        story.field("node/node-1", r#".status.conditions[?(@.type=="Ready")].status"#),
        "True"
    );
    assert_eq!(story.field("node/node-1", ".spec.taints"), "");
}

#[test]
fn a_kubelet_stops_a_pod_that_another_has_declared_failed() {
    let mut story = Story::new("kubectl run app --image=nginx; sleep 5");
    story.run(r#"kubectl patch pod app --subresource=status -p '{"status":{"phase":"Failed"}}'"#);
    story.advance(5000);
    assert_eq!(story.field("pod/app", ".status.phase"), "Failed");
    assert_eq!(
        story.field("pod/app", ".status.containerStatuses[0].state.terminated.exitCode"),
        "0"
    );
}
