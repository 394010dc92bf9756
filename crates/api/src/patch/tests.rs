//! Tests of the patch types and the three-way merge.

use super::*;
use crate::{json, list, map, yaml};

fn value(text: &str) -> Value {
    yaml::parse_value(text).unwrap()
}

fn pod() -> Schema {
    Schema::named("v1.Pod")
}

fn strategic(target: &Value, patch: Value) -> Result<Value, Status> {
    apply(target, &Patch::Strategic(patch), pod())
}

fn edited(target: &str, operations: &str) -> Result<Value, Status> {
    apply(&value(target), &Patch::Json(value(operations)), Schema::ANY)
}

/// A pod with one container for each letter.
fn with_containers(names: &str) -> Value {
    let containers = names.chars().map(|name| map! { "name" => name.to_string() });
    map! { "spec" => map! { "containers" => Value::from_iter(containers) } }
}

#[test]
fn merged_lists_come_out_in_kubernetes_order() {
    for (patch, expected) in [
        ("{containers: [{name: x}]}", "xabc"),
        ("{containers: [{name: b}, {name: x}]}", "abxc"),
        ("{containers: [{name: c}, {name: a}]}", "bca"),
        ("{containers: [{name: b, $patch: delete}]}", "ac"),
        ("{containers: [{$patch: replace}, {name: x}]}", "x"),
        ("{containers: []}", "abc"),
        ("{$setElementOrder/containers: [{name: c}, {name: b}, {name: a}]}", "cba"),
    ] {
        let patched = strategic(&with_containers("abc"), map! { "spec" => value(patch) });
        assert_eq!(patched, Ok(with_containers(expected)), "{patch}");
    }
}

#[test]
fn a_strategic_patch_merges_items_and_replaces_plain_lists() {
    let target = value("spec: {containers: [{name: a, image: old, args: [x], tty: true}]}");
    let patch = value("spec: {containers: [{name: a, args: [z], tty: null}], os: {name: null}}");
    let expected = value("spec: {containers: [{name: a, image: old, args: [z]}], os: {}}");
    assert_eq!(strategic(&target, patch), Ok(expected));
}

#[test]
fn strategic_patch_errors_match_the_api_server() {
    for (patch, message) in [
        (
            "spec: {containers: [{image: x}]}",
            "map: map[image:x] does not contain declared merge key: name",
        ),
        ("spec: {$patch: nope}", "unknown patch type: nope in map: map[$patch:nope]"),
        ("spec: {$retainKeys: [], os: {}}", "invalid patch format of retainKeys"),
        ("[1]", "json: cannot unmarshal array into Go value of type map[string]interface {}"),
    ] {
        assert_eq!(strategic(&with_containers("a"), value(patch)).unwrap_err().message, message);
    }
}

#[test]
fn a_merge_patch_replaces_lists_and_deletes_by_null() {
    let patch = Patch::Merge(value("{a: [2], b: null, c: {d: null, e: 1}}"));
    let merged = apply(&value("{a: [1], b: 1, c: 1, f: 1}"), &patch, pod());
    assert_eq!(merged, Ok(value("{a: [2], c: {e: 1}, f: 1}")));
}

#[test]
fn a_json_patch_edits_by_path() {
    let edits = "
        - {op: add, path: /a/-, value: 3}
        - {op: replace, path: /a/-2, value: 9}
        - {op: remove, path: /a/0}
        - {op: copy, from: /a, path: /b~1c}
        - {op: move, from: /d, path: /a/0}
        - {op: test, path: /d, value: null}";
    assert_eq!(edited("{a: [1, 2], d: 4}", edits), Ok(value("{a: [4, 9, 3], b/c: [9, 3]}")));
}

#[test]
fn a_json_patch_that_does_not_fit_is_invalid() {
    for edit in ["remove, path: /b", "add, path: /b/c", "add, path: /a/2", "test, path: /a", "x"] {
        let error = edited("{a: [1]}", &format!("[{{op: {edit}}}]")).unwrap_err();
        assert_eq!(error.reason, StatusReason::Invalid, "{edit}");
    }
}

#[test]
fn a_json_patch_cannot_grow_an_object_without_bound() {
    let big = format!("{{a: [{}]}}", "x".repeat(10_000));
    assert!(edited(&big, &"- {op: copy, from: /a, path: /a/-}\n".repeat(40)).is_err());
    assert!(edited("{}", &"- {op: copy, from: '', path: /a}\n".repeat(200)).is_err());
}

#[test]
fn apply_deletes_what_the_manifest_dropped_and_keeps_what_others_added() {
    let last = value("metadata: {labels: {a: x, b: x}, finalizers: [a, b]}");
    let wanted = value("metadata: {labels: {a: z}, finalizers: [a]}");
    let live = value("metadata: {labels: {a: x, b: x, c: x}, finalizers: [a, b, c]}");
    let patch = three_way(&last, &wanted, &live, pod());
    assert_eq!(
        json::compact(&patch["metadata"]),
        r#"{"$deleteFromPrimitiveList/finalizers":["b"],"$setElementOrder/finalizers":["a"],"labels":{"a":"z","b":null}}"#,
    );
    let expected = value("metadata: {labels: {a: z, c: x}, finalizers: [a, c]}");
    assert_eq!(strategic(&live, patch), Ok(expected));
}

#[test]
fn apply_drops_the_source_that_a_volume_was_given_by_default() {
    let last = value("spec: {volumes: [{name: v}]}");
    let wanted = value("spec: {volumes: [{name: v, hostPath: {path: /a}}]}");
    let live = value("spec: {volumes: [{name: v, emptyDir: {}}]}");
    assert_eq!(strategic(&live, three_way(&last, &wanted, &live, pod())), Ok(wanted));
}

#[test]
fn applying_the_same_manifest_again_sends_nothing() {
    let port = |protocol: &str| map! { "containerPort" => 53, "protocol" => protocol };
    let container = map! { "name" => "dns", "ports" => list![port("TCP"), port("UDP")] };
    let manifest = map! { "spec" => map! { "containers" => list![container] } };
    let live = manifest.clone().with("status", map! { "phase" => "Running" });
    assert_eq!(three_way(&manifest, &manifest, &live, pod()), map! {});
}

#[test]
fn apply_reaches_any_list_from_any_other() {
    let lists = ["", "a", "ab", "ba", "abc", "cab", "bd", "dcba"].map(with_containers);
    for (live, wanted) in lists.iter().flat_map(|a| lists.iter().map(move |b| (a, b))) {
        assert_eq!(strategic(live, three_way(live, wanted, live, pod())).as_ref(), Ok(wanted));
    }
}
