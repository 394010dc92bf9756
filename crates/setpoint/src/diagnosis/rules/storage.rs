//! A claim that gets no volume or cannot go, and the pods that wait for it.

use setpoint_api::kinds::{PERSISTENT_VOLUME, POD};
use setpoint_api::{Object, pod, storage};
use setpoint_cluster::words::named;
use setpoint_cluster::{Store, storage_user};

use super::{Case, Finding, Gap, kubectl, unready, within};

pub fn in_use(case: &Case, gap: &Gap) -> Option<Finding> {
    let Gap::Lingering(object) = gap else { return None };
    let user = storage_user(case.future.stored(), object).filter(|_| object.is_deleting())?;
    let text =
        format!("{} is protected from going while {} uses it.", named(object.key()), named(&user));
    let finding = Finding::new("storage-in-use", text).change(&user, "Delete that first.");
    Some(finding.revealed_by(kubectl("describe", object.key(), "")))
}

pub fn claim_missing(case: &Case, gap: &Gap) -> Option<Finding> {
    let (pod, store) = (unplaced(gap)?, case.future.stored());
    let claim =
        storage::claims_of(pod).find(|key| store.get(key).is_none_or(Object::is_deleting))?;
    let state = if store.get(&claim).is_some() { "is being deleted" } else { "does not exist" };
    let predicate = format!("mounts the claim `{}`, which {state}.", claim.name);
    Some(case.about(
        pod,
        "claim-missing",
        &predicate,
        "Create the claim, or correct its name in {spec}.",
    ))
}

pub fn claim_unbound(case: &Case, gap: &Gap) -> Option<Finding> {
    let store = case.future.stored();
    let claim = unbound(gap)?;
    let class = storage::class_of(claim);
    let supply = "Create a PersistentVolume that fits it, or make the claim again with the class `standard`.";
    let (why, advice) = match (storage::volume_of(claim), store.get(&class)) {
        (Some(volume), _) => (
            format!("the volume `{}` that it names is missing, taken or does not fit", volume.name),
            "Supply that volume, or make the claim again without `volumeName`.",
        ),
        (_, Some(class))
            if class["volumeBindingMode"] == "WaitForFirstConsumer" && !has_pod(store, claim) =>
        {
            (
                "its class waits for a pod that mounts it".into(),
                "Create such a pod. Nothing is wrong.",
            )
        }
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
    let is_released = |volume: &&Object| {
        volume["status"]["phase"] == "Released" && storage::class_of(volume) == class
    };
    let released = store.list(PERSISTENT_VOLUME).find(is_released).map(|volume| {
        format!(
            " The volume `{}` is Released, and not free until its `claimRef` is cleared.",
            volume.name()
        )
    });
    let text =
        format!("{} gets no volume: {why}.{}", named(claim.key()), released.unwrap_or_default());
    let reveal = match case.present.stored().get(claim.key()) {
        Some(_) => kubectl("describe", claim.key(), ""),
        None => format!("kubectl get pvc{}", within(claim.key())),
    };
    Some(Finding::new("claim-unbound", text).change(claim.key(), advice).revealed_by(reveal))
}

pub fn volume_out_of_reach(case: &Case, gap: &Gap) -> Option<Finding> {
    let pod = unplaced(gap)?;
    let message = pod.condition("PodScheduled")["message"].str();
    message.contains("PersistentVolume's node affinity").then(|| {
        let predicate = "can run only where its volume is, and no node there will take it.";
        let finding = case.about(pod, "volume-out-of-reach", predicate, "");
        Finding {
            change: None,
            ..finding.advise("Make that node available again. A volume does not move.")
        }
    })
}

fn unbound<'a>(gap: &Gap<'a>) -> Option<&'a Object> {
    match gap {
        Gap::Unbound(claim) => Some(claim),
        _ => None,
    }
}

fn has_pod(store: &Store, claim: &Object) -> bool {
    let mut pods = store.in_namespace(POD, claim.namespace());
    pods.any(|pod| storage::claims_of(pod).any(|key| key == *claim.key()))
}

fn unplaced<'a>(gap: &Gap<'a>) -> Option<&'a Object> {
    unready(gap).filter(|pod| pod::node(pod).is_none())
}
