//! The ReplicationController kind, which preceded ReplicaSet. Its selector is a plain map, and is
//! mutable.

use super::edit::{default, edit};
use super::field::Field;
use super::{Kind, REPLICATION_CONTROLLER, workload};
use crate::Value;
use crate::kinds::kind::short_names;
use crate::selector::Selector;

pub(super) fn kind() -> Kind {
    Kind {
        short_names: short_names(&["rc"]),
        defaults,
        rules,
        columns: workload::REPLICA_COLUMNS,
        cells: workload::replica_cells,
        ..workload::kind("v1", REPLICATION_CONTROLLER, "replicationcontrollers")
    }
}

fn defaults(controller: &mut Value, _: Option<&Value>) {
    let labels = controller["spec"]["template"]["metadata"]["labels"].clone();
    edit(controller, "metadata", |metadata| default(metadata, "labels", &labels));
    edit(controller, "spec", |spec| {
        default(spec, "selector", &labels);
        workload::default_replicas_and_template(spec);
    });
}

/// Models `ValidateReplicationControllerSpec`.
fn rules(controller: &Field, old: Option<&Value>) {
    let spec = controller.child("spec");
    spec.child("minReadySeconds").check_non_negative();
    spec.child("selector").require();
    spec.child("replicas").check_non_negative();
    if !workload::are_selector_and_template_unchanged(&spec, old)
        && spec.child("template").require()
    {
        let selector = Selector::from_map(&spec["selector"]);
        workload::validate_template(&spec.child("template"), &selector, REPLICATION_CONTROLLER);
    }
}

#[cfg(test)]
mod tests {
    use crate::kinds::testing::*;

    #[test]
    fn the_template_lends_its_labels_to_the_selector_and_the_controller() {
        let stored = create(&workload("v1", "ReplicationController", "{selector: null}")).unwrap();
        assert_eq!(json(&stored["spec"]["selector"]), r#"{"app":"web"}"#);
        assert_eq!(stored["metadata"]["labels"], stored["spec"]["selector"]);
    }

    #[test]
    fn a_selector_and_a_template_are_required() {
        assert_eq!(
            field_errors(&manifest("v1", "ReplicationController", "{}")),
            ["spec.selector: Required value", "spec.template: Required value"]
        );
    }
}
