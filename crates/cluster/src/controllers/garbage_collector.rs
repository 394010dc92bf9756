//! The garbage collector deletes objects whose owners are all gone, and handles the `orphan` and
//! `foregroundDeletion` finalizers.
//!
//! Models pkg/controller/garbagecollector. The cache's owner index serves as its dependency graph.

use setpoint_api::store::Change;
use setpoint_api::typed::OwnerReference;
use setpoint_api::{
    DeleteOptions, DeletionPropagation, FOREGROUND_FINALIZER, Key, ORPHAN_FINALIZER, Object,
    OrdMap, OwnerRef, Request, StatusReason, Text,
};

use super::{claim, finalizer};
use crate::event_recorder::Event;
use crate::runtime::{
    ApiCall, Controller, ControllerConfig, Halt, HandlerContext, Reconcile, WatchScope,
};
use crate::words::{counted, named};

const MAX_ABSENT_OWNERS: usize = 500;

#[derive(Clone, Default)]
pub struct GarbageCollector {
    /// The UIDs of owners known to be gone, so that a thousand pods do not each look up the same
    /// owner.
    absent_owners: OrdMap<Text, ()>,
}

#[derive(Clone, Copy, PartialEq)]
enum OwnerState {
    Present,
    Gone,
    /// The owner is being deleted in the foreground, and waits for its dependents to be deleted.
    WaitingForDependents,
}

impl Controller for GarbageCollector {
    fn config(&self) -> ControllerConfig {
        let config = ControllerConfig::new("garbagecollector", "Garbage collector", &[]);
        ControllerConfig {
            event_source: "garbage-collector-controller".into(),
            watch: WatchScope::Everything,
            workers: 20,
            requests_per_second: 40,
            ..config
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut HandlerContext) {
        let object = change.object();
        let cache = handler.cache();
        let was_waiting = change.before().is_some_and(is_deleting_dependents);
        let is_custom =
            || handler.kinds().get(object.kind()).is_none_or(|kind| kind.custom().is_some());
        if change.after().is_none() && is_custom() {
            // The custom kind may be gone too by the time that a dependent looks up this owner.
            self.record_absent(object.uid());
        }
        if change.after().is_none() || (is_deleting_dependents(object) && !was_waiting) {
            for dependent in cache.dependents_of_any_kind(object.uid()) {
                handler.enqueue(dependent.key());
            }
        }
        if let Some(old) = change.before() {
            for owner in old
                .owners()
                .filter_map(|owner| cache.owner_of(old, owner))
                .filter(|owner| is_deleting_dependents(owner))
            {
                handler.enqueue(owner.key());
            }
        }
        if let Some(new) = change.after() {
            let has_new_owners = change.before().is_none_or(|old| !old.owners().eq(new.owners()));
            let is_absent_or_deleting =
                |owner| cache.owner_of(new, owner).is_none_or(is_deleting_dependents);
            if is_deleting_dependents(new)
                || is_orphaning(new)
                || (has_new_owners && new.owners().any(is_absent_or_deleting))
            {
                handler.enqueue(new.key());
            }
        }
    }

    fn reconcile(&self, key: &Key, reconcile: &mut Reconcile) -> Result<(), Halt> {
        match reconcile.cache().get(key) {
            Some(owner) if is_orphaning(owner) => orphan_dependents(reconcile, owner),
            Some(owner) if is_deleting_dependents(owner) => {
                finish_foreground_deletion(reconcile, owner)
            }
            Some(dependent) if !dependent.is_deleting() => {
                self.attempt_to_delete(reconcile, dependent)
            }
            _ => {
                reconcile.observe("It is gone, or already being deleted");
                Ok(())
            }
        }
    }

    fn on_stop(&mut self) {
        *self = GarbageCollector::default();
    }
}

impl GarbageCollector {
    /// Deletes the object if it has no owner left. Deletion cannot be undone, so the object and its
    /// owners are read from the API server.
    fn attempt_to_delete(&self, reconcile: &mut Reconcile, cached: &Object) -> Result<(), Halt> {
        let Some(object) = get_live(reconcile, cached.key(), cached.uid())? else { return Ok(()) };
        let mut lost_owners = Vec::new();
        let mut has_waiting_owner = false;
        for owner in object.owners() {
            let state = self.classify_owner(reconcile, &object, owner)?;
            let finding = match state {
                OwnerState::Present => "still exists",
                OwnerState::Gone => "is gone",
                OwnerState::WaitingForDependents => "waits for it to go",
            };
            reconcile.observe(format_args!(
                "Its owner, {} `{}`, {finding}",
                owner.kind(),
                owner.name()
            ));
            lost_owners.extend((state != OwnerState::Present).then_some(owner.uid()));
            has_waiting_owner |= state == OwnerState::WaitingForDependents;
        }
        let owners = object.owners().count();
        reconcile.compare(format_args!(
            "{} of its {} left",
            owners - lost_owners.len(),
            counted(owners, "owner")
        ));
        if lost_owners.is_empty() {
            return Ok(());
        }
        if lost_owners.len() < owners {
            let call = ApiCall::new(
                "Drop the lost owners of",
                claim::remove_owners(&object, &lost_owners),
            );
            return reconcile
                .require_unless_gone([call.because("it stays, as another owner is left")]);
        }
        let dependents = reconcile.cache().dependents_of_any_kind(object.uid());
        let has_dependents = !dependents.is_empty();
        if has_waiting_owner && dependents.into_iter().any(is_deleting_dependents) {
            // Owner references may form a cycle, in which each object would wait for the next for
            // ever.
            let unblocked = |owner: &OwnerReference| {
                let mut owner = owner.clone();
                owner.set_block_owner_deletion(false);
                owner
            };
            let owners = object.metadata().owner_references().iter().map(unblocked);
            let patch = claim::patch_owners(&object, owners.collect());
            reconcile.require_unless_gone([ApiCall::new("Unblock the owners of", patch)])?;
        }
        let propagation = if object.has_finalizer(ORPHAN_FINALIZER) && !has_waiting_owner {
            DeletionPropagation::Orphan
        } else if (has_waiting_owner && has_dependents)
            || object.has_finalizer(FOREGROUND_FINALIZER)
        {
            DeletionPropagation::Foreground
        } else {
            DeletionPropagation::Background
        };
        delete_unless_adopted(reconcile, &object, propagation)
    }

