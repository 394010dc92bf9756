//! Tests of the Job kind.

use crate::Value;
use crate::kinds::testing::*;

fn job(spec: &str, restart: &str) -> Value {
    let template = format!(
        "{{spec: {{restartPolicy: {restart}, containers: [{{name: main, image: busybox}}]}}}}"
    );
    manifest(
        "batch/v1",
        "Job",
        &format!("{{metadata: {{uid: u}}, spec: {{{spec} template: {template}}}}}"),
    )
}

#[test]
fn a_job_selects_by_its_own_uid_and_wants_one_success() {
    let stored = create(&job("", "Never")).unwrap();
    assert_eq!(
        row(&stored),
        "web|Running|0/1||60s|main|busybox|batch.kubernetes.io/controller-uid=u"
    );
    assert_eq!(stored["metadata"]["labels"]["job-name"], "web");
    assert!(row(&create(&job("parallelism: 3,", "Never")).unwrap()).contains("|0/1 of 3|"));
}

#[test]
fn an_invalid_spec_is_rejected() {
    for (spec, restart, error) in [
        (
            "",
            "null",
            r#"template.spec.restartPolicy: Required value: valid values: "OnFailure", "Never""#,
        ),
        (
            "completionMode: Indexed, parallelism: 2,",
            "Never",
            "completions: Required value: when completion mode is Indexed",
        ),
        (
            "podFailurePolicy: {},",
            "OnFailure",
            r#"template.spec.restartPolicy: Invalid value: "OnFailure": only "Never" is supported when podFailurePolicy is specified"#,
        ),
        (
            "podFailurePolicy: {rules: [{action: Count, onExitCodes: {operator: In, values: [3, 2]}}]},",
            "Never",
            "podFailurePolicy.rules[0].onExitCodes.values: Invalid value: [3,2]: must be ordered",
        ),
    ] {
        assert_eq!(field_errors(&job(spec, restart)), [format!("spec.{error}")]);
    }
    let errors = field_errors(&job("selector: {matchLabels: {a: b}},", "Never"));
    assert!(errors[0].ends_with("`selector` not auto-generated"), "{errors:?}");
}

#[test]
fn only_a_job_that_has_never_run_may_be_sent_to_other_nodes() {
    let patch = "{spec: {template: {spec: {nodeSelector: {disk: ssd}}}}}";
    assert!(update(&create(&job("suspend: true,", "Never")).unwrap(), patch).is_ok());
    let running = create(&job("", "Never")).unwrap();
    assert!(update(&running, patch).unwrap_err()[0].ends_with("field is immutable"));
    assert!(update(&running, "{spec: {parallelism: 4}}").is_ok());
    let error = "spec.completions: Invalid value: 4: field is immutable";
    assert_eq!(update(&running, "{spec: {completions: 4}}").unwrap_err(), [error]);
}
