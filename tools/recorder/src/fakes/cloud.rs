//! A fake cloud provider. It provisions a volume for each claim that asks for one, and returns each
//! LoadBalancer Service an address.

use anyhow::Result;
use serde_json::{Value, json};

use crate::api::{ApiClient, path_of, text};

const PROVISIONER: &str = "setpoint.local/disk";
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
const CLASSES: &str = "/apis/storage.k8s.io/v1/storageclasses";
const VOLUMES: &str = "/api/v1/persistentvolumes";

pub fn add_storage_class(api: &ApiClient) -> Result<()> {
    let annotations = json!({ "storageclass.kubernetes.io/is-default-class": "true" });
    let metadata = json!({ "name": "standard", "annotations": annotations });
    api.send("POST", CLASSES, &json!({ "metadata": metadata, "provisioner": PROVISIONER }))?;
    Ok(())
}

pub fn sync_cloud(api: &ApiClient) -> Result<()> {
    for claim in api.list("/api/v1/persistentvolumeclaims")? {
        let provisioner =
            &claim["metadata"]["annotations"]["volume.kubernetes.io/storage-provisioner"];
        if provisioner == PROVISIONER && claim["spec"]["volumeName"].is_null() {
            provision(api, &claim)?;
        }
    }
    for volume in api.list(VOLUMES)? {
        if volume["metadata"]["annotations"][PROVISIONED_BY] == PROVISIONER
            && volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
            && volume["status"]["phase"] == "Released"
        {
            let path = format!("{VOLUMES}/{}", text(&volume["metadata"]["name"]));
            api.send("DELETE", &path, &Value::Null)?;
        }
    }
    for service in api.list("/api/v1/services?fieldSelector=spec.type%3DLoadBalancer")? {
        if service["status"]["loadBalancer"]["ingress"].is_null() {
            let host = text(&service["spec"]["clusterIP"]).rsplit('.').next().unwrap_or_default();
            let ingress = json!([{ "ip": format!("203.0.113.{host}") }]);
            let patch = json!({ "status": { "loadBalancer": { "ingress": ingress } } });
            api.send("PATCH", &(path_of("services", &service) + "/status"), &patch)?;
        }
    }
    Ok(())
}

fn provision(api: &ApiClient, claim: &Value) -> Result<()> {
    let metadata = &claim["metadata"];
    let spec = &claim["spec"];
    let class = api.get(&format!("{CLASSES}/{}", text(&spec["storageClassName"])))?;
    let name = format!("pvc-{}", text(&metadata["uid"]));
    let volume = json!({
        "metadata": { "name": name, "annotations": { PROVISIONED_BY: PROVISIONER } },
        "spec": {
            "accessModes": spec["accessModes"],
            "capacity": spec["resources"]["requests"],
            "claimRef": {
                "name": metadata["name"], "namespace": metadata["namespace"], "uid": metadata["uid"],
            },
            "hostPath": { "path": format!("/volumes/{name}") },
            "persistentVolumeReclaimPolicy": class["reclaimPolicy"],
            "storageClassName": spec["storageClassName"],
        },
    });
    api.send("POST", VOLUMES, &volume).map(drop)
}
