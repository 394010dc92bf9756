//! Service helpers shared by the proxy, DNS and clients.

use setpoint_api::kinds::ENDPOINT_SLICE;
use setpoint_api::selector::Selector;
use setpoint_api::store::Store;
use setpoint_api::{Object, map};

use crate::controllers::SERVICE_NAME_LABEL;

/// The Service's cluster IP. Headless and ExternalName Services have none.
pub fn cluster_ip(service: &Object) -> Option<&str> {
    service["spec"]["clusterIP"].as_str().filter(|ip| !matches!(*ip, "" | "None"))
}

pub fn slices_of<'a>(
    service: &Object,
    store: &'a Store,
) -> impl Iterator<Item = &'a Object> + use<'a> {
    let selector = Selector::from_map(&map! { SERVICE_NAME_LABEL => service.name() });
    store.select(ENDPOINT_SLICE, service.namespace(), &selector)
}
