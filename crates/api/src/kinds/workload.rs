//! Defaults, validation and columns shared by the kinds that have a pod template.

use super::edit::{default, edit};
use super::field::Field;
use super::{DAEMON_SET, DEPLOYMENT, Kind, REPLICA_SET, metadata, pod};
use crate::intstr::percentage;
use crate::selector::Selector;
use crate::table::Column;
use crate::table::Column::{Always, Wide};
use crate::table::{join_field, or_none};
use crate::{FieldErrorOrigin, Object, Time, Value, json, names};

pub(super) const REPLICA_COLUMNS: &[Column] = &[
    Always("NAME"),
    Always("DESIRED"),
    Always("CURRENT"),
    Always("READY"),
    Always("AGE"),
    Wide("CONTAINERS"),
    Wide("IMAGES"),
    Wide("SELECTOR"),
];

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

/// Validates the selector and the pod template. A Deployment passes `ReplicaSet` as `kind`, because
/// upstream validates its template as a ReplicaSet's.
pub(super) fn validate_selector_and_template(spec: &Field, old: Option<&Value>, kind: &str) {
    if are_selector_and_template_unchanged(spec, old) {
        return;
    }
    let selector = spec.child("selector");
    if kind != DAEMON_SET {
        selector.require();
    }
    validate_label_selector(&selector);
    if !selector.is_null() && selector.entries().is_empty() {
        let owner = if kind == REPLICA_SET { DEPLOYMENT } else { kind }.to_ascii_lowercase();
        selector.invalid(&format!("empty selector is invalid for {owner}"));
    }
    if Field::collect_errors(&selector, validate_label_selector).is_empty() {
        let selector = Selector::from_label_selector(&selector);
        validate_template(&spec.child("template"), &selector, kind);
    } else {
        selector.invalid_as(&format_selector(&selector), "invalid label selector");
    }
}

pub(super) fn are_selector_and_template_unchanged(spec: &Value, old: Option<&Value>) -> bool {
    old.is_some_and(|old| {
        ["selector", "template"].iter().all(|name| old["spec"][*name] == spec[*name])
    })
}

pub(super) fn validate_selector_immutable(spec: &Field, old: Option<&Value>) {
    let selector = spec.child("selector");
    if old.is_some_and(|old| old["spec"]["selector"] != *selector) {
        selector
            .with_origin(FieldErrorOrigin::Immutable)
            .invalid_as(&format_selector(&selector), "field is immutable");
    }
}

/// Models `ValidatePodTemplateSpecForReplicaSet`.
pub(super) fn validate_template(template: &Field, selector: &Selector, kind: &str) {
    validate_selector_matches_template(template, selector);
    validate_pod_template(template);
    let spec = template.child("spec");
    spec.child("restartPolicy").check_one_of(&["Always"]);
    if let Some(deadline) = spec.child("activeDeadlineSeconds").if_present() {
        deadline.forbidden(&format!("activeDeadlineSeconds in {kind} is not Supported"));
    }
}

pub(super) fn validate_selector_matches_template(template: &Field, selector: &Selector) {
    let template_metadata = template.child("metadata");
    let labels = template_metadata.child("labels");
    if !selector.matches(&labels) {
        labels
            .with_origin(FieldErrorOrigin::SelectorMismatch)
            .invalid_as(&json::compact(&labels), "`selector` does not match template `labels`");
    }
}

/// Models `ValidatePodTemplateSpec`.
pub(super) fn validate_pod_template(template: &Field) {
    let template_metadata = template.child("metadata");
    let spec = template.child("spec");
    // These two paths lack `metadata`, as they do in Kubernetes.
    let inline = template.with_value(&template_metadata);
    metadata::validate_labels(&inline.child("labels"));
    metadata::validate_annotations(&inline.child("annotations"));
    pod::validate_spec(&spec);
    if let Some(ephemeral) = spec.child("ephemeralContainers").if_present() {
        ephemeral.forbidden("ephemeral containers not allowed in pod template");
    }
}

pub(super) fn validate_int_or_percent(bound: &Field) {
    bound.check_non_negative();
    if bound.as_str().is_some() && percentage(bound).is_none() {
        bound.invalid(BAD_PERCENTAGE);
    }
}

pub(super) fn validate_at_most_100_percent(bound: &Field) {
    if percentage(bound).is_some_and(|percent| percent > 100) {
        bound.invalid("must not be greater than 100%");
    }
}

/// Models `ValidateLabelSelector`.
pub(super) fn validate_label_selector(selector: &Field) {
    metadata::validate_labels(&selector.child("matchLabels"));
    for expression in selector.child("matchExpressions").children() {
        let values = expression.child("values");
        match (expression["operator"].str(), values.is_null()) {
            ("In" | "NotIn", false) | ("Exists" | "DoesNotExist", true) => {}
            ("In" | "NotIn", _) => {
                values.required("must be specified when `operator` is 'In' or 'NotIn'");
            }
            ("Exists" | "DoesNotExist", _) => values
                .forbidden("may not be specified when `operator` is 'Exists' or 'DoesNotExist'"),
            _ => expression.child("operator").invalid("not a valid selector operator"),
        }
        expression.child("key").check_format(names::label_key);
        values.children().for_each(|value| value.check_format(names::label_value));
    }
}

fn format_selector(selector: &Value) -> String {
    match selector {
        Value::Null => "null".into(),
        _ => metadata::json_in_field_order(selector, &["matchLabels", "matchExpressions"]),
    }
}

pub(super) fn is_zero(bound: &Value) -> bool {
    percentage(bound).or_else(|| bound.str().parse().ok()).unwrap_or(bound.int()) == 0
}

/// Formats an update strategy as Kubernetes' internal struct, which is what its error messages
/// show.
pub(super) fn format_strategy(strategy: &Value) -> String {
    let bound = |name| json::compact(strategy["rollingUpdate"].get(name).unwrap_or(&Value::Int(0)));
    let unavailable = bound("maxUnavailable");
    let surge = bound("maxSurge");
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
        join_field(containers, "name"),
        join_field(containers, "image"),
        selector_cell(workload),
    ]);
    cells
}

pub(super) fn selector_cell(object: &Object) -> String {
    or_none(&Selector::of(object).unwrap_or_default().to_string())
}
