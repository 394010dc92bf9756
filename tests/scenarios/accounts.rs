//! ServiceAccounts, their tokens, and the default objects of a namespace.

use crate::{TestCluster, pod};

const FILES: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const SECRET: &str = "echo '{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token,
    metadata: {name: key, annotations: {kubernetes.io/service-account.name: robot}}}' | kubectl apply -f -";

#[test]
fn a_pod_finds_a_fake_token_of_its_account_in_its_projected_volume() {
    let mut cluster = TestCluster::new("kubectl create serviceaccount robot");
    cluster.run(&pod("", "{serviceAccountName: robot, containers: [{name: app, image: nginx}]}"));
    cluster.advance(3000);
    let token = "fake-token-for-system:serviceaccount:default:robot";
    assert_eq!(cluster.run(&format!("kubectl exec app -- cat {FILES}/token")), token);
    assert_eq!(cluster.run(&format!("kubectl exec app -- cat {FILES}/namespace")), "default");
    assert!(cluster.run(&format!("kubectl exec app -- cat {FILES}/ca.crt")).contains("simulated"));
    assert_eq!(cluster.run("kubectl create token robot"), token);
    assert!(cluster.notices("kubectl create token robot").contains("fake"));
}

#[test]
fn a_pod_can_overrule_an_account_that_wants_no_token_mounted() {
    let mut cluster = TestCluster::new(
        r#"kubectl patch serviceaccount default -p '{"automountServiceAccountToken":false}'
        kubectl run plain --image=nginx"#,
    );
    cluster.run(&pod(
        "",
        "{automountServiceAccountToken: true, containers: [{name: a, image: nginx}]}",
    ));
    assert_eq!(cluster.field("pod/plain", ".spec.volumes"), "");
    assert!(cluster.field("pod/app", ".spec.volumes[0].name").starts_with("kube-api-access-"));
}

#[test]
fn the_defaults_of_a_namespace_come_back() {
    let mut cluster =
        TestCluster::new("kubectl delete sa/default cm/kube-root-ca.crt --wait=false; sleep 1");
    assert_eq!(cluster.count("sa/default cm/kube-root-ca.crt"), 2);
}

#[test]
fn a_token_secret_does_not_pass_to_a_namesake_of_its_account() {
    let mut cluster = TestCluster::new(&format!("kubectl create sa robot; {SECRET}; sleep 1"));
    cluster.run("sim manager stop; kubectl delete sa robot; kubectl create sa robot; sleep 1");
    assert_eq!(cluster.count("secrets"), 1);
    cluster.run("sim manager start; sleep 30");
    assert_eq!(cluster.count("secrets"), 0);
}

#[test]
fn an_exported_token_secret_is_left_for_the_next_cluster_to_fill() {
    let mut cluster = TestCluster::new(&format!("kubectl create sa robot; {SECRET}; sleep 1"));
    let manifests = cluster.run("sim export");
    assert!(manifests.contains("service-account.name: robot"), "{manifests}");
    assert!(!manifests.contains("\ndata:") && !manifests.contains(".uid"), "{manifests}");
}
