//! Volumes, claims and their classes.

use setpoint_api::{Object, Server, Value, storage, table};

use super::sheet::{NONE, Sheet, UNSET, or, pairs, show};
use super::volume::describe_source;

pub fn claim(sheet: &mut Sheet, claim: &Object, server: &dyn Server) {
    sheet.field(0, "Namespace", claim.namespace());
    class_and_status(sheet, claim, server);
    sheet.field(0, "Volume", claim["spec"]["volumeName"].str());
    labels_and_finalizers(sheet, claim);
    let [capacity, modes] = storage::granted(claim);
    sheet.field(0, "Capacity", &capacity);
    sheet.field(0, "Access Modes", &modes);
    sheet.field(0, "VolumeMode", claim["spec"]["volumeMode"].str());
    let pods = server.list("Pod", Some(claim.namespace()));
    let users = pods.iter().filter(|pod| storage::claims_of(pod).any(|key| key == *claim.key()));
    sheet.list(0, "Used By", &Vec::from_iter(users.map(|pod| pod.name().into())));
}

pub fn volume(sheet: &mut Sheet, volume: &Object, server: &dyn Server) {
    let spec = &volume["spec"];
    labels_and_finalizers(sheet, volume);
    class_and_status(sheet, volume, server);
    let claim = storage::claim_of(volume).map(|key| format!("{}/{}", key.namespace, key.name));
    sheet.field(0, "Claim", &claim.unwrap_or_default());
    sheet.field(0, "Reclaim Policy", spec["persistentVolumeReclaimPolicy"].str());
    sheet.field(0, "Access Modes", &storage::short_modes(&spec["accessModes"]));
    sheet.field(0, "VolumeMode", spec["volumeMode"].str());
    sheet.field(0, "Capacity", spec["capacity"]["storage"].str());
    node_affinity(sheet, spec["nodeAffinity"]["required"]["nodeSelectorTerms"].items());
    sheet.field(0, "Message", volume["status"]["message"].str());
    sheet.line(0, "Source:");
    storage::sources(spec).for_each(|(kind, source)| describe_source(sheet, kind, source));
}

pub fn class(sheet: &mut Sheet, class: &Object, _: &dyn Server) {
    let entries = |map: &Value| pairs(map).join(",");
    sheet.field(0, "IsDefaultClass", if storage::is_default_class(class) { "Yes" } else { "No" });
    sheet.field(0, "Annotations", or(&entries(&class["metadata"]["annotations"]), NONE));
    sheet.field(0, "Provisioner", class["provisioner"].str());
    sheet.field(0, "Parameters", or(&entries(&class["parameters"]), NONE));
    let expansion = match class["allowVolumeExpansion"] {
        Value::Bool(true) => "True",
        Value::Bool(false) => "False",
        _ => UNSET,
    };
    sheet.field(0, "AllowVolumeExpansion", expansion);
    for option in sheet.section(0, "MountOptions", &class["mountOptions"]) {
        sheet.line(1, option.str());
    }
    sheet.field(0, "ReclaimPolicy", class["reclaimPolicy"].str());
    sheet.field(0, "VolumeBindingMode", class["volumeBindingMode"].str());
}

/// A StatefulSet's.
pub fn claim_templates(sheet: &mut Sheet, templates: &Value) {
    for claim in sheet.section(0, "Volume Claims", templates) {
        sheet.field(1, "Name", claim["metadata"]["name"].str());
        sheet.field(1, "StorageClass", storage::class_name(claim).unwrap_or_default());
        sheet.labels(1, "Labels", &claim["metadata"]["labels"]);
        sheet.labels(1, "Annotations", &claim["metadata"]["annotations"]);
        let size = claim["spec"]["resources"]["requests"]["storage"].str();
        sheet.field(1, "Capacity", or(size, "<default>"));
        sheet.field(1, "Access Modes", &bracketed(&claim["spec"]["accessModes"]));
    }
}

fn class_and_status(sheet: &mut Sheet, object: &Object, server: &dyn Server) {
    sheet.field(0, "StorageClass", storage::class_name(object).unwrap_or_default());
    let lasts = table::since(&object["metadata"]["deletionTimestamp"], server.now());
    let terminating = format!("Terminating (lasts {lasts})");
    let phase = object["status"]["phase"].str();
    sheet.field(0, "Status", if object.is_deleting() { &terminating } else { phase });
}

fn labels_and_finalizers(sheet: &mut Sheet, object: &Object) {
    sheet.labels_and_annotations(object);
    sheet.field(0, "Finalizers", &bracketed(&object["metadata"]["finalizers"]));
}

fn node_affinity(sheet: &mut Sheet, terms: &[Value]) {
    if terms.is_empty() {
        return sheet.field(0, "Node Affinity", NONE);
    }
    sheet.field(0, "Node Affinity", "");
    sheet.field(1, "Required Terms", "");
    for (number, term) in terms.iter().enumerate() {
        let requirements = term["matchExpressions"].items().iter().map(|each| {
            let words = format!("{} {}", each["key"].str(), each["operator"].str().to_lowercase());
            match &each["values"] {
                Value::Null => words,
                values => format!("{words} [{}]", show(values).replace(',', ", ")),
            }
        });
        sheet.list(2, &format!("Term {number}"), &Vec::from_iter(requirements));
    }
}

/// As Go prints a slice.
fn bracketed(list: &Value) -> String {
    format!("[{}]", show(list).replace(',', " "))
}
