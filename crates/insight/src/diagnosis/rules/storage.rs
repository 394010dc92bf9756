//! Rules for a claim that is not bound or cannot be deleted, and for the pods that wait for it.

use setpoint_api::kinds::{NODE, PERSISTENT_VOLUME};
use setpoint_api::{Object, Value, map, pod, storage};
use setpoint_cluster::words::named;
use setpoint_cluster::{FilterReason, fit_error, storage_user};

use super::{DiagnosisCase, Finding, Gap, RemedyCommand, kubectl, namespace_flag, unready};
use crate::diagnosis::workload::awaits_consumer;
use crate::facts::pods::is_unschedulable;

pub fn in_use(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::AwaitingDeletion(object) = gap else { return None };
    let user = storage_user(case.future.stored(), object).filter(|_| object.is_deleting())?;
    let text =
        format!("{} is protected from going while {} uses it.", named(object.key()), named(&user));
    let store = case.future.stored();
    let volume = match object.kind() {
        PERSISTENT_VOLUME => Some(*object),
        _ => storage::volume_of(object).and_then(|key| store.get(&key)),
    };
    let advice = match volume {
        None => "Delete that first.".into(),
        Some(volume) if volume["spec"]["persistentVolumeReclaimPolicy"] != "Retain" => format!(
            "It goes once that is deleted, and the data goes too. So first copy what you need, or \
             set `persistentVolumeReclaimPolicy: Retain` on {}.",
            named(volume.key())
        ),
        Some(volume) if volume.is_deleting() => {
            "It goes once that is deleted. `Retain` keeps the disk, but no volume then leads to \
             its data, so first copy what you need."
                .into()
        }
        Some(volume) => format!(
            "Delete that first. The data stays in {}, whose policy is `Retain`.",
            named(volume.key())
        ),
    };
    let finding = Finding::new("storage-in-use", text).change(&user, advice);
    Some(finding.revealed_by(kubectl("describe", object.key(), "")))
}

pub fn volume_failed(_: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let Gap::ReclaimFailed(volume) = gap else { return None };
    let key = volume.key();
    let text = format!(
        "{} could not be reclaimed: {}.",
        named(key),
        volume["status"]["message"].str().trim_end_matches('.')
    );
    let advice = "Save what you need from it, and delete it by hand.";
    Some(
        Finding::new("volume-failed", text)
            .change(key, advice)
            .revealed_by(kubectl("describe", key, "")),
    )
}

pub fn claim_missing(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let pod = unscheduled(gap)?;
    let store = case.future.stored();
    let claim =
        storage::claims_of(pod).find(|key| store.get(key).is_none_or(Object::is_deleting))?;
    let state = if store.get(&claim).is_some() { "is being deleted" } else { "does not exist" };
    let predicate = format!("mounts the claim `{}`, which {state}.", claim.name);
    Some(
        case.pod_finding(
            pod,
            "claim-missing",
            &predicate,
            "Create the claim, or correct its name in {spec}.",
        )
        .at_field("volumes"),
    )
}

pub fn claim_unbound(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let store = case.future.stored();
    let claim = unbound(gap)?;
    let class = storage::class_of(claim);
    let supply = "Create a PersistentVolume that fits it, or make the claim again with the class `standard`.";
    let (why, advice) = match (storage::volume_of(claim), store.get(&class)) {
        (Some(volume), _) => (
            format!("the volume `{}` that it names is missing, taken or does not fit", volume.name),
            "Supply that volume, or make the claim again without `volumeName`.",
        ),
        _ if awaits_consumer(store, claim) => (
            "its class waits for a pod that mounts it".into(),
            "Create such a pod. Nothing is wrong.",
        ),
        (_, Some(class)) if class["provisioner"] == storage::PROVISIONER => return None,
        (_, Some(class)) => (
            format!(
                "no free volume fits, and nothing here makes volumes for `{}`",
                class["provisioner"].str()
            ),
            supply,
        ),
        _ if class.name.is_empty() => {
            ("no free volume fits, and it has no class to make one".into(), supply)
        }
        _ => (
            format!("no free volume fits, and there is no class `{}` to make one", class.name),
            supply,
        ),
    };
    let text = format!("{} gets no volume: {why}.", named(claim.key()));
    let reveal = match case.present.stored().get(claim.key()) {
        Some(_) => kubectl("describe", claim.key(), ""),
        None => format!("kubectl get pvc{}", namespace_flag(claim.key())),
    };
    let mut released = Vec::from_iter(store.list(PERSISTENT_VOLUME).filter(|volume| {
        volume["status"]["phase"] == "Released" && storage::class_of(volume) == class
    }));
    let was_its_own = |volume: &&Object| {
        storage::claim_of(volume).as_ref() == Some(claim.key())
            || storage::volume_of(claim).as_ref() == Some(volume.key())
    };
    released.sort_by_key(|volume| !was_its_own(volume));
    let finding = match released.first() {
        // Any other fix would leave the old claim's data behind.
        Some(volume) if was_its_own(volume) && !awaits_consumer(store, claim) => {
            let text = format!(
                "{} gets no volume: {} is Released. It still holds the data of an earlier claim, \
                 and is kept for that one.",
                named(claim.key()),
                named(volume.key())
            );
            let freeing = map! { "spec" => map! { "claimRef" => Value::Null } };
            Finding::new("claim-unbound", text)
                .change(
                    volume.key(),
                    "Clear the volume's `claimRef`. The claim then gets it, with its data.",
                )
                .at_field("spec.claimRef")
                .remedy([RemedyCommand::patch(volume.key(), &freeing)])
        }
        Some(volume) => {
            let text = format!(
                "{text} The volume `{}` is Released, with another claim's data, and not free until \
                 its `claimRef` is cleared.",
                volume.name()
            );
            Finding::new("claim-unbound", text).change(claim.key(), advice)
        }
        None => Finding::new("claim-unbound", text).change(claim.key(), advice),
    };
    Some(finding.revealed_by(reveal))
}

pub fn volume_out_of_reach(case: &DiagnosisCase, gap: &Gap) -> Option<Finding> {
    let pod = unscheduled(gap).filter(|pod| is_unschedulable(pod))?;
    storage::claims_of(pod).next()?;
    let fit_error = fit_error(pod, case.future.stored());
    let is_out_of_reach =
        fit_error.reasons().any(|reason| *reason == FilterReason::VolumeNodeAffinity);
    is_out_of_reach.then(|| {
        let predicate = "can run only where its volume is, and no node there will take it.";
        let finding = case.pod_finding(pod, "volume-out-of-reach", predicate, "");
        let finding = finding
            .without_change()
            .advise("Make that node available again. A volume does not move.");
        let nodes = case.future.stored().list(NODE);
        let fixes =
            nodes.filter_map(|node| super::unschedulable::fix_for_node(case.future, pod, node));
        fixes.fold(finding, |finding, fix| finding.remedy(fix.command))
    })
}

fn unbound<'a>(gap: &Gap<'a>) -> Option<&'a Object> {
    match gap {
        Gap::ClaimUnbound(claim) => Some(claim),
        _ => None,
    }
}

fn unscheduled<'a>(gap: &Gap<'a>) -> Option<&'a Object> {
    unready(gap).filter(|pod| pod::node(pod).is_none())
}
