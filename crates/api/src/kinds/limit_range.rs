//! LimitRange.

use super::edit::{default, edit, edit_each};
use super::field::Field;
use super::{Kind, LIMIT_RANGE};
use crate::quantity::Quantity;
use crate::{Value, names};

const RATIO: &str = "maxLimitRequestRatio";

/// Pairs of bounds, each with its name in messages. The first may not be greater than the second.
const ORDER: [[(&str, &str); 2]; 6] = [
    [("min", "min"), ("max", "max")],
    [("min", "min"), ("defaultRequest", "default request")],
    [("defaultRequest", "default request"), ("max", "max")],
    [("defaultRequest", "default request"), ("default", "default limit")],
    [("min", "min"), ("default", "default")],
    [("default", "default"), ("max", "max")],
];

pub(super) fn kind() -> Kind {
    Kind {
        short_names: "limits".into(),
        defaults: |range, _| edit(range, "spec", |spec| edit_each(spec, "limits", complete)),
        rules,
        columns: "NAME,CREATED AT",
        cells: |range, _| {
            vec![range.name().into(), range["metadata"]["creationTimestamp"].str().into()]
        },
        ..Kind::new("v1", LIMIT_RANGE, "limitranges")
    }
}

/// A maximum is also the default limit, and that, or else the minimum, the default request.
fn complete(limit: &mut Value) {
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

/// Models `ValidateLimitRange`, but for the names of resources.
fn rules(range: &Field, _: Option<&Value>) {
    let spec = range.at("spec");
    let limits = spec.at("limits");
    for limit in limits.each() {
        validate_type(&limit);
        let amounts = ["min", "max", "default", "defaultRequest", RATIO];
        let resources: Value = amounts.iter().flat_map(|it| limit[*it].entries()).collect();
        resources.entries().for_each(|(resource, _)| validate_bounds(&limit, resource));
    }
}

fn validate_type(limit: &Field) {
    let sort = limit.at("type");
    sort.follows(names::label_key);
    let is_standard = matches!(sort.str(), "Container" | "Pod" | "PersistentVolumeClaim");
    if !is_standard && !sort.str().contains('/') && names::label_key(sort.str()).is_empty() {
        sort.invalid("must be a standard limit type or fully qualified");
    }
    limit.unique("type");
    for field in ["default", "defaultRequest"] {
        if *sort == "Pod" && !limit[field].is_null() {
            limit.at(field).forbidden("may not be specified when `type` is 'Pod'");
        }
    }
    let has_size = ["min", "max"].iter().any(|bound| !limit[*bound]["storage"].is_null());
    if *sort == "PersistentVolumeClaim" && !has_size {
        limit.at("limits").required(
            "either minimum or maximum storage value is required, but neither was provided",
        );
    }
}

fn validate_bounds(limit: &Field, resource: &str) {
    let amount = |bound: &str| {
        let is_forbidden = limit["type"] == "Pod" && bound.starts_with("default");
        Quantity::of(&limit[bound][resource]).filter(|_| !is_forbidden)
    };
    let blame = |bound: &str, shown: &str, detail: String| {
        limit.at(bound).key(resource).showing(&limit[shown][resource]).invalid(&detail);
    };
    for [(lower, lower_name), (upper, upper_name)] in ORDER {
        let Some((low, high)) = amount(lower).zip(amount(upper)) else { continue };
        // Kubernetes blames a default limit while it shows the other bound's value.
        let (blamed, shown) = match (lower, upper) {
            ("defaultRequest", _) | (_, "defaultRequest") => ("defaultRequest", "defaultRequest"),
            ("default", other) | (other, "default") => ("default", other),
            _ => (lower, lower),
        };
        if low > high {
            blame(
                blamed,
                shown,
                format!("{lower_name} value {low} is greater than {upper_name} value {high}"),
            );
        }
    }
    let Some(ratio) = amount(RATIO) else { return };
    if ratio < 1.into() {
        blame(RATIO, RATIO, format!("ratio {ratio} is less than 1"));
    }
    if let Some(widest) = amount("max").zip(amount("min")).map(|(max, min)| max.over(min))
        && ratio.over(1.into()) > widest
    {
        blame(RATIO, RATIO, format!("ratio {ratio} is greater than max/min = {widest:.6}"));
    }
}
