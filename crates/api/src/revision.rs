//! The templates that a workload has had. A Deployment keeps each in a ReplicaSet, and a
//! StatefulSet or a DaemonSet in a ControllerRevision.

use crate::kinds::{CONTROLLER_REVISION, DEPLOYMENT, REPLICA_SET};
use crate::patch::LAST_APPLIED;
use crate::{Object, Value};

/// The label that tells the pods of one of a Deployment's ReplicaSets from another's.
pub const TEMPLATE_HASH: &str = "pod-template-hash";
/// The label that says which ControllerRevision a pod was made from.
pub const REVISION_HASH: &str = "controller-revision-hash";

pub const NUMBER: &str = "deployment.kubernetes.io/revision";
pub const FORMER_NUMBERS: &str = "deployment.kubernetes.io/revision-history";
/// The Deployment's count when this set was last sized.
pub const DESIRED_REPLICAS: &str = "deployment.kubernetes.io/desired-replicas";
/// That count with its surge.
pub const MAX_REPLICAS: &str = "deployment.kubernetes.io/max-replicas";

/// The kind in which a workload keeps its revisions.
pub fn kind_for(workload: &Object) -> &'static str {
    if workload.kind() == DEPLOYMENT { REPLICA_SET } else { CONTROLLER_REVISION }
}

/// 0 if it has none yet.
pub fn number(revision: &Object) -> i64 {
    match revision.kind() {
        CONTROLLER_REVISION => revision["revision"].int(),
        _ => revision.annotation(NUMBER).and_then(|it| it.parse::<i32>().ok()).map_or(0, i64::from),
    }
}

/// The template of a workload or of a revision, without what a controller has added to it.
pub fn template(holder: &Value) -> Value {
    if holder["kind"] == CONTROLLER_REVISION {
        return holder["data"]["spec"]["template"].clone().with("$patch", Value::Null);
    }
    let mut template = holder["spec"]["template"].clone();
    let is_hashed = !template["metadata"]["labels"][TEMPLATE_HASH].is_null();
    if is_hashed && [DEPLOYMENT, REPLICA_SET].contains(&holder["kind"].str()) {
        template["metadata"]["labels"].remove(TEMPLATE_HASH);
    }
    template
}

/// Whether this annotation is copied between a Deployment and its ReplicaSets.
pub fn is_shared_annotation(name: &str) -> bool {
    ![LAST_APPLIED, NUMBER, FORMER_NUMBERS, DESIRED_REPLICAS, MAX_REPLICAS].contains(&name)
}
