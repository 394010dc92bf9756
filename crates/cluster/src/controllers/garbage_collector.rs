//! Deletes what has lost all its owners, and serves the `orphan` and `foregroundDeletion` finalizers.
//!
//! Models pkg/controller/garbagecollector. The cache's owner index is its graph.

use setpoint_api::{
    DeleteOptions, Key, Object, OrdMap, OwnerRef, Propagation, Reason, Request, Text,
};

use super::{claim, finalizer};
use crate::apiserver::Event;
use crate::runtime::{Call, Controller, Halt, Handler, Profile, Reconcile, Watch};
use crate::store::Change;
use crate::words::{counted, named};

pub const ORPHAN_FINALIZER: &str = "orphan";
pub const FOREGROUND_FINALIZER: &str = "foregroundDeletion";

const ABSENT_OWNERS_KEPT: usize = 500;

#[derive(Clone, Default)]
pub struct GarbageCollector {
    /// UIDs known to be gone, so that a thousand pods do not each ask after the same owner.
    absent_owners: OrdMap<Text, ()>,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Present,
    Gone,
    /// Being deleted in the foreground: it goes once its dependents have.
    Waiting,
}

impl Controller for GarbageCollector {
    fn profile(&self) -> Profile {
        let profile = Profile::new("garbagecollector", "Garbage collector", &[]);
        Profile {
            event_source: "garbage-collector-controller".into(),
            watch: Watch::Everything,
            workers: 20,
            requests_per_second: 40,
            ..profile
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let (object, cache) = (change.object(), handler.cache());
        let was_waiting = change.before().is_some_and(is_waiting);
        let is_custom =
            || handler.kinds().get(object.kind()).is_none_or(|it| it.custom().is_some());
        if change.after().is_none() && is_custom() {
            // Its kind may be gone too by the time that anyone asks after it.
            self.note_absent(object.uid());
        }
        if change.after().is_none() || (is_waiting(object) && !was_waiting) {
            for dependent in cache.dependents_of_any_kind(object.uid()) {
                handler.enqueue(dependent.key());
            }
        }
        if let Some(old) = change.before() {
            for owner in old
                .owners()
                .filter_map(|owner| cache.owner_of(old, owner))
                .filter(|owner| is_waiting(owner))
            {
                handler.enqueue(owner.key());
            }
        }
        if let Some(new) = change.after() {
            let has_new_owners = change.before().is_none_or(|old| !old.owners().eq(new.owners()));
            let is_doubtful = |owner| cache.owner_of(new, owner).is_none_or(is_waiting);
            if is_waiting(new)
                || is_orphaning(new)
                || (has_new_owners && new.owners().any(is_doubtful))
            {
                handler.enqueue(new.key());
            }
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        match run.cache().get(key) {
            Some(owner) if is_orphaning(owner) => orphan_dependents(run, owner),
            Some(owner) if is_waiting(owner) => finish_when_alone(run, owner),
            Some(dependent) if !dependent.is_deleting() => self.collect(run, dependent),
            _ => {
                run.observe("It is gone, or already being deleted");
                Ok(())
            }
        }
    }

    fn forget(&mut self) {
        *self = GarbageCollector::default();
    }
}

impl GarbageCollector {
    /// Deleting cannot be undone, so nothing here trusts the cache.
    fn collect(&self, run: &mut Reconcile, cached: &Object) -> Result<(), Halt> {
        let Some(object) = fetch(run, cached.key(), cached.uid())? else { return Ok(()) };
        let (mut lost, mut is_awaited) = (Vec::new(), false);
        for owner in object.owners() {
            let state = self.look_up(run, &object, owner)?;
            let finding = match state {
                Owner::Present => "still exists",
                Owner::Gone => "is gone",
                Owner::Waiting => "waits for it to go",
            };
            run.observe(format_args!("Its owner, {} `{}`, {finding}", owner.kind(), owner.name()));
            lost.extend((state != Owner::Present).then_some(owner.uid()));
            is_awaited |= state == Owner::Waiting;
        }
        let owners = object.owners().count();
        run.compare(format_args!(
            "{} of its {} left",
            owners - lost.len(),
            counted(owners, "owner")
        ));
        if lost.is_empty() {
            return Ok(());
        }
        if lost.len() < owners {
            let call = Call::new("Drop the lost owners of", claim::disown(&object, &lost));
            return run.require_unless_gone([call.because("it stays, as another owner is left")]);
        }
        let dependents = run.cache().dependents_of_any_kind(object.uid());
        let has_dependents = !dependents.is_empty();
        if is_awaited && dependents.into_iter().any(is_waiting) {
            // Owners may form a ring, in which each would wait for the next for ever.
            let unblocked = |owner: OwnerRef| owner.0.clone().with("blockOwnerDeletion", false);
            let patch = claim::patch_owners(&object, object.owners().map(unblocked).collect());
            run.require_unless_gone([Call::new("Unblock the owners of", patch)])?;
        }
        let propagation = if object.has_finalizer(ORPHAN_FINALIZER) && !is_awaited {
            Propagation::Orphan
        } else if (is_awaited && has_dependents) || object.has_finalizer(FOREGROUND_FINALIZER) {
            Propagation::Foreground
        } else {
            Propagation::Background
        };
        delete_unless_adopted(run, &object, propagation)
    }

    fn look_up(
        &self,
        run: &mut Reconcile,
        dependent: &Object,
        owner: OwnerRef,
    ) -> Result<Owner, Halt> {
        if self.absent_owners.contains_key(owner.uid()) {
            return Ok(Owner::Gone);
        }
        let Some(is_namespaced) = run.kinds().get(owner.kind()).map(|kind| kind.namespaced) else {
            // Nobody can say that it is gone.
            return Ok(Owner::Present);
        };
        if is_namespaced && dependent.namespace().is_empty() {
            // Nor here, with no namespace to look in.
            run.emit(misplaced(dependent, owner));
            return Ok(Owner::Present);
        }
        let Some(found) =
            fetch(run, &dependent.key().sibling(owner.kind(), owner.name()), owner.uid())?
        else {
            // It may only be in another namespace, where it is a good owner to others.
            let mut namesakes = run.cache().list(owner.kind());
            if let Some(other) = namesakes.find(|other| other.uid() == owner.uid()) {
                if is_namespaced && other.namespace() != dependent.namespace() {
                    run.emit(misplaced(dependent, owner));
                }
            } else {
                run.remember(|collector: &mut Self| collector.note_absent(owner.uid()));
            }
            return Ok(Owner::Gone);
        };
        Ok(if is_waiting(&found) { Owner::Waiting } else { Owner::Present })
    }

    fn note_absent(&mut self, uid: &str) {
        if self.absent_owners.len() >= ABSENT_OWNERS_KEPT {
            self.forget();
        }
        self.absent_owners.insert(uid.into(), ());
    }
}

/// It may have gained an owner since it was read. Any other change does not save it.
fn delete_unless_adopted(
    run: &mut Reconcile,
    object: &Object,
    propagation: Propagation,
) -> Result<(), Halt> {
    let deletion = |resource_version| {
        let (propagation, uid) = (Some(propagation), Some(object.uid().clone()));
        let options = DeleteOptions { propagation, grace_seconds: None, uid, resource_version };
        Call::from(Request::Delete(object.key().clone(), options)).because("no owner is left")
    };
    match run.send(deletion(Some(object.resource_version().into())))? {
        Err(error) if error.reason == Reason::Conflict => {
            match fetch(run, object.key(), object.uid())? {
                Some(live) if live.owners().eq(object.owners()) => {
                    run.require_unless_gone([deletion(None)])
                }
                Some(_) => Err(error.clone().into()),
                None => Ok(()),
            }
        }
        Err(error) if !error.is_not_found() => Err(error.clone().into()),
        _ => Ok(()),
    }
}

fn misplaced<'a>(dependent: &'a Object, owner: OwnerRef) -> Event<'a> {
    let (version, namespace) = (owner.0["apiVersion"].str(), dependent.namespace());
    let (kind, name, uid) = (owner.kind(), owner.name(), owner.uid());
    let message = format!(
        "ownerRef [{version}/{kind}, namespace: {namespace}, name: {name}, uid: {uid}] does not exist in namespace {namespace:?}"
    );
    Event::warning(dependent, "OwnerRefInvalidNamespace", message)
}

