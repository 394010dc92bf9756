//! PodDisruptionBudget.

use setpoint_api::{Object, Server};

use super::sheet::{Sheet, UNSET, show};
use super::workload::selector;

pub fn describe(sheet: &mut Sheet, budget: &Object, _: &dyn Server) {
    sheet.field(0, "Namespace", budget.namespace());
    for (title, bound) in [("Min available", "minAvailable"), ("Max unavailable", "maxUnavailable")]
    {
        if let Some(bound) = budget["spec"].get(bound) {
            sheet.field(0, title, &show(bound));
        }
    }
    // An absent selector covers no pod, and an empty one every pod.
    let is_absent = budget["spec"]["selector"].is_null();
    sheet.field(0, "Selector", &if is_absent { UNSET.into() } else { selector(budget) });
    sheet.line(0, "Status:");
    for (title, count) in [
        ("Allowed disruptions", "disruptionsAllowed"),
        ("Current", "currentHealthy"),
        ("Desired", "desiredHealthy"),
        ("Total", "expectedPods"),
    ] {
        sheet.field(2, title, &budget["status"][count].int().to_string());
    }
}
