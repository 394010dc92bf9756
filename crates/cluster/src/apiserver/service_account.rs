//! The ServiceAccount admission plugin: what a new pod gets from its ServiceAccount.

use std::time::Duration;

use setpoint_api::kinds::{Kind, NAMESPACE, SERVICE_ACCOUNT};
use setpoint_api::{ApiError, Key, Time, Value};

use super::name_counters::name_counter_key;
use crate::store::Store;

/// Upstream holds a request for about this long while a new namespace gets its default
/// ServiceAccount. Requests cannot wait here, so the account is assumed to exist instead.
const DEFAULT_ACCOUNT_WAIT: Duration = Duration::from_secs(2);

const AUTOMOUNT: &str = "automountServiceAccountToken";

/// Applies the pod's defaults, including the token volume, as its ServiceAccount specifies.
pub fn prepare_pod(kind: &Kind, pod: &mut Value, store: &Store, now: Time) -> Result<(), ApiError> {
    let account = account_of(pod, store, now)?;
    let spec = &mut pod["spec"];
    if spec["imagePullSecrets"].is_null() {
        spec.set("imagePullSecrets", &account["imagePullSecrets"]);
    }
    // The account's setting applies if the pod has none, but is not written into the pod.
    let own_choice = spec[AUTOMOUNT].clone();
    if own_choice.is_null() {
        spec.set(AUTOMOUNT, &account[AUTOMOUNT]);
    }
    kind.prepare(pod, None);
    pod["spec"].set(AUTOMOUNT, own_choice);
    Ok(())
}

fn account_of<'a>(pod: &Value, store: &'a Store, now: Time) -> Result<&'a Value, ApiError> {
    // Admission comes before the name is generated, so its messages give only the prefix.
    let key = name_counter_key(pod);
    let spec = &pod["spec"];
    let name = spec["serviceAccountName"].as_str().or(spec["serviceAccount"].as_str());
    let namespace = &key.namespace;
    let name = name.unwrap_or("default");
    if let Some(account) = store.get(&key.sibling(SERVICE_ACCOUNT, name)) {
        return Ok(account);
    }
    let namespace_object = store.get(&Key::new(NAMESPACE, "", namespace));
    if name == "default"
        && namespace_object.is_some_and(|object| now - object.created() < DEFAULT_ACCOUNT_WAIT)
    {
        return Ok(&Value::Null);
    }
    let why = format!(
        "error looking up service account {namespace}/{name}: serviceaccount {name:?} not found"
    );
    Err(ApiError::forbidden("pods", &key.name, &why))
}
