//! What commands on the whole cluster need to know, drawn or not.

use setpoint_api::Key;
use setpoint_api::kinds::{POD, SERVICE};
use setpoint_cluster::Cluster;

use super::commands::within;
use super::not_drawn::made_by_learner;
use crate::quote;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Inventory {
    pub namespaces: Vec<Contents>,
    /// A command for each Service that has clients.
    pub traffic_stops: Vec<String>,
    pub last_bare_pod: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Contents {
    pub namespace: String,
    pub kinds: Vec<String>,
    pub services: Vec<String>,
}

impl Inventory {
    pub fn of(cluster: &Cluster) -> Inventory {
        let mut inventory = Inventory::default();
        for kind in cluster.kinds().iter().filter(|kind| kind.namespaced) {
            // What has an owner goes when its owner does.
            let objects = made_by_learner(cluster, &kind.name);
            for object in
                objects.filter(|object| object.controller().is_none() && !object.is_deleting())
            {
                let contents = inventory.contents(object.namespace());
                if kind.name == SERVICE {
                    contents.services.push(quote(object.name()));
                } else if contents.kinds.last().is_none_or(|last| *last != kind.plural) {
                    contents.kinds.push(kind.plural.to_string());
                }
            }
        }
        // Pods go last, or their controllers would replace them.
        for contents in &mut inventory.namespaces {
            if let Some(at) = contents.kinds.iter().position(|kind| kind == "pods") {
                contents.kinds[at..].rotate_left(1);
            }
        }
        let numbers = cluster
            .stored()
            .list(POD)
            .filter_map(|pod| pod.name().strip_prefix("bare-")?.parse().ok());
        let called = cluster.flows().filter(|flow| flow.per_second > 0);
        let stop = |service: &Key| {
            format!("sim traffic {} 0{}", quote(&service.name), within(&service.namespace))
        };
        inventory.traffic_stops = called.map(|flow| stop(&flow.service)).collect();
        Inventory { last_bare_pod: numbers.max().unwrap_or(0), ..inventory }
    }

    fn contents(&mut self, namespace: &str) -> &mut Contents {
        let known = self.namespaces.iter().position(|contents| contents.namespace == namespace);
        let at = known.unwrap_or_else(|| {
            self.namespaces.push(Contents { namespace: namespace.into(), ..Contents::default() });
            self.namespaces.len() - 1
        });
        &mut self.namespaces[at]
    }
}
