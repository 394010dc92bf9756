//! Turns EndpointSlices into routing rules. Requests follow the rules, however stale they are.
//!
//! Models kube-proxy in iptables mode. One proxy stands for those on all the nodes, and it routes
//! each Service's first port.

use std::rc::Rc;
use std::time::Duration;

use setpoint_api::kinds::{ENDPOINT_SLICE, SERVICE};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Text, Time, Value, map};

use crate::OrdMap;
use crate::controllers::SERVICE_NAME_LABEL;
use crate::runtime::{Controller, Halt, Handler, Process, Profile, Reconcile};
use crate::store::{Change, Store};
use crate::words::counted;

/// Rewriting the rules is costly, so changes that come close together wait.
const MIN_SYNC_PERIOD: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct Proxy {
    rules: OrdMap<Key, Rc<[Backend]>>,
    next_sync: Time,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Backend {
    pub ip: Text,
    pub port: i64,
    pub pod: Option<Key>,
}

impl Proxy {
    pub fn backends(&self, service: &Key) -> Option<&[Backend]> {
        self.rules.get(service).map(|backends| &**backends)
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
        let service = run
            .cache()
            .get(key)
            .filter(|service| !matches!(service["spec"]["clusterIP"].str(), "" | "None"));
        let wanted = service.map(|service| choose_backends(run, service));
        if service.is_none() {
            run.observe("The Service is gone, or has no cluster IP");
        }
        if wanted.as_deref() == self.backends(key) {
            run.compare("The rules already say so");
            return Ok(());
        }

        run.compare("The rules say otherwise");
        run.decide("Rewrite the rules");
        match wanted.as_deref() {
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
                Some(backends) => proxy.rules.insert_mut(key.clone(), backends.into()),
                None => drop(proxy.rules.remove_mut(key)),
            }
        });
        Ok(())
    }
}

/// The ready endpoints. With none, terminating ones that still serve are better than nothing.
fn choose_backends(run: &mut Reconcile, service: &Object) -> Vec<Backend> {
    // An absent condition counts as true.
    let ready = backends_where(run.cache(), service, |conditions| {
        conditions["ready"] != Value::Bool(false)
    });
    run.observe(format_args!("The slices list {}", counted(ready.len(), "ready endpoint")));
    if !ready.is_empty() {
        return ready;
    }
    backends_where(run.cache(), service, |conditions| {
        conditions["terminating"].is_true() && conditions["serving"] != Value::Bool(false)
    })
}

fn backends_where(cache: &Store, service: &Object, is_usable: fn(&Value) -> bool) -> Vec<Backend> {
    let port_name = service["spec"]["ports"][0]["name"].str();
    let mut backends = OrdMap::new();
    for slice in cache.select(
        ENDPOINT_SLICE,
        service.namespace(),
        &Selector::from_map(&map! { SERVICE_NAME_LABEL => service.name() }),
    ) {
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
