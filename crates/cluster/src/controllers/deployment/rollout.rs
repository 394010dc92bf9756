//! A Deployment and its ReplicaSets, as one reconcile knows them.

use setpoint_api::revision::{self, DESIRED_REPLICAS, MAX_REPLICAS};
use setpoint_api::{Object, Request, Value, portion};

use super::recreates;
use crate::apiserver::Event;
use crate::controllers::history;
use crate::runtime::{Call, Halt, Reconcile};
use crate::words::counted;

/// Each write's reply replaces the cached copy here, so that later steps build on it.
pub struct Rollout {
    pub deployment: Object,
    /// Oldest first.
    pub sets: Vec<Object>,
    /// Which of them has the Deployment's template.
    pub new: Option<usize>,
}

pub fn size(set: &Object) -> i64 {
    set["spec"]["replicas"].int()
}

pub fn available(set: &Object) -> i64 {
    set["status"]["availableReplicas"].int()
}

pub fn number_annotation(object: &Object, name: &str) -> Option<i64> {
    object.annotation(name)?.parse::<i32>().ok().map(i64::from)
}

impl Rollout {
    pub fn new(deployment: &Object, mut sets: Vec<Object>) -> Rollout {
        sets.sort_by(|a, b| (a.created(), a.name()).cmp(&(b.created(), b.name())));
        let new =
            sets.iter().position(|set| revision::template(set) == revision::template(deployment));
        Rollout { deployment: deployment.clone(), sets, new }
    }

    pub fn desired(&self) -> i64 {
        size(&self.deployment)
    }

    pub fn is_paused(&self) -> bool {
        self.deployment["spec"]["paused"].is_true()
    }

    pub fn new_set(&self) -> Option<&Object> {
        self.sets.get(self.new?)
    }

    /// The positions of the other sets, oldest first.
    pub fn old(&self) -> impl Iterator<Item = usize> + use<> {
        let new = self.new;
        (0..self.sets.len()).filter(move |index| Some(*index) != new)
    }

    pub fn total(&self, of: fn(&Object) -> i64) -> i64 {
        self.sets.iter().map(of).sum()
    }

    /// How far above the desired count the sets may add up to.
    pub fn max_surge(&self) -> i64 {
        portion::rounded_up(self.bound("maxSurge"), self.desired())
    }

    /// How far below the desired count availability may fall.
    pub fn max_unavailable(&self) -> i64 {
        let unavailable = portion::rounded_down(self.bound("maxUnavailable"), self.desired());
        // If rounding left no room either way, no rollout could ever start.
        let is_wedged = unavailable == 0 && self.max_surge() == 0 && !recreates(&self.deployment);
        if is_wedged { 1 } else { unavailable }.min(self.desired())
    }

    /// Whether it wrote a new size.
    pub fn resize(
        &mut self,
        run: &mut Reconcile,
        index: usize,
        replicas: i64,
        reason: &str,
    ) -> Result<bool, Halt> {
        let set = self.sets[index].clone();
        let mut resized = set.to_value();
        resized["spec"].set("replicas", replicas);
        self.stamp_counts(&mut resized);
        if resized == *set {
            return Ok(false);
        }
        let was = size(&set);
        let call = match replicas == was {
            true => Call::new("Annotate", Request::Update(resized)),
            false => Call::new("Scale", Request::Update(resized))
                .because(format!("from {was} to {replicas}, {reason}")),
        };
        self.sets[index] = run.require(call)?;
        self.announce_scaling(run, set.name(), was, replicas);
        Ok(replicas != was)
    }

    pub fn stamp_counts(&self, set: &mut Value) {
        let annotations = &mut set["metadata"]["annotations"];
        annotations.set(DESIRED_REPLICAS, self.desired().to_string());
        annotations.set(MAX_REPLICAS, (self.desired() + self.max_surge()).to_string());
    }

    pub fn announce_scaling(&self, run: &mut Reconcile, set: &str, from: i64, to: i64) {
        if from != to {
            let direction = if to > from { "up" } else { "down" };
            let message = format!("Scaled {direction} replica set {set} from {from} to {to}");
            run.emit(Event::normal(&self.deployment, "ScalingReplicaSet", message));
        }
    }

    /// Deletes empty old sets beyond `revisionHistoryLimit`, lowest revision first.
    pub fn prune_history(&self, run: &mut Reconcile) -> Result<(), Halt> {
        let mut old: Vec<&Object> =
            self.old().map(|index| &self.sets[index]).filter(|set| !set.is_deleting()).collect();
        old.sort_by_key(|set| revision::number(set));
        let limit =
            usize::try_from(self.deployment["spec"]["revisionHistoryLimit"].int()).unwrap_or(0);
        old.truncate(old.len().saturating_sub(limit));
        old.retain(|set| {
            let status = &set["status"];
            size(set) == 0
                && status["replicas"].int() == 0
                && status["observedGeneration"].int() >= set.generation()
        });
        run.require_unless_gone(old.into_iter().map(history::expiry))
    }

    pub fn describe(&self, run: &mut Reconcile) {
        match self.new_set() {
            Some(set) => run.observe(format_args!(
                "ReplicaSet `{}` has the current template and asks for {}, with {} available",
                set.name(),
                counted(size(set), "pod"),
                available(set),
            )),
            None => run.observe("No ReplicaSet has the current template"),
        }
        for set in self.old().map(|index| &self.sets[index]).filter(|set| size(set) > 0) {
            run.observe(format_args!(
                "The older `{}` still asks for {}",
                set.name(),
                counted(size(set), "pod")
            ));
        }
        run.compare_counts(self.desired(), self.new_set().map_or(0, size));
    }

    fn bound(&self, field: &str) -> &Value {
        &self.deployment["spec"]["strategy"]["rollingUpdate"][field]
    }
}
