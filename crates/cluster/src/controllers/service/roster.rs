//! An index on a controller's cache: the pods behind each Service, already in the form in which
//! they are listed.
//!
//! Every change to a pod wakes its Services, so counting afresh each time would make a rollout
//! quadratic. A roster holds nothing that the cache does not say, and is lost with it.

use setpoint_api::kinds::POD;
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, OrdMap, pod};

use crate::runtime::{Handler, Reconcile};
use crate::store::{Change, Store};
use crate::words::counted;

/// What one controller keeps of the selected pods that have an address.
pub trait Listing: Clone + Default {
    fn add(&mut self, service: &Object, pod: &Object);

    /// The pod is as it was when it was added.
    fn remove(&mut self, service: &Object, pod: &Object);
}

/// A Service without a selector has none: somebody else keeps its endpoints, or it has none.
#[derive(Clone, Default)]
pub struct Rosters<L>(OrdMap<Key, Roster<L>>);

#[derive(Clone)]
pub struct Roster<L> {
    pub service: Object,
    pub listing: L,
    selector: Selector,
    listed: i64,
    ready: i64,
    unlisted: i64,
}

impl<L: Listing> Rosters<L> {
    pub fn of(&self, service: &Key) -> Option<&Roster<L>> {
        self.0.get(service)
    }

    pub fn of_mut(&mut self, service: &Key) -> Option<&mut Roster<L>> {
        self.0.get_mut(service)
    }

    /// Any change to a Service may change every entry, so its roster starts again. A controller
    /// that starts hears of Services after pods and slices, as kinds are listed by name.
    pub fn on_service_change(&mut self, change: &Change, cache: &Store) {
        let key = change.object().key();
        let selecting = change.after().filter(|service| service["spec"]["type"] != "ExternalName");
        let Some((service, selector)) = selecting.and_then(|it| Some((it, Selector::of(it)?)))
        else {
            self.0.remove(key);
            return;
        };
        let pods = cache.select(POD, service.namespace(), &selector);
        let (service, listing) = (service.clone(), L::default());
        let mut roster = Roster { service, listing, selector, listed: 0, ready: 0, unlisted: 0 };
        pods.for_each(|pod| roster.count(pod, 1));
        self.0.insert(key.clone(), roster);
    }

    /// Queues the Services that select the pod, or did, if the change matters to them.
    pub fn on_pod_change(&mut self, change: &Change, handler: &mut Handler) {
        let mut matters = true;
        if let Change::Modified { old, new } = change {
            matters = standing(old) != standing(new) || old.labels() != new.labels();
            if !matters && (pod::ip(new).is_none() || pod::node(old) == pod::node(new)) {
                return;
            }
        }
        let namespace = change.object().namespace();
        let concerned = self.0.iter().filter(|(service, roster)| {
            service.namespace == namespace && change.states().any(|pod| roster.selects(pod))
        });
        for service in Vec::from_iter(concerned.map(|(service, _)| service.clone())) {
            if let Some(roster) = self.0.get_mut(&service) {
                change.before().inspect(|old| roster.count(old, -1));
                change.after().inspect(|new| roster.count(new, 1));
            }
            if matters {
                handler.enqueue(&service);
            }
        }
    }
}

impl<L: Listing> Roster<L> {
    pub fn describe(&self, run: &mut Reconcile) {
        let Roster { selector, listed, ready, unlisted, .. } = self;
        run.observe(format_args!(
            "`{selector}` selects {} with an address, {ready} of them ready",
            counted(*listed, "pod")
        ));
        if *unlisted > 0 {
            run.observe(format_args!(
                "It leaves out {} finished or with no address yet",
                counted(*unlisted, "pod")
            ));
        }
    }

    fn selects(&self, pod: &Object) -> bool {
        self.selector.matches(pod.labels())
    }

    /// Adds the pod if it is selected, or with a `sign` of -1 takes it away.
    fn count(&mut self, pod: &Object, sign: i64) {
        if !self.selects(pod) {
            return;
        }
        if pod::ip(pod).is_none() || pod::is_finished(pod) {
            self.unlisted += sign;
            return;
        }
        self.listed += sign;
        self.ready += sign * i64::from(pod::is_ready(pod) && !pod.is_deleting());
        match sign > 0 {
            true => self.listing.add(&self.service, pod),
            false => self.listing.remove(&self.service, pod),
        }
    }
}

fn standing(pod: &Object) -> (bool, bool, bool, Option<&str>) {
    (pod::is_ready(pod), pod::is_finished(pod), pod.is_deleting(), pod::ip(pod))
}
