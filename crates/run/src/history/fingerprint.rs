//! A fingerprint of a cluster. It is coarse enough to stay the same when a new version changes
//! wording, generated names or timings.

use setpoint_api::kinds::{ENDPOINT_SLICE, POD, REPLICA_SET, REPLICATION_CONTROLLER};
use setpoint_api::{Text, Value, pod};

use crate::state::RunState;

/// Each count's key in a saved run, and its name in a message.
const COUNTS: [(&str, &str); 4] = [
    ("desired", "desired replicas"),
    ("pods", "active pods"),
    ("ready", "ready pods"),
    ("endpoints", "ready endpoints"),
];

/// The values of `COUNTS`. A count is `None` if the saved run did not have it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fingerprint([Option<i64>; COUNTS.len()]);

impl Fingerprint {
    pub fn of(state: &RunState) -> Fingerprint {
        // The objects in kube-system may differ between versions, so they are left out.
        let list = |kind| {
            let all = state.world.cluster.stored().list(kind);
            all.filter(|object| object.namespace() != "kube-system")
        };
        let sets = list(REPLICA_SET).chain(list(REPLICATION_CONTROLLER));
        let pods = || list(POD).filter(|object| pod::is_active(object));
        let endpoints = list(ENDPOINT_SLICE).flat_map(|slice| slice["endpoints"].items());
        let is_ready_pod = |endpoint: &&Value| {
            endpoint["conditions"]["ready"].is_true() && !endpoint["targetRef"].is_null()
        };
        Fingerprint([
            Some(sets.map(|set| set["spec"]["replicas"].int()).sum()),
            Some(pods().count() as i64),
            Some(pods().filter(|object| pod::is_ready(object)).count() as i64),
            Some(endpoints.filter(is_ready_pod).count() as i64),
        ])
    }

    pub fn read(value: &Value) -> Fingerprint {
        Fingerprint(COUNTS.map(|(key, _)| value[key].as_int()))
    }

    pub fn write(self) -> Value {
        COUNTS
            .iter()
            .zip(self.0)
            .map(|((key, _), count)| (Text::from(*key), count.into()))
            .collect()
    }

    /// Describes the first count in which the replayed state differs from this fingerprint.
    pub fn difference(self, replayed: &RunState) -> Option<String> {
        let mut pairs = COUNTS.iter().zip(self.0).zip(Fingerprint::of(replayed).0);
        pairs.find_map(|(((_, name), saved), found)| {
            let (saved, found) = saved.zip(found).filter(|(saved, found)| saved != found)?;
            Some(format!("the number of {name} is {found}, and was {saved} when the run was saved"))
        })
    }
}
