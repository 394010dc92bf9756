//! What a pod's containers use of CPU and memory.

use setpoint_api::quantity::Quantity;
use setpoint_api::{Time, Value, map};

use super::container::Role;
use super::{Machine, Sandbox};
use crate::metrics::WINDOW;

const IDLE_MILLICORES: i64 = 1;
const IDLE_BYTES: i64 = 4 << 20;
const NODE_MILLICORES: i64 = Machine::CORES * 1000;

impl Sandbox {
    /// `load` is in requests a thousand seconds, and falls on the first container. `None` until
    /// every container has run for long enough to be measured.
    pub(crate) fn usage(&self, mut load: u64, now: Time) -> Option<Value> {
        let lasting =
            self.containers.iter().filter(|it| it.role == Role::Regular || it.instance().is_some());
        let entries = lasting.map(|container| {
            let instance = container.instance().filter(|it| now - it.started >= WINDOW)?;
            let load = if container.role == Role::Regular { std::mem::take(&mut load) } else { 0 };
            let (millicores, bytes) = instance.setting.manner.demand(load, now - instance.started);
            let limit =
                Quantity::of(&container.spec["resources"]["limits"]["cpu"]).map(Quantity::millis);
            let limit =
                limit.filter(|it| *it > 0).map_or(NODE_MILLICORES, |it| it.min(NODE_MILLICORES));
            let usage = map! {
                "cpu" => format!("{}m", millicores.clamp(IDLE_MILLICORES, limit)),
                "memory" => bytes.max(IDLE_BYTES).to_string(),
            };
            Some(map! { "name" => container.name(), "usage" => usage })
        });
        entries.collect()
    }
}
