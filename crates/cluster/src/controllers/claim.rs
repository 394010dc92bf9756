//! Which objects are a controller's own: those it controls that still match its selector, and
//! matching ones that nobody controls.
//!
//! Models `ControllerRefManager` in pkg/controller.

use setpoint_api::selector::Selector;
use setpoint_api::{Key, Object, Patch, Reason, Request, Value, list, map};

use crate::runtime::{Call, Halt, Handler, Reconcile};
use crate::store::{Change, Store};
use crate::words::named;

/// Releases what has left `owner`'s selector, adopts what has entered it, and gives all it now has.
pub fn claim(
    run: &mut Reconcile,
    owner: &Object,
    kind: &str,
    is_eligible: impl Fn(&Object) -> bool,
) -> Result<Vec<Object>, Halt> {
    let cache = run.cache();
    let Some(selector) = Selector::of(owner) else { return Ok(Vec::new()) };
    let matches = |object: &Object| selector.matches(object.labels());
    let sorted = run.once(|| -> (Vec<Object>, Vec<Object>) {
        let controlled =
            cache.dependents(kind, owner.uid()).filter(|object| object.is_controlled_by(owner));
        let eligible = controlled
            .filter(|object| object.namespace() == owner.namespace() && is_eligible(object));
        eligible.cloned().partition(matches)
    });
    let (mut claimed, strays) = (sorted.0.clone(), &sorted.1);
    if owner.is_deleting() {
        return Ok(claimed);
    }

    for stray in strays {
        run.observe(format_args!("Its {} no longer matches `{selector}`", named(stray.key())));
    }
    let releases = run
        .send_all(strays.iter().map(|stray| Call::new("Release", disown(stray, &[owner.uid()]))))?;
    // These two refusals mean that the object is gone, or its name reused: released either way.
    let mut refusals = releases.iter().filter_map(|reply| reply.as_ref().err());
    if let Some(error) =
        refusals.find(|error| !matches!(error.reason, Reason::NotFound | Reason::Invalid))
    {
        return Err(error.clone().into());
    }

    let uncontrolled = cache.uncontrolled(kind, owner.namespace());
    let orphans: Vec<&Object> = uncontrolled
        .filter(|object| matches(object) && is_eligible(object) && !object.is_deleting())
        .collect();
    for orphan in &orphans {
        run.observe(format_args!(
            "The {} matches `{selector}` and has no owner",
            named(orphan.key())
        ));
    }
    if !orphans.is_empty() {
        confirm_alive(run, owner)?;
    }
    let adoption = |orphan: &&Object| {
        Call::new("Adopt", patch_owners(orphan, list![owner.controller_reference()]))
    };
    for reply in run.send_all(orphans.iter().map(adoption))? {
        match reply {
            Ok(adopted) => claimed.push(adopted.clone()),
            Err(error) if error.is_not_found() => {}
            Err(error) => return Err(error.clone().into()),
        }
    }
    Ok(claimed)
}

/// Queues each owner that a change to one of its dependents, or would-be dependents, concerns.
pub fn wake_claimants(change: &Change, owner_kind: &str, handler: &mut Handler) {
    claimants(change, owner_kind, handler.cache()).iter().for_each(|owner| handler.enqueue(owner));
}

pub fn claimants<'a>(change: &Change, owner_kind: &str, cache: &'a Store) -> Vec<&'a Key> {
    let mut owners: Vec<&Key> =
        change.states().filter_map(|state| controller(cache, state, owner_kind)).collect();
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

/// The object of `owner_kind` that controls `object`.
pub fn controller<'a>(cache: &'a Store, object: &Object, owner_kind: &str) -> Option<&'a Key> {
    cache.controller_of(object).map(Object::key).filter(|owner| owner.kind == owner_kind)
}

/// Takes these owners out of `object`'s references.
pub fn disown(object: &Object, owner_uids: &[&str]) -> Request {
    patch_owners(
        object,
        owner_uids.iter().map(|uid| map! { "$patch" => "delete", "uid" => *uid }).collect(),
    )
}

/// The UID makes the patch fail if the name has passed to another object.
pub fn patch_owners(object: &Object, references: Value) -> Request {
    let patch =
        map! { "metadata" => map! { "uid" => object.uid(), "ownerReferences" => references } };
    Request::Patch(object.key().clone(), Patch::Strategic(patch))
}

/// Asks the API server, not the cache. An owner that is being deleted so as to orphan its
/// dependents must not take them straight back.
fn confirm_alive(run: &mut Reconcile, owner: &Object) -> Result<(), Halt> {
    let live = run.require(Request::Get(owner.key().clone()))?;
    if live.uid() != owner.uid() || live.is_deleting() {
        return Err(Halt::Failed(format!("{} has just been deleted", named(owner.key()))));
    }
    Ok(())
}
