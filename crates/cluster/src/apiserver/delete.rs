//! Deleting. An object stays, marked, while it has a grace period or a finalizer.

use std::time::Duration;

use setpoint_api::kinds::{DEFINITION, NAMESPACE, POD, REPLICATION_CONTROLLER};
use setpoint_api::{ApiError, DeleteOptions, Key, Object, Propagation, Time, Value, pod};

use super::definitions::CLEANUP_FINALIZER;
use super::{Attempt, Effect};
use crate::controllers::{FOREGROUND_FINALIZER, ORPHAN_FINALIZER};
use crate::store::Change;

impl Attempt<'_> {
    pub(super) fn delete(&self, key: &Key, options: &DeleteOptions) -> Result<Effect, ApiError> {
        let old = self.stored(key)?;
        self.check_uid(old, options.uid.as_deref().unwrap_or_default())?;
        if let Some(meant) =
            options.resource_version.as_ref().filter(|it| **it != old.resource_version())
        {
            let why = format!(
                "the ResourceVersion in the precondition ({meant}) does not match the \
                 ResourceVersion in record ({}). The object might have been modified",
                old.resource_version()
            );
            return Err(self.conflict(old, &why));
        }
        if old.kind() == NAMESPACE {
            return self.terminate(old, finalizers_for(old, options.propagation));
        }

        // A second delete can shorten the wait, and never lengthens it.
        let granted = old["metadata"]["deletionGracePeriodSeconds"].as_int();
        let grace = grace_seconds(old, options).min(granted.unwrap_or(i64::MAX));
        let mut finalizers = finalizers_for(old, options.propagation);
        let is_definition = old.kind() == DEFINITION;
        if is_definition && !old.is_deleting() && !old.has_finalizer(CLEANUP_FINALIZER) {
            finalizers.push(CLEANUP_FINALIZER.into());
        }
        if grace == 0 && finalizers.is_empty() {
            return Ok(Effect::Write(Change::Deleted(old.clone())));
        }

        let asked_at = Time::of(&old["metadata"]["deletionTimestamp"])
            .map_or(self.now, |deadline| {
                Time::from_millis(deadline.millis() - granted.unwrap_or(0) * 1000)
            });
        let mut new = old.to_value();
        let metadata = &mut new["metadata"];
        metadata.set("deletionTimestamp", asked_at + Duration::from_secs(grace.unsigned_abs()));
        metadata.set("deletionGracePeriodSeconds", grace);
        metadata.set("finalizers", (!finalizers.is_empty()).then_some(finalizers));
        if !old.is_deleting() && self.kind.has_generation && !is_definition {
            metadata.set("generation", old.generation() + 1);
        }
        let new = Object::new(new);
        Ok(if new == *old {
            Effect::None(new)
        } else {
            Effect::Write(Change::Modified { old: old.clone(), new })
        })
    }
}

/// Only a pod that may have something running gets time to stop.
fn grace_seconds(object: &Object, options: &DeleteOptions) -> i64 {
    if object.kind() != POD || pod::node(object).is_none() || pod::is_finished(object) {
        return 0;
    }
    match options.grace_seconds.unwrap_or(object["spec"]["terminationGracePeriodSeconds"].int()) {
        ..0 => 1,
        seconds => seconds.min(i32::MAX.into()),
    }
}

/// The server only leaves a finalizer as a note. The garbage collector does the work.
fn finalizers_for(object: &Object, propagation: Option<Propagation>) -> Vec<Value> {
    let note = match propagation {
        Some(Propagation::Orphan) => Some(ORPHAN_FINALIZER),
        Some(Propagation::Foreground) => Some(FOREGROUND_FINALIZER),
        Some(Propagation::Background) => None,
        None => [ORPHAN_FINALIZER, FOREGROUND_FINALIZER]
            .into_iter()
            .find(|note| object.has_finalizer(note))
            .or((object.kind() == REPLICATION_CONTROLLER).then_some(ORPHAN_FINALIZER)),
    };
    let others = object
        .finalizers()
        .iter()
        .filter(|name| ![ORPHAN_FINALIZER, FOREGROUND_FINALIZER].contains(&name.str()));
    others.cloned().chain(note.map(Value::from)).collect()
}
