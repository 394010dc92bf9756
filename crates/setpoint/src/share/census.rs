//! A fingerprint of a cluster, coarse enough to survive new wording, names and timings.

use setpoint_api::kinds::{ENDPOINT_SLICE, POD, REPLICA_SET, REPLICATION_CONTROLLER};
use setpoint_api::{Text, Value, pod};

use crate::state::State;

/// Each figure's key in a saved run, and its name in a sentence.
const FIGURES: [(&str, &str); 4] = [
    ("desired", "desired replicas"),
    ("pods", "active pods"),
    ("ready", "ready pods"),
    ("endpoints", "ready endpoints"),
];

/// A figure is absent if the saved run did not have it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Census([Option<i64>; FIGURES.len()]);

impl Census {
    pub fn of(state: &State) -> Census {
        // What the cluster runs for itself may differ between versions.
        let list = |kind| {
            let all = state.world.cluster.stored().list(kind);
            all.filter(|object| object.namespace() != "kube-system")
        };
        let sets = list(REPLICA_SET).chain(list(REPLICATION_CONTROLLER));
        let pods = || list(POD).filter(|each| pod::is_active(each));
        let endpoints = list(ENDPOINT_SLICE).flat_map(|slice| slice["endpoints"].items());
        let is_ready_pod =
            |it: &&Value| it["conditions"]["ready"].is_true() && !it["targetRef"].is_null();
        Census([
            Some(sets.map(|set| set["spec"]["replicas"].int()).sum()),
            Some(pods().count() as i64),
            Some(pods().filter(|each| pod::is_ready(each)).count() as i64),
            Some(endpoints.filter(is_ready_pod).count() as i64),
        ])
    }

    pub fn read(value: &Value) -> Census {
        Census(FIGURES.map(|(key, _)| value[key].as_int()))
    }

    pub fn write(self) -> Value {
        FIGURES
            .iter()
            .zip(self.0)
            .map(|((key, _), count)| (Text::from(*key), count.into()))
            .collect()
    }

    /// In words, the first figure in which a replay's state differs from this.
    pub fn difference(self, replayed: &State) -> Option<String> {
        let mut pairs = FIGURES.iter().zip(self.0).zip(Census::of(replayed).0);
        pairs.find_map(|(((_, name), saved), found)| {
            let (saved, found) = saved.zip(found).filter(|(saved, found)| saved != found)?;
            Some(format!("the number of {name} is {found}, and was {saved} when the run was saved"))
        })
    }
}
