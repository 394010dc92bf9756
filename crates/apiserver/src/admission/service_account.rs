//! Gives a new pod the token and the image pull secrets of its ServiceAccount.

use std::time::Duration;

use setpoint_api::kinds::{self, NAMESPACE, POD, SERVICE_ACCOUNT};
use setpoint_api::{Denial, Key, Status, Value, pod};

use super::{AdmissionPlugin, Attributes, name_or_prefix};

/// Upstream holds a request for about this long while a new namespace gets its default
/// ServiceAccount. Requests cannot wait here, so the account is assumed to exist instead.
const DEFAULT_ACCOUNT_WAIT: Duration = Duration::from_secs(2);

pub struct ServiceAccount;

impl AdmissionPlugin for ServiceAccount {
    fn name(&self) -> &'static str {
        "ServiceAccount"
    }

    fn handles(&self, attributes: &Attributes) -> bool {
        attributes.is_create_of(POD)
    }

    fn admit(&self, pod: &mut Value, attributes: &Attributes) -> Result<(), Status> {
        // A mirror pod must keep the spec of its static pod, which can refer to no other object.
        if pod::is_mirror(pod) {
            return Ok(());
        }
        let account = account_of(pod, attributes)?;
        if pod["spec"]["imagePullSecrets"].is_null() && !account["imagePullSecrets"].is_null() {
            pod["spec"].set("imagePullSecrets", &account["imagePullSecrets"]);
        }
        kinds::pod::use_service_account(pod, account);
        Ok(())
    }
}

fn account_of<'a>(pod: &Value, attributes: &Attributes<'a>) -> Result<&'a Value, Status> {
    let store = attributes.store;
    let spec = &pod["spec"];
    let namespace = pod["metadata"]["namespace"].str();
    let name = spec["serviceAccountName"].as_str().or(spec["serviceAccount"].as_str());
    let name = name.unwrap_or("default");
    if let Some(account) = store.get(&Key::new(SERVICE_ACCOUNT, namespace, name)) {
        return Ok(account);
    }
    let is_namespace_new = store
        .get(&Key::new(NAMESPACE, "", namespace))
        .is_some_and(|namespace| attributes.now - namespace.created() < DEFAULT_ACCOUNT_WAIT);
    if name == "default" && is_namespace_new {
        return Ok(&Value::Null);
    }
    let why = format!(
        "error looking up service account {namespace}/{name}: serviceaccount {name:?} not found"
    );
    let denial = Denial::ServiceAccountMissing { account: name.into() };
    Err(attributes.forbidden(name_or_prefix(pod), &why, denial))
}
