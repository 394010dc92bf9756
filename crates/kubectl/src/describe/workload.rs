//! The describers for ReplicaSets, Deployments, StatefulSets and DaemonSets.

use setpoint_api::selector::Selector;
use setpoint_api::{Object, Server, Value, pod, revision};

use super::pod::template;
use super::prefix_writer::{NONE, PrefixWriter, date, format_value, non_empty_or, sorted};
use super::storage::claim_templates;

/// Describes a ReplicaSet or a ReplicationController.
pub fn replica_set(writer: &mut PrefixWriter, set: &Object, server: &mut dyn Server) {
    writer.field(0, "Namespace", set.namespace());
    writer.field(0, "Selector", &selector(set));
    writer.labels_and_annotations(set);
    if set.kind() == "ReplicaSet" {
        writer.controller(set);
    }
    let (current, desired) = replica_counts(set);
    writer.field(0, "Replicas", &format!("{current} current / {desired} desired"));
    pods_and_template(writer, set, server);
    conditions(writer, set);
}

pub fn deployment(writer: &mut PrefixWriter, deployment: &Object, server: &mut dyn Server) {
    let spec = &deployment["spec"];
    let status = &deployment["status"];
    writer.field(0, "Namespace", deployment.namespace());
    writer.field(0, "CreationTimestamp", &date(&deployment["metadata"]["creationTimestamp"]));
    writer.labels_and_annotations(deployment);
    writer.field(0, "Selector", &selector(deployment));
    let counts = [
        (&spec["replicas"], "desired"),
        (&status["updatedReplicas"], "updated"),
        (&status["replicas"], "total"),
        (&status["availableReplicas"], "available"),
        (&status["unavailableReplicas"], "unavailable"),
    ];
    let counts = counts.map(|(count, meaning)| format!("{} {meaning}", count.int()));
    writer.field(0, "Replicas", &counts.join(" | "));
    writer.field(0, "StrategyType", spec["strategy"]["type"].str());
    writer.field(0, "MinReadySeconds", non_empty_or(&format_value(&spec["minReadySeconds"]), "0"));
    if let Some(rolling) = spec["strategy"].get("rollingUpdate") {
        let unavailable = format_value(&rolling["maxUnavailable"]);
        let surge = format_value(&rolling["maxSurge"]);
        let bounds = format!("{unavailable} max unavailable, {surge} max surge");
        writer.field(0, "RollingUpdateStrategy", &bounds);
    }
    template(writer, &spec["template"]);
    conditions(writer, deployment);

    let sets = controlled(deployment, "ReplicaSet", server);
    let sets = sets.iter().map(|set| &**set).collect();
    let mut old = sorted(sets, &|set| set["metadata"]["creationTimestamp"].str());
    let new = old.iter().position(|set| revision::template(set) == revision::template(deployment));
    let new = new.map(|index| old.remove(index));
    writer.field(0, "OldReplicaSets", non_empty_or(&summary(&old), NONE));
    writer.field(0, "NewReplicaSet", non_empty_or(&summary(new.as_slice()), NONE));
}

pub fn stateful_set(writer: &mut PrefixWriter, set: &Object, server: &mut dyn Server) {
    writer.field(0, "Namespace", set.namespace());
    writer.field(0, "CreationTimestamp", &date(&set["metadata"]["creationTimestamp"]));
    writer.field(0, "Selector", &selector(set));
    writer.labels_and_annotations(set);
    let (total, desired) = replica_counts(set);
    writer.field(0, "Replicas", &format!("{desired} desired | {total} total"));
    let strategy = &set["spec"]["updateStrategy"];
    writer.field(0, "Update Strategy", strategy["type"].str());
    writer.optional(1, "Partition", &strategy["rollingUpdate"]["partition"]);
    pods_and_template(writer, set, server);
    claim_templates(writer, &set["spec"]["volumeClaimTemplates"]);
}

pub fn daemon_set(writer: &mut PrefixWriter, set: &Object, server: &mut dyn Server) {
    writer.field(0, "Namespace", set.namespace());
    writer.field(0, "Selector", &selector(set));
    let nodes = Selector::from_map(&set["spec"]["template"]["spec"]["nodeSelector"]);
    writer.field(0, "Node-Selector", non_empty_or(&nodes.to_string(), NONE));
    writer.labels_and_annotations(set);
    for (title, count) in [
        ("Desired Number of Nodes Scheduled", "desiredNumberScheduled"),
        ("Current Number of Nodes Scheduled", "currentNumberScheduled"),
        ("Number of Nodes Scheduled with Up-to-date Pods", "updatedNumberScheduled"),
        ("Number of Nodes Scheduled with Available Pods", "numberAvailable"),
        ("Number of Nodes Misscheduled", "numberMisscheduled"),
    ] {
        writer.line(0, &format!("{title}: {}", set["status"][count].int()));
    }
    pods_and_template(writer, set, server);
}

fn pods_and_template(writer: &mut PrefixWriter, set: &Object, server: &mut dyn Server) {
    let pods = controlled(set, "Pod", server);
    let [running, waiting, succeeded, failed] = ["Running", "Pending", "Succeeded", "Failed"]
        .map(|phase| pods.iter().filter(|pod| pod::phase(pod) == phase).count());
    let counts =
        format!("{running} Running / {waiting} Waiting / {succeeded} Succeeded / {failed} Failed");
    writer.field(0, "Pods Status", &counts);
    template(writer, &set["spec"]["template"]);
}

pub fn selector(owner: &Object) -> String {
    Selector::of(owner).map_or_else(|| NONE.into(), |selector| selector.to_string())
}

/// Returns the objects of `kind` that `owner` controls and that its selector matches.
pub fn controlled(owner: &Object, kind: &str, server: &mut dyn Server) -> Vec<Object> {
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

fn conditions(writer: &mut PrefixWriter, owner: &Object) {
    let conditions = owner["status"]["conditions"].items();
    if !conditions.is_empty() {
        writer.line(0, "Conditions:");
        writer.header(1, "Type\tStatus\tReason");
    }
    for condition in conditions {
        let kind = format!("{} ", condition["type"].str());
        writer.row(1, &[&kind, condition["status"].str(), condition["reason"].str()]);
    }
}
