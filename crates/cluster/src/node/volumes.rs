//! Fills the volumes whose contents come from the API: ConfigMaps, Secrets, ServiceAccount tokens
//! and the downward API.

use setpoint_api::kinds::{CONFIG_MAP, PERSISTENT_VOLUME_CLAIM, SECRET};
use setpoint_api::{Object, Value, token};

use super::environment::{DataUse, KeyValues, downward_api_value, read_data};
use super::file_system::CAPACITY;
use super::resources::{SandboxResources, container_specs};
use crate::store::Store;

/// Every pod mounts this ConfigMap, so it is assumed to exist. No pod waits for it, even while the
/// controller manager is stopped.
const ROOT_CERTIFICATE: &str = "kube-root-ca.crt";

/// Mounts the pod's volumes. Returns the message of a `FailedMount` Event for each volume that
/// cannot be set up.
pub fn mount(resources: &mut SandboxResources, cache: &Store) -> Vec<String> {
    let pod = resources.pod.clone();
    let mut failures = Vec::new();
    let mut budget = SpaceBudget(CAPACITY);
    for volume in mounted(&pod) {
        let name = volume["name"].str();
        if let Some(claim) = volume["persistentVolumeClaim"]["claimName"].as_str()
            && cache.get(&pod.key().sibling(PERSISTENT_VOLUME_CLAIM, claim)).is_none()
        {
            failures.push(format!(
                "Unable to attach or mount volumes: error processing PVC {}/{claim}: \
                 persistentvolumeclaims {claim:?} not found",
                pod.namespace()
            ));
        }
        let files: Result<Vec<KeyValues>, String> =
            sources(volume).map(|source| files(source, resources, cache, &mut budget)).collect();
        match files {
            Ok(files) if files.is_empty() => {}
            Ok(files) => resources.file_system.project(name, &files.concat()),
            Err(why) => {
                failures.push(format!("MountVolume.SetUp failed for volume {name:?} : {why}"))
            }
        }
    }
    failures
}

/// Whether a change to `object` alters what one of the pod's volumes should hold.
pub fn depends_on(pod: &Object, object: &Object) -> bool {
    let is_source = |source: &Value| match object.kind() {
        CONFIG_MAP => source["configMap"]["name"] == object.name(),
        SECRET => *secret_name(&source["secret"]) == object.name(),
        _ => false,
    };
    pod.namespace() == object.namespace() && mounted(pod).flat_map(sources).any(is_source)
}

/// Returns the volumes that some container mounts. The kubelet skips the others.
fn mounted(pod: &Object) -> impl Iterator<Item = &Value> {
    pod["spec"]["volumes"].items().iter().filter(|volume| {
        container_specs(pod).any(|container| {
            !container["volumeMounts"].find("name", volume["name"].str()).is_null()
        })
    })
}

fn sources(volume: &Value) -> impl Iterator<Item = &Value> {
    let is_source =
        ["configMap", "secret", "downwardAPI"].iter().any(|kind| !volume[*kind].is_null());
    volume["projected"]["sources"].items().iter().chain(is_source.then_some(volume))
}

fn secret_name(secret: &Value) -> &Value {
    secret.get("secretName").unwrap_or(&secret["name"])
}

/// The bytes that a pod's volumes may still use. A limit is needed because one source can be listed
/// any number of times.
struct SpaceBudget(usize);

impl SpaceBudget {
    fn allocate(&mut self, path: &str, text: String) -> Result<(String, String), String> {
        let full = || format!("Setpoint gives a pod {} MiB for its files", CAPACITY >> 20);
        self.0 = self.0.checked_sub(path.len() + text.len()).ok_or_else(full)?;
        Ok((path.into(), text))
    }
}

fn files(
    source: &Value,
    resources: &SandboxResources,
    cache: &Store,
    budget: &mut SpaceBudget,
) -> Result<KeyValues, String> {
    let config_map = &source["configMap"];
    let secret = &source["secret"];
    let pod = &resources.pod;
    let (kind, name, reference) = if !secret.is_null() {
        (SECRET, secret_name(secret), secret)
    } else if !config_map.is_null() {
        (CONFIG_MAP, &config_map["name"], config_map)
    } else if let Some(path) = source["serviceAccountToken"]["path"].as_str() {
        let account = pod["spec"]["serviceAccountName"].str();
        return Ok(vec![(path.into(), token::fake(pod.namespace(), account))]);
    } else {
        let file = |item: &Value| {
            budget.allocate(item["path"].str(), downward_api_value(item, &Value::Null, resources))
        };
        return source["downwardAPI"]["items"].items().iter().map(file).collect();
    };
    let all = match (kind, name.str()) {
        (CONFIG_MAP, ROOT_CERTIFICATE) => vec![("ca.crt".into(), token::ROOT_CERTIFICATE.into())],
        _ => read_data(kind, name, reference, pod, cache, DataUse::Files)?,
    };
    if reference["items"].is_null() {
        return all.into_iter().map(|(key, text)| budget.allocate(&key, text)).collect();
    }
    let mut chosen = Vec::new();
    for item in reference["items"].items() {
        let key = item["key"].str();
        match all.iter().find(|(entry_key, _)| entry_key == key) {
            Some((_, text)) => chosen.push(budget.allocate(item["path"].str(), text.clone())?),
            None if reference["optional"].is_true() => {}
            None if kind == SECRET => {
                return Err(format!("references non-existent secret key: {key}"));
            }
            None => return Err(format!("configmap references non-existent config key: {key}")),
        }
    }
    Ok(chosen)
}
