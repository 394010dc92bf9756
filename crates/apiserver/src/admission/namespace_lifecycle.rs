//! Keeps new objects out of a namespace that is missing or terminating, and protects the system's
//! namespaces from deletion.

use setpoint_api::kinds::NAMESPACE;
use setpoint_api::{Denial, Key, Status, Value};

use super::{AdmissionPlugin, Attributes, name_or_prefix};

const IMMORTAL_NAMESPACES: [&str; 3] = ["default", "kube-system", "kube-public"];

pub struct NamespaceLifecycle;

impl AdmissionPlugin for NamespaceLifecycle {
    fn name(&self) -> &'static str {
        "NamespaceLifecycle"
    }

    fn handles(&self, attributes: &Attributes) -> bool {
        (attributes.is_create() && attributes.kind.namespaced)
            || (attributes.is_delete() && attributes.kind.name == NAMESPACE)
    }

    fn admit(&self, object: &mut Value, attributes: &Attributes) -> Result<(), Status> {
        let name = object["metadata"]["namespace"].str();
        let Some(namespace) = attributes.store.get(&Key::new(NAMESPACE, "", name)) else {
            return Err(Status::not_found("namespaces", name));
        };
        if !namespace.is_deleting() {
            return Ok(());
        }
        let why = format!(
            "unable to create new content in namespace {name} because it is being terminated"
        );
        Err(attributes.forbidden(name_or_prefix(object), &why, Denial::NamespaceTerminating))
    }

    fn validate(&self, object: &Value, attributes: &Attributes) -> Result<(), Status> {
        let name = object["metadata"]["name"].str();
        if attributes.is_delete() && IMMORTAL_NAMESPACES.contains(&name) {
            let why = "this namespace may not be deleted";
            return Err(attributes.forbidden(name, why, Denial::NamespaceImmortal));
        }
        Ok(())
    }
}
