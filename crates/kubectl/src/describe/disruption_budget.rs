//! PodDisruptionBudget.

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Server};

use super::sheet::{Sheet, show};

pub fn describe(sheet: &mut Sheet, budget: &Object, _: &dyn Server) {
    sheet.field(0, "Namespace", budget.namespace());
    for (title, bound) in [("Min available", "minAvailable"), ("Max unavailable", "maxUnavailable")]
    {
        if let Some(bound) = budget["spec"].get(bound) {
            sheet.field(0, title, &show(bound));
        }
    }
    sheet.field(
        0,
        "Selector",
        &Selector::of(budget).map_or("<unset>".into(), |selector| selector.to_string()),
    );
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
