//! Tests of the Pod kind.

use super::display_status;
use crate::kinds::testing::*;
use crate::{Object, Value};

/// `container` and `spec` are further entries of a flow mapping.
fn pod(container: &str, spec: &str) -> Value {
    let body =
        format!("{{spec: {{containers: [{{name: c, image: nginx, {container}}}], {spec}}}}}");
    manifest("v1", "Pod", &body)
}

#[test]
fn admission_adds_an_account_its_token_and_two_tolerations() {
    let stored = create(&pod("", "")).unwrap();
    let spec = &stored["spec"];
    assert_eq!(spec["serviceAccountName"], "default");
    assert_eq!(spec["volumes"][0]["name"], spec["containers"][0]["volumeMounts"][0]["name"]);
    assert!(spec["volumes"][0]["name"].str().starts_with("kube-api-access-"));
    assert_eq!(spec["tolerations"][1]["key"], "node.kubernetes.io/unreachable");
    assert_eq!(json(&stored["status"]), r#"{"phase":"Pending","qosClass":"BestEffort"}"#);
    assert_eq!(create(&stored).unwrap(), stored);
}

#[test]
fn the_pods_of_one_template_share_their_spec() {
    let template = pod("", "");
    let named = |name: &str| {
        let mut body = template.clone();
        body["metadata"] = body["metadata"].clone().with("generateName", "web-").with("name", name);
        create(&body).unwrap()
    };
    let first = named("web-a");
    let second = named("web-b");
    assert!(first["spec"].is_shared_with(&second["spec"]));
    let relabelled = update(&first, "{metadata: {labels: {a: b}}}").unwrap();
    assert!(first["spec"].is_shared_with(&relabelled["spec"]));
}

#[test]
fn limits_stand_in_for_requests_and_decide_the_class() {
    let class = |resources| create(&pod(resources, "")).unwrap()["status"]["qosClass"].text();
    assert_eq!(class("resources: {limits: {cpu: 1, memory: 1Gi}}"), "Guaranteed");
    assert_eq!(class("resources: {limits: {cpu: 1}}"), "Burstable");
}

#[test]
fn an_amount_is_rounded_up_to_thousandths() {
    let stored = create(&pod("resources: {requests: {cpu: 0.0001}}", "")).unwrap();
    assert_eq!(stored["spec"]["containers"][0]["resources"]["requests"]["cpu"], "1m");
}

#[test]
fn an_invalid_container_is_rejected() {
    for (container, error) in [
        ("ports: [{}]", "ports[0].containerPort: Required value"),
        ("env: [{value: a}]", "env[0].name: Required value"),
        ("livenessProbe: {}", "livenessProbe: Required value: must specify a handler type"),
        ("volumeMounts: [{name: a, mountPath: /a}]", "volumeMounts[0].name: Not found: \"a\""),
        (
            "readinessProbe: {tcpSocket: {port: '80'}}",
            "readinessProbe.tcpSocket.port: Invalid value: \"80\": must contain at least one \
             letter (a-z)",
        ),
        (
            "resources: {requests: {cpu: 2}, limits: {cpu: 1}}",
            "resources.requests: Invalid value: \"2\": must be less than or equal to cpu limit of 1",
        ),
    ] {
        assert_eq!(field_errors(&pod(container, "")), [format!("spec.containers[0].{error}")]);
    }
}

#[test]
fn an_invalid_spec_is_rejected() {
    for (spec, error) in [
        ("initContainers: [{name: c, image: a}]", "initContainers[0].name: Duplicate value: \"c\""),
        ("volumes: [{name: a, hostPath: {}}]", "volumes[0].hostPath.path: Required value"),
        ("hostname: a.b", "hostname: Invalid value: \"a.b\": must not contain dots"),
        (
            "tolerations: [{key: a, tolerationSeconds: 1}]",
            "tolerations[0].effect: Invalid value: \"\": effect must be 'NoExecute' when \
             `tolerationSeconds` is set",
        ),
    ] {
        assert_eq!(field_errors(&pod("", spec)), [format!("spec.{error}")]);
    }
}

#[test]
fn a_pod_may_change_its_image_and_little_else() {
    let old = create(&pod("", "automountServiceAccountToken: false")).unwrap();
    assert!(update(&old, "{spec: {containers: [{name: c, image: httpd}]}}").is_ok());
    assert!(update(&old, "{spec: {activeDeadlineSeconds: 5}}").is_ok());
    let errors = update(&old, "{spec: {nodeName: node-1}}").unwrap_err();
    assert!(errors[0].starts_with("spec: Forbidden: pod updates may not change fields other"));
}

#[test]
fn only_what_is_not_simulated_gets_a_notice() {
    let notices = |container, spec| {
        let stored = create(&pod(container, spec)).unwrap();
        kind_of(&stored).not_simulated(&stored)
    };
    assert_eq!(notices("lifecycle: {preStop: {sleep: {seconds: 1}}}", "nodeName: a"), [""; 0]);
    assert!(notices("livenessProbe: {tcpSocket: {port: 1, host: a}}", "")[0].contains("`host`"));
    assert!(notices("", "hostNetwork: true")[0].contains("hostNetwork"));
}

#[test]
fn the_status_column_shows_the_first_reason() {
    let word = |body: &str| display_status(&Object::new(manifest("v1", "Pod", body)));
    let with_state =
        |state| word(&format!("{{status: {{containerStatuses: [{{state: {state}}}]}}}}"));
    assert_eq!(with_state("{waiting: {reason: CrashLoopBackOff}}"), "CrashLoopBackOff");
    assert_eq!(with_state("{terminated: {exitCode: 3}}"), "ExitCode:3");
    assert_eq!(word("{status: {phase: Failed, reason: Evicted}}"), "Evicted");
    assert_eq!(word("{metadata: {deletionTimestamp: x}, status: {phase: Running}}"), "Terminating");
    assert_eq!(word("{metadata: {deletionTimestamp: x}, status: {phase: Failed}}"), "Failed");
    let starting = "{spec: {initContainers: [{}, {}]}, status: {initContainerStatuses: \
        [{state: {terminated: {exitCode: 0}}}, {state: {running: {}}}]}}";
    assert_eq!(word(starting), "Init:1/2");
}

#[test]
fn a_row_says_how_long_ago_the_last_restart_was() {
    let status = "{phase: Running, podIP: 10.244.1.2, containerStatuses: [{ready: true, restartCount: 2, \
        state: {running: {}}, lastState: {terminated: {finishedAt: '2026-01-01T00:00:50Z'}}}]}";
    assert_eq!(
        row(&pod("", "nodeName: node-1").with("status", parse(status))),
        "web|1/1|Running|2 (10s ago)|60s|10.244.1.2|node-1|<none>|<none>"
    );
}
