//! Exports the learner's objects as manifests that a real cluster accepts.

mod defaults;

use setpoint_api::kinds::{self, Kind};
use setpoint_api::patch::LAST_APPLIED;
use setpoint_api::{Object, Value, json, token, yaml};
use setpoint_cluster::Cluster;

/// The prefixes of annotations that kubectl and controllers write.
const SYSTEM_ANNOTATIONS: [&str; 8] = [
    LAST_APPLIED,
    "deployment.kubernetes.io/",
    "deprecated.daemonset.template.generation",
    "pv.kubernetes.io/",
    "volume.beta.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/",
    "kubernetes.io/limit-ranger",
    token::ACCOUNT_UID,
];

/// kubectl resolves every kind before it sends anything, so new custom kinds need a second apply.
const APPLY_TWICE: &str = "# Apply this twice: the first time only defines the custom kinds.\n";

/// The kinds that others depend on, which are exported first. The rest keep the order of discovery.
const FIRST_KINDS: [&str; 7] = [
    kinds::NAMESPACE,
    kinds::CRD,
    "PriorityClass",
    kinds::LIMIT_RANGE,
    kinds::SERVICE_ACCOUNT,
    kinds::CONFIG_MAP,
    kinds::SECRET,
];

pub fn manifests(cluster: &Cluster) -> String {
    let installed = Cluster::new(0);
    let others = cluster.kinds().iter().filter(|kind| !FIRST_KINDS.contains(&kind.name.as_str()));
    let kinds = FIRST_KINDS.iter().filter_map(|name| cluster.kinds().get(name)).chain(others);
    let mut documents = Vec::new();
    for kind in kinds {
        let own = cluster.stored().list(&kind.name).filter(|object| {
            installed.stored().get(object.key()).is_none() && !is_derived(object, cluster)
        });
        documents.extend(own.map(|object| yaml::print(&manifest(object, kind))));
    }
    let has_custom =
        |kind: &Kind| kind.custom().is_some() && cluster.stored().count(&kind.name) > 0;
    let advice = if cluster.kinds().iter().any(has_custom) { APPLY_TWICE } else { "" };
    advice.to_owned() + &documents.join("---\n")
}

/// Whether a real cluster would make this itself, or is about to remove it.
fn is_derived(object: &Object, cluster: &Cluster) -> bool {
    let service = || cluster.stored().get(&object.key().sibling(kinds::SERVICE, object.name()));
    match (object.kind(), object.name()) {
        _ if object.is_deleting() || object.controller().is_some() => true,
        (kinds::EVENT | kinds::NODE | kinds::LEASE | kinds::CONTROLLER_REVISION, _) => true,
        (kinds::SERVICE_ACCOUNT, "default") | (kinds::CONFIG_MAP, "kube-root-ca.crt") => true,
        (kinds::ENDPOINTS, _) => {
            service().is_some_and(|service| !service["spec"]["selector"].is_null())
        }
        (kinds::PERSISTENT_VOLUME, _) => {
            object.annotation("pv.kubernetes.io/provisioned-by").is_some()
        }
        _ => false,
    }
}

pub fn manifest(object: &Object, kind: &Kind) -> Value {
    let mut value = defaults::stripped(without_assignments(object), kind);
    let metadata = &mut value["metadata"];
    metadata.remove("generateName");
    if metadata["namespace"] == "default" {
        metadata.remove("namespace");
    }
    value
}

/// Removes the fields that this cluster assigned, and that another would assign differently.
pub fn without_assignments(object: &Object) -> Value {
    let mut value = object.to_value().with("status", Value::Null);
    let own_fields = ["annotations", "finalizers", "generateName", "labels", "name", "namespace"];
    let metadata = &mut value["metadata"];
    keep(metadata, |key| own_fields.contains(&key));
    let mut annotations = metadata.remove("annotations");
    keep(&mut annotations, |key| !SYSTEM_ANNOTATIONS.iter().any(|start| key.starts_with(start)));
    metadata.set("annotations", annotations);
    let finalizers = object.finalizers().iter().filter(|name| !is_built_in(name.str()));
    metadata.set("finalizers", Value::from_iter(finalizers.cloned()));

    // Only the last applied manifest distinguishes what was requested from what was assigned.
    let applied = object.annotation(LAST_APPLIED).and_then(|text| json::parse(text).ok());
    let asked = &applied.unwrap_or_default()["spec"];
    let assigned: &[&str] = match object.kind() {
        kinds::POD => &["nodeName"],
        kinds::SERVICE if object["spec"]["clusterIP"] == "None" => &[],
        kinds::SERVICE => &["clusterIP", "clusterIPs", "healthCheckNodePort"],
        kinds::PERSISTENT_VOLUME_CLAIM => &["storageClassName", "volumeName"],
        kinds::PERSISTENT_VOLUME => &["claimRef"],
        _ => &[],
    };
    for field in assigned.iter().filter(|field| asked.get(field).is_none()) {
        value["spec"].remove(field);
    }
    if object.kind() == kinds::SECRET && object["type"] == token::SECRET_TYPE {
        // A real cluster would keep the fake token, and not sign one.
        value.remove("data");
    }
    if object.kind() == kinds::JOB && !object["spec"]["manualSelector"].is_true() {
        // The server derives these from the UID, and refuses another Job's.
        let is_own = |key: &str| {
            let name = key.trim_start_matches("batch.kubernetes.io/");
            name != "controller-uid" && name != "job-name"
        };
        value["spec"].remove("selector");
        keep(&mut value["metadata"]["labels"], is_own);
        keep(&mut value["spec"]["template"]["metadata"]["labels"], is_own);
    }
    if object.kind() == kinds::SERVICE && !object["spec"]["ports"].is_null() {
        for port in value["spec"]["ports"].items_mut() {
            if asked["ports"].items().iter().all(|applied| applied["nodePort"] != port["nodePort"])
            {
                port.remove("nodePort");
            }
        }
    }
    value
}

fn is_built_in(finalizer: &str) -> bool {
    finalizer.split('/').next().is_some_and(|domain| domain.ends_with("kubernetes.io"))
}

fn keep(map: &mut Value, is_kept: impl Fn(&str) -> bool) {
    *map = map.entries().filter(|(key, _)| is_kept(key)).collect();
}
