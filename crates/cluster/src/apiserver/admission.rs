//! What a new pod gets from its ServiceAccount. Models the admission plugin of that name.

use std::time::Duration;

use setpoint_api::kinds::{Kind, NAMESPACE, SERVICE_ACCOUNT};
use setpoint_api::{ApiError, Key, Time, Value};

use super::namesakes::name_family;
use crate::store::Store;

/// Upstream holds a request for about this long while a new namespace gets its default account.
/// Requests here cannot wait, so the account is taken on trust instead.
const DEFAULT_ACCOUNT_WAIT: Duration = Duration::from_secs(2);

const AUTOMOUNT: &str = "automountServiceAccountToken";

/// Gives the pod its defaults, the token volume among them, as its account wants them.
pub fn prepare_pod(kind: &Kind, pod: &mut Value, store: &Store, now: Time) -> Result<(), ApiError> {
    let account = account_of(pod, store, now)?;
    let spec = &mut pod["spec"];
    if spec["imagePullSecrets"].is_null() {
        spec.set("imagePullSecrets", &account["imagePullSecrets"]);
    }
    // The account's choice holds where the pod makes none, but is not written into the pod.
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
    let (key, spec) = (name_family(pod), &pod["spec"]);
    let name = spec["serviceAccountName"].as_str().or(spec["serviceAccount"].as_str());
    let (namespace, name) = (&key.namespace, name.unwrap_or("default"));
    if let Some(account) = store.get(&key.sibling(SERVICE_ACCOUNT, name)) {
        return Ok(account);
    }
    let home = store.get(&Key::new(NAMESPACE, "", namespace));
    if name == "default" && home.is_some_and(|home| now - home.created() < DEFAULT_ACCOUNT_WAIT) {
        return Ok(&Value::Null);
    }
    let why = format!(
        "error looking up service account {namespace}/{name}: serviceaccount {name:?} not found"
    );
    Err(ApiError::forbidden("pods", &key.name, &why))
}
