//! The PodDisruptionBudget kind: its validation and columns.

use super::field::Field;
use super::{DISRUPTION_BUDGET, Kind, metadata, workload};
use crate::kinds::kind::short_names;
use crate::table::Column::Always;
use crate::{Object, Time, Value, json};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["pdb"]),
        has_status: true,
        has_generation: true,
        rules,
        columns: &[
            Always("NAME"),
            Always("MIN AVAILABLE"),
            Always("MAX UNAVAILABLE"),
            Always("ALLOWED DISRUPTIONS"),
            Always("AGE"),
        ],
        cells,
        ..Kind::new("policy/v1", DISRUPTION_BUDGET, "poddisruptionbudgets")
    }
}

fn rules(budget: &Field, _: Option<&Value>) {
    let spec = budget.child("spec");
    let bounds = [spec.child("minAvailable"), spec.child("maxUnavailable")];
    if bounds.iter().all(|bound| !bound.is_null()) {
        spec.invalid("minAvailable and maxUnavailable cannot be both set");
    }
    for bound in bounds {
        workload::validate_int_or_percent(&bound);
        workload::validate_at_most_100_percent(&bound);
    }
    workload::validate_label_selector(&spec.child("selector"));
    if let Some(policy) = spec.child("unhealthyPodEvictionPolicy").if_present() {
        policy.check_one_of(&["AlwaysAllow", "IfHealthyBudget"]);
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
