//! The invariant that no endpoint is ready if the controller knows its pod to be unready.

use setpoint_api::kinds::{ENDPOINT_SLICE, ENDPOINTS, POD, SERVICE};
use setpoint_api::{Object, pod};
use setpoint_cluster::{Cluster, Store};

use super::{ControllerWrite, is_healthy, selects};
use crate::{CheckResult, ensure};

const CONTROLLERS: [(&str, &str); 2] =
    [("endpointslice", ENDPOINT_SLICE), ("endpoints", ENDPOINTS)];

/// Checks that the controller does not write such an endpoint.
pub fn check_controller_write(write: &ControllerWrite, service: &Object) -> CheckResult {
    write.change.after().map_or(Ok(()), |list| check(write.cache, service, list))
}

/// Checks that an idle controller has left no such endpoint in place.
pub fn check_when_idle(cluster: &Cluster, checked: &mut [u64; 2]) -> CheckResult {
    if cluster.stored().count(SERVICE) < 2 {
        return Ok(());
    }
    for ((name, kind), checked) in CONTROLLERS.into_iter().zip(checked) {
        let Some(controller) = cluster.controller(name) else { continue };
        let cache = controller.cache();
        let version = (cache.revision(POD) + cache.revision(kind)).unsigned_abs();
        if version == *checked
            || controller.running().next().is_some()
            || controller.queue().next().is_some()
            || cache.revision(kind) != cluster.stored().revision(kind)
        {
            continue;
        }
        *checked = version;
        for list in cache.list(kind) {
            let same_name = || cache.get(&list.key().sibling(SERVICE, list.name()));
            if let Some(service) = cache.controller_of(list).or_else(same_name) {
                check(cache, service, list)?;
            }
        }
    }
    Ok(())
}

fn check(cache: &Store, service: &Object, list: &Object) -> CheckResult {
    for name in listed_as_ready(list) {
        let pod = cache.get(&service.key().sibling(POD, name));
        let is_eligible = pod.is_some_and(|pod| may_be_listed_as_ready(service, pod));
        ensure!("ready-endpoints", is_eligible, "{} lists {name} as ready", list.key());
    }
    Ok(())
}

pub fn may_be_listed_as_ready(service: &Object, pod: &Object) -> bool {
    let lists_all = service["spec"]["publishNotReadyAddresses"].is_true();
    let is_eligible = is_healthy(pod) || (lists_all && !pod::is_finished(pod));
    is_eligible && pod::ip(pod).is_some() && selects(service, pod)
}

/// The names of the ready pods in an EndpointSlice or an Endpoints.
pub fn listed_as_ready(list: &Object) -> impl Iterator<Item = &str> {
    let sliced = list["endpoints"]
        .items()
        .iter()
        .filter(|endpoint| endpoint["conditions"]["ready"].is_true());
    let subsets = list["subsets"].items().iter().flat_map(|subset| subset["addresses"].items());
    sliced.chain(subsets).filter_map(|endpoint| endpoint["targetRef"]["name"].as_str())
}
