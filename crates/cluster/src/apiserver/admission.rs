//! The checks on a new object that need other objects.

use std::time::Duration;

use setpoint_api::kinds::{NAMESPACE, POD, SERVICE_ACCOUNT};
use setpoint_api::{ApiError, Key, Time, Value};

use super::write::name_family;
use crate::store::Store;

/// Upstream holds a request for about this long while a new namespace gets its default account.
/// Requests here cannot wait, so the account is taken on trust instead.
const DEFAULT_ACCOUNT_WAIT: Duration = Duration::from_secs(2);

pub fn check_new(object: &Value, store: &Store, now: Time) -> Result<(), ApiError> {
    // Admission comes before the name is generated, so its messages give only the prefix.
    let key = name_family(object);
    if key.kind == POD {
        check_service_account(&key, object["spec"]["serviceAccountName"].str(), store, now)?;
    }
    Ok(())
}

fn check_service_account(
    pod: &Key,
    account: &str,
    store: &Store,
    now: Time,
) -> Result<(), ApiError> {
    let namespace = store.get(&Key::new(NAMESPACE, "", &pod.namespace));
    let is_on_its_way = account == "default"
        && namespace.is_some_and(|namespace| now - namespace.created() < DEFAULT_ACCOUNT_WAIT);
    if is_on_its_way || store.get(&pod.sibling(SERVICE_ACCOUNT, account)).is_some() {
        return Ok(());
    }
    let namespace = &pod.namespace;
    let why = format!(
        "error looking up service account {namespace}/{account}: serviceaccount {account:?} not found"
    );
    Err(ApiError::forbidden("pods", &pod.name, &why))
}