fn orphan_dependents(run: &mut Reconcile, owner: &Object) -> Result<(), Halt> {
    let dependents = run.cache().dependents_of_any_kind(owner.uid());
    run.observe(format_args!(
        "The {} is being deleted, and its dependents are to stay",
        named(owner.key())
    ));
    run.compare(format_args!("It still owns {}", counted(dependents.len(), "object")));
    run.require_unless_gone(
        dependents.iter().map(|each| Call::new("Orphan", claim::disown(each, &[owner.uid()]))),
    )?;
    let release = finalizer::removal(owner, ORPHAN_FINALIZER);
    run.require_unless_gone([release.because("its dependents have been let go")])
}

fn finish_when_alone(run: &mut Reconcile, owner: &Object) -> Result<(), Halt> {
    let blocks = |dependent: &&Object| {
        dependent.owners().any(|each| each.uid() == owner.uid() && each.blocks_deletion())
    };
    let blockers =
        run.cache().dependents_of_any_kind(owner.uid()).into_iter().filter(blocks).count();
    run.observe(format_args!("The {} is to be deleted after its dependents", named(owner.key())));
    run.compare(format_args!("It waits for {}", counted(blockers, "object")));
    let release = finalizer::removal(owner, FOREGROUND_FINALIZER);
    run.require_unless_gone((blockers == 0).then(|| release.because("no dependent blocks it now")))
}

/// The live object, unless it is gone or its name has passed to another.
fn fetch(run: &mut Reconcile, key: &Key, uid: &str) -> Result<Option<Object>, Halt> {
    match run.send(Request::Get(key.clone()))? {
        Ok(object) => Ok((object.uid() == uid).then(|| object.clone())),
        Err(error) if error.is_not_found() => Ok(None),
        Err(error) => Err(error.clone().into()),
    }
}

fn is_orphaning(object: &Object) -> bool {
    object.is_deleting() && object.has_finalizer(ORPHAN_FINALIZER)
}

fn is_waiting(object: &Object) -> bool {
    object.is_deleting() && object.has_finalizer(FOREGROUND_FINALIZER)
}
