//! Turns EndpointSlices into routing rules. Requests follow the rules, however stale they are.
//!
//! Models kube-proxy in iptables mode. One proxy stands for those on all the nodes.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{ENDPOINT_SLICE, SERVICE};
use setpoint_api::{Key, Object, OrdMap, Text, Time, Value};

use super::backends::{Backend, EndpointReadiness, EndpointSliceCache, service_of};
use super::cluster_ip;
use crate::runtime::{Controller, ControllerConfig, Halt, HandlerContext, Process, Reconcile};
use crate::store::Change;
use crate::words::counted;

/// Rewriting the rules is costly, so changes that come close together wait.
const MIN_SYNC_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct Proxy {
    rules: OrdMap<Key, Rc<ServiceRules>>,
    next_sync: Time,
    endpoints: EndpointSliceCache,
}

/// The rules of one Service.
#[derive(PartialEq, Eq)]
struct ServiceRules {
    addresses: Vec<Text>,
    /// Each entry of the Service's `ports`, with its backends.
    ports: Vec<(Value, Vec<Rc<Backend>>)>,
}

/// The backends of a port, or else the ports that the Service does have.
pub type PortLookup<'a> = Result<&'a [Rc<Backend>], Vec<i64>>;

impl Proxy {
    /// The backends of the Service's first port, which is the one that steady traffic calls.
    pub fn backends(&self, service: &Key) -> Option<&[Rc<Backend>]> {
        self.rules.get(service).map(|rules| rules.first_port())
    }

    /// The Service that a TCP connection to this address and port is for.
    pub fn find(&self, address: &str, is_node: bool, port: i64) -> Option<(&Key, PortLookup<'_>)> {
        let field = if is_node { "nodePort" } else { "port" };
        self.rules.iter().find_map(|(service, rules)| {
            let tcp = || rules.ports.iter().filter(|(spec, _)| spec["protocol"] == "TCP");
            let found = tcp().find(|(spec, _)| spec[field].as_int() == Some(port));
            let has_address = rules.addresses.iter().any(|own| own == address);
            (has_address || (is_node && found.is_some())).then(|| {
                let others = || tcp().map(|(spec, _)| spec["port"].int()).collect();
                (service, found.map(|(_, backends)| &backends[..]).ok_or_else(others))
            })
        })
    }
}

impl ServiceRules {
    fn first_port(&self) -> &[Rc<Backend>] {
        self.ports.first().map_or(&[], |(_, backends)| backends)
    }
}

impl Controller for Proxy {
    fn config(&self) -> ControllerConfig {
        ControllerConfig {
            process: Process::Proxy,
            ..ControllerConfig::new("proxy", "Proxy", &[SERVICE, ENDPOINT_SLICE])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        if change.object().kind() == SERVICE {
            return handler.enqueue_at(change.object().key(), self.next_sync);
        }
        self.endpoints.on_slice_change(change);
        let mut services: Vec<Key> = change.states().filter_map(service_of).collect();
        services.dedup();
        services.iter().for_each(|service| handler.enqueue_at(service, self.next_sync));
    }

    /// The rules live in the kernel and outlast the proxy, so a new one may find stale ones.
    fn on_synced(&mut self, handler: &mut HandlerContext) {
        self.rules.keys().for_each(|service| handler.enqueue(service));
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let service = run.cache().get(key).filter(|service| cluster_ip(service).is_some());
        let wanted = service.map(|service| rules_for(run, service, &self.endpoints));
        if service.is_none() {
            run.observe("The Service is gone, or has no cluster IP");
        }
        if wanted.as_ref() == self.rules.get(key).map(Rc::as_ref) {
            run.compare("The rules already say so");
            return Ok(());
        }

        run.compare("The rules say otherwise");
        run.decide("Rewrite the rules");
        let first_port = wanted.as_ref().map(ServiceRules::first_port);
        match first_port {
            Some(_) if first_port == self.backends(key) => {}
            None => run.record(key, format_args!("dropped its rules for `{}`", key.name)),
            // A new Service with no endpoints yet is not worth a journal entry.
            Some([]) if self.backends(key).is_none() => {}
            Some([]) => run.record(key, format_args!("now refuses requests for `{}`", key.name)),
            Some(all) => run.record(
                key,
                format_args!(
                    "now sends requests for `{}` to {}",
                    key.name,
                    counted(all.len(), "pod")
                ),
            ),
        }
        let next_sync = run.now() + MIN_SYNC_PERIOD;
        run.update_state(|proxy: &mut Self| {
            proxy.next_sync = next_sync;
            match wanted {
                Some(rules) => proxy.rules.insert(key.clone(), rules.into()),
                None => drop(proxy.rules.remove(key)),
            }
        });
        Ok(())
    }

    fn on_stop(&mut self) {
        self.endpoints = EndpointSliceCache::default();
    }
}

fn rules_for(
    run: &mut Reconcile,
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
    let route = |port: &Value| {
        (port.clone(), choose_backends(run, service.key(), port["name"].text(), endpoints))
    };
    ServiceRules { addresses, ports: spec["ports"].items().iter().map(route).collect() }
}

/// Returns the ready endpoints or, if there are none, the terminating ones that are still serving.
fn choose_backends(
    run: &mut Reconcile,
    service: &Key,
    port_name: Text,
    endpoints: &EndpointSliceCache,
) -> Vec<Rc<Backend>> {
    let ready = endpoints.backends(service, port_name.clone(), EndpointReadiness::Ready);
    let port =
        if port_name.is_empty() { String::new() } else { format!(" for port `{port_name}`") };
    run.observe(format_args!("The slices list {}{port}", counted(ready.len(), "ready endpoint")));
    if ready.is_empty() {
        endpoints.backends(service, port_name, EndpointReadiness::Draining)
    } else {
        ready
    }
}
