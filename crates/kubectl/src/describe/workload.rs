//! The kinds that keep pods running from a template.

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Server, Value, pod, revision};

use super::pod::template;
use super::sheet::{NONE, Sheet, date, or, show, sorted};
use super::storage::claim_templates;

/// A ReplicaSet or a ReplicationController.
pub fn replica_set(sheet: &mut Sheet, set: &Object, server: &dyn Server) {
    sheet.field(0, "Namespace", set.namespace());
    sheet.field(0, "Selector", &selector(set));
    sheet.labels_and_annotations(set);
    if set.kind() == "ReplicaSet" {
        sheet.controller(set);
    }
    let (current, desired) = replica_counts(set);
    sheet.field(0, "Replicas", &format!("{current} current / {desired} desired"));
    pods_and_template(sheet, set, server);
    conditions(sheet, set);
}

pub fn deployment(sheet: &mut Sheet, deployment: &Object, server: &dyn Server) {
    let (spec, status) = (&deployment["spec"], &deployment["status"]);
    sheet.field(0, "Namespace", deployment.namespace());
    sheet.field(0, "CreationTimestamp", &date(&deployment["metadata"]["creationTimestamp"]));
    sheet.labels_and_annotations(deployment);
    sheet.field(0, "Selector", &selector(deployment));
    let counts = [
        (&spec["replicas"], "desired"),
        (&status["updatedReplicas"], "updated"),
        (&status["replicas"], "total"),
        (&status["availableReplicas"], "available"),
        (&status["unavailableReplicas"], "unavailable"),
    ];
    let counts = counts.map(|(count, meaning)| format!("{} {meaning}", count.int()));
    sheet.field(0, "Replicas", &counts.join(" | "));
    sheet.field(0, "StrategyType", spec["strategy"]["type"].str());
    sheet.field(0, "MinReadySeconds", or(&show(&spec["minReadySeconds"]), "0"));
    if let Some(rolling) = spec["strategy"].get("rollingUpdate") {
        let (unavailable, surge) = (show(&rolling["maxUnavailable"]), show(&rolling["maxSurge"]));
        let bounds = format!("{unavailable} max unavailable, {surge} max surge");
        sheet.field(0, "RollingUpdateStrategy", &bounds);
    }
    template(sheet, &spec["template"]);
    conditions(sheet, deployment);

    let sets = controlled(deployment, "ReplicaSet", server);
    let sets = sets.iter().map(|set| &**set).collect();
    let mut old = sorted(sets, &|set| set["metadata"]["creationTimestamp"].str());
    let new = old.iter().position(|set| revision::template(set) == revision::template(deployment));
    let new = new.map(|at| old.remove(at));
    sheet.field(0, "OldReplicaSets", or(&summary(&old), NONE));
    sheet.field(0, "NewReplicaSet", or(&summary(new.as_slice()), NONE));
}

pub fn stateful_set(sheet: &mut Sheet, set: &Object, server: &dyn Server) {
    sheet.field(0, "Namespace", set.namespace());
    sheet.field(0, "CreationTimestamp", &date(&set["metadata"]["creationTimestamp"]));
    sheet.field(0, "Selector", &selector(set));
    sheet.labels_and_annotations(set);
    let (total, desired) = replica_counts(set);
    sheet.field(0, "Replicas", &format!("{desired} desired | {total} total"));
    let strategy = &set["spec"]["updateStrategy"];
    sheet.field(0, "Update Strategy", strategy["type"].str());
    sheet.optional(1, "Partition", &strategy["rollingUpdate"]["partition"]);
    pods_and_template(sheet, set, server);
    claim_templates(sheet, &set["spec"]["volumeClaimTemplates"]);
}

pub fn daemon_set(sheet: &mut Sheet, set: &Object, server: &dyn Server) {
    sheet.field(0, "Namespace", set.namespace());
    sheet.field(0, "Selector", &selector(set));
    let nodes = Selector::from_map(&set["spec"]["template"]["spec"]["nodeSelector"]);
    sheet.field(0, "Node-Selector", or(&nodes.to_string(), NONE));
    sheet.labels_and_annotations(set);
    for (title, count) in [
        ("Desired Number of Nodes Scheduled", "desiredNumberScheduled"),
        ("Current Number of Nodes Scheduled", "currentNumberScheduled"),
        ("Number of Nodes Scheduled with Up-to-date Pods", "updatedNumberScheduled"),
        ("Number of Nodes Scheduled with Available Pods", "numberAvailable"),
        ("Number of Nodes Misscheduled", "numberMisscheduled"),
    ] {
        sheet.line(0, &format!("{title}: {}", set["status"][count].int()));
    }
    pods_and_template(sheet, set, server);
}

fn pods_and_template(sheet: &mut Sheet, set: &Object, server: &dyn Server) {
    let pods = controlled(set, "Pod", server);
    let [running, waiting, succeeded, failed] = ["Running", "Pending", "Succeeded", "Failed"]
        .map(|phase| pods.iter().filter(|pod| pod::phase(pod) == phase).count());
    let counts =
        format!("{running} Running / {waiting} Waiting / {succeeded} Succeeded / {failed} Failed");
    sheet.field(0, "Pods Status", &counts);
    template(sheet, &set["spec"]["template"]);
}

pub fn selector(owner: &Object) -> String {
    Selector::of(owner).map_or_else(|| NONE.into(), |selector| selector.to_string())
}

/// Those that it both owns and selects.
pub fn controlled(owner: &Object, kind: &str, server: &dyn Server) -> Vec<Object> {
    let selector = Selector::of(owner).unwrap_or_default();
    let mut objects = server.list(kind, Some(owner.namespace()));
    objects.retain(|object| object.is_controlled_by(owner) && selector.matches(object.labels()));
    objects
}

fn replica_counts(set: &Value) -> (i64, i64) {
    (set["status"]["replicas"].int(), set["spec"]["replicas"].int())
}

fn summary(sets: &[&Value]) -> String {
    let summaries = sets.iter().map(|set| {
        let (current, desired) = replica_counts(set);
        format!("{} ({current}/{desired} replicas created)", set["metadata"]["name"].str())
    });
    Vec::from_iter(summaries).join(", ")
}

fn conditions(sheet: &mut Sheet, owner: &Object) {
    let conditions = owner["status"]["conditions"].items();
    if !conditions.is_empty() {
        sheet.line(0, "Conditions:");
        sheet.header(1, "Type\tStatus\tReason");
    }
    for condition in conditions {
        let kind = format!("{} ", condition["type"].str());
        sheet.row(1, &[&kind, condition["status"].str(), condition["reason"].str()]);
    }
}
