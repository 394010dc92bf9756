//! Sets a workload's `spec.replicas` so that its pods' use of CPU or memory nears a target.
//!
//! Unlike the others it works to a timer. Models pkg/controller/podautoscaler, without custom or
//! external metrics. Upstream makes a pass every 15 s for ever. This one skips those that could
//! only repeat the last, and takes up the same beat when anything that it reads changes.

mod measure;
mod pace;
mod pass;

use std::time::Duration;

use setpoint_api::autoscaler::target;
use setpoint_api::kinds::{
    AUTOSCALER, DEPLOYMENT, POD, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET,
};
use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Request, Time};

use crate::runtime::{Controller, Halt, Handler, Profile, Reconcile, Retries};
use crate::store::{Change, Store};
use crate::ticks::last_tick;
use pace::History;
use pass::Pass;

const PERIOD: Duration = Duration::from_secs(15);

#[derive(Clone, Default)]
pub struct AutoscalerController {
    histories: Vec<(Key, History)>,
}

impl AutoscalerController {
    /// Requests have taken another course, which no watch event tells.
    pub fn expect_new_load(&mut self, handler: &mut Handler) {
        handler.cache().list(AUTOSCALER).for_each(|autoscaler| wake(autoscaler, handler));
    }
}

impl Controller for AutoscalerController {
    fn profile(&self) -> Profile {
        let kinds =
            [AUTOSCALER, POD, DEPLOYMENT, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET];
        Profile {
            event_source: "horizontal-pod-autoscaler".into(),
            retries: Retries { first_delay: PERIOD, max_delay: PERIOD, ..Retries::USUAL },
            ..Profile::new("horizontalpodautoscaler", "Autoscaler", &kinds)
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let key = change.object().key();
        if change.after().is_none() {
            self.histories.retain(|(autoscaler, _)| autoscaler != key);
        }
        let cache = handler.cache();
        for autoscaler in cache.in_namespace(AUTOSCALER, &key.namespace) {
            if change.states().any(|object| is_read_by(autoscaler, object, cache)) {
                wake(autoscaler, handler);
            }
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(autoscaler) = run.cache().get(key) else {
            run.observe("The autoscaler is gone. Its target keeps the count that it has");
            return Ok(());
        };
        let history = self.histories.iter().find(|(known, _)| known == key);
        let mut pass =
            Pass::new(autoscaler, history.map(|(_, it)| it.clone()).unwrap_or_default(), run.now());
        let is_settled = pass.make(run)?;
        let Pass { status, history, .. } = pass;
        let has_news = status != autoscaler["status"];
        if has_news || !is_settled {
            run.requeue_after(next_beat(autoscaler, run.now()) - run.now());
        }
        run.remember(|memory: &mut AutoscalerController| {
            memory.histories.retain(|(known, _)| known != key);
            memory.histories.push((key.clone(), history));
        });
        if has_news {
            run.require(Request::UpdateStatus(autoscaler.to_value().with("status", status)))?;
        }
        Ok(())
    }

    fn forget(&mut self) {
        self.histories.clear();
    }
}

fn is_read_by(autoscaler: &Object, object: &Object, cache: &Store) -> bool {
    let workload = target(autoscaler);
    match object.kind() {
        AUTOSCALER => target(object) == workload,
        POD => cache
            .get(&workload)
            .and_then(Selector::of)
            .is_some_and(|it| it.matches(object.labels())),
        _ => *object.key() == workload,
    }
}

fn wake(autoscaler: &Object, handler: &mut Handler) {
    handler.enqueue_at(autoscaler.key(), next_beat(autoscaler, handler.now()));
    handler.take_credit_for(autoscaler.key());
}

fn next_beat(autoscaler: &Object, now: Time) -> Time {
    last_tick(autoscaler.created(), PERIOD, now) + PERIOD
}
