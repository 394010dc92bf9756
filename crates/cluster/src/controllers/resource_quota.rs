//! Counts what each ResourceQuota covers, and writes the sums down. It refuses nothing: admission
//! does that, by these sums.
//!
//! Models pkg/controller/resourcequota. Of its recounts every five minutes, only those are made
//! that could find something.

use std::time::Duration;

use setpoint_api::kinds::{Kinds, POD, RESOURCE_QUOTA};
use setpoint_api::quantity::Quantity;
use setpoint_api::{Key, Object, Request, Text, Time, Value, map, quota};

use crate::runtime::{Call, Controller, Halt, Handler, Profile, Reconcile, Watch};
use crate::store::{Change, Store};
use crate::ticks::first_tick_after;

const RECOUNT_PERIOD: Duration = Duration::from_secs(5 * 60);

#[derive(Clone)]
pub struct QuotaController;

impl Controller for QuotaController {
    fn profile(&self) -> Profile {
        let profile = Profile::new("resourcequota", "ResourceQuota controller", &[]);
        Profile { watch: Watch::Everything, ..profile }
    }

    fn heeds(&self, object: &Object, cache: &Store) -> bool {
        object.kind() == RESOURCE_QUOTA
            || cache.in_namespace(RESOURCE_QUOTA, object.namespace()).next().is_some()
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let (object, now) = (change.object(), handler.now());
        if let Some(new) = change.after().filter(|new| new.kind() == RESOURCE_QUOTA) {
            let is_restated = change.before().is_none_or(|old| old["spec"] != new["spec"]);
            handler.enqueue_at(new.key(), if is_restated { now } else { next_recount(now) });
        }
        // Admission has already charged for whatever is new.
        let Some(old) = change.before() else { return };
        for each in handler.cache().in_namespace(RESOURCE_QUOTA, object.namespace()) {
            let is_freed = |(resource, _): (&Text, &Value)| {
                // At time zero, a pod that outstayed its grace period is still charged for.
                let charge = |state: &Object| quota::charge(each, resource, state, Time::ZERO);
                quota::user_of(resource, handler.kinds()).is_some_and(|it| it.name == old.kind())
                    && change.after().map(charge).unwrap_or_default() < charge(old)
            };
            if each["spec"]["hard"].entries().any(is_freed) {
                handler.enqueue(each.key());
            } else if let Some(end) = quota::charged_until(object).filter(|_| old.kind() == POD) {
                handler.enqueue_at(each.key(), next_recount(end.max(now)));
            }
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let (cache, now) = (run.cache(), run.now());
        let Some(object) = cache.get(key) else {
            run.observe("The quota is gone");
            return Ok(());
        };
        let is_uncounted =
            |(name, _): &(&Text, &Value)| quota::user_of(name, run.kinds()).is_none();
        if let Some((name, _)) = object["spec"]["hard"].entries().find(is_uncounted) {
            run.observe(format_args!("Nothing is counted as `{name}`, so it limits nothing"));
        }
        let leaving =
            cache.in_namespace(POD, &key.namespace).filter_map(|it| quota::charged_until(it));
        if let Some(end) = leaving.filter(|end| *end >= now).min() {
            run.requeue_after(next_recount(end) - now);
        }

        let counted = counted(object, cache, run.kinds(), now);
        quota::tallies(&counted).for_each(|tally| run.observe(format_args!("It counts `{tally}`")));
        if counted == **object {
            run.compare("The status already says so");
            return Ok(());
        }
        run.compare("The status says otherwise");
        run.require_unless_gone([Call::from(Request::UpdateStatus(counted))])
    }
}

/// The quota with the status that these objects call for.
pub fn counted(object: &Object, store: &Store, kinds: &Kinds, now: Time) -> Value {
    let mut status = map! {}.with("hard", &object["spec"]["hard"]);
    for (resource, _) in object["spec"]["hard"].entries() {
        let Some(kind) = quota::user_of(resource, kinds) else { continue };
        let users = store.in_namespace(&kind.name, object.namespace());
        let charges = users.map(|user| quota::charge(object, resource, user, now));
        let used = charges.fold(Quantity::default(), |sum, charge| sum + charge);
        status["used"].set(resource, used.to_string());
    }
    object.to_value().with("status", status)
}

fn next_recount(after: Time) -> Time {
    first_tick_after(after, RECOUNT_PERIOD)
}
