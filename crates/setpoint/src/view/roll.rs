//! What every picture asks of every pod, read once from each version of it.
//!
//! Few pods change from one frame to the next, so a large cluster costs little more than a small one.

use std::cell::RefCell;
use std::rc::Rc;

use setpoint_api::kinds::POD;
use setpoint_api::{Object, Text, Time, Value, pod};
use setpoint_cluster::Store;

use super::Tone;

/// It follows from the pod alone. Some of it is cached there too, but here it is all in one place
/// in memory, which matters to a loop over thousands.
pub(crate) struct Vitals {
    pod: Object,
    pub created: Time,
    pub family: Rc<Family>,
    pub is_active: bool,
    pub is_deleting: bool,
    pub is_running: bool,
    pub is_ready: bool,
    pub ready_since: Option<Time>,
    /// It is active and not ready, and that is more than a wait.
    pub is_failing: bool,
}

/// All that owners and selectors go by. Neighbours share theirs, and so compare at no cost.
#[derive(PartialEq, Eq)]
pub(crate) struct Family {
    namespace: Text,
    pub labels: Value,
    /// The UID of its controller.
    pub owner: Option<Text>,
}

/// The vitals of the pods that were last asked about. It changes no answer, so copies of a run share it.
#[derive(Clone, Default)]
pub(crate) struct Roll(Rc<RefCell<Vec<Rc<Vitals>>>>);

impl Roll {
    /// The vitals of each pod in the store, in the store's order. They are kept for the next call.
    pub fn call(&self, store: &Store) -> Vec<Rc<Vitals>> {
        let all = self.consult(store);
        self.0.replace(all.clone());
        all
    }

    /// The same, and nothing is kept. For a controller's cache.
    pub fn consult(&self, store: &Store) -> Vec<Rc<Vitals>> {
        let known = self.0.borrow();
        let mut known = known.iter().peekable();
        let mut all: Vec<Rc<Vitals>> = Vec::with_capacity(store.count(POD));
        for pod in store.list(POD) {
            let is_same = |it: &Vitals| std::ptr::eq::<Value>(&*it.pod, &**pod);
            while known.next_if(|it| !is_same(it) && it.pod.key() <= pod.key()).is_some() {}
            let vitals = known.next_if(|it| is_same(it)).cloned();
            let neighbour = all.last().or(known.peek().copied());
            all.push(vitals.unwrap_or_else(|| Rc::new(Vitals::of(pod, neighbour))));
        }
        all
    }
}

impl Vitals {
    fn of(object: &Object, neighbour: Option<&Rc<Vitals>>) -> Vitals {
        let family = Family {
            namespace: object.key().namespace.clone(),
            labels: object.labels().clone(),
            owner: object.controller().map(|owner| owner.uid().into()),
        };
        let shared = neighbour.map(|it| &it.family).filter(|theirs| ***theirs == family);
        let (is_active, is_ready) = (pod::is_active(object), pod::is_ready(object));
        Vitals {
            pod: object.clone(),
            created: object.created(),
            family: shared.cloned().unwrap_or_else(|| Rc::new(family)),
            is_active,
            is_deleting: object.is_deleting(),
            is_running: super::is_running(object),
            is_ready,
            ready_since: pod::ready_since(object),
            is_failing: is_active && !is_ready && super::pod::state(object).1 == Tone::Bad,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Run;

    #[test]
    fn only_the_pods_that_have_changed_are_read_again() {
        let mut run = Run::new(1);
        run.execute("for name in a b c d; do kubectl run $name --image=nginx; done; sleep 9");
        let roll = Roll::default();
        let before = roll.call(run.cluster().stored());
        run.execute("kubectl delete pod a; kubectl label pod c x=y; kubectl run bb --image=nginx");
        let after = roll.call(run.cluster().stored());
        let is_fresh = |new: &&Rc<Vitals>| before.iter().all(|old| !Rc::ptr_eq(old, new));
        let fresh = Vec::from_iter(after.iter().filter(is_fresh).map(|it| it.pod.name()));
        assert_eq!((after.len(), fresh), (4, vec!["bb", "c"]));
    }
}
