//! PodDisruptionBudget.

use super::field::Field;
use super::{DISRUPTION_BUDGET, Kind, metadata, workload};
use crate::{Object, Time, Value, json};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: "pdb".into(),
        has_status: true,
        has_generation: true,
        rules,
        columns: "NAME,MIN AVAILABLE,MAX UNAVAILABLE,ALLOWED DISRUPTIONS,AGE",
        cells,
        ..Kind::new("policy/v1", DISRUPTION_BUDGET, "poddisruptionbudgets")
    }
}

fn rules(budget: &Field, _: Option<&Value>) {
    let spec = budget.at("spec");
    let bounds = [spec.at("minAvailable"), spec.at("maxUnavailable")];
    if bounds.iter().all(|bound| !bound.is_null()) {
        spec.invalid("minAvailable and maxUnavailable cannot be both set");
    }
    for bound in bounds {
        workload::validate_count_or_percentage(&bound);
        workload::validate_at_most_all(&bound);
    }
    workload::validate_label_selector(&spec.at("selector"));
    if let Some(policy) = spec.at("unhealthyPodEvictionPolicy").given() {
        policy.one_of("AlwaysAllow IfHealthyBudget");
    }
}

fn cells(budget: &Object, now: Time) -> Vec<String> {
    let bound = |name: &str| match &budget["spec"][name] {
        Value::Null => "N/A".into(),
        bound => json::go_style(bound),
    };
    let allowed = budget["status"]["disruptionsAllowed"].int().to_string();
    vec![
        budget.name().into(),
        bound("minAvailable"),
        bound("maxUnavailable"),
        allowed,
        metadata::age(budget, now),
    ]
}
