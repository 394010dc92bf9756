//! The LimitRange kind: its defaults, validation and columns.

use super::edit::{default, edit, edit_each};
use super::field::Field;
use super::{Kind, LIMIT_RANGE};
use crate::kinds::kind::short_names;
use crate::quantity::Quantity;
use crate::table::Column::Always;
use crate::{Value, names};

const RATIO: &str = "maxLimitRequestRatio";

/// Pairs of bounds, each with its name in messages. The first may not be greater than the second.
const ORDERED_BOUNDS: [[(&str, &str); 2]; 6] = [
    [("min", "min"), ("max", "max")],
    [("min", "min"), ("defaultRequest", "default request")],
    [("defaultRequest", "default request"), ("max", "max")],
    [("defaultRequest", "default request"), ("default", "default limit")],
    [("min", "min"), ("default", "default")],
    [("default", "default"), ("max", "max")],
];

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["limits"]),
        defaults: |range, _| {
            edit(range, "spec", |spec| edit_each(spec, "limits", default_limit_item))
        },
        rules,
        columns: &[Always("NAME"), Always("CREATED AT")],
        cells: |range, _| {
            vec![range.name().into(), range["metadata"]["creationTimestamp"].str().into()]
        },
        ..Kind::new("v1", LIMIT_RANGE, "limitranges")
    }
}

/// Defaults a container's limits: `default` comes from `max`, and `defaultRequest` from `default`
/// or else from `min`.
fn default_limit_item(limit: &mut Value) {
    if limit["type"] != "Container" {
        return;
    }
    for (from, to) in [("max", "default"), ("default", "defaultRequest"), ("min", "defaultRequest")]
    {
        for (resource, amount) in limit[from].clone().entries() {
            default(&mut limit[to], resource, amount);
        }
    }
}

/// Models `ValidateLimitRange`, except that resource names are not checked.
fn rules(range: &Field, _: Option<&Value>) {
    let spec = range.child("spec");
    let limits = spec.child("limits");
    for limit in limits.children() {
        validate_type(&limit);
        let amounts = ["min", "max", "default", "defaultRequest", RATIO];
        let resources: Value = amounts.iter().flat_map(|bound| limit[*bound].entries()).collect();
        resources.entries().for_each(|(resource, _)| validate_bounds(&limit, resource));
    }
}

fn validate_type(limit: &Field) {
    let limit_type = limit.child("type");
    limit_type.check_format(names::label_key);
    let is_standard = matches!(limit_type.str(), "Container" | "Pod" | "PersistentVolumeClaim");
    if !is_standard
        && !limit_type.str().contains('/')
        && names::label_key(limit_type.str()).is_empty()
    {
        limit_type.invalid("must be a standard limit type or fully qualified");
    }
    limit.check_unique("type");
    for field in ["default", "defaultRequest"] {
        if *limit_type == "Pod" && !limit[field].is_null() {
            limit.child(field).forbidden("may not be specified when `type` is 'Pod'");
        }
    }
    let has_size = ["min", "max"].iter().any(|bound| !limit[*bound]["storage"].is_null());
    if *limit_type == "PersistentVolumeClaim" && !has_size {
        limit.child("limits").required(
            "either minimum or maximum storage value is required, but neither was provided",
        );
    }
}

fn validate_bounds(limit: &Field, resource: &str) {
    let amount = |bound: &str| {
        let is_forbidden = limit["type"] == "Pod" && bound.starts_with("default");
        Quantity::of(&limit[bound][resource]).filter(|_| !is_forbidden)
    };
    let report = |bound: &str, shown: &str, detail: String| {
        limit.child(bound).key(resource).with_value(&limit[shown][resource]).invalid(&detail);
    };
    for [(lower, lower_name), (upper, upper_name)] in ORDERED_BOUNDS {
        let Some((low, high)) = amount(lower).zip(amount(upper)) else { continue };
        // Kubernetes reports the error at `default`, but shows the other bound's value.
        let (reported, shown) = match (lower, upper) {
            ("defaultRequest", _) | (_, "defaultRequest") => ("defaultRequest", "defaultRequest"),
            ("default", other) | (other, "default") => ("default", other),
            _ => (lower, lower),
        };
        if low > high {
            report(
                reported,
                shown,
                format!("{lower_name} value {low} is greater than {upper_name} value {high}"),
            );
        }
    }
    let Some(ratio) = amount(RATIO) else { return };
    if ratio < 1.into() {
        report(RATIO, RATIO, format!("ratio {ratio} is less than 1"));
    }
    if let Some(max_ratio) = amount("max").zip(amount("min")).map(|(max, min)| max.ratio_to(min))
        && ratio.ratio_to(1.into()) > max_ratio
    {
        report(RATIO, RATIO, format!("ratio {ratio} is greater than max/min = {max_ratio:.6}"));
    }
}
