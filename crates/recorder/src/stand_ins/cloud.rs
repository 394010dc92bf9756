//! A volume for every claim that asks, and an address for every load balancer.

use anyhow::Result;
use serde_json::{Value, json};

use crate::api::{Api, path_of, text};

const PROVISIONER: &str = "setpoint.local/disk";
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
const CLASSES: &str = "/apis/storage.k8s.io/v1/storageclasses";
const VOLUMES: &str = "/api/v1/persistentvolumes";

pub fn add_storage_class(api: &Api) -> Result<()> {
    let annotations = json!({ "storageclass.kubernetes.io/is-default-class": "true" });
    let metadata = json!({ "name": "standard", "annotations": annotations });
    api.send("POST", CLASSES, &json!({ "metadata": metadata, "provisioner": PROVISIONER }))?;
    Ok(())
}

pub fn tend_cloud(api: &Api) -> Result<()> {
    for claim in api.list("/api/v1/persistentvolumeclaims")? {
        let asked = &claim["metadata"]["annotations"]["volume.kubernetes.io/storage-provisioner"];
        if asked == PROVISIONER && claim["spec"]["volumeName"].is_null() {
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
            let change = json!({ "status": { "loadBalancer": { "ingress": ingress } } });
            api.send("PATCH", &(path_of("services", &service) + "/status"), &change)?;
        }
    }
    Ok(())
}

fn provision(api: &Api, claim: &Value) -> Result<()> {
    let (metadata, wanted) = (&claim["metadata"], &claim["spec"]);
    let class = api.get(&format!("{CLASSES}/{}", text(&wanted["storageClassName"])))?;
    let name = format!("pvc-{}", text(&metadata["uid"]));
    let volume = json!({
        "metadata": { "name": name, "annotations": { PROVISIONED_BY: PROVISIONER } },
        "spec": {
            "accessModes": wanted["accessModes"],
            "capacity": wanted["resources"]["requests"],
            "claimRef": {
                "name": metadata["name"], "namespace": metadata["namespace"], "uid": metadata["uid"],
            },
            "hostPath": { "path": format!("/volumes/{name}") },
            "persistentVolumeReclaimPolicy": class["reclaimPolicy"],
            "storageClassName": wanted["storageClassName"],
        },
    });
    api.send("POST", VOLUMES, &volume).map(drop)
}
