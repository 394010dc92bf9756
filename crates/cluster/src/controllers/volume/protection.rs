//! Lets a deleted claim go only when no pod uses it, and a deleted volume only when it is not bound.
//!
//! Models pkg/controller/volume/pvcprotection and pvprotection.

use setpoint_api::kinds::{PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, POD};
use setpoint_api::{Key, Object, pod, storage};

use crate::controllers::finalizer;
use crate::runtime::{Controller, Halt, Handler, Profile, Reconcile};
use crate::store::{Change, Store};
use crate::words::named;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protection {
    Claims,
    Volumes,
}

impl Controller for Protection {
    fn profile(&self) -> Profile {
        let profile = match self {
            Self::Claims => Profile::new(
                "pvcprotection",
                "Claim protection controller",
                &[PERSISTENT_VOLUME_CLAIM, POD],
            ),
            Self::Volumes => {
                Profile::new("pvprotection", "Volume protection controller", &[PERSISTENT_VOLUME])
            }
        };
        Profile { workers: 1, ..profile }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        let (object, cache) = (change.object(), handler.cache());
        match (object.kind(), change.after()) {
            (POD, None) => storage::claims_of(object)
                .filter(|key| cache.get(key).is_some_and(Object::is_deleting))
                .for_each(|key| handler.enqueue(&key)),
            (POD, _) | (_, None) => {}
            _ if object.is_deleting() == object.has_finalizer(self.finalizer()) => {
                handler.enqueue(object.key());
            }
            _ => {}
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        let Some(object) = run.cache().get(key) else {
            run.observe(format_args!("The {} is gone", named(key)));
            return Ok(());
        };
        if !object.is_deleting() {
            run.observe("Without its finalizer, it could be deleted while in use");
            return finalizer::add(run, object, self.finalizer());
        }
        run.observe(format_args!("The {} is being deleted", named(key)));
        let Some(user) = storage_user(run.cache(), object) else {
            run.compare("Nothing uses it");
            return finalizer::remove(run, object, self.finalizer());
        };
        run.compare(format_args!("The {} still uses it", named(&user)));
        run.postpone("Keep the finalizer on it");
        Ok(())
    }
}

impl Protection {
    fn finalizer(self) -> &'static str {
        match self {
            Self::Claims => storage::CLAIM_PROTECTION,
            Self::Volumes => storage::VOLUME_PROTECTION,
        }
    }
}

/// What keeps a claim or a volume from going. A pod without a node does not count: the scheduler
/// will not place it on a deleted claim.
pub fn storage_user(store: &Store, object: &Object) -> Option<Key> {
    match object.kind() {
        PERSISTENT_VOLUME => {
            storage::claim_of(object).filter(|_| object["status"]["phase"] == "Bound")
        }
        PERSISTENT_VOLUME_CLAIM => {
            let mounts = |pod: &&Object| {
                pod::node(pod).is_some() && storage::claims_of(pod).any(|key| key == *object.key())
            };
            Some(store.in_namespace(POD, object.namespace()).find(mounts)?.key().clone())
        }
        _ => None,
    }
}
