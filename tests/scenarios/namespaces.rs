//! The namespace controller, and views of one namespace.

use setpoint_viewmodel::view::View;

use crate::TestCluster;

const SHOP: &str = "kubectl create namespace shop
    kubectl create deployment web --image=nginx --replicas=2 -n shop
    kubectl expose deployment web --port=80 --type=LoadBalancer -n shop
    kubectl create quota team --hard=pods=5 -n shop
    kubectl create cronjob tick --image=busybox --schedule='* * * * *' -n shop -- sleep 100
    sleep 70";

#[test]
fn a_busy_namespace_is_emptied_and_its_name_starts_afresh() {
    let mut cluster = TestCluster::new(SHOP);
    cluster.run("kubectl delete namespace shop; kubectl create namespace shop; sleep 120");
    assert_eq!(cluster.count("all,quota,endpoints,endpointslices,events -n shop"), 0);
    assert_eq!(cluster.count("serviceaccounts,configmaps -n shop"), 2);
}

#[test]
fn the_clean_up_waits_for_the_manager_and_survives_its_faults() {
    let mut cluster = TestCluster::new(SHOP);
    cluster.run("sim manager stop; kubectl delete namespace shop --wait=false; sleep 60");
    assert_eq!(cluster.field("ns/shop", ".status.phase"), "Terminating");
    assert_eq!(cluster.count("pods -l app=web -n shop"), 2);
    cluster.run(
        "sim manager start; sim fail namespace 20; sim restart namespace --after 2; sleep 600",
    );
    assert!(cluster.expect_error("kubectl get namespace shop").contains("not found"));
    assert_eq!(cluster.count("pods,deployments,configmaps -n shop"), 0);
}

#[test]
fn a_balancer_that_the_cloud_will_not_delete_holds_its_namespace() {
    let mut cluster = TestCluster::new(SHOP);
    cluster.run("sim cloud down; kubectl delete namespace shop --wait=false; sleep 90");
    let conditions = cluster.field("ns/shop", ".status.conditions[*].message");
    assert!(conditions.contains("load-balancer-cleanup in 1 resource instances"), "{conditions}");
    cluster.run("sim cloud up; sleep 120");
    assert!(cluster.expect_error("kubectl get namespace shop").contains("not found"));
}

#[test]
fn a_view_can_be_of_one_namespace_for_as_long_as_that_exists() {
    let mut cluster = TestCluster::new(&format!("kubectl run outside --image=nginx; {SHOP}"));
    let view = View::with_verdicts(&cluster.0, Some("shop"), &Default::default());
    assert!(view.pods.len() == 3 && view.pods.iter().all(|pod| pod.namespace == "shop"));
    assert_eq!(view.services[0].external_address.as_deref(), Some("203.0.113.1"));
    let cards =
        Vec::from_iter(view.namespaces.iter().filter_map(|namespace| namespace.panel.as_ref()));
    assert_eq!((cards.len(), cards[0].gauges[0].text.as_str()), (1, "pods: 3 of 5"));

    cluster.run(&(cards[0].controls[0].command.clone().unwrap_or_default() + "; sleep 90"));
    let view = View::with_verdicts(&cluster.0, Some("shop"), &Default::default());
    assert_eq!((view.namespace, view.pods.len()), (None, 1));
}
