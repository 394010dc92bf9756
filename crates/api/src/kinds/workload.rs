//! What the kinds that keep replicas of a pod template have in common.

use super::edit::{default, edit};
use super::field::Field;
use super::{DAEMON_SET, DEPLOYMENT, Kind, REPLICA_SET, metadata, pod};
use crate::portion::percentage;
use crate::selector::Selector;
use crate::table::{each, or_none};
use crate::{Object, Time, Value, json, names};

pub(super) const REPLICA_COLUMNS: &str =
    "NAME,DESIRED,CURRENT,READY,AGE,*CONTAINERS,*IMAGES,*SELECTOR";

const BAD_PERCENTAGE: &str = "a valid percent string must be a numeric string followed by an ending \
    '%' (e.g. '1%',  or '93%', regex used for validation is '[0-9]+%')";

pub(super) fn kind(api_version: &str, name: &str, plural: &str) -> Kind {
    Kind {
        has_status: true,
        has_scale: true,
        has_generation: true,
        in_all: true,
        notices: |workload| pod::spec_notices(&workload["spec"]["template"]["spec"]),
        ..Kind::new(api_version, name, plural)
    }
}

pub(super) fn default_replicas_and_template(spec: &mut Value) {
    default(spec, "replicas", 1);
    default_template(spec);
}

pub(super) fn default_template(spec: &mut Value) {
    edit(spec, "template", |template| edit(template, "spec", pod::default_spec));
}

/// The selector and the template. A Deployment's are judged as a ReplicaSet's.
pub(super) fn validate_selection(spec: &Field, old: Option<&Value>, kind: &str) {
    if is_selection_unchanged(spec, old) {
        return;
    }
    let selector = spec.at("selector");
    if kind != DAEMON_SET {
        selector.require();
    }
    validate_label_selector(&selector);
    if !selector.is_null() && selector.entries().is_empty() {
        let owner = if kind == REPLICA_SET { DEPLOYMENT } else { kind }.to_ascii_lowercase();
        selector.invalid(&format!("empty selector is invalid for {owner}"));
    }
    if Field::collect(&selector, validate_label_selector).is_empty() {
        let selector = Selector::from_label_selector(&selector);
        validate_template(&spec.at("template"), &selector, kind);
    } else {
        selector.invalid_as(&shown_selector(&selector), "invalid label selector");
    }
}

pub(super) fn is_selection_unchanged(spec: &Value, old: Option<&Value>) -> bool {
    old.is_some_and(|old| ["selector", "template"].iter().all(|it| old["spec"][*it] == spec[*it]))
}

pub(super) fn keep_selector(spec: &Field, old: Option<&Value>) {
    let selector = spec.at("selector");
    if old.is_some_and(|old| old["spec"]["selector"] != *selector) {
        selector.invalid_as(&shown_selector(&selector), "field is immutable");
    }
}

/// Models `ValidatePodTemplateSpecForReplicaSet`.
pub(super) fn validate_template(template: &Field, selector: &Selector, kind: &str) {
    validate_selected(template, selector);
    validate_pod_template(template);
    let spec = template.at("spec");
    spec.at("restartPolicy").one_of("Always");
    if let Some(deadline) = spec.at("activeDeadlineSeconds").given() {
        deadline.forbidden(&format!("activeDeadlineSeconds in {kind} is not Supported"));
    }
}

pub(super) fn validate_selected(template: &Field, selector: &Selector) {
    let template_metadata = template.at("metadata");
    let labels = template_metadata.at("labels");
    if !selector.matches(&labels) {
        labels.invalid_as(&json::compact(&labels), "`selector` does not match template `labels`");
    }
}

/// Models `ValidatePodTemplateSpec`.
pub(super) fn validate_pod_template(template: &Field) {
    let (template_metadata, spec) = (template.at("metadata"), template.at("spec"));
    // These two paths lack `metadata`, as they do in Kubernetes.
    let inline = template.showing(&template_metadata);
    metadata::validate_labels(&inline.at("labels"));
    metadata::validate_annotations(&inline.at("annotations"));
    pod::validate_spec(&spec);
    if let Some(ephemeral) = spec.at("ephemeralContainers").given() {
        ephemeral.forbidden("ephemeral containers not allowed in pod template");
    }
}

pub(super) fn validate_count_or_percentage(bound: &Field) {
    bound.not_negative();
    if bound.as_str().is_some() && percentage(bound).is_none() {
        bound.invalid(BAD_PERCENTAGE);
    }
}

pub(super) fn validate_at_most_all(bound: &Field) {
    if percentage(bound).is_some_and(|percent| percent > 100) {
        bound.invalid("must not be greater than 100%");
    }
}

/// Models `ValidateLabelSelector`.
pub(super) fn validate_label_selector(selector: &Field) {
    metadata::validate_labels(&selector.at("matchLabels"));
    for expression in selector.at("matchExpressions").each() {
        let values = expression.at("values");
        match (expression["operator"].str(), values.is_null()) {
            ("In" | "NotIn", false) | ("Exists" | "DoesNotExist", true) => {}
            ("In" | "NotIn", _) => {
                values.required("must be specified when `operator` is 'In' or 'NotIn'");
            }
            ("Exists" | "DoesNotExist", _) => values
                .forbidden("may not be specified when `operator` is 'Exists' or 'DoesNotExist'"),
            _ => expression.at("operator").invalid("not a valid selector operator"),
        }
        expression.at("key").follows(names::label_key);
        values.each().for_each(|value| value.follows(names::label_value));
    }
}

fn shown_selector(selector: &Value) -> String {
    match selector {
        Value::Null => "null".into(),
        _ => metadata::in_order(selector, "matchLabels matchExpressions"),
    }
}

pub(super) fn is_zero(bound: &Value) -> bool {
    percentage(bound).or_else(|| bound.str().parse().ok()).unwrap_or(bound.int()) == 0
}

/// As Kubernetes' internal struct, which is what its message shows.
pub(super) fn shown_strategy(strategy: &Value) -> String {
    let bound = |name| json::compact(strategy["rollingUpdate"].get(name).unwrap_or(&Value::Int(0)));
    let (unavailable, surge) = (bound("maxUnavailable"), bound("maxSurge"));
    let bounds = match strategy["rollingUpdate"] {
        Value::Null => "null".into(),
        _ => format!(r#"{{"MaxUnavailable":{unavailable},"MaxSurge":{surge}}}"#),
    };
    format!(r#"{{"Type":{},"RollingUpdate":{bounds}}}"#, json::compact(&strategy["type"]))
}

pub(super) fn replica_cells(set: &Object, now: Time) -> Vec<String> {
    let counts =
        [&set["spec"]["replicas"], &set["status"]["replicas"], &set["status"]["readyReplicas"]];
    cells(set, &counts.map(|count| count.int().to_string()), now)
}

pub(super) fn cells(workload: &Object, counts: &[String], now: Time) -> Vec<String> {
    let containers = &workload["spec"]["template"]["spec"]["containers"];
    let mut cells = vec![workload.name().into()];
    cells.extend_from_slice(counts);
    cells.extend([
        metadata::age(workload, now),
        each(containers, "name"),
        each(containers, "image"),
        selector_cell(workload),
    ]);
    cells
}

pub(super) fn selector_cell(object: &Object) -> String {
    or_none(&Selector::of(object).unwrap_or_default().to_string())
}
