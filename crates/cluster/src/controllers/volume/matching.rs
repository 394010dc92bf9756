//! Which volume a claim gets. Models pkg/volume/persistentvolume in component-helpers.

use setpoint_api::kinds::{PERSISTENT_VOLUME, STORAGE_CLASS};
use setpoint_api::quantity::Quantity;
use setpoint_api::selector::Selector;
use setpoint_api::{Object, Value, map, storage};

use super::BOUND_BY_CONTROLLER;
use crate::store::Store;

/// Of several that claim to be the default, the newest is.
pub fn default_class(store: &Store) -> Option<&Object> {
    let defaults = store.list(STORAGE_CLASS).filter(|class| storage::is_default_class(class));
    defaults.min_by_key(|class| std::cmp::Reverse(class.created()))
}

/// Its class leaves the choice of a volume to the scheduler.
pub fn waits_for_pod(store: &Store, claim: &Object) -> bool {
    let class = store.get(&storage::class_of(claim));
    class.is_some_and(|class| class["volumeBindingMode"] == "WaitForFirstConsumer")
}

/// The volume that points to this claim already.
pub fn reserved_for<'a>(store: &'a Store, claim: &Object) -> Option<&'a Object> {
    store.list(PERSISTENT_VOLUME).find(|volume| {
        points_to(volume, claim) && !volume.is_deleting() && size(volume) >= request(claim)
    })
}

/// The free volumes that would do, the closest fit first.
pub fn candidates<'a>(store: &'a Store, claim: &Object) -> Vec<&'a Object> {
    let selector = claim["spec"].get("selector").map(Selector::from_label_selector);
    let mut found = Vec::from_iter(store.list(PERSISTENT_VOLUME).filter(|volume| {
        volume["status"]["phase"] == "Available"
            && volume["spec"]["claimRef"].is_null()
            && mismatch(volume, claim).is_none()
            && selector.as_ref().is_none_or(|selector| selector.matches(volume.labels()))
    }));
    found.sort_by_key(|volume| (volume["spec"]["accessModes"].items().len(), size(volume)));
    found
}

/// Why this volume cannot serve this claim, in Kubernetes' words.
pub fn mismatch(volume: &Object, claim: &Object) -> Option<String> {
    let (offered, asked) = (&volume["spec"], &claim["spec"]);
    let class = |object: &Object| storage::class_of(object).name;
    let has_mode = |mode| offered["accessModes"].items().contains(mode);
    Some(if volume.is_deleting() {
        format!("the volume is marked for deletion {:?}", volume.name())
    } else if size(volume) < request(claim) {
        "requested PV is too small".into()
    } else if class(volume) != class(claim) {
        "storageClassName does not match".into()
    } else if offered["volumeMode"] != asked["volumeMode"] {
        "incompatible volumeMode".into()
    } else if !asked["accessModes"].items().iter().all(has_mode) {
        "incompatible accessMode".into()
    } else {
        return None;
    })
}

/// A reference with a UID means that very claim, and not a later one of the same name.
pub fn points_to(volume: &Object, claim: &Object) -> bool {
    let reference = &volume["spec"]["claimRef"];
    reference["name"] == claim.name()
        && reference["namespace"] == claim.namespace()
        && reference["uid"].as_str().is_none_or(|uid| uid == claim.uid())
}

/// The volume with its side of the binding written.
pub fn given_to(volume: &Object, claim: &Object) -> Value {
    let mut bound = volume.to_value();
    if !points_to(volume, claim) {
        bound["metadata"]["annotations"].set(BOUND_BY_CONTROLLER, "yes");
    }
    if volume["spec"]["claimRef"]["uid"] != claim.uid().as_str() {
        bound["spec"].set("claimRef", reference_to(claim));
    }
    bound
}

pub fn reference_to(claim: &Object) -> Value {
    map! {
        "apiVersion" => "v1",
        "kind" => claim.kind(),
        "namespace" => claim.namespace(),
        "name" => claim.name(),
        "uid" => claim.uid(),
        "resourceVersion" => claim.resource_version(),
    }
}

fn size(volume: &Object) -> Option<Quantity> {
    Quantity::of(&volume["spec"]["capacity"]["storage"])
}

fn request(claim: &Object) -> Option<Quantity> {
    Quantity::of(&claim["spec"]["resources"]["requests"]["storage"])
}
