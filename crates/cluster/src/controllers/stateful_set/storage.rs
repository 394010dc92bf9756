//! The PersistentVolumeClaims of a StatefulSet's pods. The controller creates claims but never
//! deletes one. Under a retention policy of Delete it sets their owner, and the garbage collector
//! deletes them.

use setpoint_api::kinds::{PERSISTENT_VOLUME_CLAIM, POD};
use setpoint_api::store::Store;
use setpoint_api::typed::{
    List, OwnerReference, PersistentVolumeClaim, PersistentVolumeClaimManifest,
    PersistentVolumeClaimRetentionPolicyType, StatefulSet,
};
use setpoint_api::{Key, Object, Request, StatusReason, Value};

use crate::event_recorder::Event;
use crate::runtime::{ApiCall, Halt, Reconcile};

fn templates(set: &StatefulSet) -> &List<PersistentVolumeClaimManifest> {
    set.spec().volume_claim_templates()
}

pub fn claim_key(set: &StatefulSet, template: &PersistentVolumeClaimManifest, pod: &str) -> Key {
    let name = format!("{}-{pod}", template.metadata().name());
    set.key().sibling(PERSISTENT_VOLUME_CLAIM, &name)
}

/// Whether the claim has the name that one of the set's templates gives to some ordinal's claim.
pub fn is_claim_of(set: &StatefulSet, claim: &Object) -> bool {
    let Some((stem, _ordinal)) = claim.name().rsplit_once('-') else { return false };
    let template_name = stem.strip_suffix(set.name()).and_then(|rest| rest.strip_suffix('-'));
    templates(set).iter().any(|template| Some(template.metadata().name()) == template_name)
}

fn claims<'a>(cache: &'a Store, set: &StatefulSet, pod: &str) -> Vec<&'a Object> {
    templates(set).iter().filter_map(|template| cache.get(&claim_key(set, template, pod))).collect()
}

/// Returns a claim of this missing pod that is being deleted, or that the previous pod still owns
/// and so is about to be deleted.
pub fn stale_claim<'a>(cache: &'a Store, set: &StatefulSet, pod: &str) -> Option<&'a Object> {
    claims(cache, set, pod).into_iter().find(|claim| {
        claim.is_deleting()
            || claim.owners().any(|reference| reference.kind() == POD && reference.name() == pod)
    })
}

pub fn create_missing(
    reconcile: &mut Reconcile,
    set: &StatefulSet,
    pods: &[String],
) -> Result<(), Halt> {
    let mut missing = Vec::new();
    for pod in pods {
        let pod_claims =
            templates(set).iter().map(|template| (pod, claim_key(set, template, pod), template));
        missing.extend(pod_claims.filter(|(_, key, _)| reconcile.cache().get(key).is_none()));
    }
    let replies = reconcile.send_all(missing.iter().map(|(pod, key, template)| {
        ApiCall::from(Request::create(new_claim(set, key, template)))
            .because(format!("`{pod}` needs storage of its own"))
    }))?;
    for ((pod, key, _), reply) in missing.iter().zip(replies) {
        let action = format!("create Claim {}", key.name);
        let subject = format!("Pod {pod} in StatefulSet {}", set.name());
        match reply {
            Ok(_) => {
                reconcile.emit(Event::normal(
                    set,
                    "SuccessfulCreate",
                    format!("{action} {subject} success"),
                ));
            }
            Err(error) if error.reason == StatusReason::AlreadyExists => {}
            Err(error) => {
                let message = format!("{action} for {subject} failed error: {error}");
                reconcile.emit(Event::warning(set, "FailedCreate", message));
                return Err(error.clone().into());
            }
        }
    }
    Ok(())
}

fn new_claim(set: &StatefulSet, key: &Key, template: &PersistentVolumeClaimManifest) -> Value {
    let mut claim = template.clone();
    let metadata = claim.metadata_mut();
    metadata.set_name(&key.name);
    metadata.set_namespace(&key.namespace);
    metadata.set_owner_references(owner(set, None).map(|owner| [owner.controller_reference()]));
    for (label, value) in set.spec().selector().match_labels().entries() {
        metadata.labels_mut().set(label, value);
    }
    claim.into()
}

/// Returns the owner that a claim should be deleted with. `condemned` is the claim's pod, if a
/// scale-down is removing it.
fn owner<'a>(set: &'a StatefulSet, condemned: Option<&'a Object>) -> Option<&'a Object> {
    let policy = set.spec().persistent_volume_claim_retention_policy();
    let delete = PersistentVolumeClaimRetentionPolicyType::Delete;
    condemned
        .filter(|_| policy.when_scaled() == delete)
        .or((policy.when_deleted() == delete).then_some(set))
}

/// Returns the updates that make the owners of a pod's claims match the retention policy.
pub fn retention_updates(
    cache: &Store,
    set: &StatefulSet,
    pod: &Object,
    is_condemned: bool,
) -> Vec<ApiCall> {
    let owner = owner(set, is_condemned.then_some(pod));
    let correction = |claim: &Object| {
        let is_ours = |reference: &OwnerReference| {
            [set, pod].iter().any(|object| {
                reference.kind() == object.kind() && reference.name() == object.name()
            })
        };
        let existing = claim.metadata().owner_references();
        let mut wanted = List::<OwnerReference>::from_iter(
            existing.iter().filter(|reference| !is_ours(reference)),
        );
        if let Some(owner) = owner
            && !wanted.iter().any(OwnerReference::controller)
        {
            wanted.push(owner.controller_reference());
        }
        if wanted == *existing {
            return None;
        }
        let reason = match owner {
            None => "the retention policy is to keep it",
            Some(owner) if *owner == **set => "it is to be deleted with the StatefulSet",
            Some(_) => "it is to be deleted with its pod, which is being scaled away",
        };
        let mut corrected = PersistentVolumeClaim::of(claim).to_manifest();
        corrected.metadata_mut().set_owner_references(wanted);
        Some(ApiCall::new("Set the owner of", Request::update(corrected.into())).because(reason))
    };
    claims(cache, set, pod.name()).into_iter().filter_map(correction).collect()
}

#[cfg(test)]
mod tests {
    use setpoint_api::yaml;

    use super::*;

    #[test]
    fn a_claim_belongs_to_a_set_by_its_whole_name() {
        let object = |text: &str| Object::new(yaml::parse_value(text).unwrap());
        let set =
            "{metadata: {name: db}, spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}";
        let set = StatefulSet::new(object(set));
        let belongs = |name| is_claim_of(&set, &object(&format!("{{metadata: {{name: {name}}}}}")));
        let names = ["data-db-0", "data-db-12", "data-mydb-0", "logs-db-0", "db"];
        assert_eq!(names.map(belongs), [true, true, false, false, false]);
    }
}
