//! A workload's revisions: the pod templates that it has had. A Deployment keeps each in a
//! ReplicaSet, and a StatefulSet or a DaemonSet keeps each in a ControllerRevision.

use crate::kinds::{CONTROLLER_REVISION, DEPLOYMENT, REPLICA_SET};
use crate::patch::LAST_APPLIED;
use crate::{Object, Value};

/// The label that tells the pods of one of a Deployment's ReplicaSets from another's.
pub const TEMPLATE_HASH: &str = "pod-template-hash";
/// The label that says which ControllerRevision a pod was made from.
pub const REVISION_HASH: &str = "controller-revision-hash";

pub const REVISION_ANNOTATION: &str = "deployment.kubernetes.io/revision";
pub const REVISION_HISTORY_ANNOTATION: &str = "deployment.kubernetes.io/revision-history";
/// The annotation that records the Deployment's `replicas` when the ReplicaSet was last scaled.
pub const DESIRED_REPLICAS: &str = "deployment.kubernetes.io/desired-replicas";
/// The annotation that records the Deployment's `replicas` plus `maxSurge` at that time.
pub const MAX_REPLICAS: &str = "deployment.kubernetes.io/max-replicas";

/// The kind in which a workload keeps its revisions.
pub fn kind_for(workload: &Object) -> &'static str {
    if workload.kind() == DEPLOYMENT { REPLICA_SET } else { CONTROLLER_REVISION }
}

/// Returns the revision number, or 0 if the object has none yet.
pub fn number(revision: &Object) -> i64 {
    match revision.kind() {
        CONTROLLER_REVISION => revision["revision"].int(),
        _ => revision
            .annotation(REVISION_ANNOTATION)
            .and_then(|text| text.parse::<i32>().ok())
            .map_or(0, i64::from),
    }
}

/// Returns the pod template of a workload or a revision, without what a controller added to it.
pub fn template(object: &Value) -> Value {
    if object["kind"] == CONTROLLER_REVISION {
        return object["data"]["spec"]["template"].clone().with("$patch", Value::Null);
    }
    let mut template = object["spec"]["template"].clone();
    let is_hashed = !template["metadata"]["labels"][TEMPLATE_HASH].is_null();
    if is_hashed && [DEPLOYMENT, REPLICA_SET].contains(&object["kind"].str()) {
        template["metadata"]["labels"].remove(TEMPLATE_HASH);
    }
    template
}

/// Whether this annotation is copied between a Deployment and its ReplicaSets.
pub fn is_shared_annotation(name: &str) -> bool {
    ![
        LAST_APPLIED,
        REVISION_ANNOTATION,
        REVISION_HISTORY_ANNOTATION,
        DESIRED_REPLICAS,
        MAX_REPLICAS,
    ]
    .contains(&name)
}