    fn classify_owner(
        &self,
        reconcile: &mut Reconcile,
        dependent: &Object,
        owner: OwnerRef,
    ) -> Result<OwnerState, Halt> {
        if self.absent_owners.contains_key(owner.uid()) {
            return Ok(OwnerState::Gone);
        }
        let kind =
            reconcile.kinds().for_owner(owner).map(|kind| (kind.name.clone(), kind.namespaced));
        let Some((kind, is_namespaced)) = kind else {
            // An owner of an unknown kind cannot be shown to be gone.
            return Ok(OwnerState::Present);
        };
        if is_namespaced && dependent.namespace().is_empty() {
            // A cluster-scoped dependent has no namespace in which to look for its owner.
            reconcile.emit(invalid_namespace_event(dependent, owner));
            return Ok(OwnerState::Present);
        }
        let Some(found) =
            get_live(reconcile, &dependent.key().sibling(&kind, owner.name()), owner.uid())?
        else {
            // The owner may exist in another namespace, where it is valid for other dependents.
            let mut same_kind = reconcile.cache().list(&kind);
            if let Some(other) = same_kind.find(|other| other.uid() == owner.uid()) {
                if is_namespaced && other.namespace() != dependent.namespace() {
                    reconcile.emit(invalid_namespace_event(dependent, owner));
                }
            } else {
                reconcile.update_state(|collector: &mut Self| collector.record_absent(owner.uid()));
            }
            return Ok(OwnerState::Gone);
        };
        Ok(if is_deleting_dependents(&found) {
            OwnerState::WaitingForDependents
        } else {
            OwnerState::Present
        })
    }

