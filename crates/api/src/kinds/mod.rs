//! The kinds of object that the API server knows.
//!
//! A kind is one module, which holds its defaults, validation, notices and table columns, and one
//! line in [`Kinds::built_in`].

pub mod node;
pub mod pod;
pub(crate) mod resource_quota;

mod autoscaler;
mod config_map;
mod controller_revision;
mod cron_job;
mod custom;
mod daemon_set;
mod deployment;
mod disruption_budget;
mod edit;
mod endpoint_slice;
mod endpoints;
mod event;
mod field;
mod job;
mod kind;
mod lease;
mod limit_range;
mod metadata;
mod namespace;
mod network;
mod replica_set;
mod replication_controller;
mod secret;
mod service;
mod service_account;
mod stateful_set;
mod storage_class;
mod stored_only;
mod volume;
mod volume_claim;
mod workload;

use std::rc::Rc;

use crate::autoscaler::POD_METRICS;
pub use crate::kind_names::*;
use crate::schema::Decoded;
use crate::{Object, OrdMap, OwnerRef, ResourceId, Text, Value};
pub use custom::CustomKind;
pub use event::EVENT_TTL;
pub use kind::Kind;

/// The annotation in which the API server counts a DaemonSet's templates.
pub const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

/// Every kind that a cluster serves. It is also the RESTMapper, which maps between kinds and
/// resources.
#[derive(Clone, Debug)]
pub struct Kinds {
    served: Rc<Vec<Kind>>,
    /// The unique name of each CRD's kind, by the CRD's name. A CRD keeps it while it serves no
    /// version, because its objects are still stored under it.
    custom_names: OrdMap<Text, Text>,
}

impl Kinds {
    pub fn built_in() -> Kinds {
        let mut kinds = Kinds { served: Rc::default(), custom_names: OrdMap::new() };
        let simulated = [
            autoscaler::kind(),
            config_map::kind(),
            controller_revision::kind(),
            cron_job::kind(),
            custom::crd::kind(),
            daemon_set::kind(),
            deployment::kind(),
            disruption_budget::kind(),
            endpoint_slice::kind(),
            endpoints::kind(),
            event::kind(),
            job::kind(),
            lease::kind(),
            limit_range::kind(),
            namespace::kind(),
            node::kind(),
            pod::kind(),
            replica_set::kind(),
            replication_controller::kind(),
            resource_quota::kind(),
            secret::kind(),
            service::kind(),
            service_account::kind(),
            stateful_set::kind(),
            storage_class::kind(),
            volume::kind(),
            volume_claim::kind(),
        ];
        simulated.into_iter().chain(stored_only::kinds()).for_each(|kind| kinds.register(kind));
        kinds
    }

    /// Adds a kind, replacing any kind of the same name.
    pub fn register(&mut self, kind: Kind) {
        let kinds = Rc::make_mut(&mut self.served);
        kinds.retain(|known| known.name != kind.name);
        let sort_key = (kind.group_rank(), &kind.plural);
        let index = kinds.partition_point(|known| (known.group_rank(), &known.plural) < sort_key);
        kinds.insert(index, kind);
    }

    /// Replaces the kind that the CRD called `name` defined with the one that it defines now, if
    /// any. `definition` is `None` if the CRD was deleted.
    pub fn redefine(&mut self, name: &str, definition: Option<&Object>) {
        let is_from_crd =
            |kind: &Kind| kind.custom().is_some_and(|custom| custom.definition().name() == name);
        Rc::make_mut(&mut self.served).retain(|kind| !is_from_crd(kind));
        if definition.is_none() {
            self.custom_names.remove(name);
        }
        if let Some(mut kind) = definition.and_then(custom::kind_defined_by) {
            let earlier_name = self.custom_names.get(name).cloned();
            kind.name = earlier_name.unwrap_or_else(|| self.unique_name_for(&kind));
            self.custom_names.insert(name.into(), kind.name.clone());
            self.register(kind);
        }
    }

    fn unique_name_for(&self, kind: &Kind) -> Text {
        let is_taken = kind.name == POD_METRICS
            || self.get(&kind.name).is_some()
            || self.custom_names.values().any(|taken| *taken == kind.name);
        if is_taken { kind.group_kind().into() } else { kind.name.clone() }
    }

    /// Finds the kind that the CRD called `name` defines.
    pub fn defined_by(&self, name: &str) -> Option<&Kind> {
        self.get(self.custom_names.get(name)?)
    }

    /// Finds a kind by the `apiVersion` and `kind` of a manifest. The version is not checked.
    pub fn for_type(&self, api_version: &str, name: &str) -> Option<&Kind> {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let is_in_group = |kind: &&Kind| kind.group == group;
        let renamed = || self.iter().filter(is_in_group).find(|kind| kind.manifest_name() == name);
        self.get(name).filter(is_in_group).or_else(renamed)
    }

    pub fn for_manifest(&self, manifest: &Value) -> Option<&Kind> {
        self.for_type(manifest["apiVersion"].str(), manifest["kind"].str())
    }

    pub fn for_owner(&self, owner: OwnerRef) -> Option<&Kind> {
        self.for_manifest(owner.0)
    }

    pub fn for_resource(&self, resource: &ResourceId) -> Option<&Kind> {
        match &resource.api_version {
            Some(api_version) => self.for_type(api_version, &resource.kind),
            None => self.get(&resource.kind),
        }
    }

    /// Identifies the resource that a URL names by its group, version and plural.
    pub fn resource_at(&self, group: &str, version: &str, plural: &str) -> Option<ResourceId> {
        let api_version =
            if group.is_empty() { version.into() } else { format!("{group}/{version}") };
        let kind = self.iter().find(|kind| kind.plural == plural && kind.serves(&api_version))?;
        Some(ResourceId {
            kind: kind.manifest_name().into(),
            api_version: Some(api_version.into()),
        })
    }

    /// Finds a kind by its [unique name](crate::Key::kind), such as `ReplicaSet`.
    pub fn get(&self, name: &str) -> Option<&Kind> {
        // Most names differ in length, which is quicker to compare.
        self.iter().find(|kind| kind.name.len() == name.len() && kind.name == name)
    }

    /// Finds a kind by any name that kubectl accepts: `deploy`, `Deployment`,
    /// `deployments.v1.apps`.
    pub fn resolve(&self, word: &str) -> Option<&Kind> {
        let (name, qualifier) = word.split_once('.').unwrap_or((word, ""));
        let any =
            || self.iter().find(|kind| kind.has_name(name) && kind.matches_qualifier(qualifier));
        self.get(word).or_else(any)
    }

    /// Iterates in the order of discovery, which `kubectl get all` follows.
    pub fn iter(&self) -> impl Iterator<Item = &Kind> {
        self.served.iter()
    }
}

/// Returns the notices whose conditions are true.
fn applicable_notices(notices: &[(bool, &str)]) -> Vec<String> {
    notices.iter().filter(|(applies, _)| *applies).map(|(_, text)| (*text).into()).collect()
}

#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
