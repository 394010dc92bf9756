//! Tests of the registry of kinds, and of what all kinds have in common.

use super::testing::*;
use super::*;
use crate::map;

#[test]
fn a_kind_answers_to_every_name_that_kubectl_takes() {
    let kinds = Kinds::built_in();
    let resolved = |word| kinds.resolve(word).map(Kind::resource);
    for word in ["deploy", "Deployment", "deployments.apps", "deployments.v1.apps", "deploy.app"] {
        assert_eq!(resolved(word).as_deref(), Some("deployments.apps"), "{word}");
    }
    for word in ["", ".", "deployments.batch", "deployments.v2.apps", "pods.apps"] {
        assert_eq!(resolved(word), None, "{word}");
    }
}

#[test]
fn all_is_listed_in_the_order_of_discovery() {
    let kinds = Kinds::built_in();
    let all: Vec<_> =
        kinds.iter().filter(|kind| kind.in_all).map(|kind| kind.short_names.join(",")).collect();
    assert_eq!(all.join(" "), "po rc svc ds deploy rs sts hpa cj ");
}

#[test]
fn every_built_in_kind_has_a_schema_and_a_cell_for_each_column() {
    for kind in Kinds::built_in().iter() {
        let body = manifest(&kind.api_version(), &kind.name, "{colour: red}");
        let mut decoded = kind.decode(&body, None).unwrap();
        assert_eq!(decoded.unknown_fields, ["colour"], "{}", kind.name);
        kind.set_defaults(&mut decoded.value, None);
        assert!(row(&decoded.value).contains("web"), "{}", kind.name);
    }
}

#[test]
fn a_kind_registered_later_keeps_its_fields_and_leaves_earlier_clones_alone() {
    let before = Kinds::built_in();
    let mut kinds = before.clone();
    kinds.register(Kind::new("example.com/v1", "Widget", "widgets"));
    let widget = manifest("example.com/v1", "Widget", "{spec: {size: 0}}");
    assert_eq!(kinds.resolve("widgets").unwrap().decode(&widget, None).unwrap().value, widget);
    assert!(before.get("Widget").is_none());
}

#[test]
fn a_kind_that_is_only_stored_says_so() {
    let stored = create(&manifest("v1", "PodTemplate", "{}")).unwrap();
    assert!(kind_of(&stored).not_simulated(&stored)[0].contains("stored, but nothing acts on it"));
}

#[test]
fn only_a_status_write_changes_the_status() {
    let old = create(&workload("apps/v1", "ReplicaSet", "{}")).unwrap();
    assert_eq!(update(&old, "{status: {replicas: 5}}").unwrap(), old);
}

#[test]
fn invalid_metadata_is_rejected() {
    let owner =
        |name| format!("{{apiVersion: v1, kind: A, name: {name}, uid: u, controller: true}}");
    let two_controllers = format!("{{ownerReferences: [{}, {}]}}", owner("a"), owner("b"));
    for (metadata, start, end) in [
        ("{name: null}", "name: Required value", "name or generateName is required"),
        ("{name: A}", "name: Invalid value: \"A\": a lowercase RFC 1123 subdomain", ")*')"),
        ("{labels: {a: '-'}}", "labels: Invalid value: \"-\": a valid label", ")?')"),
        ("{annotations: {/a: b}}", "annotations: Invalid value: \"/a\"", "must be non-empty"),
        ("{finalizers: [a]}", "finalizers[0]: Invalid value: \"a\"", "nor is it fully qualified"),
        (&two_controllers, "ownerReferences: Invalid value: [{", "in references for A/a and A/b"),
    ] {
        let found = field_errors(&manifest("v1", "Secret", &format!("{{metadata: {metadata}}}")));
        let is_expected =
            |error: &str| error.starts_with(&format!("metadata.{start}")) && error.ends_with(end);
        assert!(found.len() == 1 && is_expected(&found[0]), "{found:?}");
    }
}

#[test]
fn an_object_being_deleted_may_lose_finalizers_but_not_gain_them() {
    let body = "{metadata: {finalizers: [a/b], deletionTimestamp: '2026-01-01T00:00:00Z'}}";
    let old = create(&manifest("v1", "Secret", body)).unwrap();
    assert!(update(&old, "{metadata: {finalizers: null}}").is_ok());
    assert_eq!(
        update(&old, "{metadata: {finalizers: [a/b, c/d]}}").unwrap_err(),
        ["metadata.finalizers: Forbidden: no new finalizers can be added if the object is being \
          deleted, found new finalizers []string{\"c/d\"}"]
    );
}

/// Every copy of `value` in which one part is replaced.
fn mutations(value: &Value, odd_value: &Value) -> Vec<Value> {
    let mut all = vec![odd_value.clone()];
    for (key, child) in value.entries() {
        all.extend(mutations(child, odd_value).into_iter().map(|new| value.clone().with(key, new)));
    }
    for child in value.items() {
        all.extend(mutations(child, odd_value).into_iter().map(|new| vec![new].into()));
    }
    all
}

#[test]
fn preparing_is_idempotent_and_validation_handles_whatever_decodes() {
    let pod = "{spec: {containers: [{name: a, image: b, ports: [{containerPort: 1}], \
        resources: {limits: {cpu: 1}}, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v}]}}";
    let bodies = [
        manifest("v1", POD, pod),
        manifest("v1", SERVICE, "{spec: {type: NodePort, ports: [{port: 80}]}}"),
        workload("apps/v1", DEPLOYMENT, "{}"),
    ];
    let odd_values = [Value::Null, map! {}, "é".into(), "".into(), (-1).into(), i64::MAX.into()];
    for old in bodies.map(|body| create(&body).unwrap()) {
        let kind = kind_of(&old);
        for body in odd_values.iter().flat_map(|odd_value| mutations(&old, odd_value)) {
            let Ok(Decoded { value: mut new, .. }) = kind.decode(&body, Some(&old)) else {
                continue;
            };
            assert_eq!(kind.decode(&body, None).unwrap().value, new);
            kind.set_defaults(&mut new, Some(&old));
            let mut again = new.clone();
            kind.set_defaults(&mut again, Some(&old));
            assert_eq!(again, new);
            assert!(kind.validate(&new, Some(&old)).iter().all(|error| !error.path.is_empty()));
        }
    }
}