    fn record_absent(&mut self, uid: &str) {
        if self.absent_owners.len() >= MAX_ABSENT_OWNERS {
            self.on_stop();
        }
        self.absent_owners.insert(uid.into(), ());
    }
}

/// Deletes the object unless its owner references have changed since it was read. Other changes do
/// not prevent the deletion.
fn delete_unless_adopted(
    reconcile: &mut Reconcile,
    object: &Object,
    propagation: DeletionPropagation,
) -> Result<(), Halt> {
    let deletion = |resource_version| {
        let propagation = Some(propagation);
        let uid = Some(object.uid().clone());
        let options = DeleteOptions { propagation, grace_seconds: None, uid, resource_version };
        ApiCall::from(Request::delete(object.key().clone(), options)).because("no owner is left")
    };
    match reconcile.send(deletion(Some(object.resource_version().into())))? {
        Err(error) if error.reason == StatusReason::Conflict => {
            match get_live(reconcile, object.key(), object.uid())? {
                Some(live) if live.owners().eq(object.owners()) => {
                    reconcile.require_unless_gone([deletion(None)])
                }
                Some(_) => Err(error.clone().into()),
                None => Ok(()),
            }
        }
        Err(error) if !error.is_not_found() => Err(error.clone().into()),
        _ => Ok(()),
    }
}

fn invalid_namespace_event<'a>(dependent: &'a Object, owner: OwnerRef) -> Event<'a> {
    let version = OwnerReference::of(owner.0).api_version();
    let namespace = dependent.namespace();
    let kind = owner.kind();
    let name = owner.name();
    let uid = owner.uid();
    let message = format!(
        "ownerRef [{version}/{kind}, namespace: {namespace}, name: {name}, uid: {uid}] does not exist in namespace {namespace:?}"
    );
    Event::warning(dependent, "OwnerRefInvalidNamespace", message)
}

fn orphan_dependents(reconcile: &mut Reconcile, owner: &Object) -> Result<(), Halt> {
    let dependents = reconcile.cache().dependents_of_any_kind(owner.uid());
    reconcile.observe(format_args!(
        "The {} is being deleted, and its dependents are to stay",
        named(owner.key())
    ));
    reconcile.compare(format_args!("It still owns {}", counted(dependents.len(), "object")));
    reconcile.require_unless_gone(dependents.iter().map(|dependent| {
        ApiCall::new("Orphan", claim::remove_owners(dependent, &[owner.uid()]))
    }))?;
    let release = finalizer::removal_call(owner, ORPHAN_FINALIZER);
    reconcile.require_unless_gone([release.because("its dependents have been let go")])
}

fn finish_foreground_deletion(reconcile: &mut Reconcile, owner: &Object) -> Result<(), Halt> {
    let blocks = |dependent: &&Object| {
        dependent
            .owners()
            .any(|reference| reference.uid() == owner.uid() && reference.blocks_deletion())
    };
    let blockers =
        reconcile.cache().dependents_of_any_kind(owner.uid()).into_iter().filter(blocks).count();
    reconcile
        .observe(format_args!("The {} is to be deleted after its dependents", named(owner.key())));
    reconcile.compare(format_args!("It waits for {}", counted(blockers, "object")));
    let release = finalizer::removal_call(owner, FOREGROUND_FINALIZER);
    reconcile
        .require_unless_gone((blockers == 0).then(|| release.because("no dependent blocks it now")))
}

/// Reads an object from the API server. Returns `None` if it is gone or has a different UID.
fn get_live(reconcile: &mut Reconcile, key: &Key, uid: &str) -> Result<Option<Object>, Halt> {
    Ok(reconcile.get_unless_gone(key)?.filter(|object| object.uid() == uid).cloned())
}

fn is_orphaning(object: &Object) -> bool {
    object.is_deleting() && object.has_finalizer(ORPHAN_FINALIZER)
}

fn is_deleting_dependents(object: &Object) -> bool {
    object.is_deleting() && object.has_finalizer(FOREGROUND_FINALIZER)
}
