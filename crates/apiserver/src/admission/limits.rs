//! The limits that keep a simulation within a browser tab. docs/reference/limits.md lists them all.

use setpoint_api::kinds::{CRON_JOB, EVENT, JOB, Kind, Kinds, NODE, POD};
use setpoint_api::store::Change;
use setpoint_api::{Denial, Status, Value, pod, size};

use super::{AdmissionPlugin, Attributes};

const MAX_REPLICAS: i64 = 10_000;
const MAX_CONTAINERS: usize = 100;

/// Leaves room for the largest workload to be replaced while its old pods terminate.
const MAX_OBJECTS_OF_A_KIND: usize = 25_000;
/// Leaves room for an hour in which the largest workload is started and then replaced twice.
const MAX_EVENTS: usize = 250_000;
/// Each node is scored for every pod that is scheduled, and gets a pod of every DaemonSet.
const MAX_NODES: usize = 1_000;

const MAX_OBJECT_KIB: u64 = 1536;
/// The whole object is measured only if a write grows it by more than this.
const MAX_UNCHECKED_GROWTH_BYTES: i64 = 4096;
const MAX_STORED_MIB: u64 = 256;
/// Existing objects may grow by this much more, so that a full cluster still runs and can be
/// cleared.
const SPARE_MIB: u64 = 64;

/// Checks the object's replica and container counts, and that there is room for one more of its
/// kind.
pub struct SimulationLimits;

impl AdmissionPlugin for SimulationLimits {
    fn name(&self) -> &'static str {
        "SimulationLimits"
    }

    fn handles(&self, attributes: &Attributes) -> bool {
        !attributes.is_delete()
    }

    fn validate(&self, object: &Value, attributes: &Attributes) -> Result<(), Status> {
        let kind = attributes.kind;
        let spec = match kind.name.as_str() {
            CRON_JOB => &object["spec"]["jobTemplate"]["spec"],
            _ => &object["spec"],
        };
        let (replicas, unit) = match kind.name.as_str() {
            JOB | CRON_JOB => (spec["parallelism"].int(), "parallel pods"),
            _ => (spec["replicas"].int(), "replicas"),
        };
        let pod_spec = if kind.name == POD { spec } else { &spec["template"]["spec"] };
        let containers = pod::containers(pod_spec).count();
        let max_objects = match kind.name.as_str() {
            NODE => MAX_NODES,
            EVENT => MAX_EVENTS,
            _ => MAX_OBJECTS_OF_A_KIND,
        };
        let beyond = "are more than Setpoint simulates; its limit is";
        let why = if replicas > MAX_REPLICAS {
            format!("{replicas} {unit} {beyond} {MAX_REPLICAS}")
        } else if containers > MAX_CONTAINERS {
            format!("{containers} containers in a pod {beyond} {MAX_CONTAINERS}")
        } else if attributes.is_create() && attributes.store.count(&kind.name) >= max_objects {
            format!("Setpoint holds at most {max_objects} {}", kind.plural)
        } else {
            return Ok(());
        };
        Err(attributes.forbidden(object["metadata"]["name"].str(), &why, Denial::SimulationLimit))
    }
}

/// The approximate size of all stored objects. Events are excluded, since they expire by
/// themselves.
#[derive(Clone, Copy, Default)]
pub struct StorageUsage {
    bytes: u64,
}

impl StorageUsage {
    /// Adds a change to the total, or rejects it if there is no room. A deletion is never rejected.
    pub fn admit(&mut self, change: &Change, kinds: &Kinds) -> Result<(), Status> {
        let (growth, is_new, may_reject) = match change {
            Change::Added(new) => (size::compact(new).cast_signed(), true, true),
            Change::Deleted(old) => (-size::compact(old).cast_signed(), false, false),
            Change::Modified { old, new } => {
                let growth = size::growth(old, new);
                (growth, false, growth > 0 && old.is_deleting() == new.is_deleting())
            }
        };
        let is_counted = change.object().kind() != EVENT;
        let bytes = self.bytes.saturating_add_signed(if is_counted { growth } else { 0 });
        let room_mib = MAX_STORED_MIB + if is_new { 0 } else { SPARE_MIB };
        let is_too_large = || size::compact(change.object()) > MAX_OBJECT_KIB << 10;
        let why = if may_reject && growth > MAX_UNCHECKED_GROWTH_BYTES && is_too_large() {
            format!("it is larger than the {MAX_OBJECT_KIB} KiB that etcd takes in one request")
        } else if may_reject && is_counted && bytes > room_mib << 20 {
            format!("Setpoint holds at most {MAX_STORED_MIB} MiB of objects")
        } else {
            self.bytes = bytes;
            return Ok(());
        };
        let resource = kinds.get(change.object().kind()).map(Kind::resource).unwrap_or_default();
        let status = Status::forbidden(&resource, change.object().name(), &why);
        Err(status.with_denial(Denial::SimulationLimit))
    }
}
