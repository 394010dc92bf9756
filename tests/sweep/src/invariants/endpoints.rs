//! No endpoint is ready whose pod the controller knows to be unready.

use setpoint_api::kinds::{ENDPOINT_SLICE, ENDPOINTS, POD, SERVICE};
use setpoint_api::{Object, pod};
use setpoint_cluster::{Cluster, Store};

use super::{Deed, is_well, selects};
use crate::{Check, ensure};

const CONTROLLERS: [(&str, &str); 2] =
    [("endpointslice", ENDPOINT_SLICE), ("endpoints", ENDPOINTS)];

/// It never writes one.
pub fn check_deed(deed: &Deed, service: &Object) -> Check {
    deed.change.after().map_or(Ok(()), |list| check(deed.cache, service, list))
}

/// Nor does it leave one standing, once it has nothing left to do.
pub fn check_when_idle(cluster: &Cluster, checked: &mut [u64; 2]) -> Check {
    if cluster.stored().count(SERVICE) < 2 {
        return Ok(());
    }
    for ((name, kind), checked) in CONTROLLERS.into_iter().zip(checked) {
        let Some(inside) = cluster.controller(name) else { continue };
        let cache = inside.cache();
        let version = (cache.revision(POD) + cache.revision(kind)).unsigned_abs();
        if version == *checked
            || inside.running().next().is_some()
            || inside.queue().next().is_some()
            || cache.revision(kind) != cluster.stored().revision(kind)
        {
            continue;
        }
        *checked = version;
        for list in cache.list(kind) {
            let namesake = || cache.get(&list.key().sibling(SERVICE, list.name()));
            if let Some(service) = cache.controller_of(list).or_else(namesake) {
                check(cache, service, list)?;
            }
        }
    }
    Ok(())
}

fn check(cache: &Store, service: &Object, list: &Object) -> Check {
    for name in listed_as_ready(list) {
        let pod = cache.get(&service.key().sibling(POD, name));
        let is_fit = pod.is_some_and(|pod| may_be_listed_as_ready(service, pod));
        ensure!("ready-endpoints", is_fit, "{} lists {name} as ready", list.key());
    }
    Ok(())
}

pub fn may_be_listed_as_ready(service: &Object, pod: &Object) -> bool {
    let lists_all = service["spec"]["publishNotReadyAddresses"].is_true();
    let is_fit = is_well(pod) || (lists_all && !pod::is_finished(pod));
    is_fit && pod::ip(pod).is_some() && selects(service, pod)
}

/// The names of the ready pods in an EndpointSlice or an Endpoints.
pub fn listed_as_ready(list: &Object) -> impl Iterator<Item = &str> {
    let sliced = list["endpoints"].items().iter().filter(|it| it["conditions"]["ready"].is_true());
    let subsets = list["subsets"].items().iter().flat_map(|it| it["addresses"].items());
    sliced.chain(subsets).filter_map(|it| it["targetRef"]["name"].as_str())
}
