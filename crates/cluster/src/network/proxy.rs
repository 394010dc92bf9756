//! Turns EndpointSlices into routing rules. Requests follow the rules, however stale they are.
//!
//! Models kube-proxy in iptables mode. One proxy stands for those on all the nodes.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{ENDPOINT_SLICE, SERVICE};
use setpoint_api::{Key, Object, Text, Time, Value};

use super::{cluster_ip, slices_of};
use crate::OrdMap;
use crate::controllers::SERVICE_NAME_LABEL;
use crate::runtime::{Controller, Halt, Handler, Process, Profile, Reconcile};
use crate::store::{Change, Store};
use crate::words::counted;

/// Rewriting the rules is costly, so changes that come close together wait.
const MIN_SYNC_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct Proxy {
    rules: OrdMap<Key, Rc<Rules>>,
    next_sync: Time,
}

/// Those of one Service.
#[derive(PartialEq, Eq)]
struct Rules {
    addresses: Vec<Text>,
    /// Each entry of its `ports`, and where that leads.
    ports: Vec<(Value, Vec<Backend>)>,
}

/// The backends of a port, or else the ports that the Service does have.
pub type Route<'a> = Result<&'a [Backend], Vec<i64>>;

#[derive(Clone, PartialEq, Eq)]
pub struct Backend {
    pub ip: Text,
    pub port: i64,
    pub pod: Option<Key>,
}

impl Proxy {
    /// Those of the Service's first port, which is the one that steady traffic calls.
    pub fn backends(&self, service: &Key) -> Option<&[Backend]> {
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
    fn first_port(&self) -> &[Backend] {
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
        let service_of = |object: &Object| match object.kind() {
            SERVICE => Some(object.key().clone()),
            _ => Some(object.key().sibling(SERVICE, object.labels()[SERVICE_NAME_LABEL].as_str()?)),
        };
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
        let wanted = service.map(|service| rules_for(run, service));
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
                Some(rules) => proxy.rules.insert_mut(key.clone(), rules.into()),
                None => drop(proxy.rules.remove_mut(key)),
            }
        });
        Ok(())
    }
}

fn rules_for(run: &mut Reconcile, service: &Object) -> Rules {
    let (spec, balancers) = (&service["spec"], &service["status"]["loadBalancer"]["ingress"]);
    let external =
        spec["externalIPs"].items().iter().chain(balancers.items().iter().map(|it| &it["ip"]));
    let addresses = external.chain([&spec["clusterIP"]]).map(Value::text).collect();
    let route = |port: &Value| (port.clone(), choose_backends(run, service, port["name"].str()));
    Rules { addresses, ports: spec["ports"].items().iter().map(route).collect() }
}

/// The ready endpoints. With none, terminating ones that still serve are better than nothing.
fn choose_backends(run: &mut Reconcile, service: &Object, port_name: &str) -> Vec<Backend> {
    // An absent condition counts as true.
    let ready = backends_where(run.cache(), service, port_name, |conditions| {
        conditions["ready"] != Value::Bool(false)
    });
    let port =
        if port_name.is_empty() { String::new() } else { format!(" for port `{port_name}`") };
    run.observe(format_args!("The slices list {}{port}", counted(ready.len(), "ready endpoint")));
    if !ready.is_empty() {
        return ready;
    }
    backends_where(run.cache(), service, port_name, |conditions| {
        conditions["terminating"].is_true() && conditions["serving"] != Value::Bool(false)
    })
}

fn backends_where(
    cache: &Store,
    service: &Object,
    port_name: &str,
    is_usable: fn(&Value) -> bool,
) -> Vec<Backend> {
    let mut backends = OrdMap::new();
    for slice in slices_of(service, cache) {
        let Some(port) = slice["ports"].items().iter().find(|port| port["name"].str() == port_name)
        else {
            continue;
        };
        for endpoint in
            slice["endpoints"].items().iter().filter(|endpoint| is_usable(&endpoint["conditions"]))
        {
            let (ip, target) = (endpoint["addresses"][0].text(), &endpoint["targetRef"]);
            let pod = target["name"]
                .as_str()
                .map(|name| service.key().sibling(target["kind"].str(), name));
            backends.insert_mut(ip.clone(), Backend { ip, port: port["port"].int(), pod });
        }
    }
    backends.values().cloned().collect()
}
