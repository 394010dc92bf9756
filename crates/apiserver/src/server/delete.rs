//! Deletion. An object stays, with a `deletionTimestamp`, while it has a grace period or a
//! finalizer.

use std::time::Duration;

use setpoint_api::kinds::{CRD, NAMESPACE, POD, REPLICATION_CONTROLLER};
use setpoint_api::store::Change;
use setpoint_api::{
    DeleteOptions, DeletionPropagation, FOREGROUND_FINALIZER, ORPHAN_FINALIZER, Object, Status,
    Time, Value, pod,
};

use super::crds::CLEANUP_FINALIZER;
use super::request_context::{RequestContext, RequestEffect};
use crate::admission::{self, Operation};

impl RequestContext<'_> {
    pub(super) fn delete(&self, options: &DeleteOptions) -> Result<RequestEffect, Status> {
        let old = self.stored()?;
        admission::validate(old, &self.attributes(Operation::Delete))?;
        self.check_uid(old, options.uid.as_deref().unwrap_or_default())?;
        if let Some(expected) =
            options.resource_version.as_ref().filter(|version| **version != old.resource_version())
        {
            let why = format!(
                "the ResourceVersion in the precondition ({expected}) does not match the \
                 ResourceVersion in record ({}). The object might have been modified",
                old.resource_version()
            );
            return Err(self.conflict(old, &why));
        }
        if old.kind() == NAMESPACE {
            return Ok(self.terminate(old, finalizers_for(old, options.propagation)));
        }

        // A second delete can shorten the wait, and never lengthens it.
        let granted = old["metadata"]["deletionGracePeriodSeconds"].as_int();
        let grace = grace_seconds(old, options).min(granted.unwrap_or(i64::MAX));
        let mut finalizers = finalizers_for(old, options.propagation);
        let is_crd = old.kind() == CRD;
        if is_crd && !old.is_deleting() && !old.has_finalizer(CLEANUP_FINALIZER) {
            finalizers.push(CLEANUP_FINALIZER.into());
        }
        if grace == 0 && finalizers.is_empty() {
            return Ok(RequestEffect::Write(Change::Deleted(old.clone())));
        }

        let requested_at = Time::of(&old["metadata"]["deletionTimestamp"])
            .map_or(self.now, |deadline| {
                Time::from_millis(deadline.millis() - granted.unwrap_or(0) * 1000)
            });
        let mut new = old.to_value();
        let metadata = &mut new["metadata"];
        metadata.set("deletionTimestamp", requested_at + Duration::from_secs(grace.unsigned_abs()));
        metadata.set("deletionGracePeriodSeconds", grace);
        metadata.set("finalizers", (!finalizers.is_empty()).then_some(finalizers));
        if !old.is_deleting() && self.kind.has_generation && !is_crd {
            metadata.set("generation", old.generation() + 1);
        }
        let new = self.kind.object(new);
        Ok(if new == *old {
            RequestEffect::None(new)
        } else {
            RequestEffect::Write(Change::Modified { old: old.clone(), new })
        })
    }
}

/// Only a pod that may have running containers gets a grace period.
fn grace_seconds(object: &Object, options: &DeleteOptions) -> i64 {
    if object.kind() != POD || pod::node(object).is_none() || pod::is_finished(object) {
        return 0;
    }
    match options.grace_seconds.unwrap_or(object["spec"]["terminationGracePeriodSeconds"].int()) {
        ..0 => 1,
        seconds => seconds.min(i32::MAX.into()),
    }
}

/// The server only records the propagation policy as a finalizer. The garbage collector does the
/// work.
fn finalizers_for(object: &Object, propagation: Option<DeletionPropagation>) -> Vec<Value> {
    let finalizer = match propagation {
        Some(DeletionPropagation::Orphan) => Some(ORPHAN_FINALIZER),
        Some(DeletionPropagation::Foreground) => Some(FOREGROUND_FINALIZER),
        Some(DeletionPropagation::Background) => None,
        None => [ORPHAN_FINALIZER, FOREGROUND_FINALIZER]
            .into_iter()
            .find(|finalizer| object.has_finalizer(finalizer))
            .or((object.kind() == REPLICATION_CONTROLLER).then_some(ORPHAN_FINALIZER)),
    };
    let others = object
        .finalizers()
        .iter()
        .filter(|name| ![ORPHAN_FINALIZER, FOREGROUND_FINALIZER].contains(&name.str()));
    others.cloned().chain(finalizer.map(Value::from)).collect()
}
