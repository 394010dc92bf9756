//! The describer for PodDisruptionBudgets.

use setpoint_api::{Object, Server};

use super::prefix_writer::{PrefixWriter, UNSET, format_value};
use super::workload::selector;

pub fn describe(writer: &mut PrefixWriter, budget: &Object, _: &mut dyn Server) {
    writer.field(0, "Namespace", budget.namespace());
    for (title, bound) in [("Min available", "minAvailable"), ("Max unavailable", "maxUnavailable")]
    {
        if let Some(bound) = budget["spec"].get(bound) {
            writer.field(0, title, &format_value(bound));
        }
    }
    // An absent selector matches no pods, and an empty one matches every pod.
    let is_absent = budget["spec"]["selector"].is_null();
    writer.field(0, "Selector", &if is_absent { UNSET.into() } else { selector(budget) });
    writer.line(0, "Status:");
    for (title, count) in [
        ("Allowed disruptions", "disruptionsAllowed"),
        ("Current", "currentHealthy"),
        ("Desired", "desiredHealthy"),
        ("Total", "expectedPods"),
    ] {
        writer.field(2, title, &budget["status"][count].int().to_string());
    }
}
