//! The DaemonSet kind: its defaults, validation and columns.

use super::edit::{default, edit};
use super::field::Field;
use super::{DAEMON_SET, Kind, TEMPLATE_GENERATION, workload};
use crate::kinds::kind::short_names;
use crate::selector::Selector;
use crate::table::Column::{Always, Wide};
use crate::table::or_none;
use crate::{Object, Time, Value, map};

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["ds"]),
        has_scale: false,
        defaults: |set, old| {
            edit(set, "spec", default_spec);
            update_template_generation(set, old);
        },
        rules,
        columns: &[
            Always("NAME"),
            Always("DESIRED"),
            Always("CURRENT"),
            Always("READY"),
            Always("UP-TO-DATE"),
            Always("AVAILABLE"),
            Always("NODE SELECTOR"),
            Always("AGE"),
            Wide("CONTAINERS"),
            Wide("IMAGES"),
            Wide("SELECTOR"),
        ],
        cells,
        ..workload::kind("apps/v1", DAEMON_SET, "daemonsets")
    }
}

fn default_spec(spec: &mut Value) {
    workload::default_template(spec);
    default(spec, "revisionHistoryLimit", 10);
    edit(spec, "updateStrategy", |strategy| {
        default(strategy, "type", "RollingUpdate");
        if strategy["type"] == "RollingUpdate" {
            default(strategy, "rollingUpdate", map! {});
            edit(strategy, "rollingUpdate", |bounds| {
                default(bounds, "maxSurge", 0);
                default(bounds, "maxUnavailable", 1);
            });
        }
    });
}

fn update_template_generation(set: &mut Value, old: Option<&Value>) {
    let generation = old.map_or(1, |old| {
        let before = old["metadata"]["annotations"][TEMPLATE_GENERATION].str().parse().unwrap_or(1);
        i64::saturating_add(before, (old["spec"]["template"] != set["spec"]["template"]).into())
    });
    set["metadata"]["annotations"].set(TEMPLATE_GENERATION, generation.to_string());
}

/// Models `ValidateDaemonSetSpec`.
fn rules(set: &Field, old: Option<&Value>) {
    let spec = set.child("spec");
    workload::validate_selector_immutable(&spec, old);
    workload::validate_selector_and_template(&spec, old, DAEMON_SET);
    spec.child("minReadySeconds").check_non_negative();
    let strategy = spec.child("updateStrategy");
    match strategy["type"].str() {
        "OnDelete" => {}
        "RollingUpdate" => validate_rolling_update(&strategy.child("rollingUpdate")),
        _ => strategy
            .unsupported_as(&workload::format_strategy(&strategy), &["RollingUpdate", "OnDelete"]),
    }
    spec.child("revisionHistoryLimit").check_non_negative();
}

fn validate_rolling_update(bounds: &Field) {
    let unavailable = bounds.child("maxUnavailable");
    let surge = bounds.child("maxSurge");
    [unavailable, surge].iter().for_each(workload::validate_int_or_percent);
    [unavailable, surge].iter().for_each(workload::validate_at_most_100_percent);
    match (workload::is_zero(&unavailable), workload::is_zero(&surge)) {
        (true, true) => unavailable.required("cannot be 0 when maxSurge is 0"),
        (false, false) => surge.invalid("may not be set when maxUnavailable is non-zero"),
        _ => {}
    }
}

fn cells(set: &Object, now: Time) -> Vec<String> {
    let counts = [
        "desiredNumberScheduled",
        "currentNumberScheduled",
        "numberReady",
        "updatedNumberScheduled",
        "numberAvailable",
    ];
    let counts = counts.into_iter().map(|name| set["status"][name].int().to_string());
    let nodes = Selector::from_map(&set["spec"]["template"]["spec"]["nodeSelector"]);
    workload::cells(set, &Vec::from_iter(counts.chain([or_none(&nodes.to_string())])), now)
}

#[cfg(test)]
mod tests {
    use crate::kinds::TEMPLATE_GENERATION;
    use crate::kinds::testing::*;

    #[test]
    fn only_a_new_template_is_counted() {
        let stored = create(&workload("apps/v1", "DaemonSet", "{}")).unwrap();
        assert_eq!(row(&stored), "web|0|0|0|0|0|<none>|60s|web|nginx:1.27|app=web");
        let after = |patch| {
            update(&stored, patch).unwrap()["metadata"]["annotations"][TEMPLATE_GENERATION].text()
        };
        assert_eq!(after("{spec: {minReadySeconds: 1}}"), "1");
        assert_eq!(after("{spec: {template: {spec: {nodeSelector: {a: b}}}}}"), "2");
    }

    #[test]
    fn exactly_one_bound_is_zero() {
        let errors = |bounds| {
            let spec = format!("{{updateStrategy: {{rollingUpdate: {bounds}}}}}");
            field_errors(&workload("apps/v1", "DaemonSet", &spec)).concat()
        };
        assert!(
            errors("{maxSurge: 1}").ends_with("may not be set when maxUnavailable is non-zero")
        );
        assert!(errors("{maxUnavailable: 0%}").ends_with("cannot be 0 when maxSurge is 0"));
        assert_eq!(errors("{maxUnavailable: 0, maxSurge: 10%}"), "");
    }
}
