//! Computes the CPU and memory usage of a pod's containers.

use setpoint_api::autoscaler::METRICS_WINDOW;
use setpoint_api::quantity::Quantity;
use setpoint_api::typed::{ContainerMetrics, ResourceList, View};
use setpoint_api::{Time, Value, build, map};

use super::container::ContainerRole;
use super::{Machine, Sandbox};

const IDLE_MILLICORES: i64 = 1;
const IDLE_BYTES: i64 = 4 << 20;
const NODE_MILLICORES: i64 = Machine::CORES * 1000;

impl Sandbox {
    /// `load` is in requests per 1,000 seconds, and the first regular container serves it all.
    /// Returns `None` until every container has run for long enough to be measured.
    pub(crate) fn usage(&self, mut load: u64, now: Time) -> Option<Value> {
        let measured = self.containers.iter().filter(|container| {
            container.role == ContainerRole::Regular || container.instance().is_some()
        });
        let entries = measured.map(|container| {
            let instance =
                container.instance().filter(|instance| now - instance.started >= METRICS_WINDOW)?;
            let load = if container.role == ContainerRole::Regular {
                std::mem::take(&mut load)
            } else {
                0
            };
            let (millicores, bytes) = instance.config.behavior.demand(load, now - instance.started);
            let limit = container.spec.resources().limits().cpu().map(Quantity::millis);
            let limit = limit
                .filter(|millis| *millis > 0)
                .map_or(NODE_MILLICORES, |millis| millis.min(NODE_MILLICORES));
            let usage = map! {
                "cpu" => format!("{}m", millicores.clamp(IDLE_MILLICORES, limit)),
                "memory" => bytes.max(IDLE_BYTES).to_string(),
            };
            Some(Value::from(build!(ContainerMetrics {
                name: container.name(),
                usage: ResourceList::from_value(usage),
            })))
        });
        entries.collect()
    }
}
