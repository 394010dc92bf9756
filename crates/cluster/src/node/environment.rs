//! Builds a container's environment variables. Models `makeEnvironmentVariables`.

use setpoint_api::kinds::{CONFIG_MAP, SECRET, SERVICE};
use setpoint_api::quantity::Quantity;
use setpoint_api::{Key, Object, Value, base64};

use super::resources::{SandboxResources, container_specs};
use crate::network::cluster_ip;
use crate::store::Store;

pub type KeyValues = Vec<(String, String)>;

/// Linux's limit on one variable. Without a limit, each `$(NAME)` expansion could double a value.
const MAX_VALUE_BYTES: usize = 128 * 1024;
/// Linux's usual limit on a process's variables and arguments together.
const MAX_ENVIRONMENT_MIB: usize = 2;

/// How a ConfigMap or Secret is consumed. A ConfigMap's `binaryData` becomes files, but never
/// variables.
#[derive(Clone, Copy, PartialEq)]
pub enum DataUse {
    Variables,
    Files,
}

/// Returns the container's variables. If two have the same name, the later one wins.
pub fn build(
    container: &Value,
    resources: &SandboxResources,
    cache: &Store,
) -> Result<KeyValues, String> {
    let mut all = service_links(&resources.pod, cache);
    let mut remaining = MAX_ENVIRONMENT_MIB << 20;
    let mut spend = |bytes: usize| -> Result<(), String> {
        let too_large =
            || format!("variables and arguments may take {MAX_ENVIRONMENT_MIB} MiB in all");
        remaining = remaining.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    };
    for source in container["envFrom"].items() {
        let (kind, reference) = config_map_or_secret(source, "configMapRef", "secretRef");
        let pairs = read_data(
            kind,
            &reference["name"],
            reference,
            &resources.pod,
            cache,
            DataUse::Variables,
        )?;
        for (key, value) in pairs {
            let name = source["prefix"].str().to_owned() + &key;
            spend(name.len() + value.len())?;
            all.push((name, value));
        }
    }
    for variable in container["env"].items() {
        let from = &variable["valueFrom"];
        let (kind, reference) = config_map_or_secret(from, "configMapKeyRef", "secretKeyRef");
        let value = match () {
            _ if from.is_null() => Some(expand(variable["value"].str(), &all)),
            _ if reference.is_null() => Some(downward_api_value(from, container, resources)),
            _ => read_key(kind, reference, &resources.pod, cache)?,
        };
        spend(value.as_ref().map_or(0, String::len))?;
        all.extend(value.map(|value| (variable["name"].str().into(), value)));
    }
    for word in container["command"].items().iter().chain(container["args"].items()) {
        spend(expand(word.str(), &all).len())?;
    }
    let own = [("HOSTNAME", resources.hostname()), ("HOME", "/root")];
    Ok(own.map(|(name, value)| (name.into(), value.into())).into_iter().chain(all).collect())
}

/// Replaces each `$(NAME)` that is defined. `$$` stands for `$`.
pub fn expand(mut text: &str, variables: &[(String, String)]) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once('$') {
        let reference = after.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let found =
            reference.filter(|_| expanded.len() < MAX_VALUE_BYTES).and_then(|(name, rest)| {
                variables
                    .iter()
                    .rfind(|(defined, _)| defined == name)
                    .map(|(_, value)| (value.as_str(), rest))
            });
        let (value, rest) = found.unwrap_or(("$", after.strip_prefix('$').unwrap_or(after)));
        expanded.extend([before, value]);
        text = rest;
    }
    expanded + text
}

/// Returns the container with each `subPathExpr` expanded into a `subPath`.
pub fn with_sub_paths(container: &Value, variables: &[(String, String)]) -> Value {
    let mut container = container.clone();
    for index in 0..container["volumeMounts"].items().len() {
        if let Some(expression) = container["volumeMounts"].items()[index]["subPathExpr"].as_str() {
            let path = expand(expression, variables);
            container["volumeMounts"].items_mut()[index].set("subPath", path);
        }
    }
    container
}

