//! Makes a volume for each claim that asks it to, and deletes those that are done with.
//!
//! It stands in for a storage driver. Like one, it runs outside the controller manager.

use std::time::Duration;

use setpoint_api::kinds::{PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, STORAGE_CLASS};
use setpoint_api::storage::{self, PROVISIONER};
use setpoint_api::{Key, Object, Reason, Request, Value, map};

use super::{PROVISIONED_BY, RECLAIM_POLICY, matching, volumes};
use crate::runtime::{Call, Controller, Halt, Handler, Process, Profile, Reconcile};
use crate::store::Change;
use crate::ticks::first_tick_after;
use crate::words::named;

/// The library that storage drivers are built on goes through every claim this often.
const RESYNC: Duration = Duration::from_secs(15 * 60);

#[derive(Clone)]
pub struct Provisioner;

impl Controller for Provisioner {
    fn profile(&self) -> Profile {
        let kinds = [PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM, STORAGE_CLASS];
        Profile {
            event_source: PROVISIONER.into(),
            process: Process::Provisioner,
            ..Profile::new("provisioner", "Volume provisioner", &kinds)
        }
    }

    fn on_change(&mut self, change: &Change, handler: &mut Handler) {
        if let Some(object) = change.after().filter(|it| storage::is_asking(it) || is_done_with(it))
        {
            handler.enqueue(object.key());
        }
        // A volume that went before it was bound is made again, at the next resync.
        if change.after().is_none()
            && let Some(claim) = storage::claim_of(change.object())
            && handler.cache().get(&claim).is_some_and(storage::is_asking)
        {
            handler.enqueue_at(&claim, first_tick_after(handler.now(), RESYNC));
        }
    }

    fn reconcile(&self, key: &Key, run: &mut Reconcile) -> Result<(), Halt> {
        match run.cache().get(key) {
            Some(claim) if storage::is_asking(claim) => provision(run, claim),
            Some(volume) if is_done_with(volume) => {
                run.observe("A volume that it made has been released");
                volumes::delete(run, volume)
            }
            _ => {
                run.observe(format_args!("The {} needs nothing from it any more", named(key)));
                Ok(())
            }
        }
    }
}

fn is_done_with(volume: &Object) -> bool {
    volume.annotation(PROVISIONED_BY) == Some(PROVISIONER)
        && volume["spec"][RECLAIM_POLICY] == "Delete"
        && volume["status"]["phase"] == "Released"
}

fn provision(run: &mut Reconcile, claim: &Object) -> Result<(), Halt> {
    run.observe(format_args!("The claim `{}` asks it for a volume", claim.name()));
    let Some(class) = run.cache().get(&storage::class_of(claim)) else {
        return Err(Halt::Failed("the claim's storage class does not exist".into()));
    };
    let call = Call::from(Request::Create(volume_for(claim, class)));
    match run.send(call.because(format!("`{}` asks for one", claim.name())))? {
        // The name comes from the claim's UID, so asking twice makes one volume.
        Err(error) if error.reason != Reason::AlreadyExists => Err(error.clone().into()),
        _ => Ok(()),
    }
}

fn volume_for(claim: &Object, class: &Object) -> Value {
    let (name, spec) = (format!("pvc-{}", claim.uid()), &claim["spec"]);
    map! {
        "apiVersion" => "v1",
        "kind" => PERSISTENT_VOLUME,
        "metadata" => map! { "name" => name.as_str(), "annotations" => map! { PROVISIONED_BY => PROVISIONER } },
        "spec" => map! {
            "capacity" => map! { "storage" => &spec["resources"]["requests"]["storage"] },
            "accessModes" => &spec["accessModes"],
            "volumeMode" => &spec["volumeMode"],
            "storageClassName" => class.name(),
            RECLAIM_POLICY => &class["reclaimPolicy"],
            "claimRef" => matching::reference_to(claim),
            "hostPath" => map! { "path" => format!("/volumes/{name}") },
        },
    }
}
