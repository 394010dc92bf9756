//! Validation of a Job. Models `ValidateJob` and `ValidateJobUpdate`.
//!
//! Fields that are stored but not simulated are not validated: `successPolicy` and the per-index
//! limits.

use super::generated_labels;
use crate::job::is_indexed;
use crate::kinds::field::Field;
use crate::kinds::workload;
use crate::selector::Selector;
use crate::{FieldErrorOrigin, FieldErrorType, Value, json, map, names};

const MAX_INDEXED_PARALLELISM: i64 = 100_000;

pub(super) fn validate(job: &Field, old: Option<&Value>) {
    let spec = job.child("spec");
    if old.is_some_and(|old| old["spec"] == *spec) {
        return;
    }
    if old.is_none() && !spec["manualSelector"].is_true() {
        validate_generated_selector(&spec, &job["metadata"]);
    }
    validate_spec(&spec);
    let selector = spec.child("selector");
    let template = spec.child("template");
    selector.require();
    workload::validate_label_selector(&selector);
    workload::validate_selector_matches_template(
        &template,
        &Selector::from_label_selector(&selector),
    );
    match old {
        Some(old) => validate_update(&spec, old),
        None if is_indexed(&spec) && spec["completions"].int() > 0 => {
            let hostname =
                format!("{}-{}", job["metadata"]["name"].str(), spec["completions"].int() - 1);
            if !names::dns_label(&hostname).is_empty() {
                let detail =
                    format!("will not able to create pod with invalid DNS label: {hostname}");
                job.child("metadata").child("name").invalid(&detail);
            }
        }
        None => {}
    }
}

/// Validates what a Job's spec and a CronJob's job template have in common.
pub fn validate_spec(spec: &Field) {
    for count in [
        "parallelism",
        "completions",
        "activeDeadlineSeconds",
        "backoffLimit",
        "ttlSecondsAfterFinished",
    ] {
        spec.child(count).check_non_negative();
    }
    spec.child("completionMode").check_one_of(&["NonIndexed", "Indexed"]);
    if is_indexed(spec) {
        if spec["completions"].is_null() {
            spec.child("completions").required("when completion mode is Indexed");
        }
        if spec["parallelism"].int() > MAX_INDEXED_PARALLELISM {
            spec.child("parallelism")
                .invalid("must be less than or equal to 100000 when completion mode is Indexed");
        }
    } else if matches!(spec["completionMode"].str(), "" | "NonIndexed") {
        for name in ["backoffLimitPerIndex", "maxFailedIndexes"] {
            spec.child(name)
                .if_present()
                .inspect(|field| field.invalid("requires indexed completion mode"));
        }
    }
    let policy = spec.child("podFailurePolicy");
    policy.child("rules").children().for_each(|rule| validate_failure_rule(&rule, spec));
    let replacement_policies: &[&str] =
        if policy.is_null() { &["Failed", "TerminatingOrFailed"] } else { &["Failed"] };
    spec.child("podReplacementPolicy").check_one_of(replacement_policies);

    let template = spec.child("template");
    workload::validate_pod_template(&template);
    let pod = template.child("spec");
    let restart = pod.child("restartPolicy");
    match restart.str() {
        "Never" => {}
        "OnFailure" if policy.is_null() => {}
        "OnFailure" => {
            restart.invalid("only \"Never\" is supported when podFailurePolicy is specified")
        }
        // `Always` is the default, so the field was most likely left out.
        "Always" | "" => restart.required("valid values: \"OnFailure\", \"Never\""),
        _ => restart.unsupported(&["OnFailure", "Never"]),
    }
}

fn validate_generated_selector(spec: &Field, metadata: &Value) {
    let template = spec.child("template");
    let template_metadata = template.child("metadata");
    let labels = template_metadata.child("labels");
    let mut generated = map! {};
    for (label, value) in generated_labels(metadata) {
        generated.set(label, value);
        if labels[label] != value {
            labels.key(label).invalid_as(&json::compact(&labels), &format!("must be '{value}'"));
        }
    }
    let selector = spec.child("selector");
    if !Selector::from_label_selector(&selector).matches(&generated) {
        selector.invalid("`selector` not auto-generated");
    }
}

fn validate_failure_rule(rule: &Field, spec: &Value) {
    let action = rule.child("action");
    match action.str() {
        "" => action.required(r#"valid values: ["Count" "FailIndex" "FailJob" "Ignore"]"#),
        "FailIndex" if spec["backoffLimitPerIndex"].is_null() => {
            action.invalid("requires the backoffLimitPerIndex to be set");
        }
        _ => action.check_one_of(&["Count", "FailIndex", "FailJob", "Ignore"]),
    }
    let codes = rule.child("onExitCodes");
    let patterns = rule.child("onPodConditions");
    codes.if_present().inspect(|codes| validate_exit_codes(codes, &spec["template"]["spec"]));
    for pattern in patterns.children() {
        pattern.child("type").check_format(names::label_key);
        pattern.child("status").check_one_of(&["False", "True", "Unknown"]);
    }
    let detail = match (codes.is_null(), patterns.items().is_empty()) {
        (true, true) => "specifying one of OnExitCodes and OnPodConditions is required",
        (false, false) => "specifying both OnExitCodes and OnPodConditions is not supported",
        _ => return,
    };
    rule.report(FieldErrorType::Invalid, detail);
}

fn validate_exit_codes(codes: &Field, pod: &Value) {
    codes.child("operator").check_one_of(&["In", "NotIn"]);
    if let Some(name) = codes.child("containerName").if_present()
        && ["containers", "initContainers"]
            .iter()
            .all(|list| pod[*list].find("name", name.str()).is_null())
    {
        name.invalid("must be one of the container or initContainer names in the pod template");
    }
    let values = codes.child("values");
    if values.items().is_empty() {
        values.invalid_as("[]", "at least one value is required");
    }
    for value in values.children() {
        if codes["operator"] == "In" && value.int() == 0 {
            value.invalid("must not be 0 for the In operator");
        }
        if value.preceding_items().contains(&value) {
            value.duplicate();
        }
    }
    if !values.items().is_sorted_by_key(Value::int) {
        values.invalid("must be ordered");
    }
}

fn validate_update(spec: &Field, old: &Value) {
    let old_spec = &old["spec"];
    let completions = spec.child("completions");
    if !is_indexed(spec) {
        completions.check_immutable(&old_spec["completions"]);
    } else if *completions != old_spec["completions"] && *completions != spec["parallelism"] {
        completions.invalid("can only be modified in tandem with spec.parallelism");
    }
    workload::validate_selector_immutable(spec, Some(old));
    let has_never_run = old_spec["suspend"].is_true() && old["status"]["startTime"].is_null();
    let immutable_part = |template: &Value| {
        if has_never_run {
            without_scheduling_directives(&template["spec"])
        } else {
            template.clone()
        }
    };
    if immutable_part(&spec["template"]) != immutable_part(&old_spec["template"]) {
        spec.child("template")
            .with_origin(FieldErrorOrigin::Immutable)
            .invalid("field is immutable");
    }
    for name in
        ["completionMode", "podFailurePolicy", "backoffLimitPerIndex", "managedBy", "successPolicy"]
    {
        spec.child(name).check_immutable(&old_spec[name]);
    }
}

/// Strips a pod spec's scheduling directives, which may change until a suspended Job first starts.
fn without_scheduling_directives(pod: &Value) -> Value {
    let mut pod = pod.clone();
    pod["affinity"]["nodeAffinity"] = Value::Null;
    for name in ["nodeSelector", "tolerations", "schedulingGates"] {
        pod.remove(name);
    }
    pod
}
