//! Turns EndpointSlices into routing rules. Requests follow the rules, however stale they are.
//!
//! Models kube-proxy in iptables mode. One proxy stands for those on all the nodes.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{ENDPOINT_SLICE, SERVICE};
use setpoint_api::{Key, Object, OrdMap, Text, Time, Value};

use super::backends::{Backend, Backends, Fitness, service_of};
use super::cluster_ip;
use crate::runtime::{Controller, Halt, Handler, Process, Profile, Reconcile};
use crate::store::Change;
use crate::words::counted;

/// Rewriting the rules is costly, so changes that come close together wait.
const MIN_SYNC_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct Proxy {
    rules: OrdMap<Key, Rc<Rules>>,
    next_sync: Time,
    listed: Backends,
}

/// Those of one Service.
#[derive(PartialEq, Eq)]
struct Rules {
    addresses: Vec<Text>,
    /// Each entry of its `ports`, and where that leads.
    ports: Vec<(Value, Vec<Rc<Backend>>)>,
}

/// The backends of a port, or else the ports that the Service does have.
pub type Route<'a> = Result<&'a [Rc<Backend>], Vec<i64>>;

impl Proxy {
    /// Those of the Service's first port, which is the one that steady traffic calls.
    pub fn backends(&self, service: &Key) -> Option<&[Rc<Backend>]> {
        self.rules.get(service).map(|rules| rules.first_port())
    }

    /// The Service that a TCP connection to this address and port is for.
    pub fn find(&self, address: &str, is_node: bool, port: i64) -> Option<(&Key, Route<'_>)> {
        let field = if is_node { "nodePort" } else { "port" };
        self.rules.iter().find_map(|(service, rules)| {
            let tcp = || rules.ports.iter().filter(|(spec, _)| spec["protocol"] == "TCP");
            let found = tcp().find(|(spec, _)| spec[field].as_int() == Some(port));
            let is_its = rules.addresses.iter().any(|own| own == address);
            (is_its || (is_node && found.is_some())).then(|| {
                let others = || tcp().map(|(spec, _)| spec["port"].int()).collect();
                (service, found.map(|(_, backends)| &backends[..]).ok_or_else(others))
            })
        })
    }
}

impl Rules {
    fn first_port(&self) -> &[Rc<Backend>] {
        self.ports.first().map_or(&[], |(_, backends)| backends)
    }
}

impl Controller for Proxy {
    fn profile(&self) -> Profile {
        Profile {
            process: Process::Proxy,
            ..Profile::new("proxy", "Proxy", &[SERVICE, ENDPOINT_SLICE])
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        if change.object().kind() == SERVICE {
            return handler.enqueue_at(change.object().key(), self.next_sync);
        }
        self.listed.on_slice_change(change);
        let mut services: Vec<Key> = change.states().filter_map(service_of).collect();
        services.dedup();
        services.iter().for_each(|service| handler.enqueue_at(service, self.next_sync));
    }

    /// The rules live in the kernel and outlast the proxy, so a new one may find stale ones.
    fn on_listed(&mut self, handler: &mut Handler) {
        self.rules.keys().for_each(|service| handler.enqueue(service));
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let service = run.cache().get(key).filter(|service| cluster_ip(service).is_some());
        let wanted = service.map(|service| rules_for(run, service, &self.listed));
        if service.is_none() {
            run.observe("The Service is gone, or has no cluster IP");
        }
        if wanted.as_ref() == self.rules.get(key).map(Rc::as_ref) {
            run.compare("The rules already say so");
            return Ok(());
        }

        run.compare("The rules say otherwise");
        run.decide("Rewrite the rules");
        let first_port = wanted.as_ref().map(Rules::first_port);
        match first_port {
            Some(_) if first_port == self.backends(key) => {}
            None => run.witness(key, format_args!("dropped its rules for `{}`", key.name)),
            // A Service's first moments are not worth telling.
            Some([]) if self.backends(key).is_none() => {}
            Some([]) => run.witness(key, format_args!("now refuses requests for `{}`", key.name)),
            Some(all) => run.witness(
                key,
                format_args!(
                    "now sends requests for `{}` to {}",
                    key.name,
                    counted(all.len(), "pod")
                ),
            ),
        }
        let next_sync = run.now() + MIN_SYNC_PERIOD;
        run.remember(|proxy: &mut Self| {
            proxy.next_sync = next_sync;
            match wanted {
                Some(rules) => proxy.rules.insert(key.clone(), rules.into()),
                None => drop(proxy.rules.remove(key)),
            }
        });
        Ok(())
    }

    fn forget(&mut self) {
        self.listed = Backends::default();
    }
}

fn rules_for(run: &mut Reconcile, service: &Object, listed: &Backends) -> Rules {
    let (spec, balancers) = (&service["spec"], &service["status"]["loadBalancer"]["ingress"]);
    let external =
        spec["externalIPs"].items().iter().chain(balancers.items().iter().map(|it| &it["ip"]));
    let addresses = external.chain([&spec["clusterIP"]]).map(Value::text).collect();
    let route = |port: &Value| {
        (port.clone(), choose_backends(run, service.key(), port["name"].text(), listed))
    };
    Rules { addresses, ports: spec["ports"].items().iter().map(route).collect() }
}

/// The ready endpoints. With none, terminating ones that still serve are better than nothing.
fn choose_backends(
    run: &mut Reconcile,
    service: &Key,
    port_name: Text,
    listed: &Backends,
) -> Vec<Rc<Backend>> {
    let ready = listed.of(service, port_name.clone(), Fitness::Ready);
    let port =
        if port_name.is_empty() { String::new() } else { format!(" for port `{port_name}`") };
    run.observe(format_args!("The slices list {}{port}", counted(ready.len(), "ready endpoint")));
    if ready.is_empty() { listed.of(service, port_name, Fitness::Draining) } else { ready }
}
