//! Custom kinds that have the name of a built-in kind, or of another group's custom kind.

use crate::TestCluster;

fn define(group: &str, kind: &str) -> String {
    let plural = format!("{}s", kind.to_lowercase());
    format!(
        "kubectl apply -f - <<'EOF'
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {plural}.{group}}}
spec:
  group: {group}
  scope: Namespaced
  names: {{plural: {plural}, kind: {kind}}}
  versions:
  - {{name: v1, served: true, storage: true,
     schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}
EOF
"
    )
}

fn apply(group: &str, kind: &str, spec: &str) -> String {
    format!(
        "kubectl apply -f - <<'EOF'
{{apiVersion: {group}/v1, kind: {kind}, metadata: {{name: web}}, spec: {spec}}}
EOF
"
    )
}

/// The command that creates a ConfigMap which the object `web` of this kind owns.
fn dependent(name: &str, group: &str, kind: &str, uid: &str) -> String {
    format!(
        "kubectl apply -f - <<'EOF'
{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name},
  ownerReferences: [{{apiVersion: {group}/v1, kind: {kind}, name: web, uid: '{uid}'}}]}}}}
EOF
"
    )
}

#[test]
fn a_custom_service_lives_beside_the_built_in_one() {
    const GROUP: &str = "serving.knative.dev";
    const CUSTOM: &str = "services.serving.knative.dev/web";
    let mut cluster = TestCluster::new(&define(GROUP, "Service"));
    let created = cluster.run(&apply(GROUP, "Service", "{selector: {app: web}}"));
    assert_eq!(created, "service.serving.knative.dev/web created");
    cluster.run("kubectl create deployment web --image=nginx; sleep 5");
    assert_eq!((cluster.count("services"), cluster.count("endpointslices")), (1, 0));
    assert_eq!(cluster.field(CUSTOM, ".spec.clusterIP"), "");

    cluster.run("kubectl expose deployment web --port=80; sleep 5");
    assert!(cluster.run(&apply(GROUP, "Service", "{size: 2}")).ends_with("configured"));
    assert_eq!(cluster.field(CUSTOM, ".kind"), "Service");
    assert!(cluster.run(&format!("kubectl get {CUSTOM}")).starts_with("NAME   AGE"));
    assert!(cluster.run(&format!("kubectl describe {CUSTOM}")).contains("Size:  2"));
    assert!(cluster.run("kubectl describe service web").contains("TargetPort"));
    assert!(cluster.run("kubectl api-resources | grep knative").ends_with(" Service"));

    let uid = cluster.field(CUSTOM, ".metadata.uid");
    cluster.run(&(dependent("owned", GROUP, "Service", &uid) + "sleep 5; kubectl get cm owned"));
    cluster.run(&format!("kubectl delete {CUSTOM} --cascade=foreground; sleep 5"));
    assert!(cluster.expect_error("kubectl get cm owned").contains("NotFound"));
    assert!(cluster.run("curl -s web").contains("nginx"));
}

#[test]
fn two_groups_share_a_kinds_name_and_each_outlives_the_other() {
    for (gone, kept) in [("a.io", "b.io"), ("b.io", "a.io")] {
        let mut cluster = TestCluster::new("");
        for group in ["a.io", "b.io"] {
            cluster.run(&(define(group, "Widget") + &apply(group, "Widget", "{}")));
            let uid = cluster.field(&format!("widgets.{group}/web"), ".metadata.uid");
            cluster.run(&dependent(group, group, "Widget", &uid));
        }
        cluster.run(&format!("sleep 5; kubectl delete crd widgets.{gone}; sleep 5"));
        assert_eq!(cluster.run("kubectl get widgets -o name"), format!("widget.{kept}/web"));
        let remaining = cluster.field("configmaps", ".metadata.name");
        assert_eq!(remaining, format!("{kept} kube-root-ca.crt"));
    }
}

#[test]
fn an_owner_of_an_unknown_group_is_not_mistaken_for_the_built_in_kind() {
    let mut cluster = TestCluster::new(&dependent("kept", "unknown.io", "Service", "1234"));
    assert_eq!(cluster.run("sleep 60; kubectl get cm kept -o name"), "configmap/kept");
}

#[test]
fn a_custom_kind_may_have_any_built_in_name_and_goes_with_its_namespace() {
    let mut cluster = TestCluster::new("kubectl create ns shop");
    cluster.run("kubectl config set-context --current --namespace=shop");
    let resources = cluster.run("kubectl api-resources --no-headers");
    let built_in = resources.lines().filter_map(|row| row.split_whitespace().last());
    for name in built_in.chain(["PodMetrics"]) {
        let spec = "{replicas: 2, nodeName: node-1}";
        cluster.run(&(define("a.io", name) + &apply("a.io", name, spec)));
        let custom = format!("{}s.a.io/web", name.to_lowercase());
        assert_eq!(cluster.field(&custom, ".spec"), r#"{"nodeName":"node-1","replicas":2}"#);
    }
    cluster.advance(5000);
    assert_eq!((cluster.count("pods"), cluster.count("nodes")), (0, 4));
    cluster.run("kubectl delete ns shop");
    assert_eq!(cluster.count("pods.a.io -A"), 0);
}
