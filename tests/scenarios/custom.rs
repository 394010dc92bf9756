//! CRDs and custom resources, beyond what the conformance recordings cover.

use crate::TestCluster;

/// The command that defines `Website`. `spec` is the schema of its spec, and `more` goes into its
/// version.
fn website_crd(spec: &str, more: &str) -> String {
    format!(
        "kubectl apply -f - <<'EOF'
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: websites.example.com}}
spec:
  group: example.com
  scope: Namespaced
  names: {{plural: websites, kind: Website, shortNames: [ws]}}
  versions:
  - {{name: v1, served: true, storage: true, {more}
     schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {spec}}}}}}}}}
EOF
"
    )
}

const SIZED: &str = "{type: object, properties: {size: {type: integer, default: 1}}}";

fn website(spec: &str) -> String {
    format!(
        "kubectl apply -f - <<'EOF'
{{apiVersion: example.com/v1, kind: Website, metadata: {{name: shop}}, spec: {spec}}}
EOF
"
    )
}

#[test]
fn what_a_definition_asks_for_and_is_not_simulated_is_named() {
    for (spec, more, words) in [
        ("{type: object, x-kubernetes-validations: [{rule: 'false'}]}", "", "CEL rules"),
        ("{type: string, format: ipv4}", "", "formats"),
        (r"{type: string, pattern: '\p{L}'}", "", "Unicode class"),
        (SIZED, "deprecated: true,", "deprecated version"),
        (SIZED, "selectableFields: [{jsonPath: .spec.size}],", "selectableFields"),
    ] {
        let notices = TestCluster::new("").notices(&website_crd(spec, more));
        assert!(notices.contains(words) && notices.contains("not simulated"), "{spec}: {notices}");
    }
    assert_eq!(TestCluster::new("").notices(&website_crd(SIZED, "")), "");
}

#[test]
fn an_object_that_cel_would_judge_says_that_it_was_not() {
    let spec = "{type: object, x-kubernetes-validations: [{rule: 'false'}]}";
    assert!(TestCluster::new(&website_crd(spec, "")).notices(&website("{}")).contains("CEL rules"));
}

#[test]
fn an_object_before_its_definition_gets_advice() {
    assert!(TestCluster::new("").notices(&website("{}")).contains("must be applied first"));
}

#[test]
fn wait_and_watch_follow_a_custom_object() {
    let mut cluster = TestCluster::new(&(website_crd(SIZED, "") + &website("{}")));
    cluster.run("kubectl wait ws/shop --for=jsonpath='{.spec.size}'=1");
    assert!(
        cluster.expect_error("kubectl wait ws/shop --for=condition=Ready").contains("timed out")
    );
    cluster.run("kubectl delete ws shop; kubectl wait ws/shop --for=delete");
}

#[test]
fn an_export_makes_the_same_objects_when_applied_twice() {
    let mut cluster = TestCluster::new(&(website_crd(SIZED, "") + &website("{size: 4}")));
    let apply = setpoint_viewmodel::commands::apply(&cluster.run("sim export"));
    let mut copy = TestCluster::new("");
    copy.expect_error(&apply);
    copy.run(&apply);
    assert_eq!(copy.field("ws/shop", ".spec.size"), "4");
}

#[test]
fn defaults_that_multiply_are_refused() {
    let empties = ["{}"; 30].join(",");
    let spec = (0..5).fold("{type: string, default: a}".to_owned(), |inner, _| {
        let item = format!("{{type: object, properties: {{a: {inner}}}}}");
        format!("{{type: array, default: [{empties}], items: {item}}}")
    });
    assert!(
        TestCluster::new("")
            .expect_error(&website_crd(&spec, ""))
            .contains("at most 200000 values")
    );
}
