//! The plugins that fill in the taints, priorities and tolerations that scheduling depends on.

use setpoint_api::kinds::{NODE, POD, node, pod};
use setpoint_api::{Status, Value};

use super::{AdmissionPlugin, Attributes};

/// Taints a new node until it is ready.
pub struct TaintNodesByCondition;

impl AdmissionPlugin for TaintNodesByCondition {
    fn name(&self) -> &'static str {
        "TaintNodesByCondition"
    }

    fn handles(&self, attributes: &Attributes) -> bool {
        attributes.is_create_of(NODE)
    }

    fn admit(&self, object: &mut Value, _: &Attributes) -> Result<(), Status> {
        node::taint_unless_ready(object);
        Ok(())
    }
}

/// Gives a pod the priority of its class.
pub struct Priority;

impl AdmissionPlugin for Priority {
    fn name(&self) -> &'static str {
        "Priority"
    }

    fn handles(&self, attributes: &Attributes) -> bool {
        attributes.kind.name == POD && !attributes.is_delete()
    }

    fn admit(&self, object: &mut Value, attributes: &Attributes) -> Result<(), Status> {
        pod::set_priority(object, attributes.old());
        Ok(())
    }
}

/// Lets a pod stay for five minutes on a node that is not ready or is unreachable.
pub struct DefaultTolerationSeconds;

impl AdmissionPlugin for DefaultTolerationSeconds {
    fn name(&self) -> &'static str {
        "DefaultTolerationSeconds"
    }

    fn handles(&self, attributes: &Attributes) -> bool {
        attributes.kind.name == POD && !attributes.is_delete()
    }

    fn admit(&self, object: &mut Value, attributes: &Attributes) -> Result<(), Status> {
        pod::add_default_tolerations(object, attributes.old());
        Ok(())
    }
}
