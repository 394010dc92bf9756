//! Turns Services and EndpointSlices into the data plane's routing rules.
//!
//! Models kube-proxy in iptables mode. One proxy stands for those on all the nodes.

mod endpoint_slice_cache;

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{ENDPOINT_SLICE, SERVICE};
use setpoint_api::store::Change;
use setpoint_api::{Key, Object, Text, Time, Value};

use crate::dataplane::{Backend, DataPlane, PortRules, ServiceRules};
use crate::network::cluster_ip;
use crate::runtime::{Component, ControllerConfig, Halt, HandlerContext, Process, Reconcile};
use crate::words::counted;
use endpoint_slice_cache::{EndpointReadiness, EndpointSliceCache, service_of};

/// Rewriting the rules is costly, so changes that come close together wait.
const MIN_SYNC_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct Proxy {
    next_sync: Time,
    endpoints: EndpointSliceCache,
}

impl Component<DataPlane> for Proxy {
    fn config(&self) -> ControllerConfig {
        ControllerConfig {
            process: Process::Proxy,
            ..ControllerConfig::new("proxy", "Proxy", &[SERVICE, ENDPOINT_SLICE])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext, _: &mut DataPlane) {
        if change.object().kind() == SERVICE {
            return handler.enqueue_at(change.object().key(), self.next_sync);
        }
        self.endpoints.on_slice_change(change);
        let mut services: Vec<Key> = change.states().filter_map(service_of).collect();
        services.dedup();
        services.iter().for_each(|service| handler.enqueue_at(service, self.next_sync));
    }

    /// The rules outlast the proxy, so a new one may find stale ones.
    fn on_synced(&mut self, handler: &mut HandlerContext, data_plane: &mut DataPlane) {
        data_plane.rules.keys().for_each(|service| handler.enqueue(service));
    }

    fn reconcile(
        &self,
        key: &Key,
        reconcile: &mut Reconcile,
        data_plane: &mut DataPlane,
    ) -> Result<(), Halt> {
        let service = reconcile.cache().get(key).filter(|service| cluster_ip(service).is_some());
        let wanted = service.map(|service| rules_for(reconcile, service, &self.endpoints));
        if service.is_none() {
            reconcile.observe("The Service is gone, or has no cluster IP");
        }
        let present = data_plane.rules.get(key);
        if wanted.as_ref() == present {
            reconcile.compare("The rules already say so");
            return Ok(());
        }

        reconcile.compare("The rules say otherwise");
        reconcile.decide("Rewrite the rules");
        let backends = wanted.as_ref().map(ServiceRules::first_backends);
        match backends {
            Some(_) if backends == present.map(ServiceRules::first_backends) => {}
            None => {
                reconcile.record_note(key, format_args!("dropped its rules for `{}`", key.name))
            }
            // A new Service with no endpoints yet is not worth a journal entry.
            Some([]) if present.is_none() => {}
            Some([]) => {
                reconcile.record_note(key, format_args!("now refuses requests for `{}`", key.name))
            }
            Some(all) => reconcile.record_note(
                key,
                format_args!(
                    "now sends requests for `{}` to {}",
                    key.name,
                    counted(all.len(), "pod")
                ),
            ),
        }
        match wanted {
            Some(rules) => data_plane.rules.insert(key.clone(), rules),
            None => _ = data_plane.rules.remove(key),
        }
        let next_sync = reconcile.now() + MIN_SYNC_PERIOD;
        reconcile.update_state(|proxy: &mut Self| proxy.next_sync = next_sync);
        Ok(())
    }

    fn after_step(&self, data_plane: &mut DataPlane) {
        data_plane.may_have_rerouted = true;
    }

    fn on_stop(&mut self) {
        self.endpoints = EndpointSliceCache::default();
    }
}

fn rules_for(
    reconcile: &mut Reconcile,
    service: &Object,
    endpoints: &EndpointSliceCache,
) -> ServiceRules {
    let spec = &service["spec"];
    let balancers = &service["status"]["loadBalancer"]["ingress"];
    let external = spec["externalIPs"]
        .items()
        .iter()
        .chain(balancers.items().iter().map(|ingress| &ingress["ip"]));
    let addresses = external.chain([&spec["clusterIP"]]).map(Value::text).collect();
    let port_rules = |port: &Value| PortRules {
        spec: port.clone(),
        backends: choose_backends(reconcile, service.key(), port["name"].text(), endpoints),
    };
    ServiceRules { addresses, ports: spec["ports"].items().iter().map(port_rules).collect() }
}

/// Returns the ready endpoints or, if there are none, the terminating ones that are still serving.
fn choose_backends(
    reconcile: &mut Reconcile,
    service: &Key,
    port_name: Text,
    endpoints: &EndpointSliceCache,
) -> Vec<Rc<Backend>> {
    let ready = endpoints.backends(service, port_name.clone(), EndpointReadiness::Ready);
    let port =
        if port_name.is_empty() { String::new() } else { format!(" for port `{port_name}`") };
    reconcile
        .observe(format_args!("The slices list {}{port}", counted(ready.len(), "ready endpoint")));
    if ready.is_empty() {
        endpoints.backends(service, port_name, EndpointReadiness::Draining)
    } else {
        ready
    }
}
