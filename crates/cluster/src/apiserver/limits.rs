//! What Setpoint refuses in order to stay within a browser tab. docs/limits.md lists it all.

use setpoint_api::kinds::{CRON_JOB, EVENT, JOB, Kind, Kinds, NODE, POD};
use setpoint_api::{ApiError, Value, pod, size};

use crate::store::{Change, Store};

const MAX_REPLICAS: i64 = 10_000;
const MAX_CONTAINERS: usize = 100;

/// Leaves room for the largest workload to be replaced while its old pods terminate.
const MAX_OBJECTS_OF_A_KIND: usize = 25_000;
/// Each is weighed for every pod that is scheduled, and gets a pod of every DaemonSet.
const MAX_NODES: usize = 1_000;

const MAX_OBJECT_KIB: u64 = 1536;
/// A write that adds no more than this is not worth measuring the whole object for.
const SLIGHT_GROWTH_BYTES: i64 = 4096;
const MAX_STORED_MIB: u64 = 256;
/// What exists may grow by this much more, so that a full cluster runs and can be cleared.
const SPARE_MIB: u64 = 64;

/// Checks what an object asks for, and that there is room for one more of its kind.
pub fn check(kind: &Kind, object: &Value, is_new: bool, store: &Store) -> Result<(), ApiError> {
    let spec = match kind.name.as_str() {
        CRON_JOB => &object["spec"]["jobTemplate"]["spec"],
        _ => &object["spec"],
    };
    let (replicas, what) = match kind.name.as_str() {
        JOB | CRON_JOB => (spec["parallelism"].int(), "parallel pods"),
        _ => (spec["replicas"].int(), "replicas"),
    };
    let pod_spec = if kind.name == POD { spec } else { &spec["template"]["spec"] };
    let containers = pod::containers(pod_spec).count();
    let most = if kind.name == NODE { MAX_NODES } else { MAX_OBJECTS_OF_A_KIND };
    let beyond = "are more than Setpoint simulates; its limit is";
    let why = if replicas > MAX_REPLICAS {
        format!("{replicas} {what} {beyond} {MAX_REPLICAS}")
    } else if containers > MAX_CONTAINERS {
        format!("{containers} containers in a pod {beyond} {MAX_CONTAINERS}")
    } else if is_new && store.count(&kind.name) >= most {
        format!("Setpoint holds at most {most} {}", kind.plural)
    } else {
        return Ok(());
    };
    Err(ApiError::forbidden(&kind.resource(), object["metadata"]["name"].str(), &why))
}

/// About the size of all that is stored. Events are left out, since they expire unasked.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    bytes: u64,
}

impl Usage {
    /// Counts a change in, unless there is no room for it. A deletion always finds room.
    pub fn admit(&mut self, change: &Change, kinds: &Kinds) -> Result<(), ApiError> {
        let (growth, is_new, may_refuse) = match change {
            Change::Added(new) => (size::compact(new).cast_signed(), true, true),
            Change::Deleted(old) => (-size::compact(old).cast_signed(), false, false),
            Change::Modified { old, new } => {
                let growth = size::growth(old, new);
                (growth, false, growth > 0 && old.is_deleting() == new.is_deleting())
            }
        };
        let counted = if change.object().kind() == EVENT { 0 } else { growth };
        let bytes = self.bytes.saturating_add_signed(counted);
        let room_mib = MAX_STORED_MIB + if is_new { 0 } else { SPARE_MIB };
        let is_too_large = || size::compact(change.object()) > MAX_OBJECT_KIB << 10;
        let why = if may_refuse && growth > SLIGHT_GROWTH_BYTES && is_too_large() {
            format!("it is larger than the {MAX_OBJECT_KIB} KiB that etcd takes in one request")
        } else if may_refuse && bytes > room_mib << 20 {
            format!("Setpoint holds at most {MAX_STORED_MIB} MiB of objects")
        } else {
            self.bytes = bytes;
            return Ok(());
        };
        let resource = kinds.get(change.object().kind()).map(Kind::resource).unwrap_or_default();
        Err(ApiError::forbidden(&resource, change.object().name(), &why))
    }
}
