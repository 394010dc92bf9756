//! Caches the facts that every view needs about every pod, so that each version of a pod is read
//! once.
//!
//! Few pods change from one frame to the next, so a large cluster costs little more than a small
//! one.

use std::cell::RefCell;
use std::rc::Rc;

use setpoint_api::kinds::POD;
use setpoint_api::{Object, Text, Time, Value, pod};
use setpoint_cluster::Store;

use crate::facts::pods::{is_running, pod_state};
use crate::tone::Tone;

/// Facts derived from the pod alone. Some are cached in the object too, but here they are together
/// in memory, which matters to a loop over thousands of pods.
pub struct PodSummary {
    pod: Object,
    pub created: Time,
    pub identity: Rc<PodIdentity>,
    pub is_active: bool,
    pub is_deleting: bool,
    pub is_running: bool,
    pub is_ready: bool,
    pub ready_since: Option<Time>,
    /// Whether the pod is active and not ready because of an error, and not just starting.
    pub is_failing: bool,
}

/// All that decides which owners and selectors match a pod. Adjacent pods with equal values share
/// one, so comparing them is cheap.
#[derive(PartialEq, Eq)]
pub struct PodIdentity {
    namespace: Text,
    pub labels: Value,
    /// The UID of the pod's controller.
    pub owner: Option<Text>,
}

/// The summaries from the last refresh. The cache changes no result, so copies of a run share it.
#[derive(Clone, Default)]
pub struct PodCache(Rc<RefCell<Vec<Rc<PodSummary>>>>);

impl PodCache {
    /// Returns a summary of each pod in the store, in the store's order, and keeps them for next
    /// time.
    pub fn refresh(&self, store: &Store) -> Vec<Rc<PodSummary>> {
        let all = self.summarize(store);
        self.0.replace(all.clone());
        all
    }

    /// Like [`PodCache::refresh`], but keeps nothing. It is for reading a controller's cache.
    pub fn summarize(&self, store: &Store) -> Vec<Rc<PodSummary>> {
        let known = self.0.borrow();
        let mut known = known.iter().peekable();
        let mut all: Vec<Rc<PodSummary>> = Vec::with_capacity(store.count(POD));
        for pod in store.list(POD) {
            let is_same = |cached: &PodSummary| std::ptr::eq::<Value>(&*cached.pod, &**pod);
            while known
                .next_if(|cached| !is_same(cached) && cached.pod.key() <= pod.key())
                .is_some()
            {}
            let summary = known.next_if(|cached| is_same(cached)).cloned();
            let neighbour = all.last().or(known.peek().copied());
            all.push(summary.unwrap_or_else(|| Rc::new(PodSummary::of(pod, neighbour))));
        }
        all
    }
}

impl PodSummary {
    fn of(object: &Object, neighbour: Option<&Rc<PodSummary>>) -> PodSummary {
        let identity = PodIdentity {
            namespace: object.key().namespace.clone(),
            labels: object.labels().clone(),
            owner: object.controller().map(|owner| owner.uid().into()),
        };
        let shared =
            neighbour.map(|summary| &summary.identity).filter(|theirs| ***theirs == identity);
        let is_active = pod::is_active(object);
        let is_ready = pod::is_ready(object);
        PodSummary {
            pod: object.clone(),
            created: object.created(),
            identity: shared.cloned().unwrap_or_else(|| Rc::new(identity)),
            is_active,
            is_deleting: object.is_deleting(),
            is_running: is_running(object),
            is_ready,
            ready_since: pod::ready_since(object),
            is_failing: is_active && !is_ready && pod_state(object).1 == Tone::Bad,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use setpoint::Run;
    use setpoint_run::RunInternals;

    #[test]
    fn only_the_pods_that_have_changed_are_read_again() {
        let mut run = Run::new(1);
        run.execute("for name in a b c d; do kubectl run $name --image=nginx; done; sleep 9");
        let cache = PodCache::default();
        let before = cache.refresh(run.cluster().stored());
        run.execute("kubectl delete pod a; kubectl label pod c x=y; kubectl run bb --image=nginx");
        let mut after = cache.refresh(run.cluster().stored());
        after.retain(|summary| !summary.pod.is_control_plane_pod());
        let is_fresh = |new: &&Rc<PodSummary>| before.iter().all(|old| !Rc::ptr_eq(old, new));
        let fresh = Vec::from_iter(after.iter().filter(is_fresh).map(|summary| summary.pod.name()));
        assert_eq!((after.len(), fresh), (4, vec!["bb", "c"]));
    }
}
