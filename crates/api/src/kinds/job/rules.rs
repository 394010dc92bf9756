//! The rules for a Job. Models `ValidateJob` and `ValidateJobUpdate`.
//!
//! Left out are those for what is only stored: `successPolicy`, and limits for each index.

use super::generated_labels;
use crate::job::is_indexed;
use crate::kinds::field::Field;
use crate::kinds::workload;
use crate::selector::Selector;
use crate::{Value, json, map, names};

const MAX_INDEXED_PARALLELISM: i64 = 100_000;

pub(super) fn validate(job: &Field, old: Option<&Value>) {
    let spec = job.at("spec");
    if old.is_some_and(|old| old["spec"] == *spec) {
        return;
    }
    if old.is_none() && !spec["manualSelector"].is_true() {
        validate_generated_selector(&spec, &job["metadata"]);
    }
    validate_spec(&spec);
    let (selector, template) = (spec.at("selector"), spec.at("template"));
    selector.require();
    workload::validate_label_selector(&selector);
    workload::validate_selected(&template, &Selector::from_label_selector(&selector));
    match old {
        Some(old) => validate_update(&spec, old),
        None if is_indexed(&spec) && spec["completions"].int() > 0 => {
            let hostname =
                format!("{}-{}", job["metadata"]["name"].str(), spec["completions"].int() - 1);
            if !names::dns_label(&hostname).is_empty() {
                let detail =
                    format!("will not able to create pod with invalid DNS label: {hostname}");
                job.at("metadata").at("name").invalid(&detail);
            }
        }
        None => {}
    }
}

/// What a Job's spec and a CronJob's template of one have in common.
pub fn validate_spec(spec: &Field) {
    for count in [
        "parallelism",
        "completions",
        "activeDeadlineSeconds",
        "backoffLimit",
        "ttlSecondsAfterFinished",
    ] {
        spec.at(count).not_negative();
    }
    spec.at("completionMode").one_of("NonIndexed Indexed");
    if is_indexed(spec) {
        if spec["completions"].is_null() {
            spec.at("completions").required("when completion mode is Indexed");
        }
        if spec["parallelism"].int() > MAX_INDEXED_PARALLELISM {
            spec.at("parallelism")
                .invalid("must be less than or equal to 100000 when completion mode is Indexed");
        }
    } else if matches!(spec["completionMode"].str(), "" | "NonIndexed") {
        for name in ["backoffLimitPerIndex", "maxFailedIndexes"] {
            spec.at(name).given().inspect(|it| it.invalid("requires indexed completion mode"));
        }
    }
    let policy = spec.at("podFailurePolicy");
    policy.at("rules").each().for_each(|rule| validate_failure_rule(&rule, spec));
    let replaced = if policy.is_null() { "Failed TerminatingOrFailed" } else { "Failed" };
    spec.at("podReplacementPolicy").one_of(replaced);

    let template = spec.at("template");
    workload::validate_pod_template(&template);
    let pod = template.at("spec");
    let restart = pod.at("restartPolicy");
    match restart.str() {
        "Never" => {}
        "OnFailure" if policy.is_null() => {}
        "OnFailure" => {
            restart.invalid("only \"Never\" is supported when podFailurePolicy is specified")
        }
        // Always is the default, so it was most likely left out.
        "Always" | "" => restart.required("valid values: \"OnFailure\", \"Never\""),
        _ => restart.unsupported("OnFailure Never"),
    }
}

fn validate_generated_selector(spec: &Field, metadata: &Value) {
    let template = spec.at("template");
    let template_metadata = template.at("metadata");
    let labels = template_metadata.at("labels");
    let mut generated = map! {};
    for (label, value) in generated_labels(metadata) {
        generated.set(label, value);
        if labels[label] != value {
            labels.key(label).invalid_as(&json::compact(&labels), &format!("must be '{value}'"));
        }
    }
    let selector = spec.at("selector");
    if !Selector::from_label_selector(&selector).matches(&generated) {
        selector.invalid("`selector` not auto-generated");
    }
}

fn validate_failure_rule(rule: &Field, spec: &Value) {
    let action = rule.at("action");
    match action.str() {
        "" => action.required(r#"valid values: ["Count" "FailIndex" "FailJob" "Ignore"]"#),
        "FailIndex" if spec["backoffLimitPerIndex"].is_null() => {
            action.invalid("requires the backoffLimitPerIndex to be set");
        }
        _ => action.one_of("Count FailIndex FailJob Ignore"),
    }
    let (codes, patterns) = (rule.at("onExitCodes"), rule.at("onPodConditions"));
    codes.given().inspect(|codes| validate_exit_codes(codes, &spec["template"]["spec"]));
    for pattern in patterns.each() {
        pattern.at("type").follows(names::label_key);
        pattern.at("status").one_of("False True Unknown");
    }
    let fault = match (codes.is_null(), patterns.items().is_empty()) {
        (true, true) => "specifying one of OnExitCodes and OnPodConditions is required",
        (false, false) => "specifying both OnExitCodes and OnPodConditions is not supported",
        _ => return,
    };
    rule.report("Invalid value", fault);
}

fn validate_exit_codes(codes: &Field, pod: &Value) {
    codes.at("operator").one_of("In NotIn");
    if let Some(name) = codes.at("containerName").given()
        && ["containers", "initContainers"]
            .iter()
            .all(|list| pod[*list].find("name", name.str()).is_null())
    {
        name.invalid("must be one of the container or initContainer names in the pod template");
    }
    let values = codes.at("values");
    if values.items().is_empty() {
        values.invalid_as("[]", "at least one value is required");
    }
    for value in values.each() {
        if codes["operator"] == "In" && value.int() == 0 {
            value.invalid("must not be 0 for the In operator");
        }
        if value.earlier().contains(&value) {
            value.duplicate();
        }
    }
    if !values.items().is_sorted_by_key(Value::int) {
        values.invalid("must be ordered");
    }
}

fn validate_update(spec: &Field, old: &Value) {
    let (old_spec, completions) = (&old["spec"], spec.at("completions"));
    if !is_indexed(spec) {
        completions.unchanged(&old_spec["completions"]);
    } else if *completions != old_spec["completions"] && *completions != spec["parallelism"] {
        completions.invalid("can only be modified in tandem with spec.parallelism");
    }
    workload::keep_selector(spec, Some(old));
    let has_never_run = old_spec["suspend"].is_true() && old["status"]["startTime"].is_null();
    let fixed_part = |template: &Value| {
        if has_never_run { without_placement(&template["spec"]) } else { template.clone() }
    };
    if fixed_part(&spec["template"]) != fixed_part(&old_spec["template"]) {
        spec.at("template").invalid("field is immutable");
    }
    for name in
        ["completionMode", "podFailurePolicy", "backoffLimitPerIndex", "managedBy", "successPolicy"]
    {
        spec.at(name).unchanged(&old_spec[name]);
    }
}

/// Where its pods go may be decided as late as a Job's first start.
fn without_placement(pod: &Value) -> Value {
    let mut pod = pod.clone();
    pod["affinity"]["nodeAffinity"] = Value::Null;
    for name in ["nodeSelector", "tolerations", "schedulingGates"] {
        pod.remove(name);
    }
    pod
}
