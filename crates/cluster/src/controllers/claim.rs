//! Adopts and releases a controller's dependents. A controller claims the objects that it controls
//! and that still match its selector, and matching objects that have no controller.
//!
//! Models `ControllerRefManager` in pkg/controller.

use setpoint_api::selector::Selector;
use setpoint_api::store::{Change, Store};
use setpoint_api::typed::{List, ObjectMeta, OwnerReference, PartialObjectMetadata};
use setpoint_api::{Key, Object, Patch, Request, StatusReason, build};

use crate::journal::RequestRecord;
use crate::runtime::{ApiCall, Halt, HandlerContext, Reconcile};
use crate::words::named;

/// Releases the objects that no longer match `owner`'s selector, adopts matching orphans, and
/// returns all the objects that `owner` then controls.
pub fn claim(
    reconcile: &mut Reconcile,
    owner: &Object,
    kind: &str,
    is_eligible: impl Fn(&Object) -> bool,
) -> Result<Vec<Object>, Halt> {
    let cache = reconcile.cache();
    let Some(selector) = Selector::of(owner) else { return Ok(Vec::new()) };
    let matches = &selector.matcher();
    let partitioned = reconcile.once(|| -> (Vec<Object>, Vec<Object>) {
        let controlled =
            cache.dependents(kind, owner.uid()).filter(|object| object.is_controlled_by(owner));
        let eligible = controlled
            .filter(|object| object.namespace() == owner.namespace() && is_eligible(object));
        eligible.cloned().partition(matches)
    });
    let (matching, to_release) = &*partitioned;
    let mut claimed = matching.clone();
    if owner.is_deleting() {
        return Ok(claimed);
    }

    for released in to_release {
        reconcile
            .observe(format_args!("Its {} no longer matches `{selector}`", named(released.key())));
    }
    let releases = reconcile.send_all(to_release.iter().map(|released| {
        ApiCall::new(RequestRecord::RELEASE, remove_owners(released, &[owner.uid()]))
    }))?;
    // These two errors mean that the object is gone or its name has been reused. Either way, it
    // needs no release.
    let mut errors = releases.iter().filter_map(|reply| reply.as_ref().err());
    if let Some(error) =
        errors.find(|error| !matches!(error.reason, StatusReason::NotFound | StatusReason::Invalid))
    {
        return Err(error.clone().into());
    }

    let uncontrolled = cache.uncontrolled(kind, owner.namespace());
    let orphans: Vec<&Object> = uncontrolled
        .filter(|object| matches(object) && is_eligible(object) && !object.is_deleting())
        .collect();
    for orphan in &orphans {
        reconcile.observe(format_args!(
            "The {} matches `{selector}` and has no owner",
            named(orphan.key())
        ));
    }
    if !orphans.is_empty() {
        recheck_deletion_timestamp(reconcile, owner)?;
    }
    let adoption = |orphan: &&Object| {
        ApiCall::new(
            RequestRecord::ADOPT,
            patch_owners(orphan, List::from_iter([owner.controller_reference()])),
        )
    };
    for reply in reconcile.send_all(orphans.iter().map(adoption))? {
        match reply {
            Ok(adopted) => claimed.push(adopted.clone()),
            Err(error) if error.is_not_found() => {}
            Err(error) => return Err(error.clone().into()),
        }
    }
    Ok(claimed)
}

/// Enqueues the owners that control the changed object or could adopt it.
pub fn enqueue_owners(change: &Change, owner_kind: &str, handler: &mut HandlerContext) {
    affected_owners(change, owner_kind, handler.cache())
        .iter()
        .for_each(|owner| handler.enqueue(owner));
}

pub fn affected_owners<'a>(change: &Change, owner_kind: &str, cache: &'a Store) -> Vec<&'a Key> {
    let mut owners: Vec<&Key> =
        change.states().filter_map(|state| controller_key(cache, state, owner_kind)).collect();
    if let Some(orphan) =
        change.after().filter(|new| new.controller().is_none() && !new.is_deleting())
        && change
            .before()
            .is_none_or(|old| old.labels() != orphan.labels() || old.controller().is_some())
    {
        let wants = |owner: &&Object| {
            Selector::of(owner).is_some_and(|selector| selector.matches(orphan.labels()))
        };
        owners.extend(
            cache.in_namespace(owner_kind, orphan.namespace()).filter(wants).map(Object::key),
        );
    }
    owners.dedup();
    owners
}

/// Returns the key of `object`'s controller, if that is of `owner_kind`.
pub fn controller_key<'a>(cache: &'a Store, object: &Object, owner_kind: &str) -> Option<&'a Key> {
    // Most pods belong to another kind of controller, whose owner need not be looked up.
    let reference = object.controller().filter(|owner| owner_kind.starts_with(owner.kind()))?;
    cache.owner_of(object, reference).map(Object::key).filter(|owner| owner.kind == owner_kind)
}

/// Builds a patch that removes these owners from `object`'s owner references.
pub fn remove_owners(object: &Object, owner_uids: &[&str]) -> Request {
    let deletion = |uid: &&str| build!(OwnerReference { uid: *uid }).with_patch_directive("delete");
    patch_owners(object, owner_uids.iter().map(deletion).collect())
}

/// Builds a patch of `object`'s owner references. It includes the UID, so it fails if another
/// object now has the name.
pub fn patch_owners(object: &Object, owner_references: List<OwnerReference>) -> Request {
    let metadata = build!(ObjectMeta { uid: object.uid(), owner_references });
    let patch = build!(PartialObjectMetadata { metadata });
    Request::patch(object.key().clone(), Patch::Strategic(patch.into()))
}

/// Fails if the API server, rather than the cache, shows that the owner is being deleted. An owner
/// that is orphaning its dependents must not adopt them again.
fn recheck_deletion_timestamp(reconcile: &mut Reconcile, owner: &Object) -> Result<(), Halt> {
    let live = reconcile.require(Request::get(owner.key().clone()))?;
    if live.uid() != owner.uid() || live.is_deleting() {
        return Err(Halt::Failed(format!("{} has just been deleted", named(owner.key()))));
    }
    Ok(())
}
