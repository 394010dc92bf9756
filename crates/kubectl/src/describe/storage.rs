//! The describers for PersistentVolumes, PersistentVolumeClaims and StorageClasses.

use setpoint_api::{Object, Server, Value, storage, table};

use super::prefix_writer::{NONE, PrefixWriter, UNSET, format_value, non_empty_or, pairs};
use super::volume::describe_source;

pub fn claim(writer: &mut PrefixWriter, claim: &Object, server: &mut dyn Server) {
    writer.field(0, "Namespace", claim.namespace());
    class_and_status(writer, claim, server);
    writer.field(0, "Volume", claim["spec"]["volumeName"].str());
    labels_and_finalizers(writer, claim);
    let [capacity, modes] = storage::capacity_and_modes(claim);
    writer.field(0, "Capacity", &capacity);
    writer.field(0, "Access Modes", &modes);
    writer.field(0, "VolumeMode", claim["spec"]["volumeMode"].str());
    let pods = server.list("Pod", Some(claim.namespace()));
    let users = pods.iter().filter(|pod| storage::claims_of(pod).any(|key| key == *claim.key()));
    writer.list(0, "Used By", &Vec::from_iter(users.map(|pod| pod.name().into())));
}

pub fn volume(writer: &mut PrefixWriter, volume: &Object, server: &mut dyn Server) {
    let spec = &volume["spec"];
    labels_and_finalizers(writer, volume);
    class_and_status(writer, volume, server);
    let claim = storage::claim_of(volume).map(|key| format!("{}/{}", key.namespace, key.name));
    writer.field(0, "Claim", &claim.unwrap_or_default());
    writer.field(0, "Reclaim Policy", spec["persistentVolumeReclaimPolicy"].str());
    writer.field(0, "Access Modes", &storage::short_modes(&spec["accessModes"]));
    writer.field(0, "VolumeMode", spec["volumeMode"].str());
    writer.field(0, "Capacity", spec["capacity"]["storage"].str());
    node_affinity(writer, spec["nodeAffinity"]["required"]["nodeSelectorTerms"].items());
    writer.field(0, "Message", volume["status"]["message"].str());
    writer.line(0, "Source:");
    storage::sources(spec).for_each(|(kind, source)| describe_source(writer, kind, source));
}

pub fn class(writer: &mut PrefixWriter, class: &Object, _: &mut dyn Server) {
    let entries = |map: &Value| pairs(map).join(",");
    writer.field(0, "IsDefaultClass", if storage::is_default_class(class) { "Yes" } else { "No" });
    writer.field(0, "Annotations", non_empty_or(&entries(&class["metadata"]["annotations"]), NONE));
    writer.field(0, "Provisioner", class["provisioner"].str());
    writer.field(0, "Parameters", non_empty_or(&entries(&class["parameters"]), NONE));
    let expansion = match class["allowVolumeExpansion"] {
        Value::Bool(true) => "True",
        Value::Bool(false) => "False",
        _ => UNSET,
    };
    writer.field(0, "AllowVolumeExpansion", expansion);
    for option in writer.section(0, "MountOptions", &class["mountOptions"]) {
        writer.line(1, option.str());
    }
    writer.field(0, "ReclaimPolicy", class["reclaimPolicy"].str());
    writer.field(0, "VolumeBindingMode", class["volumeBindingMode"].str());
}

/// Describes a StatefulSet's volume claim templates.
pub fn claim_templates(writer: &mut PrefixWriter, templates: &Value) {
    for claim in writer.section(0, "Volume Claims", templates) {
        writer.field(1, "Name", claim["metadata"]["name"].str());
        writer.field(1, "StorageClass", storage::class_name(claim).unwrap_or_default());
        writer.labels(1, "Labels", &claim["metadata"]["labels"]);
        writer.labels(1, "Annotations", &claim["metadata"]["annotations"]);
        let size = claim["spec"]["resources"]["requests"]["storage"].str();
        writer.field(1, "Capacity", non_empty_or(size, "<default>"));
        writer.field(1, "Access Modes", &bracketed(&claim["spec"]["accessModes"]));
    }
}

fn class_and_status(writer: &mut PrefixWriter, object: &Object, server: &mut dyn Server) {
    writer.field(0, "StorageClass", storage::class_name(object).unwrap_or_default());
    let lasts = table::since(&object["metadata"]["deletionTimestamp"], server.now());
    let terminating = format!("Terminating (lasts {lasts})");
    let phase = object["status"]["phase"].str();
    writer.field(0, "Status", if object.is_deleting() { &terminating } else { phase });
}

fn labels_and_finalizers(writer: &mut PrefixWriter, object: &Object) {
    writer.labels_and_annotations(object);
    writer.field(0, "Finalizers", &bracketed(&object["metadata"]["finalizers"]));
}

fn node_affinity(writer: &mut PrefixWriter, terms: &[Value]) {
    if terms.is_empty() {
        return writer.field(0, "Node Affinity", NONE);
    }
    writer.field(0, "Node Affinity", "");
    writer.field(1, "Required Terms", "");
    for (number, term) in terms.iter().enumerate() {
        let requirements = term["matchExpressions"].items().iter().map(|expr| {
            let words = format!("{} {}", expr["key"].str(), expr["operator"].str().to_lowercase());
            match &expr["values"] {
                Value::Null => words,
                values => format!("{words} [{}]", format_value(values).replace(',', ", ")),
            }
        });
        writer.list(2, &format!("Term {number}"), &Vec::from_iter(requirements));
    }
}

/// Formats a list as Go prints a slice.
fn bracketed(list: &Value) -> String {
    format!("[{}]", format_value(list).replace(',', " "))
}