/// Returns all the entries of a ConfigMap or Secret. An optional one may be missing.
pub fn read_data(
    kind: &str,
    name: &Value,
    reference: &Value,
    pod: &Object,
    cache: &Store,
    purpose: DataUse,
) -> Result<KeyValues, String> {
    let Some(object) = cache.get(&pod.key().sibling(kind, name.str())) else {
        let message = format!("{} {:?} not found", kind.to_ascii_lowercase(), name.str());
        return if reference["optional"].is_true() { Ok(Vec::new()) } else { Err(message) };
    };
    let mut pairs = Vec::new();
    let binary = (purpose == DataUse::Files).then_some(("binaryData", true));
    for (field, is_encoded) in [("data", kind == SECRET)].into_iter().chain(binary) {
        for (key, value) in object[field].entries() {
            let decoded = base64::decode(value.str()).ok().filter(|_| is_encoded);
            let text =
                decoded.map_or(value.str().into(), |bytes| String::from_utf8_lossy(&bytes).into());
            pairs.push((key.to_string(), text));
        }
    }
    Ok(pairs)
}

/// Returns the value of a `fieldRef` or a `resourceFieldRef`.
pub fn downward_api_value(
    source: &Value,
    container: &Value,
    resources: &SandboxResources,
) -> String {
    let Some(path) = source["fieldRef"]["fieldPath"].as_str() else {
        return resource_field_value(&source["resourceFieldRef"], container, resources);
    };
    let (path, key) =
        path.split_once("['").map_or((path, None), |(path, key)| (path, key.strip_suffix("']")));
    let field =
        path.split('.').chain(key).fold(&*resources.pod, |value: &Value, name| &value[name]);
    let line = |(key, value): (&_, &Value)| format!("{key}={:?}", value.str());
    match path {
        "status.podIP" | "status.podIPs" => resources.ip.to_string(),
        "status.hostIP" | "status.hostIPs" => resources.host_ip.to_string(),
        _ if field.entries().is_empty() => field.str().into(),
        _ => Vec::from_iter(field.entries().map(line)).join("\n"),
    }
}

fn resource_field_value(
    reference: &Value,
    container: &Value,
    resources: &SandboxResources,
) -> String {
    let container = container_specs(&resources.pod)
        .find(|spec| spec["name"] == reference["containerName"])
        .unwrap_or(container);
    let (list, name) = reference["resource"].str().split_once('.').unwrap_or_default();
    // Without a limit, a container may use the whole node.
    let unlimited = (list == "limits").then(|| super::Machine::capacity()[name].clone());
    let amount =
        Quantity::of(&container["resources"][list][name]).or_else(|| Quantity::of(&unlimited?));
    let divisor =
        Quantity::of(&reference["divisor"]).map(Quantity::millis).filter(|millis| *millis > 0);
    let amount = amount.unwrap_or_default().millis().unsigned_abs();
    amount.div_ceil(divisor.unwrap_or(1000).unsigned_abs()).to_string()
}

fn config_map_or_secret<'a>(
    source: &'a Value,
    config_map: &str,
    secret: &str,
) -> (&'static str, &'a Value) {
    if source[secret].is_null() {
        (CONFIG_MAP, &source[config_map])
    } else {
        (SECRET, &source[secret])
    }
}

fn read_key(
    kind: &str,
    reference: &Value,
    pod: &Object,
    cache: &Store,
) -> Result<Option<String>, String> {
    let name = &reference["name"];
    let key = reference["key"].str();
    match read_data(kind, name, reference, pod, cache, DataUse::Variables)?
        .into_iter()
        .find(|(entry_key, _)| entry_key == key)
    {
        None if !reference["optional"].is_true() => {
            Err(format!("couldn't find key {key} in {kind} {}/{}", pod.namespace(), name.str()))
        }
        found => Ok(found.map(|(_, value)| value)),
    }
}

/// Returns `WEB_SERVICE_HOST` and similar variables for the Services that exist when the container
/// starts.
fn service_links(pod: &Object, cache: &Store) -> KeyValues {
    let wants_links = pod["spec"]["enableServiceLinks"] != Value::Bool(false);
    let services = cache.in_namespace(SERVICE, pod.namespace()).filter(|_| wants_links);
    let mut links = Vec::new();
    for service in services.chain(cache.get(&Key::new(SERVICE, "default", "kubernetes"))) {
        let first = &service["spec"]["ports"][0];
        let name = service.name().to_ascii_uppercase().replace('-', "_");
        let port = first["port"].int();
        let protocol = first["protocol"].str().to_ascii_lowercase();
        if let Some(ip) = cluster_ip(service) {
            links.push((format!("{name}_SERVICE_HOST"), ip.into()));
            links.push((format!("{name}_SERVICE_PORT"), port.to_string()));
            links.push((format!("{name}_PORT"), format!("{protocol}://{ip}:{port}")));
        }
    }
    links
}
