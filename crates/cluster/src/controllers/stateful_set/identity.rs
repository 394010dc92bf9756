//! The stable identity of a StatefulSet's pod: its name, hostname and volumes.

use setpoint_api::revision::{self, REVISION_HASH};
use setpoint_api::{Object, Value, map};

use super::storage;
use crate::controllers::pod_control;

pub const NAME_LABEL: &str = "statefulset.kubernetes.io/pod-name";
const INDEX_LABEL: &str = "apps.kubernetes.io/pod-index";

pub fn pod_name(set: &Object, ordinal: i64) -> String {
    format!("{}-{ordinal}", set.name())
}

/// Returns `None` unless the pod's name is the set's name followed by an ordinal.
pub fn ordinal(set: &Object, pod: &Object) -> Option<i64> {
    let digits = pod.name().strip_prefix(set.name())?.strip_prefix('-')?;
    let is_padded = digits.len() > 1 && digits.starts_with('0');
    digits.parse::<u32>().ok().filter(|_| !is_padded).map(i64::from)
}

pub fn new_pod(set: &Object, ordinal: i64, revision: &Object) -> Value {
    let name = pod_name(set, ordinal);
    let mut pod = pod_control::from_template(set, &revision::template(revision));
    pod["metadata"].set("name", name.as_str());
    let labels = &mut pod["metadata"]["labels"];
    labels.set(NAME_LABEL, name.as_str());
    labels.set(INDEX_LABEL, ordinal.to_string());
    labels.set(REVISION_HASH, revision.name());

    let spec = &mut pod["spec"];
    spec.set("hostname", name.as_str());
    spec.set("subdomain", &set["spec"]["serviceName"]);
    let claimed = storage::templates(set).iter().map(|template| {
        let source = map! { "claimName" => storage::claim_key(set, template, &name).name };
        map! { "name" => &template["metadata"]["name"], "persistentVolumeClaim" => source }
    });
    let mut volumes = Vec::from_iter(claimed);
    for own in spec["volumes"].items() {
        if volumes.iter().all(|volume| volume["name"] != own["name"]) {
            volumes.push(own.clone());
        }
    }
    spec.set("volumes", volumes);
    pod
}
