//! Syncs one PersistentVolume: updates its phase, and reclaims it. Models `syncVolume`.

use setpoint_api::{DeleteOptions, Object, Request, map, storage};

use super::{BOUND_BY_CONTROLLER, PROVISIONED_BY, RECLAIM_POLICY, matching};
use crate::apiserver::Event;
use crate::runtime::{ApiCall, Halt, Reconcile};

pub fn sync(run: &mut Reconcile, volume: &Object) -> Result<(), Halt> {
    let is_taken = !volume["spec"]["claimRef"]["uid"].is_null();
    let Some(key) = storage::claim_of(volume).filter(|_| is_taken) else {
        run.observe("No claim holds the volume");
        return update_phase(run, volume, "Available", None).map(drop);
    };
    let is_holder = |claim: &Object| matching::is_bound_to_claim(volume, claim);
    let mut claim = run.cache().get(&key).cloned().filter(is_holder);
    if claim.is_none() && !is_released(volume) {
        // The cache may just be behind, and releasing a volume can destroy its data.
        claim = match run.send(Request::Get(key.clone()))? {
            Err(error) if error.is_not_found() => None,
            reply => Some(reply.clone()?).filter(is_holder),
        };
    }
    let Some(claim) = claim else {
        run.observe(format_args!("Its claim `{}` is gone", key.name));
        return reclaim(run, volume);
    };
    run.observe(format_args!("The claim `{}` holds it", key.name));
    match storage::volume_of(&claim) {
        None => Ok(()),
        Some(named) if named == *volume.key() => update_phase(run, volume, "Bound", None).map(drop),
        Some(_) if volume.annotation(PROVISIONED_BY).is_some() => reclaim(run, volume),
        Some(_) => unbind(run, volume, "its claim has got another volume"),
    }
}

fn reclaim(run: &mut Reconcile, volume: &Object) -> Result<(), Halt> {
    let volume = match is_released(volume) {
        true => volume.clone(),
        false => update_phase(run, volume, "Released", None)?,
    };
    let spec = &volume["spec"];
    let has = |source: &str| !spec[source].is_null();
    run.compare(format_args!("Its reclaim policy is `{}`", spec[RECLAIM_POLICY].str()));
    let (reason, message) = match (spec[RECLAIM_POLICY].str(), spec["hostPath"]["path"].as_str()) {
        ("Retain", _) => {
            run.decide(
                "Keep it and its data. No claim can have it until its `claimRef` is cleared",
            );
            return Ok(());
        }
        ("Recycle", _) if has("hostPath") || has("nfs") => {
            unbind(run, &volume, "it has been wiped")?;
            run.emit(Event::normal(&volume, "VolumeRecycled", "Volume recycled".into()));
            return Ok(());
        }
        ("Recycle", _) => {
            ("VolumeFailedRecycle", "No recycler plugin found for the volume!".into())
        }
        _ if volume.annotation(PROVISIONED_BY).is_some() || has("csi") => {
            run.decide("Leave its deletion to the provisioner that made it");
            return Ok(());
        }
        (_, Some(path)) if path.starts_with("/tmp/") => return delete(run, &volume),
        (_, Some(path)) => (
            "VolumeFailedDelete",
            format!("host_path deleter only supports /tmp/.+ but received provided {path}"),
        ),
        (_, None) => (
            "VolumeFailedDelete",
            format!(
                "error getting deleter volume plugin for volume {:?}: no deletable volume plugin matched",
                volume.name()
            ),
        ),
    };
    run.decide("Mark it Failed: nothing here can do that to this kind of storage");
    if volume["status"]["phase"] != "Failed" {
        update_phase(run, &volume, "Failed", Some(&message))?;
        run.emit(Event::warning(&volume, reason, message));
    }
    Ok(())
}

pub fn delete(run: &mut Reconcile, volume: &Object) -> Result<(), Halt> {
    let options = DeleteOptions { uid: Some(volume.uid().clone()), ..DeleteOptions::default() };
    let call = ApiCall::from(Request::Delete(volume.key().clone(), options))
        .because("its claim is gone, and its reclaim policy is `Delete`");
    run.require_unless_gone((!volume.is_deleting()).then_some(call))
}

/// Unbinds the volume. If a user pre-bound it, it stays reserved for the next claim of that name.
fn unbind(run: &mut Reconcile, volume: &Object, reason: &str) -> Result<(), Halt> {
    let mut freed = volume.to_value();
    if volume.annotation(BOUND_BY_CONTROLLER).is_some() {
        freed["metadata"]["annotations"].remove(BOUND_BY_CONTROLLER);
        freed["spec"].remove("claimRef");
    } else {
        freed["spec"]["claimRef"].remove("uid");
    }
    run.require(ApiCall::new("Free", Request::Update(freed)).because(reason)).map(drop)
}

pub fn update_phase(
    run: &mut Reconcile,
    volume: &Object,
    phase: &str,
    message: Option<&str>,
) -> Result<Object, Halt> {
    if volume["status"]["phase"] == phase {
        return Ok(volume.clone());
    }
    let status =
        map! { "phase" => phase, "message" => message, "lastPhaseTransitionTime" => run.now() };
    run.require(Request::UpdateStatus(volume.to_value().with("status", status)))
}

fn is_released(volume: &Object) -> bool {
    matches!(volume["status"]["phase"].str(), "Released" | "Failed")
}
