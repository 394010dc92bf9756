//! What cluster-wide commands such as "empty the cluster" need to know, including objects that are
//! not drawn.

use setpoint_api::Key;
use setpoint_api::kinds::{POD, SERVICE};
use setpoint_cluster::Cluster;
use setpoint_insight::command_line::namespace_flag;
use setpoint_insight::facts::objects::user_objects_of;
use setpoint_shell::quote;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Inventory {
    pub namespaces: Vec<NamespaceContents>,
    /// A command that stops the traffic, for each Service that has clients.
    pub traffic_stops: Vec<String>,
    pub last_bare_pod: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct NamespaceContents {
    pub namespace: String,
    pub kinds: Vec<String>,
    pub services: Vec<String>,
}

impl Inventory {
    pub fn of(cluster: &Cluster) -> Inventory {
        let mut inventory = Inventory::default();
        for kind in cluster.kinds().iter().filter(|kind| kind.namespaced) {
            // Objects with a controller are garbage collected with it.
            let objects = user_objects_of(cluster, &kind.name);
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
            if let Some(index) = contents.kinds.iter().position(|kind| kind == "pods") {
                contents.kinds[index..].rotate_left(1);
            }
        }
        let numbers = cluster
            .stored()
            .list(POD)
            .filter_map(|pod| pod.name().strip_prefix("bare-")?.parse().ok());
        let called = cluster.flows().filter(|flow| flow.per_second > 0);
        let stop = |service: &Key| {
            format!("sim traffic {} 0{}", quote(&service.name), namespace_flag(&service.namespace))
        };
        inventory.traffic_stops = called.map(|flow| stop(&flow.service)).collect();
        Inventory { last_bare_pod: numbers.max().unwrap_or(0), ..inventory }
    }

    fn contents(&mut self, namespace: &str) -> &mut NamespaceContents {
        let known = self.namespaces.iter().position(|contents| contents.namespace == namespace);
        let index = known.unwrap_or_else(|| {
            self.namespaces.push(NamespaceContents {
                namespace: namespace.into(),
                ..NamespaceContents::default()
            });
            self.namespaces.len() - 1
        });
        &mut self.namespaces[index]
    }
}
